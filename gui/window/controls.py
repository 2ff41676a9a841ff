"""The actions that move a run. They act on whichever tab is bound, and `refresh` alone sets their state."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from PyQt6.QtCore import QObject, Qt, pyqtSignal
from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QInputDialog, QLabel, QMenu, QSlider, QWidget

from gui.watch.scene_panel import ARROWS, BY_STATE_HELP, MOST_BUTTONS, OVERLAY_HELP
from gui.watch.tab import WatchTab
from playback.messages import Mode, Subject
from playback.pacing import FLAT_OUT
from playback.player import Player

SPEEDS = (0.5, 1, 2, 3, 4, 6, 10, 15, 25, 50, 100, 200, 500, 1000, 3000, 10_000, 100_000, FLAT_OUT)
PLANS = {
    "&Value Iteration": "Solve the known model, sweep by sweep.",
    "Policy &Iteration": "Evaluate a policy and improve it, in turns, on the known model.",
    "P&olicy Evaluation": "Work out the values of the policy that is predicted, or else of random play.",
}
NEXT_PHASE = {"choose": "move", "move": "learn"}

# Left to guess, Qt moves whatever begins with Settings or About into the application menu of macOS.
MENU_ROLES = {"&Quit": QAction.MenuRole.QuitRole, "&About tdlab": QAction.MenuRole.AboutRole}


def make_action(
    owner: QWidget,
    text: str,
    slot: Callable[..., object],
    keys: tuple[Any, ...] = (),
    tip: str = "",
    checkable: bool = False,
) -> QAction:
    """A checkable action's slot is given its state. Its shortcuts work even while the menus are hidden."""
    action = QAction(text, owner)
    action.setCheckable(checkable)
    action.setMenuRole(MENU_ROLES.get(text, QAction.MenuRole.NoRole))
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.setStatusTip(tip)
    shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip(f"{tip} ({shortcut})" if shortcut else tip)
    action.triggered.connect(slot if checkable else lambda: slot())
    owner.addAction(action)
    return action


