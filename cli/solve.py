"""`tdlab solve`"""

from cli.options import ExperimentName, Json, Settings, Trust
from cli.output import print_json, print_table, printable
from engine.errors import InputError
from envs.gym.ids import short_id

LISTED_STATES = 64


def solve(
    source: ExperimentName, settings: Settings = None, as_json: Json = False, trust: Trust = False
) -> None:
    """Work out the exact optimum, where the environment's model is known."""
    import numpy as np

    from agents.planning.optimum import reachable
    from cli.settings import report_unread
    from experiments.analysis.diagnosis import out_of_reach
    from experiments.analysis.evaluation import Evaluator
    from experiments.config.reading import apply_settings, check, read_draft
    from experiments.wording import number, plural

    written = read_draft(source, trust)
    experiment = check(apply_settings(written, settings or []))
    report_unread(written, settings or [], experiment)
    evaluator, gamma = Evaluator(experiment), experiment.agent.gamma
    spec, solution, best = evaluator.spec, evaluator.solution(gamma), evaluator.best_reward()
    if spec.model is None or solution is None or best is None:
        refusal = (
            f"{short_id(experiment.env.id)} has no known model with these settings, so it cannot be solved."
        )
        raise InputError(" ".join([refusal, *spec.notes]))
    notes = [finding.text] if (finding := out_of_reach(evaluator)) else []
    notes += spec.notes
    if not solution.settled:
        notes.append(f"With γ = {gamma:g} some values never settle, so they are not exact. Lower γ.")
    if as_json:
        q = np.where(spec.legal, solution.q, np.nan)
        states = spec.state_names or [spec.state_name(state) for state in range(len(q))]
        exact = {"optimal_reward": best, "values": solution.values, "q": q}
        print_json(exact | {"states": states, "actions": spec.actions, "notes": notes})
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
    reached = np.flatnonzero(reachable(spec.model)[: len(solution.values)]).tolist()
    table = [
        (
            spec.state_name(state),
            number(solution.values[state], 6),
            ", ".join(spec.action_name(state, int(a)) for a in np.flatnonzero(solution.best[state])),
        )
        for state in reached[:LISTED_STATES]
    ]
    print()
    print_table([("", "value", "best actions"), *table])
    if len(reached) > LISTED_STATES:
        print(f"  … and {len(reached) - LISTED_STATES:,} more states, which --json gives.")
    for note in notes:
        print(f"\n{printable(note)}")
