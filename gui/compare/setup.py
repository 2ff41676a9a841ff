"""The tab's left side: what to start from, the form, and Run."""

from contextlib import suppress
from itertools import pairwise

from PyQt6.QtCore import QSize, Qt, pyqtSignal
from PyQt6.QtWidgets import QFrame, QProgressBar

from engine.errors import InputError
from envs.registry import ENVIRONMENTS
from experiments.config.drafts import Draft
from experiments.config.reading import DEFAULT_PRESET, read_draft, shipped
from experiments.files.access import read_toml
from experiments.studies.reading import admit_typed, read_study_draft
from experiments.studies.study import Study, base_of, make_study
from experiments.wording import plural
from gui.compare.form import StudyForm
from gui.widgets.basic import button, chooser, column, holding, label, named, offer, say, scrolling
from gui.widgets.theme import theme

SCROLL_BAR = 16
WATCH, FILE = "<watch>", "<file>"
FIRST_TRY: Draft = {"seeds": 30, "vary": {"agent.algorithm": ["q-learning", "sarsa"]}}
_RUN_STYLE = """
QPushButton {{ background: {p.accent}; color: {p.panel}; border: 2px solid {p.accent}; padding: 5px; }}
QPushButton {{ font-weight: bold; }}
QPushButton:focus, QPushButton:hover {{ border-color: {p.ink}; }}
"""


def shipped_titles() -> dict[str, str]:
    return {name: read_toml(path)["title"] for name, path in shipped("studies").items()}


class SetupPanel(QFrame):
    run_asked = pyqtSignal()
    cancel_asked = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("panel", True)
        self._running, self._shown = False, WATCH
        self._watched = read_draft(DEFAULT_PRESET)
        self._drafts = {WATCH: FIRST_TRY}  # as each source's form was left
        self._titles = {WATCH: "The experiment in Watch"} | shipped_titles()
        self.source = chooser("Start from", "The experiment in the Watch tab, or a ready-made study.")
        self.about, self.form = label(tone="muted", wrap=True), StudyForm()
        self.problem, self.status = label(tone="bad", wrap=True), label(tone="muted", wrap=True)
        self.run = button(
            "Run", "Run every variant on every seed; Cancel keeps what is finished.", self._press
        )
        self.progress = named(QProgressBar(), "Progress", "How many of the runs are finished.")
        self.progress.setTextVisible(False)
        self.progress.setFixedHeight(6)
        self.progress.hide()
        self.status.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        start = column(label("Start from", "heading"), self.source, self.about, spacing=4)
        self._area = scrolling(holding(column(start, (self.form, 1), margin=6, spacing=10)))
        foot = column(self.problem, self.progress, self.run, self.status, margin=6, spacing=4)
        self.setLayout(column((self._area, 1), foot, margin=4, spacing=0))
        self.source.currentIndexChanged.connect(lambda: self._switch(self.source.currentData()))
        self.form.changed.connect(self._edited)
        self.form.submitted.connect(self.run_asked)
        theme.changed.connect(self._dress)
        self._dress()
        self._show(WATCH)

    def _dress(self) -> None:
        self.run.setStyleSheet(_RUN_STYLE.format(p=theme.palette))
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        """With room for the scroll bar that a long form brings."""
        return QSize(theme.pixels(276) + SCROLL_BAR, 0)

    def set_base(self, draft: Draft) -> None:
        self._watched = base_of(draft)
        if self._shown == WATCH:
            self.form.set_base(self._watched)
            first, agent = self.form.sweeps[0], draft.get("agent")
            if first.key == "agent.algorithm" and isinstance(agent, dict) and agent.get("file"):
                # The file is the algorithm, so something else must be varied.
                first.setting.setCurrentIndex(first.setting.findData("agent.alpha"))

    def load(self, draft: Draft, name: str) -> None:
        """A shipped study by its name, or else a file."""
        source = name if name in shipped("studies") else FILE
        if source == FILE:
            self._titles[FILE] = name
        self._switch(source, draft)

    def _switch(self, source: str, draft: Draft | None = None) -> None:
        with suppress(InputError):  # half typed, so the form as it was before stands
            self._drafts[self._shown] = self.form.draft()
        if draft is not None or source not in self._drafts:
            self._drafts[source] = draft or read_study_draft(source)
        self._show(source)

    def _show(self, source: str) -> None:
        self._shown, draft = source, self._drafts[source]
        offer(self.source, [(title, name) for name, title in self._titles.items()], source)
        if source == WATCH:
            draft = {key: draft[key] for key in draft.keys() - base_of(draft).keys()} | self._watched
        self.form.load(draft)

    def _edited(self) -> None:
        base, env_id = self.form.base, self.form.env_id
        env = ENVIRONMENTS[env_id].title if env_id in ENVIRONMENTS else env_id
        self.about.setText(str((self._shown == WATCH and base.get("title")) or f"Environment: {env}"))
        self.complain(None)
        for earlier, later in pairwise([self.source, *self.form.controls(), self.run]):
            self.setTabOrder(earlier, later)
        if not self._running:
            counts = plural(self.form.count_variants(), "variant"), plural(self.form.seeds.value(), "seed")
            self.status.setText(" × ".join(counts))

    def _press(self) -> None:
        (self.cancel_asked if self._running else self.run_asked).emit()

    def study(self) -> Study:
        return make_study(admit_typed(self.form.draft()))

    def complain(self, error: InputError | None) -> None:
        say(self.problem, str(error or "")[:500])
        self.form.mark_wrong(error)

    def show_progress(self, status: str, share: float | None) -> None:
        """`share` is None once nothing runs."""
        self._running = share is not None
        self.run.setText("Cancel" if self._running else "Run")
        self.run.setAccessibleName(self.run.text())
        self.progress.setVisible(self._running)
        self.progress.setMaximum(1000 if share else 0)
        self.progress.setValue(round(1000 * (share or 0)))
        self.status.setText(status)
