"""The settings form. It holds a draft, and says when the user has made a valid new one."""

from copy import deepcopy
from functools import partial, reduce
from itertools import pairwise
from pathlib import Path
from typing import Any

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QFrame, QLabel, QPushButton, QScrollArea, QToolButton, QVBoxLayout, QWidget

from agents.registry import ALGORITHMS
from agents.values.network import NETWORK
from agents.values.registry import APPROXIMATORS, TABLE
from engine.errors import InputError
from engine.settings import fields_of, takes_schedule
from envs.generic import GenericEnv
from envs.gym.ids import file_in, short_id
from envs.registry import ENVIRONMENTS, entry_for
from envs.spec import EnvSpec
from experiments.config.applicability import GENERIC_SETTINGS, SWITCHES, why_unread
from experiments.config.drafts import Draft
from experiments.config.reading import check, override, preset_titles, read_draft, shipped, with_fitting_size
from experiments.config.settings import AgentSettings, EnvSettings, Experiment, ExplorationSettings
from experiments.files.access import read_toml
from experiments.user_agents.constants import constants_of, declaration_of
from gui.watch.fields import UNSET, Choice, ChoiceField, Field, SwitchField, TextField, field_for
from gui.watch.policy_field import PolicyField
from gui.watch.schedule_field import ScheduleField

SECTIONS: dict[str, Any] = {
    "": Experiment,
    "env": EnvSettings,
    "agent": AgentSettings,
    "exploration": ExplorationSettings,
}
STRATEGIES = {
    "epsilon-greedy": "ε-greedy",
    "random": "Random actions",
    "softmax": "Softmax",
    "ucb": "Upper confidence bound",
    "exploring-starts": "Exploring starts",
}
OTHER_ENV, OWN_AGENT = "Pendulum-v1", "own"
OTHER_TITLE = "Another id, or a file…"
KEPT_ACROSS_ENVS = ("seed", "agent.algorithm", "agent.file", "agent.options", "exploration.strategy")
# What suits one approximator seldom suits another, so a switch brings its defaults for these.
TUNED_BY_APPROXIMATOR = "agent.alpha", "agent.critic_alpha", "exploration.epsilon", "episodes", "steps"


def declaration(key: str) -> Any:
    section, _, name = key.rpartition(".")
    return fields_of(SECTIONS[section])[name]


def lookup(draft: Draft, key: str) -> Any:
    value: Any = draft
    for part in key.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return value


def without(draft: Draft, key: str) -> Draft:
    draft, (section, _, name) = deepcopy(draft), key.rpartition(".")
    ((lookup(draft, section) if section else draft) or {}).pop(name, None)
    return draft


def _without_rival(draft: Draft, key: str) -> Draft:
    """Of two check boxes that exclude each other, the one that was just ticked wins."""
    for name, switch in SWITCHES.items():
        pair = {f"env.options.{name}", f"env.options.{switch.name}"}
        if key in pair and not switch.value:
            draft = without(draft, *pair - {key})
    return draft


def _family(algorithm: str) -> str:
    """Those of one family learn with the same step sizes."""
    return algorithm if ALGORITHMS[algorithm].learns_policy or algorithm == "dqn" else ""


def _without_approximator(draft: Draft) -> Draft:
    sizes = (f"agent.{name}" for each in APPROXIMATORS.values() for name in each.setting_names)
    return reduce(without, ("agent.approximator", *TUNED_BY_APPROXIMATOR, *sizes), draft)


