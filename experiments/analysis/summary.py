"""A run's results in a few numbers."""

from dataclasses import dataclass
from math import nan

from agents.planning.policy_evaluation import Performance
from engine.tasks.progress import ProgressCallback, ignore_progress
from experiments.analysis.diagnosis import Finding, diagnose
from experiments.analysis.evaluation import Evaluator
from experiments.runs.run import Run
from experiments.wording import number, plural


@dataclass(frozen=True)
class Summary:
    episodes: int
    steps: int
    seconds: float
    engine: str
    mean_reward: float | None  # None before the first episode ends
    final_reward: float | None  # of the last tenth
    greedy_reward: float
    greedy_steps: float
    optimal_reward: float | None
    measure: str  # by which a policy is judged here: reward, steps or discounted
    greedy: str  # its score by that measure, in words
    outcomes: dict[str, int]
    diagnosis: list[Finding]
    value_error: float | None  # of a prediction


def final_episodes(episodes: int) -> slice:
    return slice(episodes - max(1, episodes // 10), episodes)


def outcomes(run: Run) -> dict[str, int]:
    return {name: int(run.endings[ending]) for ending, name in run.spec.endings.items()}


def stored_score(run: Run) -> tuple[Performance, str] | None:
    """Where its environment cannot be played: the last score that it was saved with, and of when that is."""
    scores = run.branch.scores
    if not run.spec.lacking or not scores:
        return None
    return scores[-1], f" after {plural(int(run.branch.history.after[len(scores) - 1]), 'episode')}"


def summarise(run: Run, evaluator: Evaluator, progress: ProgressCallback = ignore_progress) -> Summary:
    rewards, gamma = run.branch.log.reward[: run.episodes], run.gamma
    evaluator = evaluator.with_walls(run.trainer.flipped)
    objective, best_reward = evaluator.optimum(gamma, progress)
    performance = Performance(nan, nan, nan, nan)
    if stored := stored_score(run):
        performance = stored[0]
    elif run.can_be_scored:
        performance = evaluator.performance(run.learned, progress=progress, gamma=gamma)
    means = [
        float(part.mean()) if run.episodes else None
        for part in (rewards, rewards[final_episodes(run.episodes)])
    ]
    return Summary(
        run.episodes,
        run.steps,
        run.seconds,
        run.trainer.engine,
        means[0],
        means[1],
        performance.reward,
        performance.steps,
        best_reward,
        objective.deciding(performance),
        objective.describe(performance, None) + (stored[1] if stored else "") if run.can_be_scored else "",
        outcomes(run),
        [] if stored else diagnose(run, evaluator, performance, progress),
        performance.error,
    )


def summary_rows(run: Run, summary: Summary, timing: str = "") -> list[tuple[str, str]]:
    """The summary in words."""
    took = plural(summary.steps, "step") + timing
    exact = "exact" if run.spec.model else "from test episodes"
    rows = [
        ("Trained", f"{plural(summary.episodes, run.spec.episode_word)}, {took}"),
        ("Endings", " · ".join(f"{name} {count:,}" for name, count in summary.outcomes.items())),
    ]
    if summary.mean_reward is not None and summary.final_reward is not None:
        means = f"{number(summary.mean_reward)}; in the last tenth {number(summary.final_reward)}"
        rows += [("Training reward", means)]
    if not run.can_be_scored:
        return rows
    if run.experiment.predicts:
        return [*rows, ("Given policy", f"{summary.greedy} ({exact})")]
    if any(finding.kind == "unchanged" for finding in summary.diagnosis):
        return [*rows, ("Greedy policy", "none: q never changed")]
    rows += [("Greedy policy", f"{summary.greedy} ({exact})")]
    if summary.measure != "reward":
        rows += [("Its reward", number(summary.greedy_reward))]
    elif summary.optimal_reward is not None:
        rows += [("Best possible", number(summary.optimal_reward))]
    return rows
