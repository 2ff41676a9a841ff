"""Tells one step of a script: what it chose, what came of it, and its own update with its own numbers."""

from dataclasses import replace

import numpy as np

from agents.registry import ALGORITHMS
from engine import record
from engine.arrays import Floats
from engine.protocols import GOING_ON
from engine.step import Step
from experiments.runs.explanation import Explanation, Line, Term, explain
from experiments.scripts.diagnosis import Diagnosis, Terms, terms_of
from experiments.scripts.recording import LAST, TRUNCATED
from experiments.scripts.trainer import ReplayTrainer
from experiments.wording import number

_STANDING = {
    record.EXPLOITED: ", which has the best value",
    record.TIE: ", one of several with the best value",
    record.EXPLORED: ", though another has a better value",
}


def _choose(step: Step, action: str) -> Line:
    epsilon = "" if np.isnan(step.epsilon) else f" (ε = {number(step.epsilon, 2)})"
    return Term("The script chose "), Term(action, "strong"), Term(f"{_STANDING.get(step.why, '')}{epsilon}.")


def _terms(trainer: ReplayTrainer, diagnosis: Diagnosis, at: int) -> Terms | None:
    reader = trainer.reader
    if reader.table is None or diagnosis.table != reader.layout.table or not diagnosis.fitting:
        return None
    places, changes = reader.places(), reader.recording.changes_in(at, at + 1)
    table = np.where(places[:, None] >= 0, trainer.agent.parameters[places], reader.table.first_value)
    undone = changes[changes["table"] == diagnosis.table][::-1]
    table[undone["row"], undone["action"]] = undone["old"]
    return terms_of(reader.recording, diagnosis, at, table)


def _as_equation(step: Step, trainer: ReplayTrainer, rule: str, terms: Terms, before: Floats) -> Explanation:
    """By the same code that tells tdlab's own agents."""
    update = np.zeros(1, record.UPDATE)
    update["state"], update["action"], update["source"] = step.state, step.action, terms.next_action
    for name in "alpha", "reward", "future", "old", "new", "target":
        update[name] = getattr(terms, name)
    update["discount"] = terms.gamma
    algorithm, counts_future = ALGORITHMS[rule], terms.next_row >= 0
    if not counts_future:
        algorithm = replace(algorithm, future="", looks_at="none")
    told = explain(replace(step, updates=update, ending=GOING_ON), trainer.spec, algorithm, before)
    remark = "A true ending has no future." * (step.terminated and not counts_future)
    return replace(told, remark=remark, sources=() if step.terminated else told.sources)


def retell(trainer: ReplayTrainer, diagnosis: Diagnosis, step: Step, before: Floats) -> Explanation:
    """Of the trainer's last step."""
    reader, spec = trainer.reader, trainer.spec
    at = reader.stretch.first + trainer.steps - 1
    flags = int(reader.recording.steps[at : at + 1]["flags"][0])
    is_cut_short = step.truncated and not flags & TRUNCATED
    plain = explain(replace(step, ending=GOING_ON) if is_cut_short else step, spec, None, before)
    move = plain.move
    if is_cut_short:
        move += (Term(" The script left the episode here." if flags & LAST else " The recording ends here."),)
    if reader.table is None:
        told = replace(plain, remark="tdlab found no table of action values, so no update can be shown.")
    elif len(step.updates) and (terms := _terms(trainer, diagnosis, at)):
        told = _as_equation(step, trainer, diagnosis.rule or diagnosis.fitting[0], terms, before)
    else:
        cell = (Term("Q(s,a)", "old"),) if plain.updated == (step.state, step.action) else plain.rule[1:]
        told = replace(plain, rule=(Term("The script changed "), *cell) if plain.rule else ())
    wrong = next((each for each in diagnosis.findings if each.wrong and each.step == at + 1), None)
    if wrong and wrong.expected is not None:
        told = replace(told, remark=f"This update is wrong: it should give {number(wrong.expected, 6)}.")
    return replace(
        told, choose=_choose(step, spec.action_name(step.state, step.action)), probabilities=(), move=move
    )
