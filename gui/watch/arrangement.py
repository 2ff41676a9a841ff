"""Where the plots and the explanation go, so that a scene of some shape is as large as can be."""

from typing import Literal, NamedTuple

# In pixels at the usual text size.
PLOTS_WIDTH, INTERNALS_WIDTH, PLOTS_HEIGHT, EQUATION_WIDTH = 270, 330, 175, 540
USUAL_SHARE, PRESENTED_SHARE = 0.592, 0.64  # of the width, which a scene gets even if it cannot fill it
SCENE_HEIGHT = 310  # below which a scene's words shrink, however flat it is
WRAPPED_KEYS = 85  # the height that narrow plots lose
LEAST_PLOTS_SHARE = 0.25
GAIN = 1.15  # by which a scene must grow for the usual arrangement to be given up

Place = Literal["under the scene", "under both", "beside the plots"]
Plots = Literal["plain", "with internals", "none"]


class Arrangement(NamedTuple):
    stacked: bool  # the plots lie under the scene, and not beside it
    share: float  # the scene's panel's: of the height if stacked, or else of the width
    explanation: Place


class Room(NamedTuple):
    """For the scene, the explanation and the plots together, in pixels at the usual text size."""

    width: float
    height: float
    explanation: float  # its height
    controls: float  # the height of those in the scene's panel, with its margins


def _beside(room: Room, aspect: float, usual: float, plots: float) -> tuple[Arrangement, float]:
    filled = aspect * (room.height - room.explanation - room.controls)
    width = max(usual * room.width, min(filled, (1 - LEAST_PLOTS_SHARE) * room.width))
    if aspect <= 1:  # a square map gains too little for the plots to be squeezed
        width = usual * room.width
    width = min(width, max(room.width - plots, room.width / 2))
    place: Place = "under the scene" if width >= EQUATION_WIDTH else "under both"
    return Arrangement(False, width / room.width, place), min(width, filled)


def _stacked(room: Room, aspect: float, presenting: bool) -> tuple[Arrangement, float]:
    """A class is shown one plot, whose key has the whole width."""
    plots = PLOTS_HEIGHT + WRAPPED_KEYS * (room.width < 2.5 * PLOTS_WIDTH and not presenting)
    wanted, free = room.width / aspect, room.height - room.controls - plots
    if free - room.explanation < wanted / GAIN and room.width >= EQUATION_WIDTH + PLOTS_WIDTH:
        height = min(wanted, free)
        return Arrangement(True, (height + room.controls) / room.height, "beside the plots"), height * aspect
    height = min(max(wanted, SCENE_HEIGHT), free - room.explanation)
    share = (height + room.controls + room.explanation) / room.height
    return Arrangement(True, share, "under the scene"), min(height, wanted) * aspect


def arrange(room: Room, aspect: float, presenting: bool, plots: Plots) -> Arrangement:
    """`aspect` is the width over the height that the scene fills. An agent's internals need a column."""
    if plots == "none":
        return Arrangement(False, 1.0, "under the scene")
    has_internals = plots == "with internals"
    usual = PRESENTED_SHARE if presenting else USUAL_SHARE
    beside, size = _beside(room, aspect, usual, INTERNALS_WIDTH if has_internals else PLOTS_WIDTH)
    stacked, stacked_size = _stacked(room, aspect, presenting)
    return stacked if stacked_size > GAIN * size and aspect > 1 and not has_internals else beside
