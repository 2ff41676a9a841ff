"""`tdlab solve`"""

from typing import TYPE_CHECKING, Annotated

import typer

from cli.options import ExperimentName, Json, Settings, Trust
from cli.output import print_json, print_table, printable
from engine.errors import InputError
from envs.gym.ids import short_id

if TYPE_CHECKING:
    from engine.arrays import Array, Floats
    from envs.spec import EnvSpec
    from experiments.analysis.evaluation import Evaluator

LISTED_STATES = 64


def solve(
    source: ExperimentName,
    settings: Settings = None,
    policy: Annotated[
        str | None, typer.Option(metavar="random|FILE", help="Give this policy's values, not the best one's.")
    ] = None,
    as_json: Json = False,
    trust: Trust = False,
) -> None:
    """Work out the exact optimum, or a policy's exact values, where the environment's model is known."""
    from cli.settings import report_unread
    from experiments.analysis.evaluation import Evaluator
    from experiments.config.reading import apply_settings, check, read_draft

    written = read_draft(source, trust)
    experiment = check(apply_settings(written, settings or []))
    report_unread(written, settings or [], experiment)
    evaluator = Evaluator(experiment)
    if evaluator.spec.model is None:
        refusal = (
            f"{short_id(experiment.env.id)} has no known model with these settings, so it cannot be solved."
        )
        raise InputError(" ".join([refusal, *evaluator.spec.notes]))
    if policy is None and not experiment.predicts:
        _optimum(evaluator, as_json)
    else:
        _of_policy(evaluator, policy, as_json)


def _notes(evaluator: Evaluator, settled: bool) -> list[str]:
    gamma = evaluator.experiment.agent.gamma
    unsettled = f"With γ = {gamma:g} some values never settle, so they are not exact. Lower γ."
    return evaluator.spec.notes + [unsettled] * (not settled)


def _print_json(spec: EnvSpec, first: dict[str, float], values: Floats, q: Floats, notes: list[str]) -> None:
    import numpy as np

    states = spec.state_names or [spec.state_name(state) for state in range(len(q))]
    exact = {"values": values.tolist(), "q": np.where(spec.legal, q, np.nan).tolist()}
    print_json({**first, **exact, "states": states, "actions": spec.actions, "notes": notes})


def _print_states(spec: EnvSpec, values: Floats, heading: str, actions: Array, notes: list[str]) -> None:
    import numpy as np

    from agents.planning.optimum import reachable
    from experiments.wording import number

    assert spec.model is not None
    reached = np.flatnonzero(reachable(spec.model)[: len(values)]).tolist()
    table = [
        (
            spec.state_name(state),
            number(values[state], 6),
            ", ".join(spec.action_name(state, int(a)) for a in np.flatnonzero(actions[state])),
        )
        for state in reached[:LISTED_STATES]
    ]
    print()
    print_table([("", "value", heading), *table])
    if len(reached) > LISTED_STATES:
        print(f"  … and {len(reached) - LISTED_STATES:,} more states, which --json gives.")
    for note in notes:
        print(f"\n{printable(note)}")


def _optimum(evaluator: Evaluator, as_json: bool) -> None:
    from engine.tasks.job import alongside
    from experiments.analysis.diagnosis import out_of_reach
    from experiments.wording import number, plural

    experiment, spec, gamma = evaluator.experiment, evaluator.spec, evaluator.experiment.agent.gamma
    with alongside([evaluator.best_reward], "solver") as answers:
        solution = evaluator.solution(gamma)
    (best,) = answers
    assert solution is not None and best is not None
    notes = [finding.text] if (finding := out_of_reach(evaluator)) else []
    notes += _notes(evaluator, solution.settled)
    if as_json:
        _print_json(spec, {"optimal_reward": best}, solution.values, solution.q, notes)
        return
    objective = evaluator.objective()
    assert objective.optimal is not None
    ideal = objective.optimal.reward
    limit = plural(spec.max_steps, "step")
    rows = [
        (f"Best possible within {limit}", number(best, 6)),
        (f"Greedy on the exact values, γ = {gamma:g}", number(ideal, 6)),
    ]
    if objective.measure != "reward":
        title = {"steps": "Its steps", "discounted": "Its discounted return"}[objective.measure]
        rows.append((title, number(getattr(objective.optimal, objective.measure), 6)))
    print_table(rows, experiment.title or experiment.env.id)
    if number(best, 6) != number(ideal, 6):
        print("  The best possible counts the steps that are left and discounts nothing, unlike a Q-table.")
    _print_states(spec, solution.values, "best actions", solution.best, notes)


def _of_policy(evaluator: Evaluator, name: str | None, as_json: bool) -> None:
    from agents.planning.optimum import TIED, best_actions
    from agents.planning.policy_evaluation import ExactEvaluator
    from cli.policy_values import exact_values, policy_for
    from experiments.wording import number, plural

    experiment, spec, gamma = evaluator.experiment, evaluator.spec, evaluator.experiment.agent.gamma
    assert spec.model is not None
    policy = policy_for(experiment, spec, name)
    values, q, settled = exact_values(spec.model, policy, gamma)
    earned = (
        ExactEvaluator(spec.model).performance(spec.model, policy, spec.max_steps, gamma, greedy=False).reward
    )
    if as_json:
        _print_json(spec, {"policy_reward": earned}, values, q, _notes(evaluator, settled))
        return
    title = f"This policy's reward within {plural(spec.max_steps, 'step')}"
    print_table(
        [(title, number(earned, 6)), ("Its values are discounted by", f"{gamma:g}")],
        experiment.title or experiment.env.id,
    )
    greedy = best_actions(q, spec.legal, TIED)
    _print_states(spec, values, "greedy on these values", greedy, _notes(evaluator, settled))
