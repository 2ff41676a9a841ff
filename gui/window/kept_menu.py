"""File ▸ Open Recent: the user's own files, and then the work that was kept without being asked."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from PyQt6.QtWidgets import QMenu

from experiments.storage.kept_work import Kept, Worth

NEWEST = 12  # the rest go into submenus
OLDER = {
    "Older Maps, Bins, Tables and Bookmarks": {Worth.HAND_MADE},
    "Older Studies": {Worth.STUDY},
    "Older Runs and Settings": {Worth.STEERED, Worth.TYPED, Worth.PLAYED},
}


def fill_with_kept(menu: QMenu, listed: list[Kept], left_open: Path, choose: Callable[[Kept], None]) -> None:
    """`left_open` is the run that was on show when a window last closed."""
    older = {title: QMenu(title, menu) for title in OLDER}
    seen = Counter[str]()
    for number, kept in enumerate(listed):
        when = f"{datetime.fromtimestamp(kept.written):%d %b at %H:%M}"
        text = (
            f"The run left open on {when}: {kept.name}" if kept.path == left_open else f"{kept.name} ({when})"
        )
        seen[text] += 1
        text += f", {seen[text] - 1} earlier" * (seen[text] > 1)
        title = next(title for title, worths in OLDER.items() if kept.worth in worths)
        place = menu if number < NEWEST or kept.path == left_open else older[title]
        place.addAction(text.replace("&", "&&"), partial(choose, kept))
    for submenu in older.values():
        if not submenu.isEmpty():
            menu.addMenu(submenu)
