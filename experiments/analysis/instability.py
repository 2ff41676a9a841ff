"""The usual failures of networks and of learned policies, in words. Each is None unless it applies."""

import numpy as np

from agents.deep.dqn import Dqn
from agents.planning.policy_evaluation import Performance
from engine.arrays import Floats
from experiments.analysis.objective import Objective
from experiments.runs.run import Run
from experiments.wording import number, percent

STRETCHES, LEAST_STRETCH = 50, 10  # into which a run's episodes are cut, and the fewest in one
CLEARLY = 5  # standard errors, since the best of many stretches is lucky too
FROZEN = 0.99  # the likeliest action's mean probability
INFLATED = 2  # times the most that the rewards could add up to


def _stretches(run: Run) -> Floats:
    """Episodes' rewards, with a row for each stretch. The last row ends now."""
    length = max(LEAST_STRETCH, run.episodes // STRETCHES)
    return run.branch.log.reward[run.episodes % length : run.episodes].reshape(-1, length)


def _is_above(rewards: Floats, others: Floats) -> bool:
    noise = np.sqrt(rewards.var(ddof=1) / len(rewards) + others.var(ddof=1) / len(others))
    return bool(rewards.mean() - others.mean() > CLEARLY * noise)


def collapse(run: Run, performance: Performance) -> str | None:
    """It has lost over half of what it had gained, in training and greedily too."""
    if (
        run.trainer.observations is None and not run.experiment.learns_policy
    ) or run.episodes < 3 * LEAST_STRETCH:
        return None
    stretches = _stretches(run)
    means = stretches.mean(axis=1)
    best = int(means.argmax())
    halfway = (means[0] + means[best]) / 2
    rose_and_fell = _is_above(stretches[best], stretches[0]) and _is_above(stretches[best], stretches[-1])
    if not rose_and_fell or max(means[-1], performance.reward) >= halfway:
        return None
    episode, rule = run.episodes - (len(means) - 1 - best) * stretches.shape[1], run.trainer.rule
    advice = "lower α"
    if isinstance(rule, Dqn):
        settings = run.trainer.settings
        advice = "turn replay on" if not rule.replay else "lower α, or keep more steps in the buffer"
        advice = advice if settings["target_network"] else "turn the target network on"
    return (
        f"It learned, and then collapsed: episodes earned {number(means[best])} up to episode {episode:,}, "
        f"and now {number(means[-1])}. Go back to before the fall, or {advice}."
    )


def frozen(run: Run, performance: Performance, objective: Objective) -> str | None:
    actor, mark = getattr(run.trainer.rule, "actor", None), run.experiment.pass_mark
    if actor is None or len(run.spec.actions) == 1 or run.episodes < 3 * LEAST_STRETCH:
        return None
    stretches, certainty = _stretches(run), actor.certainty.point_means[-1]
    if mark is None and objective.optimal:
        falls_short = not objective.is_met(performance)
    elif mark is not None or run.spec.threshold is not None:
        score = performance.steps if mark is None and objective.longer_is_better else performance.reward
        falls_short = score < (run.spec.threshold if mark is None else mark)  # type: ignore[operator]
    else:
        falls_short = not _is_above(stretches[-1], stretches[0])
    if not certainty > FROZEN or not falls_short:
        return None
    advice = "Lower α" + ("." if getattr(run.trainer.rule, "baseline", True) else ", or use a baseline.")
    return (
        f"The policy froze too early: it gives its likeliest action {percent(certainty)} on average, so it "
        f"hardly tries the others, and cannot find out whether they are better. {advice}"
    )


def needs_chance(run: Run, performance: Performance) -> str | None:
    if not run.experiment.learns_policy or run.episodes < LEAST_STRETCH:
        return None
    recent = _stretches(run)[-1]
    noise = CLEARLY * recent.std() / np.sqrt(len(recent))
    if recent.mean() - performance.reward <= max(noise, 0.5 * abs(performance.reward)):
        return None
    return (
        f"This policy needs its randomness: it earns {number(recent.mean())} as it is, but "
        f"{number(performance.reward)} if it always takes its likeliest action, as a test does."
    )


def inflated(run: Run) -> str | None:
    dqn = run.trainer.rule
    if not isinstance(dqn, Dqn) or run.gamma == 1:
        return None
    predicted, returned = dqn.forecasts.predicted.point_means, dqn.forecasts.returned.point_means
    ever = np.abs(dqn.batch.buffer.rewards).max() / (1 - run.gamma)
    most = max(ever, np.abs(returned).max(), np.abs(run.first_q).max())
    if abs(predicted[-1]) <= INFLATED * most:
        return None
    advice = "Lower α, or copy to the target network less often."
    return (
        f"The values are diverging: the network expects {number(predicted[-1])} of an episode, which really "
        f"returns {number(returned[-1])}. It learns from its own guesses, and they push each other on. "
        + (advice if run.trainer.settings["target_network"] else "Turn the target network on.")
    )