class Controls(QObject):
    restyled = pyqtSignal()  # Play has become Pause, or the reverse

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window, self.playing = window, False
        self._tab: WatchTab | None = None
        self._known: list[WatchTab] = []
        self._state: object = None
        act, order = partial(make_action, window), self._order
        self.reset = act("&Reset", self._on_tab(WatchTab.restart), ("R",), "Start this experiment again.")
        self.back = act("&Back", order(Player.back), (",",), "Undo the last step.")
        self.play = act("&Play", order(Player.toggle), ("Space",), "Play or pause.")
        self.step = act("&Step", order(Player.step), (".",), "Show the next phase: choose, move or learn.")
        self.episode = act(
            "&Episode", order(Player.episode), ("E",), "Play this episode to its end; again to skip there."
        )
        self.finish = act(
            "&Finish", order(Player.finish), ("F",), "Do the rest of the training at full speed."
        )
        self.test = act(
            "&Test", order(Player.test), ("T",), "Play greedily without learning, and give a verdict."
        )
        self.drive = act(
            "&Drive",
            self._on_tab(WatchTab.set_driving),
            ("D",),
            "Choose the actions yourself, with the arrow keys.",
            True,
        )
        self.faster = act("F&aster", partial(self._shift_speed, 1), ("+", "="), "Play faster.")
        self.slower = act("Slo&wer", partial(self._shift_speed, -1), ("-",), "Play slower.")
        self.time_lapse = act(
            "Time-&lapse",
            self._set_pace,
            ("L",),
            "Show a few episodes, and train quickly between them.",
            True,
        )
        self.longer = act(
            "Train Twice as Lon&g",
            self._on_tab(WatchTab.train_longer),
            (),
            "Double the episodes, and keep what was learned.",
        )
        self.bring_back = act(
            "Bring Back the Last R&un",
            self._on_tab(lambda tab: tab.runs.bring_back()),
            ("Ctrl+Z",),
            "Return to the run that the last reset or change set aside.",
        )
        self.start = act(
            "Go to the &Start", order(Player.go_to_step, 0), ("Home",), "Go to before the first step."
        )
        self.end = act(
            "Go to the &End", order(Player.go_to_step, 2**62), ("End",), "Go as far as the run is known."
        )
        self.bookmark = act(
            "&Add Bookmark…", self._add_bookmark, ("B",), "Name this step, to come back to it."
        )
        self.fork = act("&Branch Here", order(Player.fork), ("Ctrl+B",), "Start a branch at this step.")
        self.delete_branch = act(
            "&Delete This Branch…", self._on_tab(self._delete_branch), (), "Remove this branch from the run."
        )
        self.plans = [
            act(f"Watch {name}", order(Player.plan, name.replace("&", "").replace(" ", "-").lower()), (), tip)
            for name, tip in PLANS.items()
        ]
        self.predict = act(
            "Predict the Greedy Policy's &Values",
            self._on_tab(WatchTab.predict_greedy),
            (),
            "Start a run that follows this one's greedy policy, and learns its state values by TD(0).",
        )
        self.overlays = {
            name: act(
                f"Show {name.capitalize()}", partial(self._set_overlay, name), (f"Ctrl+{number}",), tip, True
            )
            for number, (name, tip) in enumerate(OVERLAY_HELP.items(), 1)
        }
        self.lenses = [
            act(text, self._on_tab(lambda tab, steps=steps: tab.stage.scene_view.zoom(steps)), (key,), tip)
            for text, steps, key, tip in (
                ("Zoom &In", 1, "Z", "Zoom into the scene: on a map, towards the picked state or the agent."),
                ("&Zoom Out", -1, "Shift+Z", "Zoom out of the scene."),
            )
        ]
        self.by_state = act(
            "Show State Values &V(s)",
            self._on_tab(lambda tab, wanted: tab.stage.show_by_state(wanted)),
            ("V",),
            BY_STATE_HELP,
            True,
        )
        self.arrows = {name: act(name, partial(self._steer, name), (name.capitalize(),)) for name in ARROWS}
        self.digits = [
            act(f"action {n}", order(Player.drive, n), (str((n + 1) % 10),)) for n in range(MOST_BUTTONS)
        ]
        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setRange(0, len(SPEEDS) - 1)
        self.speed.setPageStep(2)
        self.speed.setAccessibleName("Speed")
        self.speed.setToolTip("From one step in two seconds to flat out (+ and −).")
        self.speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.speed.valueChanged.connect(self._set_pace)
        self.speed_label = QLabel()

    @property
    def tab(self) -> WatchTab | None:
        return self._tab

    def bind(self, tab: WatchTab | None) -> None:
        if self._tab is not None and self._tab is not tab:
            self._tab.runs.send(Player.pause)
        if tab is not None and tab not in self._known:
            self._known.append(tab)
            tab.changed.connect(self.refresh)
            tab.timeline.bookmarks.aboutToShow.connect(partial(self.fill_bookmarks, tab.timeline.bookmarks))
        self._tab = tab
        self.refresh()

    def _on_tab(self, method: Callable[..., object]) -> Callable[..., object]:
        return lambda *checked: self._tab and method(self._tab, *checked)

    def _order(self, method: Callable[..., Any], *arguments: Any) -> Callable[..., object]:
        return lambda *_: self._tab.runs.send(method, *arguments) if self._tab else None

    def _set_pace(self, *_: object) -> None:
        if self._tab:
            self._tab.set_pace(SPEEDS[self.speed.value()], self.time_lapse.isChecked())

    def _shift_speed(self, notches: int) -> None:
        self.speed.setValue(self.speed.value() + notches)

    def _set_overlay(self, name: str, shown: bool) -> None:
        if self._tab:
            self._tab.stage.switches[name].setChecked(shown)

    def _steer(self, key: str) -> None:
        if self._tab and self._tab.spec and key in self._tab.spec.keys:
            self._tab.runs.send(Player.drive, self._tab.spec.keys[key])

    def _add_bookmark(self) -> None:
        """To the run on show, even if another is being made meanwhile."""
        if self._tab and (run := self._tab.runs.current) and (frame := run.frame):
            run.worker.send(Player.pause)
            name, agreed = QInputDialog.getText(
                self.window, "Add bookmark", "Name:", text=f"Bookmark {len(frame.bookmarks) + 1}"
            )
            if agreed:
                run.worker.send(Player.bookmark, name.strip()[:80] or "Bookmark")

    def _delete_branch(self, tab: WatchTab) -> None:
        if frame := tab.runs.frame:
            index = frame.curves.current
            name = frame.curves.branches[index].name
            buttons: dict[str, Callable[[], object]] = {
                "Delete it": partial(tab.runs.send, Player.delete_branch, index, name),
                "Keep it": lambda: None,
            }
            tab.notice.say(
                f"Delete the branch “{name}” for good?",
                buttons=buttons,
                topic="error",
            )

    def fill_bookmarks(self, menu: QMenu) -> None:
        menu.clear()
        frame = self._tab.runs.frame if self._tab else None
        marks = frame.bookmarks if frame else ()
        for mark in marks:
            text = f"{mark.name.replace('&', '&&')}  (episode {mark.episode:,})"
            if action := menu.addAction(text, self._order(Player.go_to_step, mark.steps, mark.own)):
                action.setMenuRole(QAction.MenuRole.NoRole)
        menu.addSeparator()
        menu.addActions([self.start, self.end, self.bookmark, self.fork, self.delete_branch])
        if own := [mark for mark in marks if mark.own]:
            removal = QMenu("Remove Bookmark", menu)
            for mark in own:
                removal.addAction(
                    mark.name.replace("&", "&&"), self._order(Player.remove_bookmark, mark.steps)
                )
            menu.addMenu(removal)

    def refresh(self) -> None:
        tab = self._tab
        frame, spec = (tab.runs.frame, tab.spec) if tab else (None, None)
        live, training = frame is not None, frame is not None and frame.subject is Subject.TRAINING
        open_ended = frame is not None and not frame.at_end
        driving = live and tab is not None and tab.driving
        enabled = {
            self.reset: tab is not None,
            self.back: frame is not None and not frame.at_start,
            self.play: tab is not None and (training or open_ended or tab.runs.pending is not None),
            self.finish: frame is not None and not frame.place.is_end,
            self.bring_back: tab is not None and bool(tab.runs.earlier),
            self.delete_branch: frame is not None and len(frame.curves.branches) > 1,
            **dict.fromkeys((self.step, self.episode), open_ended),
            **dict.fromkeys((self.test, self.drive, self.longer, self.start, self.end, *self.lenses), live),
            **dict.fromkeys((self.faster, self.slower, self.time_lapse, self.by_state), tab is not None),
            **dict.fromkeys((self.bookmark, self.fork), training),
            self.predict: training and frame is not None and not (frame.snapshot.predicted or frame.script),
            **dict.fromkeys(self.plans, spec is not None and spec.model is not None),
            **dict.fromkeys((*self.arrows.values(), *self.digits), driving),
            **{action: tab is not None and tab.stage.offers(name) for name, action in self.overlays.items()},
        }
        if frame is not None and frame.script:  # nobody steers it but the script
            enabled |= dict.fromkeys((self.drive, self.longer, self.fork), False)
            enabled[self.test] = frame.script.can_be_scored
        if tab is not None and tab.locked:
            enabled = dict.fromkeys(enabled, False)
        checked = {
            self.drive: driving,
            self.by_state: tab is not None and tab.stage.by_state.isChecked(),
            self.time_lapse: tab is None or tab.time_lapse,
            **{
                a: tab is not None and name in tab.stage.scene_view.overlays
                for name, a in self.overlays.items()
            },
        }
        playing = frame is not None and frame.mode is not Mode.PAUSED
        phase = "choose" if frame is None or playing else NEXT_PHASE.get(frame.told or "", "choose")
        if frame is not None and frame.plan is not None:
            phase = "state" if frame.plan.by_state else "sweep"
        play = "&Pause" if playing else "Re&play" if training and not open_ended else "&Play"
        speed = tab.speed if tab else SPEEDS[self.speed.value()]
        if self._state == (state := (enabled, checked, phase, play, speed)):
            return
        self._state = state
        for action, value in enabled.items():
            action.setEnabled(value)
        for action, value in checked.items():
            action.setChecked(value)
        self.step.setText(f"&Step: {phase}")
        self.play.setText(play)
        self.speed.setEnabled(tab is not None)
        self.speed.blockSignals(True)
        self.speed.setValue(
            min(range(len(SPEEDS)), key=lambda i: abs(math.atan(SPEEDS[i]) - math.atan(speed)))
        )
        self.speed.blockSignals(False)
        self.speed_label.setText(
            "flat out" if speed == FLAT_OUT else f"{speed:,g} step{'s' * (speed != 1)}/s"
        )
        if playing != self.playing:
            self.playing = playing
            self.restyled.emit()
