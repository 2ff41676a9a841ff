"""DQN's own keys of [agent]."""

from pydantic import Field

from engine import limits
from engine.settings import Section

MOST_STEPS = 10**9


class DqnSettings(Section):
    replay: bool = Field(
        True,
        title="Replay",
        description="Learn from transitions drawn at random from a buffer, not from the latest ones.",
    )
    buffer_size: int = Field(
        20_000,
        ge=1,
        le=limits.REPLAYED_STEPS,
        title="Buffer size",
        description="How many steps the buffer holds.",
    )
    batch_size: int = Field(
        64, ge=1, le=limits.BATCH, title="Batch size", description="How many transitions an update draws."
    )
    learning_starts: int = Field(
        1000, ge=0, le=MOST_STEPS, title="Learning starts", description="The step of the first update."
    )
    train_every: int = Field(
        4, ge=1, le=limits.BATCH, title="Train every", description="Steps from one update to the next."
    )
    target_network: bool = Field(
        True,
        title="Target network",
        description="Take targets from an older copy of the network, so that they stand still for a while.",
    )
    target_every: int = Field(
        500,
        ge=1,
        le=MOST_STEPS,
        title="Copy every",
        description="Steps between copies to the target network.",
    )
    double: bool = Field(
        True,
        title="Double DQN",
        description="The network picks the next action, and the target network says what it is worth.",
    )
