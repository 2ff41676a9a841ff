"""The map editor's brushes, and what a stroke of each does."""

import gui.scenes  # noqa: F401 - prepares pygame's environment

# isort: split
import pygame
from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QIcon, QImage, QPixmap
from PyQt6.QtWidgets import QFormLayout, QGridLayout, QSizePolicy, QToolButton, QWidget

from envs.grids.maps import CLIFF, EXIT, FLOOR, GOAL, HOLE, START, WALL
from gui.editors.grid_canvas import BRUSH, ERASER
from gui.editors.grid_plan import Cell, GridPlan
from gui.editors.number_box import NumberBox
from gui.scenes.drawing import symbols, tiles
from gui.scenes.drawing.text import render
from gui.widgets.basic import named
from gui.widgets.theme import theme

WIND, REWARD, TELEPORT = "wind", "reward", "teleport"
MOST_REWARD = 1e6
ICON = 96  # pixels that an icon is drawn at
_BRUSHES = {
    FLOOR: ("Floor", "Ordinary ground, which also rubs out anything else."),
    START: ("Start", "Moves the cell where each episode begins."),
    GOAL: ("Goal", "Reaching a goal ends the episode."),
    HOLE: ("Hole", "Falling into a hole ends the episode."),
    WALL: ("Wall", "The agent cannot enter a wall."),
    CLIFF: ("Cliff", "A fall from a cliff sends the agent back to the start."),
    WIND: ("Wind", "Blows the agent up or down when it leaves a cell of that column."),
    REWARD: ("Reward", "Gives a cell a reward of its own, paid each time that it is entered."),
    EXIT: ("Exit", "Its only action ends the episode, and pays the reward to paint."),
    TELEPORT: ("Teleport", "Drag from one cell to another. Any action leads there, for the reward to paint."),
}


def _icon(brush: str) -> QIcon:
    palette, picture = theme.palette, pygame.Surface((ICON, ICON), pygame.SRCALPHA)
    picture.fill(palette.pick("#d4ebf9", "#1e4062"))
    art = {
        START: symbols.agent(ICON * 0.8, palette, (0, 0)),
        GOAL: tiles.goal(ICON, palette, True),
        HOLE: tiles.hole(ICON, palette, True, 0),
        WALL: tiles.wall(ICON, palette, 0),
        CLIFF: tiles.cliff(ICON, palette, False, 0, True),
        WIND: render("⇈", ICON * 3 // 4, palette.ink, True),
        REWARD: render("+1", ICON // 2, palette.reward, True),
        EXIT: tiles.exit_square(ICON, palette, True),
        TELEPORT: tiles.teleport(ICON * 0.75, palette),
        FLOOR: tiles.floor(ICON, palette, True, 0, False),
    }[brush]
    picture.blit(art, art.get_rect(center=picture.get_rect().center))
    image = QImage(pygame.image.tobytes(picture, "RGBA"), ICON, ICON, QImage.Format.Format_RGBA8888)
    return QIcon(QPixmap.fromImage(image.copy()))


class Brushes(QWidget):
    def __init__(self, form: QFormLayout) -> None:
        """Adds itself and its numbers to the form."""
        super().__init__()
        self.buttons: dict[str, QToolButton] = {}
        self._source: Cell | None = None  # of the teleport that is being painted
        self._linked_in = 0  # the gesture that gave it a destination
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        for i, (brush, (name, tip)) in enumerate(_BRUSHES.items()):
            button = self.buttons[brush] = named(QToolButton(), f"{name} brush", tip)
            button.setText(name)
            button.setCheckable(True)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            button.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            button.clicked.connect(self._take_up)
            grid.addWidget(button, *divmod(i, 4))
        self.buttons[HOLE].setChecked(True)
        self.width_box = NumberBox("Brush size", "How many cells wide the brush paints.", 1, 32)
        self.wind = NumberBox(
            "Wind to paint", "How many cells the wind blows up, or down if negative.", -9, 9
        )
        self.reward = NumberBox(
            "Reward to paint", "What a painted reward, exit or teleport pays.", -MOST_REWARD, MOST_REWARD, 3
        )
        form.addRow(self)
        for box in self.width_box, self.wind, self.reward:
            box.setValue(1)
            form.addRow(box.accessibleName(), box)
        self.wind.valueChanged.connect(self.buttons[WIND].click)
        self.reward.valueChanged.connect(self._take_up_a_paying_brush)
        self._dress()
        theme.changed.connect(self._dress)

    def _take_up(self) -> None:
        """A QButtonGroup would do this too, but it hides all brushes but one from the Tab key."""
        for button in self.buttons.values():
            button.setChecked(button is self.sender())
        self._source = None

    def _take_up_a_paying_brush(self) -> None:
        if self.chosen not in (EXIT, TELEPORT):
            self.buttons[REWARD].click()

    def _link(self, plan: GridPlan, cell: Cell, gesture: int) -> GridPlan:
        """By one drag, or by two clicks or key presses."""
        if self._source is None or self._linked_in not in (0, gesture):
            self._source, self._linked_in = cell, 0
            return plan
        self._linked_in = gesture
        linked = plan.with_teleports({**plan.teleports, self._source: (cell, self.reward.value())})
        return linked if self._source in linked.teleports else plan

    def _dress(self) -> None:
        for brush, button in self.buttons.items():
            button.setIcon(_icon(brush))
            button.setIconSize(QSize(theme.pixels(28), theme.pixels(28)))

    @property
    def chosen(self) -> str:
        return next(brush for brush, button in self.buttons.items() if button.isChecked())

    def stroke(self, plan: GridPlan, cells: list[Cell], tool: str, gesture: int = 0) -> GridPlan:
        """The eraser takes away wind while that is the brush, and else whatever is on the cell."""
        brush = self.chosen if tool in (BRUSH, ERASER) else tool
        if brush == TELEPORT and tool != ERASER:
            return self._link(plan, cells[-1], gesture)
        if brush != START or tool == ERASER:
            cells = self._widened(cells, plan.shape)
        if brush == WIND:
            return plan.with_wind(cells, 0 if tool == ERASER else int(self.wind.value()))
        if tool == ERASER:
            return plan.painted(cells, FLOOR)
        if brush == EXIT:
            return plan.with_exits(dict.fromkeys(cells, self.reward.value()))
        return plan.with_reward(cells, self.reward.value()) if brush == REWARD else plan.painted(cells, brush)

    def _widened(self, cells: list[Cell], shape: Cell) -> list[Cell]:
        size = int(self.width_box.value())

        def around(at: int, count: int) -> range:
            return range(max(0, at - (size - 1) // 2), min(count, at + size // 2 + 1))

        return list(
            {(r, c) for row, column in cells for r in around(row, shape[0]) for c in around(column, shape[1])}
        )
