"""The classic reasons why a script learns nothing, although each of its formulas may be right."""

from collections.abc import Iterator

import numpy as np

from experiments.scripts.findings import Finding, Place, shown
from experiments.scripts.fitting import LEAST, NEARLY_ALL
from experiments.scripts.recording import FIRST, NO_RESET, Recording, ScriptTable
from experiments.scripts.script_text import ScriptText
from experiments.scripts.transitions import Transitions

EPISODES = 20  # before anything is said of how a script explores
HIGH = 0.5  # an ε from which it acts mostly at random


def _at(kind: str, text: str, step: int, place: Place | None = None, wrong: bool = False) -> Finding:
    file, line = place or ("", None)
    return Finding(kind, text, int(step) + 1, line, file, wrong, hint=text)


def idle_options(recording: Recording, text: ScriptText) -> Iterator[Finding]:
    for note in recording.notes:
        if note.kind == "option":
            name, places = note.subject, text.assignments_to(note.subject)
            slippery = name == "is_slippery" and all(env.options.get(name, True) for env in recording.envs)
            effect = ": the ice is still slippery" * slippery
            words = (
                f"{name} is set after make, which does nothing{effect}. Give it to make: make(…, {name}=…)."
            )
            yield _at("option", words, note.step, places[-1] if places else None)


def _measured_epsilon(t: Transitions) -> float:
    """From how often it passes over the best action, in the later half. NaN if that cannot be told."""
    t = t[len(t) // 2 :]
    worse = (t.here < t.here.max(axis=1, keepdims=True)).mean(axis=1)
    return float((t.old < t.here.max(axis=1)).sum() / worse.sum()) if worse.sum() > 100 else np.nan


def exploration(
    recording: Recording, text: ScriptText, t: Transitions | None, stop: int
) -> Iterator[Finding]:
    steps = recording.steps[:stop]
    epsilon, starts = steps["epsilon"], np.flatnonzero(steps["flags"] & (FIRST | NO_RESET) == FIRST)
    if len(starts) < EPISODES:
        return
    names, measured = recording.subjects("epsilon"), np.nan if t is None else _measured_epsilon(t)
    places = text.assignments_to(names[-1]) if names else []
    reset = text.reset_of(names[-1]) if names else None
    place = reset or next(iter(places), None)
    is_whole = recording.outcome == "finished" and len(recording) == stop
    first, last = epsilon[starts[:-1]], epsilon[starts[1:] - 1]
    fell = last < first
    set_back = fell & (epsilon[starts[1:]] == first)
    if set_back.sum() >= max(EPISODES / 2, NEARLY_ALL * fell.sum()):
        words = (
            f"ε falls within each episode, but is reset to {shown(first[set_back][0])} when the next begins. "
            "Set it once, before the loop of episodes."
        )
        yield _at("epsilon reset", words, starts[1:][set_back.argmax()], place)
    elif (epsilon == epsilon[0]).all() and HIGH <= epsilon[0] <= 1 and len(steps) >= 500:
        # Some scripts give that name to the probability of being greedy.
        if measured > 0.8 * epsilon[0] or (epsilon[0] == 1 and np.isnan(measured)):
            how = "at random throughout" if epsilon[0] == 1 else "mostly at random"
            advice = "It is set again inside the loop." if reset else "Let it fall as the script learns."
            words = f"ε never falls: it is {shown(epsilon[0])} at all {len(steps):,} steps, "
            words += f"so the script acts {how}. {advice}"
            yield _at("epsilon stuck", words, 0, place)
    elif is_whole and measured > 0.9:
        words = "It still acts at random at the end, so its rewards cannot show what it learned. Let ε fall."
        yield _at("epsilon stuck", words, 0, places[-1] if places else None)


def ties(t: Transitions) -> Iterator[Finding]:
    """Breaking ties so does no harm once values differ. It is a stall while they do not."""
    stalled = t[np.cumsum(t.changes) == 0]
    if 2 * len(stalled) <= len(t) or stalled.episode[-1] < EPISODES:
        return
    tied = (stalled.here == stalled.here[:, :1]).all(axis=1)
    late = stalled.action[tied][-max(100, len(stalled) // 4) :]
    chance = 1 / t.here.shape[1]
    if len(late) >= 100 and (share := (late == 0).mean()) > chance + (1 - chance) / 3:
        words = (
            f"Ties always go to action 0, as argmax gives the first of equal values. It takes that action at "
            f"{share:.0%} of its steps, and in {stalled.episode[-1]:,} episodes it has learned nothing. "
            "Choose at random among the best actions."
        )
        yield _at("ties", words, stalled.step[(tied & (stalled.action == 0)).argmax()])


def misplaced_updates(t: Transitions, table: ScriptTable, text: ScriptText) -> Finding | None:
    """The state is never advanced, or is advanced before the update."""
    stale, updates = text.stale_state(table.name), t[(t.changed_row >= 0) & t.exact]
    away = updates[updates.moved]
    if len(updates) < NEARLY_ALL * (t.changes[t.exact] > 0).sum():
        return None
    if (t.seen_row >= 0).all():
        start = t.seen_row[np.searchsorted(t.episode, away.episode)]
        stuck = (away.changed_row == start).all() and len(away) >= (1 if stale else LEAST)
    else:  # its bins may be coarse, so it takes more to be sure
        one_row = (np.diff(updates.changed_row) == 0)[np.diff(updates.episode) == 0]
        stuck = one_row.all() and len(away) >= (LEAST if stale else 200) and table.rows > 1
    if stuck or (stale and not len(away) and t.moved.any()):
        name, place = stale or ("the state", None)
        words = (
            f"The state is never advanced: every update is to the first state of its episode. "
            f"After each step, set {name} to the next state."
        )
        seen = bool(stuck) and bool(stale or (t.seen_row >= 0).all())
        return _at(
            "state not advanced", words, away.step[0] if stuck else t.step[t.moved.argmax()], place, seen
        )
    went = updates[(updates.seen_row != updates.seen_next_row) & (updates.seen_next_row >= 0)]
    if len(went) >= LEAST and (went.changed_row == went.seen_next_row).all():
        words = (
            f"It updates the state that the step led to, row {went.changed_row[0]}, and not the one "
            f"that it left, row {went.seen_row[0]}. Advance the state after the update, not before it."
        )
        return _at("next state updated", words, went.step[0], wrong=True)
    return None


def unchanged(t: Transitions, table: ScriptTable) -> Iterator[Finding]:
    if table.whole:
        words = (
            f"{table.name} holds whole numbers ({table.dtype}), so each update is rounded. Make it of floats."
        )
        yield _at("whole numbers", words, (t.reward != 0).argmax())
    elif not table.changes and not table.start.any() and (t.reward[:-1] != 0).any():
        at = int((t.reward != 0).argmax())
        advice = " Does the loop end before it learns from an episode's last step?" * bool(
            t.terminated[t.reward != 0].all()
        )
        words = f"{table.name} never changes, although this step earned {shown(t.reward[at])}.{advice}"
        yield _at("no update", words, t.step[at])
