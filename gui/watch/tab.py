"""The Watch tab: joins the open runs to the widgets that show the current one."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PyQt6.QtCore import Qt, QTimer, pyqtSignal
from PyQt6.QtWidgets import QVBoxLayout, QWidget

from engine import limits
from engine.arrays import Floats
from engine.errors import InputError
from envs.spec import EnvSpec
from experiments.config.drafts import Draft
from experiments.config.reading import check, override
from experiments.files.backups import stamp_of
from experiments.runs.given_policy import given_policy, greedy_policy, turned, written
from experiments.runs.run import Run
from experiments.scripts.run import ScriptRun
from experiments.scripts.session import Launch
from experiments.storage.kept_work import Origin
from experiments.storage.run_file import open_run, saved_experiment
from gui.persistence.recovery import Recovery
from gui.watch.announcer import Announcer
from gui.watch.arrangement import Plots
from gui.watch.fields import LineEdit
from gui.watch.form import Form, without
from gui.watch.heading import bookmark_at, description_at
from gui.watch.internals_view import InternalsView
from gui.watch.open_runs import OpenRun, OpenRuns
from gui.watch.panels import Panels
from gui.watch.scene_panel import ScenePanel
from gui.watch.script_panel import ScriptPanel
from gui.watch.state_plot import StatePlot
from gui.watch.timeline import Timeline
from gui.widgets.basic import column, holding, panel
from gui.widgets.heading import Heading
from gui.widgets.notice import Notice
from gui.widgets.run_plots import RunPlots
from gui.widgets.theme import theme
from playback.messages import Frame, Mode, Opened, Subject
from playback.player import Player

WATCHABLE = {False: 4.0, True: 50.0}  # steps a second at first: for cells, and for things that move smoothly
PLOT_MS = 80  # between redrawings of the plots while they keep changing


class WatchTab(QWidget):
    changed = pyqtSignal()  # something that the controls depend on

    def __init__(self, recovery: Recovery | None = None, side: QWidget | None = None) -> None:
        """`side` stands in the form's place."""
        super().__init__()
        self.runs = OpenRuns(recovery)
        self.speed, self.time_lapse, self.driving = WATCHABLE[False], True, False
        self.form, self.stage, self.timeline = Form(), ScenePanel(), Timeline()
        self.script_panel, self.heading = ScriptPanel(), Heading()
        self.plots, self.state_plot, self.internals = RunPlots(), StatePlot(), InternalsView()
        self.notice, self.diagnosis = Notice(), Notice(closable=False)
        self.announcer = Announcer(self.runs, self.notice, self.diagnosis)
        self._wanted_place: tuple[int, int] | None = None
        self._smooth = self.locked = False
        self._plot_timer = QTimer(self)
        self._plot_timer.setSingleShot(True)
        self._plot_timer.timeout.connect(self._plots_due)
        self._plotted: Frame | None = None
        self._typed: tuple[Draft, Path] | None = None  # the form's last change, and where it is kept
        self._lay_out(side)
        self._connect()
        self._dress()
        theme.changed.connect(self._dress)

    def _dress(self) -> None:
        self.heading.setVisible(theme.presenting)
        self.stage.explanation.brief = theme.presenting
        self.stage.explanation.updateGeometry()
        for control in self.timeline, self.stage.switch_row:
            control.setHidden(theme.presenting)
        self._show_heading()
        self.panels.arrange()

    def _show_heading(self) -> None:
        if theme.presenting and self.opened and (frame := self.runs.frame):
            self.heading.show_description(description_at(self.opened, frame), bookmark_at(frame))

    def _lay_out(self, side: QWidget | None) -> None:
        self.plots.column.addWidget(self.state_plot, 4)
        self.state_plot.hide()
        settings = holding(column(self.form, self.script_panel))
        if side:  # the form still keeps the draft, and ends with the tab
            settings.setParent(self)
            settings.hide()
        self.side = side or settings
        self.script_panel.hide()
        self.plot_panel = panel(column(self.plots, self.internals, self.diagnosis, margin=4, spacing=2))
        self.panels = Panels(self.side, self.stage, self.plot_panel, self.notice)
        self.panels.stacked.connect(self.plots.set_in_a_row)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 2, 8, 2)
        layout.addWidget(self.heading)
        layout.addWidget(self.panels, 1)
        layout.addWidget(self.notice)
        layout.addWidget(self.timeline)
        for entry in self.findChildren(LineEdit):  # so that Space plays, straight after typing a value
            entry.returnPressed.connect(self.stage.scene_view.setFocus, Qt.ConnectionType.QueuedConnection)

    def _connect(self) -> None:
        send = self.runs.send
        self.runs.switched.connect(self._switched)
        self.runs.framed.connect(self._show_frame)
        self.runs.failed.connect(self.complain)
        self.runs.died.connect(self._revive)
        self.form.edited.connect(self._edited)
        self.stage.scene_view.state_clicked.connect(self.select)
        self.stage.brushes.wall_painted.connect(partial(send, Player.paint_wall))
        self.stage.brushes.arrow_painted.connect(self._turn_arrow)
        self.stage.overlays_changed.connect(self._overlays_changed)
        self.stage.plan_row.changed.connect(partial(send, Player.set_planning))
        self.stage.action_chosen.connect(partial(send, Player.drive))
        for plot in self.plots, self.state_plot:
            plot.episode_clicked.connect(self.go_to)
        self.timeline.place_wanted.connect(self.go_to)
        self.timeline.branch_wanted.connect(partial(send, Player.switch))
        self.timeline.parameter_changed.connect(self._change)
        self.timeline.refused.connect(self.complain)
        self.script_panel.view_chosen.connect(partial(send, Player.show_part))
        self.script_panel.closed.connect(lambda: self.start(self.form.draft))

    @property
    def opened(self) -> Opened | None:
        return self.runs.current.opened if self.runs.current else None

    @property
    def spec(self) -> EnvSpec | None:
        return self.opened.spec if self.opened else None

    # Making runs

    def start(
        self, draft: Draft, table: Floats | None = None, source: str | None = None, by_hand: bool = False
    ) -> None:
        """`table` holds values to start from, and `source` a student's agent if not its file's text."""
        experiment = check(draft)
        self.form.show_draft(draft)
        self.runs.start(
            draft,
            partial(Run, experiment, wait_for_compile=False, table=table, source=source),
            table=table,
            by_hand=by_hand or table is not None,
        )
        self._brief()

    def start_script(self, launch: Launch) -> None:
        """If it was running already, its curve stays for comparison, and it goes on as it did."""
        old, earlier = self.runs.current, None
        frame = old.frame if old and old.launch and old.launch.path == launch.path else None
        if old and frame:
            moved = frame.place.computed > 0
            earlier = replace(frame.curves.branches[0], name="last run") if moved else old.earlier
        self.runs.start(self.form.draft, partial(ScriptRun.launched, launch), launch=launch, earlier=earlier)
        self._brief()
        if frame and (frame.mode is not Mode.PAUSED or frame.place.is_end):
            self.runs.send(Player.play if frame.mode is Mode.PLAYING else Player.finish)

    def open_run(self, path: Path, trust: bool = False, is_copy: bool = False) -> None:
        draft = saved_experiment(path, trust).to_dict()
        self.runs.start(
            draft,
            partial(open_run, path, trust, wait_for_compile=False),
            path=None if is_copy else path,
            stamp=stamp_of(path),
            from_file=True,
        )
        self._brief()

    def restart(self, draft: Draft | None = None) -> None:
        """A new run like this one. An imported table and a saved agent's text stay, where they still fit."""
        run, draft = self.runs.current, draft or self.form.draft
        if run is None or run.opened is None:
            self.start(draft)
            return
        if run.launch:
            self.start_script(run.launch)
            self.runs.send(Player.pause)
            return
        if run.opened.is_script:  # a recording runs no code
            self.runs.send(Player.go_to_step, 0)
            return
        old, new = run.opened.experiment, check(draft)
        table = run.table if new.env == old.env and not new.predicts else None
        self.start(draft, table, run.opened.source if new.agent.file == old.agent.file else None)

    def _brief(self) -> None:
        """Tell a worker what the window's controls say."""
        self.notice.withdraw("error", "aside")
        self.runs.send(Player.set_pace, self.speed, self.time_lapse)
        self.runs.send(Player.set_driving, self.driving)
        self._ask_for_solution()

    def _edited(self, draft: Draft, key: str) -> None:
        run, experiment = self.runs.current, check(draft)
        if key:
            self._keep_settings(draft)
        if run and run.opened and not self.runs.pending:
            old = run.opened.experiment
            longer = run.has_work and experiment.length > old.length
            if key == "title" or (key == old.unit == experiment.unit and longer):
                run.draft = draft
                self.runs.send(
                    Player.amend,
                    experiment.title if key == "title" else old.title,
                    max(old.length, experiment.length),
                )
                return
        self.announcer.edited = key
        self.restart(draft) if key else self.start(draft)

    def _keep_settings(self, draft: Draft) -> None:
        """Changes in a row share one file."""
        if recovery := self.runs.recovery:
            before = self.runs.pending or self.runs.current
            if self._typed and before and before.draft == self._typed[0]:
                self._typed = draft, self._typed[1]
            else:
                self._typed = draft, recovery.new_copy(Origin.SETTINGS)
            recovery.keep_draft(*self._typed)

    def _predict(self, policy: Floats) -> None:
        assert self.opened is not None
        draft = override(self.form.draft, "agent.policy", written(policy))
        draft = {key: value for key, value in draft.items() if key != "title"}
        if not self.opened.experiment.predicts:
            draft = override(without(without(draft, "agent.file"), "agent.options"), "agent.algorithm", "td")
        try:
            self.start(draft)
        except InputError as error:
            self.notice.complain(error)

    def predict_greedy(self) -> None:
        """A new run, which learns the values of this one's greedy policy."""
        if self.runs.frame and self.spec:
            self._predict(greedy_policy(self.runs.frame.snapshot.q, self.spec.legal))

    def _turn_arrow(self, state: int) -> None:
        """The run's own policy is the one on show, even if its file has changed since."""
        run, draft = self.runs.current, self.form.draft
        try:
            experiment = run.opened.experiment if run and run.opened and run.draft == draft else check(draft)
            if self.spec and experiment.predicts:
                self._predict(turned(given_policy(experiment, self.spec), state, self.spec))
        except InputError as error:
            self.notice.complain(error)

    def train_longer(self) -> None:
        if (run := self.runs.current) and run.opened:
            old = run.opened.experiment
            run.draft = run.draft | {old.unit: max(old.length, min(2 * old.length, limits.EPISODES))}
            self.form.show_draft(run.draft)
            self.runs.send(Player.amend, old.title, run.draft[old.unit])

    def _revive(self, run: OpenRun, error: InputError) -> None:
        """The student's code has taken its process down, so go on from the copy that was kept."""
        if run.copy and run.copy.exists():
            self.open_run(run.copy, trust=True, is_copy=True)
            self.notice.say(f"{error} The run is back as it was a moment before.", "bad", topic="died")
        else:
            self.notice.say(f"{error} Mend the file and save it, or press Reset.", "bad", topic="error")
        self.changed.emit()

    def _switched(self, run: OpenRun) -> None:
        assert run.opened is not None
        spec, view = run.opened.spec, self.stage.scene_view
        if run.opened.is_script:
            run.draft = self.form.draft
            if self.driving:
                self.set_driving(False)
        else:
            if run.from_file:
                run.draft, run.from_file = run.opened.experiment.to_dict(), False
            self.form.show_draft(run.draft)
            self.form.show_spec(spec)
        self.form.show_agent(run.opened.source)
        if self.form.parent() is self.side:
            self.form.setVisible(not run.opened.is_script)
            self.script_panel.setVisible(run.opened.is_script)
        self.stage.has_values = not (run.frame and run.frame.script) or run.frame.script.has_values
        if view.scene is None or view.scene.spec.shape != spec.shape:
            view.selected = None
        self.stage.set_spec(spec)
        self.stage.brushes.offer(spec, run.opened.experiment.predicts)
        if spec.is_continuous != self._smooth:
            self._smooth = spec.is_continuous
            self.speed = WATCHABLE[self._smooth] if self.speed == WATCHABLE[not self._smooth] else self.speed
        self._wanted_place = None
        self.runs.send(Player.set_pace, self.speed, self.time_lapse)
        self._ask_for_solution()
        self.select(view.selected)
        if run.frame:
            self._show_frame(run.frame)

    # Controls

    def complain(self, error: InputError) -> None:
        of_the_form = self.runs.current is None or self.form.draft != self.runs.current.draft
        if not (of_the_form and self.form.mark(error)):
            self.notice.complain(error)

    def set_pace(self, speed: float, time_lapse: bool) -> None:
        self.speed, self.time_lapse = speed, time_lapse
        self.runs.send(Player.set_pace, speed, time_lapse)
        self.changed.emit()

    def set_driving(self, driving: bool) -> None:
        self.driving = driving
        self.stage.drive_row.setVisible(driving)
        self.stage.scene_view.setFocus()
        self.runs.send(Player.set_driving, driving)
        self.changed.emit()

    def lock(self, locked: bool) -> None:
        """While a lesson waits for a prediction, nothing may move the run or uncover more of it."""
        self.locked = locked
        for part in self.stage, self.stage.explanation_frame, self.timeline, self.plot_panel, self.notice:
            part.setEnabled(not locked)
        self.changed.emit()

    def select(self, state: int | None) -> None:
        self.stage.scene_view.selected = state
        self.runs.send(Player.select, state)

    def choose_plot(self, name: str, shown: bool) -> None:
        self.plots.choose(name, shown)
        self._ask_for_solution()

    def _ask_for_solution(self) -> None:
        errors = self.plots.chosen.get("error", False)
        self.runs.send(Player.want_solution, errors or "optimum" in self.stage.scene_view.overlays, errors)
        self.runs.send(Player.want_td_errors, self.plots.chosen.get("td_error", False))

    def _overlays_changed(self) -> None:
        self._ask_for_solution()
        self.changed.emit()

    def _change(self, parameter: str, value: object) -> None:
        self.notice.withdraw("error")
        self.runs.send(Player.change, parameter, value)

    def go_to(self, episode: int, episode_step: int = 1) -> None:
        """While the worker is still on its way somewhere, only the newest wish is kept."""
        self._wanted_place = episode, episode_step
        if self.runs.is_idle or self.runs.pending:
            self.runs.send(Player.go_to, *self._wanted_place)
            self._wanted_place = None

    # Showing

    def _show_frame(self, frame: Frame) -> None:
        if self._wanted_place:
            self.go_to(*self._wanted_place)
        assert self.opened is not None
        self._show_heading()
        self.stage.show_frame(frame)
        self.internals.show_frame(frame, self.opened.spec)
        if scene := self.stage.scene_view.scene:
            plots: Plots = "with internals" if frame.snapshot.internals else "plain"
            self.panels.fit(scene.aspect_with(frame.snapshot), "none" if frame.plan else plots)
        if frame.script:
            self.script_panel.show_status(frame.script, frame.told == "learn")
        self.timeline.show_frame(frame, self.runs.is_idle)
        if not self._plot_timer.isActive():
            self._plots_due()
        self.announcer.show_frame(frame)
        self.changed.emit()

    def _plots_due(self) -> None:
        frame, spec = self.runs.frame, self.spec
        if frame is None or spec is None or frame is self._plotted:
            return
        self._plotted, place = frame, frame.place
        earlier = self.runs.current.earlier if self.runs.current else None
        curves = frame.curves
        self.plots.show_curves(replace(curves, branches=(*curves.branches, earlier)) if earlier else curves)
        in_past = place.episode < place.computed and frame.subject is Subject.TRAINING
        self.state_plot.setVisible(frame.history is not None)
        for plot in self.plots, self.state_plot:
            plot.set_position((place.steps if place.total_steps else place.episode) if in_past else None)
        if frame.history is not None:
            self.state_plot.show_history(frame.history, spec, frame.curves, place.finished)
        self._plot_timer.start(PLOT_MS if frame.mode is not Mode.PAUSED else 20)

    def shutdown(self) -> Path | None:
        self._plot_timer.stop()
        return self.runs.shutdown()
