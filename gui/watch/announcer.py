"""Decides what the tab's two message strips say about a run."""

from functools import partial

from PyQt6.QtCore import QObject

from experiments.scripts.status import ScriptStatus
from gui.watch.open_runs import OpenRuns
from gui.widgets.notice import Notice, Tone
from playback.messages import Frame, Subject
from playback.player import Player

MOST_REMARKS = 3
LIVE_KEYS = ("agent.alpha", "agent.gamma", "exploration.epsilon", "exploration.temperature")
TONES: dict[bool | None, Tone] = {True: "good", False: "bad", None: "info"}


class Announcer(QObject):
    def __init__(self, runs: OpenRuns, notice: Notice, diagnosis: Notice) -> None:
        super().__init__()
        self.runs, self.notice, self.diagnosis = runs, notice, diagnosis
        self.edited = ""  # the setting whose change has started the newest run
        self.explains_planning = True  # a lesson does so itself
        self._aside: object = None
        self._ended: object = None  # the script, and its error that has been told
        runs.switched.connect(lambda _: notice.withdraw("new"))
        runs.set_aside.connect(self._offer_way_back)

    def _offer_way_back(self) -> None:
        text = "This is a new run."
        if self.edited in LIVE_KEYS:
            text += " To change α, γ or ε within a run instead, use the Now fields below."
        self.edited = ""
        if not self.notice.text or self.notice.topic in ("new", "done"):
            self.notice.say(
                text, buttons={"Bring back the last run": self.runs.bring_back}, topic="new", passing=True
            )

    def _tell_of_script(self, status: ScriptStatus) -> None:
        remarks = status.remarks[:MOST_REMARKS]
        text = "\n\n".join(remark.text for remark in remarks)
        if not text:
            self.diagnosis.hide()
        elif text != self.diagnosis.text:
            go = {"Go there": partial(self.runs.send, Player.go_to_recorded, remarks[0].step)}
            self.diagnosis.say(text, "bad" if remarks[0].is_wrong else "info", go if remarks[0].step else {})
        if self._ended != (self.runs.current, status.error):
            self._ended = self.runs.current, status.error
            if status.error:
                self.notice.say(f"{status.error}\nWhat was recorded is kept.", "bad", topic="error")

    def show_frame(self, frame: Frame) -> None:
        findings = "\n".join(finding.text for finding in frame.evaluation.findings)
        if frame.script:
            self._tell_of_script(frame.script)
        elif not findings:
            self.diagnosis.hide()
        elif findings != self.diagnosis.text:
            self.diagnosis.say(findings)
        verdict = frame.evaluation.verdict
        if self._aside == (frame.subject, verdict):
            return
        self._aside = frame.subject, verdict
        back = {"Back to training": partial(self.runs.send, Player.resume_training)}
        if frame.subject is Subject.TRAINING or (
            frame.subject is Subject.PLAN and not self.explains_planning
        ):
            self.notice.withdraw("aside")
        elif frame.subject is Subject.PLAN:
            text = (
                "Planning with the known model, in place of learning. Step or Play makes sweeps; the "
                "run is untouched."
            )
            self.notice.say(text, buttons=back, topic="aside")
        elif verdict is None:
            plays = "follows its policy" if frame.snapshot.predicted else "plays greedily"
            self.notice.say(f"Testing: the agent {plays} and learns nothing.\n", buttons=back, topic="aside")
        else:
            text = f"{verdict.word}. {verdict.reason}\n{' '.join(verdict.details)}"
            self.notice.say(text, TONES[verdict.passed], back, topic="aside")
