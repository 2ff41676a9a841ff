"""Plain words on why a run is not doing well, from its own counts. Each speaks only when it applies."""

from dataclasses import dataclass

import numpy as np

from agents.planning.optimum import can_end
from agents.planning.policy_evaluation import CIRCLES, Performance
from engine.schedules import ALPHA, CONSTANT, END, EXPLORATION, PER_STEP, SHAPE, START
from engine.tasks.progress import ProgressCallback, ignore_progress
from experiments.analysis import instability
from experiments.analysis.evaluation import Evaluator
from experiments.analysis.objective import Objective
from experiments.config.applicability import why_unread
from experiments.runs.run import OVERFLOW_ADVICE, Run
from experiments.wording import number, percent, plural

PATIENCE = 100  # episodes before a lack of something means anything
HOPELESS = 0.001  # a best probability of the goal below this
HIGH_EPSILON = 0.25
RECENT = 2000  # episodes at most that count as recent
SOON = 50  # a schedule that ends within the run's first fiftieth has hardly acted
DIVERGED = 5  # times the most that the rewards seen could add up to


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str


def out_of_reach(evaluator: Evaluator, progress: ProgressCallback = ignore_progress) -> Finding | None:
    spec, probability = evaluator.spec, evaluator.goal_probability(progress)
    if probability is None or probability >= HOPELESS:
        return None
    model, limit = spec.model, plural(spec.max_steps, "step")
    assert model is not None and spec.goal is not None
    if not can_end(model, spec.goal):
        return Finding("unreachable", "The goal cannot be reached: no path leads to it. Change the map.")
    if probability == 0:
        return Finding("unreachable", f"The goal cannot be reached within {limit}. Raise the step limit.")
    odds = f"perfect play gets there within {limit} with chance {number(probability, 2)}"
    text = f"The goal is nearly out of reach: {odds}."
    return Finding("unreachable", f"{text} Raise the step limit, remove holes or slip less.")


def _no_reward(run: Run) -> Finding | None:
    goal, episodes = run.spec.goal, plural(run.episodes, "episode")
    if goal is not None and run.endings[goal]:
        return None
    if goal is None and run.spec.model is not None and not run.spec.model.reward.any():
        return None  # there is none to be found
    advice = "Explore for longer, or start the values high."
    if not run.branch.log.reward[: run.episodes].any():
        return Finding(
            "no-reward", f"No reward was seen in {episodes}, so there is nothing to learn from. {advice}"
        )
    if goal is not None:
        return Finding(
            "no-reward", f"The goal was never reached in {episodes}, so no value leads to it. {advice}"
        )
    return None


