"""Holds an agent's updates against each rule, in every form in which that rule is rightly written."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats
from experiments.checking.trial import LONG_EPISODES, SHAPE, Cell, Update

Trial = Sequence[Update]
FADED = 0.011  # an agent may drop traces below this
UNFAIR = 5  # standard deviations from an even share of the updates, for Double Q's tables
MOST_GUESSES = 20_000  # at Double Q's two tables


class Difference(NamedTuple):
    at: int  # the update's place in the trial
    cell: Cell
    expected: float
    got: float


class Fit(NamedTuple):
    difference: Difference | None  # the first
    form: str = ""  # such as "n = 3"
    trivial: bool = False  # in this form the rule is a simpler one, so what sets it apart was not seen


def _close(got: Array | float, expected: Array | float) -> Array:
    return np.isclose(got, expected, rtol=1e-6, atol=1e-9)


def _compare(trial: Trial, tables: Iterable[Floats], form: str = "") -> Fit:
    for at, (update, expected) in enumerate(zip(trial, tables, strict=True)):
        if wrong := [(s, a) for s, a in np.argwhere(~_close(update.after, expected)).tolist()]:
            cell = update.cell if update.cell in wrong else wrong[0]
            return Fit(Difference(at, cell, float(expected[cell]), float(update.after[cell])), form)
    return Fit(None, form)


def _best(fits: Iterable[Fit]) -> Fit:
    """The first that holds throughout, or else the one that holds longest."""
    failed = []
    for fit in fits:
        if fit.difference is None:
            return fit
        failed.append(fit)
    return max(failed, key=lambda fit: fit.difference.at if fit.difference else 0)


def _episodes_so_far(trial: Trial) -> Iterator[list[Update]]:
    """For each update, its episode up to and with it."""
    episode: list[Update] = []
    for update in trial:
        episode = [*episode, update]
        yield episode
        episode = [] if update.is_last else episode


def _discounted(updates: Trial, future: float) -> float:
    for update in reversed(updates):
        future = update.target(future)
    return future


def one_step_table(algorithm: str, update: Update) -> Floats:
    q = update.before.copy()
    q[update.cell] += update.alpha * (update.target(update.futures[algorithm]) - q[update.cell])
    return q


def _one_step(algorithm: str, trial: Trial) -> Fit:
    return _compare(trial, (one_step_table(algorithm, update) for update in trial))


def _monte_carlo(trial: Trial) -> Fit:
    def tables(first_visit: bool, averages: bool, backwards: bool, cut_off: str) -> Iterator[Floats]:
        counts = Counter[Cell]()
        for episode in _episodes_so_far(trial):
            last, cells = episode[-1], [update.cell for update in episode]
            q = last.before.copy()
            future = last.futures.get(cut_off, 0.0)
            learns = last.step.terminated or (last.step.truncated and cut_off != "dropped")
            for t in range(len(episode) * learns)[:: -1 if backwards else 1]:
                if not first_visit or cells.index(cells[t]) == t:
                    counts[cells[t]] += 1
                    alpha = 1 / counts[cells[t]] if averages else last.alpha
                    q[cells[t]] += alpha * (_discounted(episode[t:], future) - q[cells[t]])
            yield q

    forms = product((True, False), (False, True), (True, False), ("ended", "dropped", "q-learning", "sarsa"))
    return _best(
        _compare(trial, tables(*form), f"{'first' if form[0] else 'every'} visit{', averaged' * form[1]}")
        for form in forms
    )


def _n_step_sarsa(trial: Trial) -> Fit:
    def tables(n: int, reads_once: bool) -> Iterator[Floats]:
        for episode in _episodes_so_far(trial):
            last, oldest = episode[-1], len(episode) - n
            q = last.before.copy()
            for t in range(max(oldest, 0), len(episode) if last.is_last else oldest + 1):
                future = (last.before if reads_once else q)[last.step.next_state, last.next_action]
                q[episode[t].cell] += last.alpha * (_discounted(episode[t:], future) - q[episode[t].cell])
            yield q

    longest = max(LONG_EPISODES.values())
    # An update before an episode's end gives n away.
    early = (len(e) for e in _episodes_so_far(trial) if e[-1].writes and not e[-1].is_last)
    n = next(early, longest)
    form = f"n = {n}{' or more' * (n == longest)}"
    return _best(_compare(trial, tables(n, once), form) for once in (True, False))._replace(trivial=n == 1)


def _fitted_lambda(trial: Trial) -> float:
    """Where a step's cell and the one before are both new to the episode, their changes differ by γλ."""
    for episode in _episodes_so_far(trial):
        last, cells = episode[-1], [update.cell for update in episode]
        change = last.after - last.before
        new = len(cells) > 1 and cells.count(cells[-1]) == cells.count(cells[-2]) == 1
        if new and change[cells[-1]] and change[cells[-2]]:
            return float(np.clip(change[cells[-2]] / change[cells[-1]] / last.step.gamma, 0, 1))
    return 0.0


