"""Help: the shortcuts, a short glossary, and what tdlab is."""

import html
from importlib.metadata import version

from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QTabWidget, QTextBrowser, QVBoxLayout, QWidget

import assets
from experiments.files.access import read_toml
from gui.widgets.basic import size_for_text

OTHER_KEYS = (
    ("Arrows, 1 to 0", "In Drive mode, take that action."),
    ("Arrows", "On the scene, pick a state to see its values."),
    ("Wheel", "Zoom into the scene, or into the map in its editor."),
    ("Drag  or  Shift+Arrows", "Pan a zoomed scene. In the map editor, drag with Ctrl or the middle button."),
    ("Tab", "Go to the next control."),
    ("Esc", "Cancel, show all of a zoomed scene, or leave a test, planning or presenter mode."),
)
ABOUT = """<h2>tdlab {version}</h2><p>See reinforcement learning happen.</p>
<p>Free software under the GNU General Public License, version 3, with no warranty.</p>
<p>Built on Gymnasium, numpy, numba, PyQt6, pyqtgraph and pygame-ce. Text is set in DejaVu Sans.
Several set-ups are from Sutton and Barto,
<i>Reinforcement Learning: An Introduction</i>, second edition.</p>"""


def _table(rows: list[tuple[str, str]]) -> str:
    cells = "".join(
        f'<tr><td style="white-space:pre"><b>{html.escape(term)}</b></td><td>{html.escape(text)}</td></tr>'
        for term, text in rows
    )
    return f'<table cellpadding="3">{cells}</table>'


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget, actions: list[QAction]) -> None:
        super().__init__(parent)
        self.setWindowTitle("tdlab help")
        native = QKeySequence.SequenceFormat.NativeText
        keys = [
            ("  or  ".join(key.toString(native) for key in action.shortcuts()), action.statusTip())
            for action in actions
            if action.shortcuts() and action.statusTip()
        ]
        glossary = list(read_toml(assets.FOLDER / "glossary.toml").items())
        texts = {
            "Shortcuts": _table([*keys, *OTHER_KEYS]),
            "Glossary": _table(glossary),
            "About": ABOUT.format(version=version("tdlab")),
        }
        self.pages = QTabWidget()
        self.pages.setAccessibleName("Help pages")
        for title, text in texts.items():
            page = QTextBrowser()
            page.setAccessibleName(title)
            page.setHtml(text)
            self.pages.addTab(page, title)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(self.pages)
        layout.addWidget(buttons)
        size_for_text(self, 700, 600)

    def show_page(self, page: int) -> None:
        self.pages.setCurrentIndex(page)
        self.show()
        self.raise_()
