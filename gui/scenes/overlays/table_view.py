"""The part of the table that a scene shows, read as the overlays ask: what to write, and in what colour."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from agents.planning.optimum import TIED
from engine.arrays import Array, Floats, Ints
from engine.record import PLANNED, QUEUED
from gui.scenes.drawing.numerals import counted, difference, rough
from gui.scenes.drawing.palette import mix
from gui.scenes.drawing.ramp import STEPS, blend, pack, ramp, shade, unpack
from gui.scenes.stage import Stage

MEASURES = ("optimum", "visits", "values")  # the first that is on gives the colours
SAMPLE = 512
ECHO = 0.6  # of the flash, on an update which the equation does not tell


def _starting_value(q: Floats, visits: Ints) -> float:
    """What most untried cells hold. A table from elsewhere has no such value, and its blanks are 0."""
    stride = (q.size // SAMPLE) | 1
    values = np.sort(q.ravel()[::stride][visits.ravel()[::stride] == 0])
    middle = values[len(values) // 2] if len(values) else 0.0
    return float(middle) if 2 * np.count_nonzero(values == middle) > len(values) else 0.0


class TableView:
    """A place is a position in `states`. Arrays are by action and place, which numpy reduces fastest."""

    def __init__(
        self, stage: Stage, legal: Array, states: Array, icy: bool = False, observed: Floats | None = None
    ) -> None:
        """`observed` replaces a single state's values, which are those of the middle of its bin."""
        self.stage, self.legal, self.states, self.icy = stage, legal, states, icy
        self.exists = self._cut(legal)
        self.q, self.visits = self._cut(stage.view.q), self._cut(stage.snapshot.visits)
        if observed is not None:
            self.q = observed[:, None]
        # A visit shows together with its update. A step of a test has neither.
        if stage.step and stage.phase != "learn" and len(stage.step.updates):
            self.visits[stage.step.action, states == stage.step.state] -= 1
        moment = stage.snapshot, stage.view.phase
        start = stage.keep("start", moment, lambda: _starting_value(stage.view.q, stage.snapshot.visits))
        self.tried = (self.visits > 0) | (self.q != start)
        self.tried &= self.exists
        self.known = self.tried.any(axis=0)
        self.best = np.fmax.reduce(self.q if self.exists.all() else np.where(self.exists, self.q, -np.inf))
        self.values = self.best
        if stage.snapshot.values is not None:
            self.values = stage.snapshot.values.take(states)
        elif stage.snapshot.policy is not None:
            self.values = (self.q * self.chosen).sum(axis=0) / np.maximum(self.chosen.sum(axis=0), 1)
        self.measures = [measure for measure in MEASURES if stage.shows(measure)]
        if stage.snapshot.of_policy and "optimum" in self.measures:  # a probability has no exact value
            self.measures.remove("optimum")
        self.measure = self.measures[0] if self.measures else "values"
        self.ramp = ramp("ice" if icy and self.measure == "values" else self.measure, stage.palette)
        if self.measures[:1] == ["values"] and len(states) > 1 and stage.colour_of_value is None:
            stage.colour_of_value = lambda value: unpack(int(shade(self.ramp, self._shares(np.array(value)))))

    def _cut(self, table: Array) -> Array:
        return table.take(self.states, axis=0).T.copy()

    @cached_property
    def chosen(self) -> Array:
        policy = self.stage.snapshot.policy
        return self.exists & (self.q == self.best) if policy is None else self._cut(policy).astype(bool)

    @cached_property
    def optimal(self) -> Array:
        """All false unless the optimum is shown."""
        solution = self.stage.view.solution
        return self._cut(solution.best) if solution and self.stage.shows("optimum") else self.exists & False

    @cached_property
    def wrong(self) -> Array:
        """The chosen actions that are not optimal, in states of which the agent knows something."""
        return self.chosen & ~self.optimal & self.known & self.stage.shows("optimum")

    def of_actions(self, measure: str) -> Array:
        if measure == "optimum" and (solution := self.stage.view.solution):
            return self._error(self.q, self._cut(solution.q))
        return self.visits if measure == "visits" else self.q

    def of_states(self, measure: str) -> Array:
        if measure == "optimum" and (solution := self.stage.view.solution):
            return self._error(self.values, solution.values.take(self.states))
        return self.visits.sum(axis=0) if measure == "visits" else self.values

    @staticmethod
    def _error(values: Floats, exact: Floats) -> Floats:
        error = values - exact
        return np.where(np.abs(error) < TIED, 0.0, error)

    def texts(self, measure: str, by_action: bool, write_value: Callable[[float], str] = rough) -> list[str]:
        """For each cell, by action and then place, or for each place. Empty where there is nothing to say."""
        if measure == "optimum" and self.stage.snapshot.predicted and (exact := self.stage.view.solution):
            return [f"={write_value(value)}" for value in exact.values.take(self.states).tolist()] * (
                len(self.q) if by_action else 1
            )
        numbers = self.of_actions(measure) if by_action else self.of_states(measure)
        said = self.tried if by_action else self.known
        if measure == "values":
            said = said | (numbers != 0)
        write = {"values": write_value, "visits": counted, "optimum": difference}[measure]
        pairs = zip(numbers.ravel().tolist(), said.ravel().tolist(), strict=True)
        return [write(number) if say else "" for number, say in pairs]

    @cached_property
    def span(self) -> tuple[float, float]:
        """The numbers at the ramp's two ends. States set them, so one dreadful action washes nothing out."""
        if self.measure == "visits":
            return 0.0, float(max(1, self.of_states("visits").max()))
        if self.measure == "optimum" and (solution := self.stage.view.solution):
            exact = np.abs(solution.values.take(self.states))
            return 0.0, float(exact[np.isfinite(exact)].max(initial=0.0)) or 1.0
        values = self.values[self.known & np.isfinite(self.values)]
        low, high = (min(0.0, float(values.min())), float(values.max())) if len(values) else (0.0, 0.0)
        if low == high:
            low = float(self.q[self.tried & np.isfinite(self.q)].min(initial=low))
        return (low, high) if low < high else (low, low + max(1.0, abs(low)))

    @cached_property
    def worst(self) -> float:
        """The lowest value that a colour stands for. An action's can lie below the span."""
        if self.measure != "values":
            return self.span[0]
        return float(self.q.min(initial=self.span[0], where=self.tried & np.isfinite(self.q)))

    def _shares(self, numbers: Array) -> Array:
        low, high = self.span
        if self.measure == "visits":
            return np.log1p(np.maximum(numbers, 0)) / np.log1p(high)
        return np.abs(numbers) / high if self.measure == "optimum" else (numbers - low) / (high - low)

    @cached_property
    def blank(self) -> tuple[str, str]:
        """The ground and the stripes of what was never tried."""
        palette = self.stage.palette
        if self.icy and self.measure == "values":  # frost, which the agent's steps wipe away
            return palette.pick("#d0e8fa", "#1b2a3a"), palette.pick("#ffffff", "#3f5872")
        ground = palette.pick("#fbfdfe", mix(palette.panel, "#000000", 0.15))
        return ground, mix(ground, palette.pick("#5b87ad", "#9fb8d4"), 0.2)

    def _colours(self, numbers: Array, values: Floats, tried: Array) -> Array:
        plain = np.full(numbers.shape, self.ramp[STEPS])
        shaded = shade(self.ramp, self._shares(numbers)) if self.measures else plain
        colours = np.empty((*shaded.shape, 2), np.uint32)
        for layer, blank in enumerate(self.blank):
            colours[..., layer] = np.where(tried, shaded, np.uint32(pack(blank))) if self.measures else shaded
        if not (finite := np.isfinite(values)).all():
            colours[~finite] = pack(self.blank[0]), pack(mix(self.blank[0], self.stage.palette.bad, 0.6))
        return colours

    def _flash(self, colours: Array, by_action: bool) -> Array:
        step = self.stage.step
        if step is None or self.stage.phase != "learn":
            return colours
        if self.stage.snapshot.generalisation is not None:
            return self._flash_spread(colours, by_action)
        updates = step.updates[(step.updates["layer"] == 0) & (step.updates["old"] != step.updates["new"])]
        if not len(updates):
            return colours
        order = np.argsort(self.states, kind="stable")
        places = order[np.searchsorted(self.states, updates["state"], sorter=order) % len(order)]
        here = self.states[places] == updates["state"]
        # The update that the equation tells is brightest. Rehearsals, being many, give their colours back.
        first, strength = step.updates[0], ECHO * updates["trace"].clip(0.5, 1)
        strength[(updates["kind"] == PLANNED) | (updates["kind"] == QUEUED)] *= 1 - self.stage.progress
        told = (updates["state"] == first["state"]) & (updates["action"] == first["action"])
        strength[told] = 1
        some = np.concatenate([np.flatnonzero(here & ~told), np.flatnonzero(here & told)])  # the last wins
        cells = (updates["action"][some], places[some]) if by_action else places[some]
        colours[cells] = blend(colours[cells], self.stage.flash, np.repeat(strength[some], 2))
        return colours

    def _flash_spread(self, colours: Array, by_action: bool) -> Array:
        """Every value that a step has moved, as strongly as it moved."""
        moved = np.nan_to_num(np.abs(self.q - self._cut(self.stage.snapshot.q_before)), posinf=0)
        moved = moved if by_action else moved.max(axis=0)
        return blend(colours, self.stage.flash, np.repeat(moved / (moved.max() or 1), 2))

    @cached_property
    def action_colours(self) -> Array:
        """Two pixels for each action and place: its ground and its stripes, alike unless it is untried."""
        return self._flash(self._colours(self.of_actions(self.measure), self.q, self.tried), True)

    @cached_property
    def state_colours(self) -> Array:
        return self._flash(self._colours(self.of_states(self.measure), self.values, self.known), False)

    @cached_property
    def action_tints(self) -> list[str]:
        palette = self.stage.palette
        pair = palette.pick("#7db9ee", "#2468ad"), palette.pick("#f7dd84", "#857024")
        if len(self.q) <= 3:
            between = [mix(palette.panel, palette.muted, 0.2)] * (len(self.q) - 2)
            return [pair[0], *between, pair[1]][: len(self.q)]
        return [mix(palette.panel, palette.series[a % len(palette.series)], 0.55) for a in range(len(self.q))]

    @cached_property
    def policy_colours(self) -> Array:
        """The tint of each place's action. A tie is striped with a second, and a wrong action with red."""
        colours = np.empty((len(self.states), 2), np.uint32)
        tints = np.array([pack(tint) for tint in self.action_tints], np.uint32)
        colours[:, 0] = tints[self.chosen.argmax(axis=0)]
        colours[:, 1] = tints[::-1][self.chosen[::-1].argmax(axis=0)]
        colours[self.wrong.any(axis=0), 1] = pack(mix(self.blank[0], self.stage.palette.bad, 0.7))
        colours[~self.known] = [pack(blank) for blank in self.blank]
        # A flash that spreads over many places would pass for one more action's tint.
        return self._flash(colours, False) if self.stage.snapshot.generalisation is None else colours

    @property
    def tinted(self) -> bool:
        """Whether the policy is all that is asked for, and so may have the colours."""
        return self.stage.shows("policy") and not self.measures

    @property
    def map_colours(self) -> Array:
        return self.policy_colours if self.tinted else self.state_colours
