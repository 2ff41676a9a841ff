"""The colours of the scenes, plots and equation. One colour has one meaning everywhere."""

from dataclasses import dataclass
from functools import lru_cache


@lru_cache(maxsize=1024)
def mix(first: str, second: str, share: float) -> str:
    """The colour that is `share` of the way from the first to the second."""
    ends = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in ends).hex()


@dataclass(frozen=True)
class Palette:
    name: str
    window: str  # behind the panels
    panel: str  # behind scenes, plots and text
    ink: str
    muted: str  # secondary text and axes
    line: str  # borders and grid lines
    accent: str  # focus, selection and the training curve
    old: str  # the cell being updated: Q(s,a)
    future: str  # the cells that the target looks at
    reward: str
    agent: str
    greedy: str  # the greedy policy's curve
    bad: str  # penalties, errors, failure limits and wrong arrows
    series: tuple[str, ...]  # actions, variants and branches; dashes or labels must tell them apart too

    @property
    def dark(self) -> bool:
        return self.name != "light"

    def of_reward(self, reward: float) -> str:
        return self.bad if reward < 0 else self.reward

    @property
    def of_terms(self) -> dict[str, str]:
        """The colours of an equation's terms, by role."""
        return {"old": self.old, "reward": self.reward, "penalty": self.bad, "future": self.future}

    def pick(self, by_day: str, by_night: str) -> str:
        """A colour of the scenery, which has no meaning of its own."""
        return by_night if self.dark else by_day


LIGHT = Palette(
    name="light",
    window="#eef1f5",
    panel="#ffffff",
    ink="#16202c",
    muted="#566374",
    line="#d3dae3",
    accent="#1766c9",
    old="#bf5600",
    future="#8331c4",
    reward="#0b7d4d",
    agent="#e23d52",
    greedy="#4a5666",
    bad="#c3172f",
    series=("#1766c9", "#d1347f", "#008b96", "#9c7a00", "#5b6675", "#6b3f1d", "#58a9e8", "#7d9a1f"),
)
DARK = Palette(
    name="dark",
    window="#14181f",
    panel="#1e242e",
    ink="#e9eef5",
    muted="#9facbd",
    line="#38424f",
    accent="#5aa7ff",
    old="#ffa245",
    future="#cf9bff",
    reward="#4fd69a",
    agent="#ff5d70",
    greedy="#c3ccd8",
    bad="#ff7585",
    series=("#5aa7ff", "#ff7ab8", "#35d0d6", "#e8c547", "#aab4c2", "#c8966a", "#b4dcff", "#b1d455"),
)
CONTRAST = Palette(
    name="high-contrast",
    window="#000000",
    panel="#000000",
    ink="#ffffff",
    muted="#e6e6e6",
    line="#a0a0a0",
    accent="#4dc3ff",
    old="#ffb000",
    future="#f09bff",
    reward="#3dff9e",
    agent="#ff5d70",
    greedy="#ffffff",
    bad="#ff8080",
    series=("#4dc3ff", "#ff8cc6", "#3df5f5", "#ffe94d", "#d0d0d0", "#e0a878", "#c4e6ff", "#c6f060"),
)
PALETTES = {palette.name: palette for palette in (LIGHT, DARK, CONTRAST)}
