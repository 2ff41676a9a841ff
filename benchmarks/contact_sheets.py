"""Draws every preset, study, lesson page and dialog onto contact sheets, and lists the clipped labels.

    .venv/bin/python benchmarks/contact_sheets.py [SCREENS] [--looks LOOKS] [--to FOLDER] [--seeds N]

SCREENS and LOOKS are regular expressions, as in  'preset/cliff|lesson/08' --looks 'dark-1024'.
Each screen is set up once, and then drawn in each look: a theme, a size, and presenter mode or not.
It exits with 1 if a label is clipped.
"""

import argparse
import itertools
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")  # that platform warns of every layout

from clipping import grab_and_check
from driver import Driver
from PyQt6.QtCore import QRect, QSize, Qt
from PyQt6.QtGui import QColor, QFont, QImage, QPainter, QPixmap
from PyQt6.QtWidgets import QDialog, QWidget
from screens import Screens

from gui.scenes.drawing.palette import PALETTES
from gui.widgets.theme import FONT, theme

SIZES = (1920, 1080), (1024, 768)
TILE_WIDTH, ACROSS, DOWN, CAPTION, GAP = 960, 3, 3, 30, 8


class Look(NamedTuple):
    theme: str
    presenting: bool
    size: tuple[int, int]

    def __str__(self) -> str:
        return f"{self.theme}-{self.size[0]}x{self.size[1]}{'-presenter' * self.presenting}"


class Sheets:
    """Of one look. A sheet holds screens of one kind, and is written when it is full."""

    def __init__(self, folder: Path, look: Look) -> None:
        self.folder, self.look = folder, look
        self.tile = QSize(TILE_WIDTH, TILE_WIDTH * look.size[1] // look.size[0])
        self._kind, self._number, self._tiles = "", 0, list[tuple[str, QPixmap]]()

    def add(self, name: str, picture: QPixmap) -> None:
        kind = name.split("/")[0].replace("plan", "preset")
        if kind != self._kind or len(self._tiles) == ACROSS * DOWN:
            self.write()
            self._kind, self._number = kind, self._number * (kind == self._kind) + 1
        width = round(picture.width() * TILE_WIDTH / self.look.size[0])
        self._tiles.append((name, picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)))

    def write(self) -> None:
        if not self._tiles:
            return
        wide, high, count = self.tile.width() + GAP, self.tile.height() + CAPTION, len(self._tiles)
        sheet = QImage(wide * min(count, ACROSS), high * -(-count // ACROSS), QImage.Format.Format_RGB32)
        sheet.fill(QColor("#555555"))
        with QPainter(sheet) as painter:
            painter.setPen(QColor("white"))
            painter.setFont(QFont(FONT, 16))
            for place, (name, picture) in enumerate(self._tiles):
                left, top = place % ACROSS * wide, place // ACROSS * high
                painter.drawText(QRect(left, top, wide, CAPTION), Qt.AlignmentFlag.AlignCenter, name)
                painter.drawPixmap(left, top + CAPTION, picture)
        path = self.folder / f"{self.look}_{self._kind}-{self._number:02}.png"
        if not sheet.save(str(path), quality=80):
            raise OSError(f"could not write {path}")
        self._tiles = []


def dress(driver: Driver, look: Look) -> None:
    """As on a screen of that size. Restyling is slow, so it is done only once, and only if need be."""
    window, size = driver.window, QSize(*look.size)
    screen = SimpleNamespace(size=lambda: size, availableGeometry=lambda: QRect(0, 0, *look.size))
    QWidget.screen, window.showFullScreen = lambda _: screen, lambda: None
    if look.presenting != theme.presenting:
        theme.palette = PALETTES[look.theme]
        window.appearance.present(look.presenting)
        window.tabs.strip.withdraw("presenter")
    elif theme.palette.name != look.theme or (look.presenting and window.size() != size):
        theme.palette = PALETTES[look.theme]
        window.appearance.zoom(0)
    for _ in range(2):  # its least size is known only after a layout
        window.resize(size)
        driver.wait(0.02)


def draw(driver: Driver, open_dialog: Callable[[], QDialog] | None, look: Look) -> tuple[QPixmap, list[str]]:
    dress(driver, look)
    window = open_dialog() if open_dialog else driver.window
    if open_dialog:
        window.show()
        driver.wait(0.3)  # for what it works out in the background
    picture, clipped = grab_and_check(window)
    if window.width() > look.size[0] or window.height() > look.size[1]:
        clipped.append(f"the window, which needs {window.width()} × {window.height()}")
    if open_dialog:
        window.reject()
    return picture, clipped


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("screens", nargs="?", default="")
    parser.add_argument("--looks", default="")
    parser.add_argument("--to", type=Path, default=Path("build/sheets"))
    parser.add_argument("--seeds", type=int, default=20, help="at most, of a study")
    given = parser.parse_args()
    every = (Look(name, on, size) for on, name, size in itertools.product((False, True), PALETTES, SIZES))
    looks = [look for look in every if re.search(given.looks, str(look))]
    given.to.mkdir(parents=True, exist_ok=True)
    driver, sheets = Driver(), {look: Sheets(given.to, look) for look in looks}
    count = faults = 0
    for name, open_dialog in Screens(driver, given.screens, given.seeds):
        found = defaultdict[str, list[str]](list)
        for look in looks:
            picture, clipped = draw(driver, open_dialog, look)
            sheets[look].add(name, picture)
            for words in clipped:
                found[words].append(str(look))
        for words, where in found.items():
            print(f"{name}: {words[:100]!r} is clipped in {', '.join(where)}", flush=True)
        count, faults = count + 1, faults + len(found)
        looks.reverse()  # the next screen begins in the look that this one ended in
        driver.beats.clear()
    for each in sheets.values():
        each.write()
    driver.window.close()
    print(f"{count} screens in {len(looks)} looks: {faults} clipped labels")
    return int(faults > 0 or not count * len(looks))


if __name__ == "__main__":
    sys.exit(main())