def _high_epsilon(run: Run, performance: Performance) -> Finding | None:
    epsilon = run.now[EXPLORATION]
    if run.experiment.exploration.strategy not in ("epsilon-greedy", "random") or epsilon < HIGH_EPSILON:
        return None
    recent = run.branch.log.reward[
        run.episodes - min(RECENT, max(run.episodes // 10, min(run.episodes, 50))) : run.episodes
    ]
    noise = 3 * recent.std() / np.sqrt(len(recent))
    if performance.reward - recent.mean() <= max(noise, 0.2 * abs(performance.reward)):
        return None
    return Finding(
        "high-epsilon",
        f"ε is still {number(epsilon, 2)}, so training reward ({number(recent.mean(), 2)}) understates "
        f"what was learned: the greedy policy scores {number(performance.reward, 2)}.",
    )


def _circles(run: Run, performance: Performance, objective: Objective) -> Finding | None:
    if run.spec.goal is None or performance.timed_out <= CIRCLES:
        return None
    if objective.optimal and (objective.optimal.timed_out > CIRCLES or objective.is_met(performance)):
        return None  # circling is what pays here
    text = f"The greedy policy circles: {percent(performance.timed_out)} of its episodes run out of time."
    advice = (
        "With γ = 1 a detour costs nothing: lower γ."
        if run.gamma == 1 and run.q.min() >= 0
        else "Train for longer."
    )
    if dict(run.experiment.agent)["bonus"] and not why_unread(run.experiment, "agent.bonus"):
        advice = "The bonus draws it to long-untried actions, and only learning from them ends that."
    return Finding("circles", f"{text} {advice}")


def _unvisited(run: Run) -> Finding | None:
    early = 2 * run.done < run.experiment.length  # a beginner has not been far yet, whatever the bins
    if (
        early
        or run.trainer.observations is not None
        or all(variable.edges is None for variable in run.spec.variables)
    ):
        return None
    visited, states = int(run.visits.any(axis=1).sum()), len(run.q)
    if 2 * visited >= states:
        return None
    text = f"Most bins were never visited: only {visited:,} of {states:,} states."
    return Finding("unvisited", f"{text} Fewer bins, or edges where the agent really goes, learn faster.")


def _diverging(run: Run) -> Finding | None:
    largest, gamma = float(np.abs(run.q).max()), run.gamma
    model, rewards = run.spec.model, run.branch.log.reward[: run.episodes]
    earned = max(rewards.max(), -rewards.min(), 0.0 if model is None else np.abs(model.reward).max())
    bound = max(earned / (1 - gamma) if gamma < 1 else earned, np.abs(run.first_q).max())
    if largest <= DIVERGED * bound:
        return None
    what = (
        f"the largest is {number(largest)}, far beyond any reward seen"
        if np.isfinite(largest)
        else "some are no longer numbers"
    )
    advice = (
        "With γ = 1, an episode that never truly ends adds up for ever: lower γ."
        if gamma == 1
        else "Check the update rule, α and any bonus."
    )
    if run.trainer.basis is not None:
        advice = OVERFLOW_ADVICE
    return Finding("diverging", f"The values are diverging: {what}. {advice}")


def _short_schedule(run: Run) -> list[Finding]:
    row, soon = run.trainer.schedules.rows[EXPLORATION], run.episodes // SOON
    counted = run.branch.start_of(soon) if row[PER_STEP] else soon
    if row[START] <= row[END] or row[SHAPE] == CONSTANT or not soon:
        return []
    if run.trainer.schedules.scheduled(EXPLORATION, counted) > row[END]:
        return []
    text = f"Exploring had fallen to its floor within the first {soon:,} of these {run.episodes:,} episodes."
    return [Finding("short-schedule", f"{text} Start a new run, with a schedule that spans more of it.")]


def _unchanged(run: Run) -> Finding | None:
    """Only once there was something to learn: zeros stay zeros until a reward is seen."""
    if not run.branch.log.reward[: run.episodes].any() or not np.array_equal(
        run.learned, run.branch.history.parameters[0]
    ):
        return None
    if run.source is None:
        return None if run.now[ALPHA] else Finding("unchanged", "α is 0, so q never changed.")
    text = "The table q never changed, so there is no learned policy to score."
    return Finding(
        "unchanged", f"{text} learn must write into the q that it is given, not a table of its own."
    )


def diagnose(
    run: Run, evaluator: Evaluator, performance: Performance, progress: ProgressCallback = ignore_progress
) -> list[Finding]:
    """Of the run where it stands. `performance` is its table's."""
    if (own := run.own_findings()) is not None:
        return [Finding("script", text) for text in own]
    drift = (
        "In places this run replays differently here, as it can on another system or with unseeded chance. "
        "There the timeline goes on from the next stored step. Its results are the stored ones."
    )
    return _of_learning(run, evaluator, performance, progress) + [Finding("drift", drift)] * bool(run.drifts)


def _of_prediction(run: Run, evaluator: Evaluator, progress: ProgressCallback) -> list[Finding]:
    if (exact := evaluator.solution(run.gamma, progress)) and not exact.settled:
        text = "In some states this policy goes on for ever, so they have no exact value. Lower γ."
        return [Finding("unsettled", text)]
    diverging = run.episodes and not run.experiment.averages_returns and _diverging(run)
    return [diverging] if diverging else []


def _of_learning(
    run: Run, evaluator: Evaluator, performance: Performance, progress: ProgressCallback
) -> list[Finding]:
    if run.experiment.predicts:
        return _of_prediction(run, evaluator, progress)
    if hopeless := out_of_reach(evaluator, progress):
        return [hopeless]
    if run.episodes and (text := instability.inflated(run)):
        return [Finding("diverging", text)]
    if run.episodes and not run.experiment.learns_policy and (diverging := _diverging(run)):
        return [diverging]
    if not run.episodes or (run.episodes < PATIENCE and not run.finished):
        return []
    objective = evaluator.objective(run.gamma, progress)
    early = [] if objective.optimal and objective.is_met(performance) else _short_schedule(run)
    if no_reward := _no_reward(run):
        return [no_reward, *early]
    if unchanged := _unchanged(run):
        return [unchanged]
    for kind, text in (
        ("collapse", instability.collapse(run, performance)),
        ("frozen", instability.frozen(run, performance, objective)),
        ("needs-chance", instability.needs_chance(run, performance)),
    ):
        if text:
            return [Finding(kind, text)]
    found = _circles(run, performance, objective), _high_epsilon(run, performance), _unvisited(run)
    return [*filter(None, found), *early]
