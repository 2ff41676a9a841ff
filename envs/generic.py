"""Any other environment: Gymnasium's own, an installed package's, or a user's."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from engine.rng import Rng
from envs.discovery.absent import AbsentEnv
from envs.discovery.default_bins import make_variables
from envs.discovery.layout import HEADINGS, heading_of
from envs.discovery.survey import Survey, take_survey
from envs.gym.making import make_stepper
from envs.spec import EnvConfig, EnvSpec
from envs.variables import Variable


def _as_shown(variable: Variable, whole: bool) -> Variable:
    """Bins that each hold one whole number are shown as those numbers."""
    edges = variable.edges
    if whole and edges and edges[0] % 1 == 0.5 and all(abs(b - a - 1) < 1e-9 for a, b in pairwise(edges)):
        return replace(variable, edges=None, first=int(edges[0] - 0.5))
    return variable


class GenericEnv(EnvSpec):
    options_model = None
    binned = True
    optional_mask = True

    @classmethod
    def needs_gymnasium(cls, options: Mapping[str, Any]) -> bool:
        return True

    def __init__(self, config: EnvConfig, stored: Survey | None = None, lacking: str = "") -> None:
        """With a `stored` survey, nothing is made, and a step says what is `lacking`."""
        super().__init__(config)
        self.survey, self.model = (stored, None) if stored else take_survey(config)
        survey, self.lacking = self.survey, lacking
        self.variables, self.bins = make_variables(survey.variables, config.bins)
        self.actions, self.observed, self.binned = (
            tuple(survey.actions),
            len(self.variables),
            not survey.is_discrete,
        )
        self.default_limit, self.threshold, self.renders = survey.limit, survey.threshold, survey.draws
        self.optional_mask = survey.has_masks
        self.learns_mask = survey.has_masks and config.mask is not False and self.model is None
        self.shown_variables = self._shown_variables()
        self.keys = {way: action for action, way in reversed(list(enumerate(self.ways()))) if way}
        self.state_names = tuple(survey.states)

    @property
    def notes(self) -> list[str]:
        return [self.lacking] if self.lacking else [*self.survey.notes, *self._note_on_bins()]

    def _shown_variables(self) -> tuple[Variable, ...]:
        layout = self.survey.layout
        if layout.grid is None:
            pairs = zip(self.variables, self.survey.variables, strict=True)
            shown = [_as_shown(variable, observed.seen_whole) for variable, observed in pairs]
            if layout.axes and all(any(move[axis] for move in layout.moves) for axis in layout.axes):
                for axis, label in zip(
                    layout.axes, ("column", "row"), strict=True
                ):  # of a grid that it walks
                    if shown[axis].label == shown[axis].name:
                        shown[axis] = replace(shown[axis], label=label)
            return tuple(shown)
        labels = ["column" if layout.axes and layout.axes[0] == axis else "row" for axis in range(2)]
        return tuple(Variable(label, label, size) for label, size in zip(labels, layout.grid, strict=True))

    def _note_on_bins(self) -> list[str]:
        uncut = [
            v.label
            for v in self.variables
            if v.edges == () and v.name not in self.config.bins and v.low < v.high
        ]
        text = f"A table has no room for all that it observes, so it ignores {len(uncut)} numbers"
        return [f"{text}, from {uncut[0]} on. Choose others under env.bins."] if uncut else []

    def ways(self, axes: tuple[int, int] | None = None) -> tuple[str, ...]:
        """Where each action leads on a chart of two shown variables, by default the layout's; or empty."""
        layout = self.survey.layout
        is_own = axes in (None, layout.axes)
        named = tuple((heading_of(name) or "") * is_own for name in self.actions)
        if (axes := axes or layout.axes) is None or not np.any(layout.moves):
            return named
        signs = [-1 if reverse else 1 for reverse in self.reversals(axes)]
        by_step = {step: way for way, step in HEADINGS.items()}
        ways = [
            by_step.get((move[axes[0]] * signs[0], move[axes[1]] * signs[1]), "") for move in layout.moves
        ]
        return tuple(way * (ways.count(way) == 1) for way in ways)  # an arrow must tell its action

    def reversals(self, axes: tuple[int, int]) -> tuple[bool, bool]:
        """Whether these shown variables grow leftwards, and upwards."""
        layout = self.survey.layout
        own = dict(zip(enumerate(layout.axes or ()), layout.reverse, strict=False))
        return own.get((0, axes[0]), False), own.get(
            (1, axes[1]), self.shown_variables[axes[1]].edges is not None
        )

    @property
    def is_continuous(self) -> bool:
        return any(variable.edges for variable in self.shown_variables)

    @property
    def derived_axis(self) -> int | None:
        """A variable that mostly follows from the others, so that holding it would leave a chart empty."""
        return next((i for i, v in enumerate(self.variables) if v.label == "ahead" and v.names), None)

    @property
    def applicable(self) -> dict[str, bool]:
        """Whether each of these settings can make a difference to it."""
        survey, has_bins = self.survey, any(variable.edges is not None for variable in self.variables)
        numbered = dict.fromkeys(("env.layout", "env.state_names"), survey.is_discrete)
        others = {"env.mask": survey.has_masks, "env.levels": survey.has_levels, "env.bins": has_bins}
        return numbered | others | {"env.variable_names": not survey.is_discrete}

    @property
    def only_on_gymnasium(self) -> bool:
        return self.model is None

    def drawn(self, builder: Rng) -> EnvSpec:
        """With a `legal` of its own, which the adapter fills in as states are met."""
        if not self.learns_mask:
            return self
        own = copy(self)
        own.legal = np.ones(self.table_shape, np.bool_)
        return own

    def make_stepper(self) -> Any:
        if self.lacking:
            return AbsentEnv(self.lacking, self.survey, self.variables)
        return make_stepper(self.config.id, self.config.options, self.config.levels)[0]

    def state_name(self, state: int) -> str:
        if self.state_names:
            return self.state_names[state]
        if self.survey.is_discrete:
            number, grid = f"state {state + self.variables[0].first}", self.survey.layout.grid
            if not grid or min(grid) == 1:
                return number
        places = np.unravel_index(state, [variable.size for variable in self.shown_variables])
        pairs = zip(self.shown_variables, places, strict=True)
        told = ", ".join(f"{v.label} {v.bin_name(int(place))}" for v, place in pairs if v.size > 1)
        return f"{number} ({told})" if self.survey.is_discrete else told or "the only state"
