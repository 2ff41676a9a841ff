"""The window's colours and text size. Widgets read `theme` and follow its `changed` signal."""

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PyQt6.QtWidgets import QApplication

import assets
from gui.scenes.drawing.palette import LIGHT, Palette, mix

FONT = "DejaVu Sans"  # shipped, since a bare system may have no font, and few have all the symbols
TEXT_PIXELS = 13
ZOOMS = (0.8, 0.9, 1.0, 1.15, 1.3, 1.5, 1.75, 2.0)

_STYLE = """
*[panel="true"] {{ background: {p.panel}; border: 1px solid {p.line}; border-radius: 8px; }}
QLabel[tone="muted"] {{ color: {p.muted}; }}
QLabel[tone="bad"] {{ color: {p.bad}; }}
QLabel[tone="heading"] {{ font-weight: bold; }}
QLineEdit, QPlainTextEdit {{
    background: {p.panel}; border: 1px solid {edge}; border-radius: 4px; padding: 2px 4px;
}}
QLineEdit:disabled {{ background: {p.window}; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border: 2px solid {p.accent}; padding: 1px 3px; }}
QLineEdit[wrong="true"] {{ border: 2px solid {p.bad}; padding: 1px 3px; }}
QPushButton, QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 4px 5px; }}
QPushButton {{ background: {p.panel}; border-color: {edge}; padding: 4px 10px; }}
QPushButton:default {{ border-color: {p.accent}; font-weight: bold; }}
QMessageBox QPushButton:default {{ font-weight: normal; }}
QPushButton:disabled {{ background: {p.window}; border-color: {p.line}; }}
QPushButton:hover, QToolButton:hover {{ background: {tint}; }}
QPushButton:checked, QToolButton:checked, QPushButton:pressed, QToolButton:pressed {{
    background: {tint}; border-color: {p.accent};
}}
QPushButton:focus {{ border: 2px solid {p.accent}; padding: 3px 9px; }}
QToolButton:focus {{ border: 2px solid {p.accent}; padding: 3px 4px; }}
QCheckBox:focus, QRadioButton:focus, QSlider:focus {{ background: {tint}; border-radius: 4px; }}
QToolBar {{ border: 0; spacing: 2px; padding: 2px 6px; }}
QTabBar::tab {{ padding: 6px 10px; border: 0; border-bottom: 3px solid transparent; color: {p.muted}; }}
QTabBar::tab:selected {{ border-bottom-color: {p.accent}; color: {p.ink}; }}
QTabBar::tab:focus, QTabBar::tab:hover {{ background: {tint}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QCheckBox::indicator, QRadioButton::indicator {{ width: {box}px; height: {box}px; }}
QSplitter::handle {{ background: transparent; }}
QStatusBar::item {{ border: 0; }}
QToolTip {{ background: {p.panel}; color: {p.ink}; border: 1px solid {edge}; padding: 4px; }}
"""
_BOXES = """
QCheckBox::indicator:unchecked {{ border: 1px solid {p.muted}; border-radius: 2px; }}
QRadioButton::indicator:unchecked {{ border: 1px solid {p.muted}; border-radius: {round}px; }}
"""
_OUTLINES = """
QComboBox, QAbstractSpinBox, QMenu {{ border: 1px solid {edge}; padding: 2px 4px; background: {p.panel}; }}
QComboBox:focus, QAbstractSpinBox:focus {{ border-color: {p.accent}; background: {tint}; }}
QMenu::item:selected {{ background: {p.accent}; color: {p.panel}; }}
"""


class Theme(QObject):
    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.palette, self.zoom = LIGHT, 1.0
        self.presenting = False  # then widgets leave out what a class does not need

    def pixels(self, size: float) -> int:
        return round(size * self.zoom)

    def font(self, size: float = TEXT_PIXELS, bold: bool = False) -> QFont:
        font = QFont(FONT)
        font.setPixelSize(self.pixels(size))
        font.setBold(bold)
        return font

    def apply(self, palette: Palette | None = None, zoom: float | None = None) -> None:
        self.palette, self.zoom = palette or self.palette, zoom or self.zoom
        application, p = QApplication.instance(), self.palette
        assert isinstance(application, QApplication)
        if not application.property("dressed"):
            application.setProperty("dressed", True)
            application.setStyle("Fusion")
            for path in (assets.FOLDER / "fonts").glob("*.ttf"):
                QFontDatabase.addApplicationFont(str(path))
        application.setStyleSheet("")  # replacing one sheet by another restyles each widget many times over
        application.setPalette(self._qt_palette())
        application.setFont(self.font())
        edge, tint = mix(p.line, p.muted, 0.4), mix(p.window, p.accent, 0.25 if p.dark else 0.14)
        outlined = _OUTLINES if p.window == p.panel else ""  # Fusion derives its borders from the background
        sheet, box = _STYLE + _BOXES * p.dark + outlined, self.pixels(14)
        application.setStyleSheet(sheet.format(p=p, edge=edge, tint=tint, box=box, round=box // 2))
        self.changed.emit()

    def _qt_palette(self) -> QPalette:
        p, role = self.palette, QPalette.ColorRole
        button = mix(p.panel, p.ink, 0.12) if p.dark else p.panel
        colours = QPalette(QColor(button), QColor(p.window))
        texts = role.WindowText, role.Text, role.ButtonText, role.ToolTipText
        for roles, colour in (
            (texts, p.ink),
            ((role.Base, role.ToolTipBase, role.HighlightedText), p.panel),
            ((role.AlternateBase,), p.window),
            ((role.Highlight, role.Link, role.Accent), p.accent),
            ((role.PlaceholderText,), mix(p.muted, p.panel, 0.3)),
        ):
            for each in roles:
                colours.setColor(each, QColor(colour))
        for each in texts:
            colours.setColor(QPalette.ColorGroup.Disabled, each, QColor(mix(p.muted, p.window, 0.45)))
        return colours


theme = Theme()
