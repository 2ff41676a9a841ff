"""The tab's panels: the settings at the side, and the scene, its explanation and the plots by its shape."""

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QSplitter, QWidget

from gui.watch.arrangement import EQUATION_WIDTH, Arrangement, Plots, Room, arrange
from gui.watch.scene_panel import ScenePanel
from gui.widgets.basic import column, holding, row
from gui.widgets.theme import theme

SIDE_WIDTH, HANDLE = 232, 6
WHOLE = 10_000  # a splitter takes sizes as shares


class Panels(QWidget):
    stacked = pyqtSignal(bool)

    def __init__(self, side: QWidget, stage: ScenePanel, plots: QWidget, notice: QWidget) -> None:
        """The `notice` takes some height for a while, and must not throw the panels about."""
        super().__init__()
        self.stage, self._notice = stage, notice
        self.shows_plots = True
        self.dragged: dict[str, float] = {}  # the scene's share as the user set it, by `_shape`
        self._aspect = 1.0
        self._plots: Plots = "plain"
        self._now = Arrangement(False, 0.0, "under the scene")
        self._lower = row((plots, 1))
        self._others = holding(self._lower)
        self.divider = QSplitter(Qt.Orientation.Horizontal)
        self._right = column((self.divider, 1))
        self.splitter = QSplitter(Qt.Orientation.Horizontal)
        for splitter, parts in (
            (self.divider, (stage, self._others)),
            (self.splitter, (side, holding(self._right))),
        ):
            splitter.setHandleWidth(HANDLE)
            for part in parts:
                splitter.addWidget(part)
        self.divider.setCollapsible(0, False)
        self.splitter.setCollapsible(1, False)
        self.splitter.setStretchFactor(1, 1)
        self.splitter.setSizes([SIDE_WIDTH, 1030])
        self._column = column((self.splitter, 1))
        self.setLayout(self._column)
        self.divider.splitterMoved.connect(self._note_drag)
        self.splitter.splitterMoved.connect(self.arrange)

    @property
    def side_width(self) -> int:
        return self.splitter.sizes()[0] if self.splitter.count() > 1 else 0

    def set_side_width(self, width: int) -> None:
        self.splitter.setSizes([width, self.width() - width - HANDLE])
        self.arrange()

    def show_plots(self, shown: bool) -> None:
        self.shows_plots = shown
        self.arrange()

    def fit(self, aspect: float, plots: Plots) -> None:
        """To a scene that fills this width over height."""
        if (aspect, plots) != (self._aspect, self._plots):
            self._aspect, self._plots = aspect, plots
            self.arrange()

    @property
    def _shape(self) -> str:
        return f"{self._aspect:.1f} {self._now.stacked} {theme.presenting}"

    def _note_drag(self) -> None:
        scene, plots = self.divider.sizes()
        self.shows_plots = plots > 0 or self._plots == "none"
        if plots:
            self.dragged[self._shape] = scene / (scene + plots)

    def arrange(self) -> None:
        told, side = self.stage.explanation_frame, self.side_width
        width = self.width() - side - HANDLE * (1 + bool(side))
        sizes = (
            width,
            self.height() + (self._notice.sizeHint().height() + HANDLE) * self._notice.isVisible(),
            self.stage.explanation.sizeHint().height() + HANDLE,
            self.stage.controls_height(),
        )
        room = Room(*(max(1.0, size / theme.zoom) for size in sizes))
        now = arrange(room, self._aspect, theme.presenting, self._plots if self.shows_plots else "none")
        if now.stacked != self._now.stacked:
            self.divider.setOrientation(Qt.Orientation.Vertical if now.stacked else Qt.Orientation.Horizontal)
            self.stacked.emit(now.stacked)
        self._now = now
        self._others.setHidden(self._plots == "none")
        layout, place = {
            "under the scene": (self.stage.column, 1),
            "under both": (self._right, 1),
            "beside the plots": (self._lower, 0),
        }[now.explanation]
        if theme.presenting and room.width < EQUATION_WIDTH:  # beside a lesson's page
            layout, place = self._column, 1
        if layout.indexOf(told) < 0:
            for other in self.stage.column, self._right, self._lower, self._column:
                other.removeWidget(told)
            layout.insertWidget(place, told, WHOLE * (layout is self._lower))
        # A fixed width would keep the window from ever getting narrower.
        beside_plots = theme.pixels(max(EQUATION_WIDTH, 0.55 * room.width))
        told.setMaximumWidth(beside_plots if layout is self._lower else WHOLE)
        share = self.dragged.get(self._shape, now.share) if now.share < 1 else 1.0
        self.divider.setSizes([round(WHOLE * share), round(WHOLE * (1 - share))])

    def resizeEvent(self, event: object) -> None:
        self.arrange()