def _traces(algorithm: str, trial: Trial) -> Fit:
    decay = _fitted_lambda(trial)

    def tables(kind: str, cut_by: str) -> Iterator[Floats]:
        traces = np.zeros(SHAPE)
        for update in trial:
            q, cell = update.before, update.cell
            if kind == "clearing":  # replacing, and the state's other actions lose theirs
                traces[cell[0]] = 0.0
            traces[cell] = 1.0 + traces[cell] * (kind == "accumulating")
            expected = q + update.alpha * (update.target(update.futures[algorithm]) - q[cell]) * traces
            dropped = (traces < FADED) & (update.after == q)
            traces[dropped] = 0.0
            yield np.where(dropped, q, expected)
            ahead = (q if cut_by == "before" else update.after)[update.step.next_state]
            explores = algorithm == "q-learning" and ahead[update.next_action] < ahead.max()
            traces *= 0.0 if update.is_last or explores else update.step.gamma * decay

    def form(kind: str) -> str:
        traces = "accumulating" if kind == "accumulating" else "replacing"
        return f"λ = {decay:.4g}, {traces} traces" if decay else "λ = 0"

    forms = product(("replacing", "accumulating", "clearing"), ("after", "before"))
    fit = _best(_compare(trial, tables(kind, cut_by), form(kind)) for kind, cut_by in forms)
    return fit._replace(trivial=not decay)


def _dyna_q(trial: Trial) -> Fit:
    """Each assignment must be Q-learning's update from a step seen so far, with this step's among them."""
    model: dict[Cell, Update] = {}
    for at, update in enumerate(trial):
        model[update.cell], q, learned = update, update.before.copy(), False

        def backed_up(cell: Cell, q: Floats = q, now: Update = update) -> float:
            if cell not in model:
                return float(q[cell])
            seen = model[cell].step
            target = seen.reward + (0.0 if seen.terminated else now.step.gamma * q[seen.next_state].max())
            return float(q[cell] + now.alpha * (target - q[cell]))

        for write in update.writes:
            news = {divmod(index, SHAPE[1]): value for index, value in write}
            for cell, value in news.items():
                if not abs(value - (expected := backed_up(cell))) <= 1e-9 + 1e-6 * abs(expected):
                    return Fit(Difference(at, cell, expected, value))
            for cell, value in news.items():
                q[cell] = value
            learned |= update.cell in news
        expected, got = backed_up(update.cell, update.before), float(update.after[update.cell])
        if not learned and not _close(got, expected):
            return Fit(Difference(at, update.cell, expected, got))
    planned = max(len(update.writes) for update in trial) - 1
    return Fit(None, f"{planned} planning steps", trivial=planned < 1)


def _double_q(trial: Trial) -> Fit:
    """Its two tables are hidden, so every pair that explains the updates so far is followed."""

    def follow(start: Floats, weights: tuple[float, float]) -> Fit:
        pairs, leads = start[None], np.zeros(1)  # how much more often the second table has learned
        for at, update in enumerate(trial):
            (s, a), ahead = update.cell, update.step.next_state
            guesses, new_leads = [], []
            for learner, pick in product((0, 1), range(SHAPE[1])):
                rows = pairs[:, learner, ahead]
                lead = leads + 2 * learner - 1
                possible = (rows[:, pick] == rows.max(axis=1)) & (lead**2 <= UNFAIR**2 * (at + 1))
                guess = pairs[possible]
                new_leads.append(lead[possible])
                target = update.target(guess[:, 1 - learner, ahead, pick])
                guess[:, learner, s, a] += update.alpha * (target - guess[:, learner, s, a])
                guesses.append(guess)
            pairs, leads = np.concatenate(guesses), np.concatenate(new_leads)
            shown = weights[0] * pairs[:, 0] + weights[1] * pairs[:, 1]
            untouched = update.after == update.before
            untouched[s, a] = False
            right = _close(update.after, shown) | untouched
            if not (fitting := right.all(axis=(1, 2))).any():
                cell = (s, a) if not right[0, s, a] else divmod(int(right[0].argmin()), SHAPE[1])
                return Fit(Difference(at, cell, float(shown[0][cell]), float(update.after[cell])))
            evenest_last = sorted(np.flatnonzero(fitting), key=np.abs(leads).__getitem__, reverse=True)
            kept = list({pairs[i].tobytes(): i for i in evenest_last[-MOST_GUESSES:]}.values())
            pairs, leads = pairs[kept], leads[kept]
        return Fit(None)

    first, zeros = trial[0].before, np.zeros(SHAPE)
    starts = (first, first), (zeros, zeros), (first, zeros), (first / 2, first / 2)
    shown_as = (0.5, 0.5), (1.0, 1.0), (1.0, 0.0)  # their mean, their sum, or one of them
    return _best(follow(np.array(start), weights) for start, weights in product(starts, shown_as))


# The simplest come first, since the later ones include them.
RULES: dict[str, Callable[[Trial], Fit]] = {
    "q-learning": partial(_one_step, "q-learning"),
    "sarsa": partial(_one_step, "sarsa"),
    "expected-sarsa": partial(_one_step, "expected-sarsa"),
    "monte-carlo": _monte_carlo,
    "double-q": _double_q,
    "n-step-sarsa": _n_step_sarsa,
    "sarsa-lambda": partial(_traces, "sarsa"),
    "q-lambda": partial(_traces, "q-learning"),
    "dyna-q": _dyna_q,
}
