"""Sutton and Barto's mazes whose wall changes while the agent learns."""

from pydantic import Field

from envs.grids.painted import CHANGES_HELP, GridOptions, Painted, WallChange

OPEN = "F" * 9


class BlockingOptions(GridOptions):
    changes: list[WallChange] = Field(
        [{"step": 1000, "row": 3, "column": 0, "wall": False}, {"step": 1000, "row": 3, "column": 8}],
        validate_default=True,
        description=CHANGES_HELP,
    )


class ShortcutOptions(GridOptions):
    changes: list[WallChange] = Field(
        [{"step": 3000, "row": 3, "column": 8, "wall": False}],
        validate_default=True,
        description=CHANGES_HELP,
    )


class BlockingMaze(Painted):
    """Figure 8.4: the short way closes, and a longer one opens."""

    options_model = BlockingOptions
    default_map = ("FFFFFFFFG", OPEN, OPEN, "WWWWWWWWF", OPEN, "FFFSFFFFF")
    default_limit = 10_000


class ShortcutMaze(Painted):
    """Figure 8.5: a shorter way opens, and the old one stays."""

    options_model = ShortcutOptions
    default_map = ("FFFFFFFFG", OPEN, OPEN, "FWWWWWWWW", OPEN, "FFFSFFFFF")
    default_limit = 10_000
