"""What a scene is asked to draw."""

from dataclasses import dataclass

from agents.planning.optimum import Solution
from engine.arrays import Floats
from experiments.runs.snapshot import Phase, Snapshot
from gui.scenes.drawing.lens import Lens
from gui.scenes.drawing.palette import LIGHT, Palette

OVERLAYS = ("values", "policy", "visits", "optimum", "trail")
VALUE_KINDS = ("v", "q")  # among the overlays, one of these overrules what suits the snapshot
OF_VALUES = "values", "policy", "optimum"  # which a script with no table cannot show
DEFAULT_OVERLAYS = frozenset({"values", "policy"})
WHOLE = Lens()


@dataclass(frozen=True, eq=False)
class View:
    """The phases reveal one finished step, `snapshot.step`.

    choose  the agent is still in `step.state`, and its action is marked
    move    it goes to `step.next_state`; a slip shows both directions, and the reward appears
    learn   the updated cell and its sources are outlined, and every changed cell flashes
    None    no step is being told: time is flying by, or nothing has happened yet
    """

    snapshot: Snapshot
    phase: Phase | None = None
    progress: float = 1.0  # through the phase's animation
    overlays: frozenset[str] = DEFAULT_OVERLAYS
    palette: Palette = LIGHT
    solution: Solution | None = None  # for the optimum overlay
    selected: int | None = None  # the state that the user clicked
    show_agent: bool = True  # not while planning
    scale: float = 1.0  # pixel density times text zoom: the least size of lines and text
    axes: tuple[int, int] | None = None  # the variables that the user chose to see across, and up and down
    lens: Lens = WHOLE

    @property
    def by_state(self) -> bool:
        """Whether values are shown as V(s), and not as Q(s,a)."""
        return (
            self.snapshot.predicted
            or "v" in self.overlays
            or ("q" not in self.overlays and self.snapshot.about_states)
        )

    @property
    def q(self) -> Floats:
        """The table to show, which changes only when the agent learns."""
        return self.snapshot.q_before if self.phase in ("choose", "move") else self.snapshot.q
