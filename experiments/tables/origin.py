"""What a table's file says of the environment that it was made for, as the Hugging Face course saves it."""

from dataclasses import dataclass, field
from typing import Any

from envs.grids.frozen_lake import MAPS, FrozenLake
from envs.spec import EnvSpec
from experiments.config.drafts import Draft
from experiments.config.reading import override

_ICE = {True: "slippery", False: "firm"}


@dataclass(frozen=True)
class TableOrigin:
    options: dict[str, Any] = field(default_factory=dict)  # to add to the experiment's, which left them open
    notes: list[str] = field(default_factory=list)  # what was taken from the file, and where it differs
    other_env: str = ""  # a sentence, if it was made for another environment or map altogether
    mask: bool = False  # whether to turn env.mask on

    @property
    def sentences(self) -> list[str]:
        return [*filter(None, [self.other_env]), *self.notes]

    def applied_to(self, draft: Draft) -> Draft:
        for name, value in self.options.items():
            draft = override(draft, f"env.options.{name}", value)
        return override(draft, "env.mask", True) if self.mask else draft


def _ice(facts: dict[Any, Any], lake: FrozenLake, settled: bool) -> TableOrigin:
    theirs, ours = facts.get("slippery", facts.get("is_slippery")), lake.options.is_slippery
    if not isinstance(theirs, bool) or theirs == ours:
        return TableOrigin()
    said = f"The file says that its ice is {_ICE[theirs]}"
    if settled or lake.config.options.keys() & {"is_slippery", "success_rate"}:
        return TableOrigin(notes=[f"{said}, but your settings make it {_ICE[ours]}."])
    return TableOrigin({"is_slippery": theirs}, [f"{said}, so it is {_ICE[theirs]} here too."])


def _map(facts: dict[Any, Any], lake: FrozenLake, settled: bool) -> TableOrigin:
    name = facts.get("map_name", "8x8" if "8x8" in str(facts.get("env_id")) else None)
    if not isinstance(name, str) or MAPS.get(name, lake.rows) == lake.rows:
        return TableOrigin()
    said, config = f"The file says that its map is Gymnasium's {name}", lake.config
    if settled or config.map or config.options.get("map_name") or "8x8" in config.id:
        return TableOrigin(other_env=f"{said}, but your settings give another.")
    return TableOrigin({"map_name": name}, [f"{said}, so that is the map here too."])


def _limit(facts: dict[Any, Any], spec: EnvSpec) -> TableOrigin:
    """The course's `max_steps` only cuts its own loop short, at 99 where Gymnasium's limit is 100."""
    theirs, ours = facts.get("max_steps"), spec.max_steps
    if type(theirs) is not int or not 0 < theirs < 10**9 or abs(theirs - ours) <= 1:
        return TableOrigin()
    return TableOrigin(notes=[f"It was trained with max_steps {theirs:,}. Here env.max_steps is {ours:,}."])


def find_origin(facts: dict[Any, Any], spec: EnvSpec, settled: bool = False) -> TableOrigin:
    """What the user set wins, and with `settled` so does what they left to a default."""
    made_for, here = facts.get("env_id"), spec.config.id
    made_for = made_for if isinstance(made_for, str) else here
    parts = [_limit(facts, spec)]
    if isinstance(spec, FrozenLake) and made_for.startswith("FrozenLake"):
        parts = [_map(facts, spec, settled), _ice(facts, spec, settled), *parts]
    elif made_for.partition("-v")[0] != here.partition("-v")[0]:
        parts = []
    other = f"It was made for {made_for[:60]}, not {here}." if made_for != here else ""
    other = "".join(letter if letter.isprintable() else " " for letter in other)
    return TableOrigin(
        {name: value for part in parts for name, value in part.options.items()},
        [note for part in parts for note in part.notes],
        " ".join(filter(None, [other, *(part.other_env for part in parts)])),
    )