class Form(QScrollArea):
    edited = pyqtSignal(dict, str)  # the draft, and the key that changed; empty for a preset
    shown = pyqtSignal()
    editor_wanted = pyqtSignal()
    agent_wanted = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.draft: Draft = {}
        self.fields: dict[str, Field] = {}
        self._options_of: object = None
        self._spec: EnvSpec | None = None
        self._constants: dict[str, Any] = {}  # of the agent that last ran
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(body := QWidget())
        self._column = self._stack(body)
        self._column.setContentsMargins(2, 0, 6, 0)
        self._presets = {name: read_toml(path) for name, path in shipped("presets").items()}
        self.presets = Choice("Preset", "A ready experiment to start from.", preset_titles())
        self.presets.setPlaceholderText("Presets…")
        self.presets.activated.connect(lambda: self._offer(read_draft(self.presets.currentData()), ""))
        self._column.addWidget(self.presets)
        self._build_sections()
        self._column.addStretch()

    @staticmethod
    def _stack(widget: QWidget) -> QVBoxLayout:
        layout = QVBoxLayout(widget)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        return layout

    def _heading(self, text: str) -> QLabel:
        label = QLabel(text)
        label.setProperty("tone", "heading")
        label.setContentsMargins(0, 6, 0, 0)
        self._column.addWidget(label)
        return label

    def _add(self, field: Field | None, layout: QVBoxLayout | None = None, name: str = "") -> None:
        if field is not None:
            self.fields[name or field.key] = field
            field.changed.connect(partial(self._edit, field))
            (self._column if layout is None else layout).addWidget(field)

    def _add_plain(self, *keys: str, layout: QVBoxLayout | None = None) -> None:
        for key in keys:
            self._add(
                (ScheduleField if takes_schedule(declaration(key)) else field_for)(key, declaration(key)),
                layout,
            )

    def _build_sections(self) -> None:
        self._heading("Environment")
        titles = {name: entry.title for name, entry in ENVIRONMENTS.items()} | {OTHER_ENV: OTHER_TITLE}
        self._add(ChoiceField("env.id", declaration("env.id"), titles), name="env")
        self._add_plain("env.id", "env.options", "env.bins")
        self._column.addWidget(first := QWidget())
        self._first_option = self._stack(first)
        self._add(SwitchField("env.mask", declaration("env.mask")))
        self.editor_button = QPushButton()
        self.editor_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.editor_button.clicked.connect(self.editor_wanted)
        self._column.addWidget(self.editor_button)

        self._heading("Agent")
        titles = {name: algorithm.title for name, algorithm in ALGORITHMS.items()} | {
            OWN_AGENT: "Your own agent…"
        }
        self._algorithms = ChoiceField("agent.algorithm", declaration("agent.algorithm"), titles)
        for index, algorithm in enumerate(ALGORITHMS.values()):
            self._algorithms.choice.setItemData(index, algorithm.summary, Qt.ItemDataRole.ToolTipRole)
        self._add(self._algorithms)
        titles = {TABLE: "A table"} | {name: each.title for name, each in APPROXIMATORS.items()}
        self._approximators = ChoiceField("agent.approximator", declaration("agent.approximator"), titles)
        self._column.addWidget(holder := QWidget())
        self._add(self._approximators, approximator_row := self._stack(holder))
        self._approximator_row = approximator_row
        sizes = dict.fromkeys(name for each in APPROXIMATORS.values() for name in each.setting_names)
        self._add_plain(*(f"agent.{name}" for name in sizes))
        self._column.addWidget(constants := QWidget())
        self._constants_column = self._stack(constants)
        self._policy = PolicyField("agent.policy", declaration("agent.policy"))
        self._add(self._policy)
        own_settings = dict.fromkeys(name for each in ALGORITHMS.values() for name in each.setting_names)
        del own_settings["policy"]
        self._add_plain(*(f"agent.{name}" for name in own_settings), "agent.alpha", "agent.gamma")

        self._exploration_heading = self._heading("Exploration")
        self._add(ChoiceField("exploration.strategy", declaration("exploration.strategy"), STRATEGIES))
        self._add_plain("exploration.epsilon", "exploration.temperature", "exploration.confidence")

        self._heading("Run")
        self._add_plain("episodes", "seed")
        self._run_section = self._column.indexOf(self.fields["episodes"])
        self.more = QToolButton()
        self.more.setText("More settings")
        self.more.setToolTip("Show or fold the settings that are rarely needed.")
        self.more.setCheckable(True)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._column.addWidget(self.more)
        self._folded = QWidget()
        self._column.addWidget(self._folded)
        self._more = self._stack(self._folded)
        self._add_plain(*GENERIC_SETTINGS, layout=self._more)
        self._add_plain(
            "steps", "env.max_steps", "agent.initial_value", "pass_mark", "title", layout=self._more
        )
        self.more.toggled.connect(self._fold)
        self._fold(False)

    def _fold(self, shown: bool) -> None:
        self._folded.setVisible(shown)
        self.more.setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)

    def _show_options(self, env: EnvSettings) -> None:
        """The environment's first option is in view, and its others are folded away."""
        model = entry_for(env.id).kind.options_model
        if model is not self._options_of:
            self._options_of = model
            for key in [key for key in self.fields if key.startswith("env.options.")]:
                self.fields[key].hide()
                self.fields.pop(key).deleteLater()
            for place, (name, info) in enumerate(fields_of(model).items() if model else ()):
                self._add(field_for(f"env.options.{name}", info), self._more if place else self._first_option)
            self._order_tabs()
        for name, value in model(**env.options).model_dump().items() if model else ():
            if field := self.fields.get(f"env.options.{name}"):
                field.show_value(value)

    def _show_length(self, unit: str) -> None:
        """The setting that gives the run's length is in view, and the other is folded away."""
        if self._column.indexOf(self.fields[unit]) < 0:
            self._more.insertWidget(0, self.fields["steps" if unit == "episodes" else "episodes"])
            self._column.insertWidget(self._run_section, self.fields[unit])
            self._order_tabs()

    def _show_approximator(self, experiment: Experiment) -> None:
        """It is folded away where a table is the natural choice."""
        in_view = experiment.approximator != TABLE or entry_for(experiment.env.id).kind.binned
        home = self._approximator_row if in_view else self._more
        if home.indexOf(self._approximators) < 0:
            home.addWidget(self._approximators)
            self._order_tabs()

    def show_agent(self, source: str | None) -> None:
        self._constants = constants_of(source or "")
        self._show_constants(check(self.draft).agent)

    def _show_constants(self, agent: AgentSettings) -> None:
        """One that the file has lost keeps its field, where it can be emptied."""
        values = self._constants | (agent.options or {}) if agent.file else {}
        for key in [key for key in self.fields if key.startswith("agent.options.")]:
            if key.rpartition(".")[2] not in values:
                self.fields[key].hide()
                self.fields.pop(key).deleteLater()
        for name, value in values.items():
            if (key := f"agent.options.{name}") not in self.fields:
                self._add(TextField(key, declaration_of(name, value)), self._constants_column)
                self._order_tabs()
            self.fields[key].show_value(value)

    def _order_tabs(self) -> None:
        """Fields that were made late would otherwise come last."""

        def walk(widget: QWidget) -> list[QWidget]:
            layout = widget.layout()
            items = [layout.itemAt(i) for i in range(layout.count())] if layout else []
            inner = [part for item in items if item and (child := item.widget()) for part in walk(child)]
            return inner or ([widget] if widget.focusPolicy() != Qt.FocusPolicy.NoFocus else [])

        chain = walk(self.widget() or self)
        for before, after in pairwise(chain):
            QWidget.setTabOrder(before, after)

    def show_draft(self, draft: Draft) -> None:
        """The draft must be valid."""
        self.draft, experiment = draft, check(draft)
        whole, kind = experiment.to_dict(), entry_for(experiment.env.id).kind
        built_in, agent = experiment.env.id in ENVIRONMENTS, experiment.agent
        self._show_options(experiment.env)
        self._show_length(experiment.unit)
        self._policy.named = kind.policies
        self._show_approximator(experiment)
        self._exploration_heading.setVisible(not (experiment.learns_policy or experiment.predicts))
        for key, field in self.fields.items():
            field.mark(None)
            if key != "env" and not key.startswith("env.options."):
                field.show_value(lookup(whole, key))
        self._show_constants(agent)
        self.fields["env"].show_value(experiment.env.id if built_in else OTHER_ENV)
        own = self._algorithms.choice
        own.setItemText(own.count() - 1, Path(agent.file).name if agent.file else "Your own agent…")
        own.pick(OWN_AGENT if agent.file else agent.algorithm)
        self.presets.pick(next((name for name, preset in self._presets.items() if preset == draft), None))
        shown = dict.fromkeys(("env.id", "env.options", "env.bins"), not built_in)
        for key, field in self.fields.items():
            field.setVisible(shown.get(key, field is self._algorithms or not why_unread(experiment, key)))
        self.editor_button.setVisible(kind.scene == "grid" or kind.binned or kind.takes_model)
        self.editor_button.setText("Edit bins…" if kind.binned else "Edit map…")
        self.editor_button.setToolTip(
            "Choose how measurements are cut into states." if kind.binned else "Paint the map."
        )
        if kind.takes_model:
            self.editor_button.setText("Edit graph…")
            self.editor_button.setToolTip("Draw the states and actions, or type their transitions.")
        worlds = self.fields["env"]
        assert isinstance(worlds, ChoiceField)
        in_file = short_id(experiment.env.id) if file_in(experiment.env.id) else OTHER_TITLE
        worlds.choice.setItemText(worlds.choice.findData(OTHER_ENV), in_file)
        if not built_in:
            self._show_applicable(experiment.env)
        self.shown.emit()

    def _show_applicable(self, env: EnvSettings) -> None:
        """Which settings another environment has is known only once it has been made."""
        spec = self._spec if isinstance(self._spec, GenericEnv) and self._spec.config.id == env.id else None
        given = env.model_dump(exclude_defaults=True)
        for key in "env.mask", *GENERIC_SETTINGS:
            self.fields[key].setVisible(key[4:] in given or bool(spec and spec.applicable.get(key, True)))
        self.fields["env.mask"].show_value(env.mask is not False)
        if spec:
            for widget in self.editor_button, self.fields["env.bins"]:
                widget.setVisible(spec.applicable["env.bins"] or bool(env.bins))

    def show_spec(self, spec: EnvSpec) -> None:
        limit = self.fields["env.max_steps"]
        assert isinstance(limit, TextField)
        limit.entry.setPlaceholderText(str(spec.max_steps))
        self._spec = spec
        if isinstance(spec, GenericEnv):
            self._show_applicable(check(self.draft).env)

    def _edit(self, field: Field) -> None:
        try:
            value = field.value()
        except InputError as error:
            field.mark(error)
            return
        draft = self.draft
        if value == OWN_AGENT and field is self._algorithms:
            self.show_draft(draft)
            self.agent_wanted.emit()
            return
        if field.key == "env.id":
            draft = {"env": {"id": value or OTHER_ENV}}
            for key in KEPT_ACROSS_ENVS:
                if (kept := lookup(self.draft, key)) is not None:
                    draft = override(draft, key, kept)
        else:
            if field is self._algorithms:
                draft = without(without(draft, "agent.file"), "agent.options")
                if lookup(draft, "agent.approximator") not in (None, *ALGORITHMS[value].approximators):
                    draft = _without_approximator(draft)
                elif _family(value) != _family(check(self.draft).agent.algorithm):
                    draft = reduce(without, TUNED_BY_APPROXIMATOR, draft)
            if field is self._approximators and value != (old := check(draft)).approximator:
                draft = _without_approximator(draft)
                fits = value in ALGORITHMS[old.agent.algorithm].approximators
                if not fits and NETWORK.name in (
                    value,
                    old.approximator,
                ):  # Q-learning and DQN stand in for each other
                    draft = without(draft, "agent.algorithm")
            draft = without(draft, field.key)
            draft = draft if value is UNSET else override(draft, field.key, value)
            draft = _without_rival(draft, field.key) if value is True else draft
            draft = with_fitting_size(draft) if field is self._approximators else draft
        if field.key != "title" and draft.get("title") in preset_titles().values():
            draft = without(draft, "title")  # it is that preset no longer
        self._offer(draft, field.key, field)

    def _offer(self, draft: Draft, key: str, field: Field | None = None) -> None:
        try:
            untitled = check(draft).model_copy(update={"title": ""})
            same = bool(key) and untitled == check(without(self.draft, "title"))
        except InputError as error:
            if field is not None:
                field.mark(error)
            return
        self.show_draft(self.draft if same and key != "title" else draft)
        if not same or key == "title":
            self.edited.emit(draft, key)

    def mark(self, error: InputError) -> bool:
        """Show an error at its field. False if no field in view is its own."""
        keys = [
            key
            for key in self.fields
            if f"{error.key}.".startswith(f"{key}.") and not self.fields[key].isHidden()
        ]
        if not keys or not self.isVisible():
            return False
        field = self.fields[max(keys, key=len)]
        field.mark(error)
        self.more.setChecked(self.more.isChecked() or self._folded.isAncestorOf(field))
        return True
