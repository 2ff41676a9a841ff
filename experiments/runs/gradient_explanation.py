"""Tells the steps of DQN and of the policy gradients, whose updates are not a table's."""

from dataclasses import replace
from typing import Any

from agents.algorithm import Algorithm
from agents.deep.dqn import Dqn
from agents.memory.replay_buffer import NEXT_STATE
from agents.policy_gradient.gradient_bandit import GradientBandit
from engine import record
from engine.arrays import Floats
from engine.step import Step
from experiments.runs.explanation import (
    DIGITS,
    Explanation,
    Line,
    Term,
    explain,
    line_of,
    plain_text,
    rule_for,
    term_of,
)
from experiments.runs.trainer import Trainer
from experiments.wording import figure, number, percent, plural

MOST_DIGITS = 6


def _change(update: Any, scale: float = 1.0, unit: str = "") -> Line:
    """With enough digits to see it, within reason."""
    old, new = scale * update["old"], scale * update["new"]
    digits = next((d for d in range(DIGITS, MOST_DIGITS + 1) if number(old, d) != number(new, d)), DIGITS)
    before, after = (
        Term(figure(scale * update[role], digits) + unit, role, float(update[role]))
        for role in ("old", "new")
    )
    return line_of(before, " → ", after)


def _target(update: Any, bootstraps: bool) -> Line:
    ahead = (
        " + ",
        term_of(update["discount"], "plain"),
        " · ",
        term_of(update["future"], "future", bracket=True),
    )
    return line_of(term_of(update["reward"], "reward"), *(ahead if bootstraps else ()))


def _of_dqn(told: Explanation, step: Step, trainer: Trainer, dqn: Dqn) -> Explanation:
    buffer, spec, lags = dqn.batch.buffer, trainer.spec, trainer.settings["target_network"]
    steps, update = int(buffer.added[0]), step.updates[0] if len(step.updates) else None
    bootstraps = update is None or update["source"] >= 0
    future = "Q⁻(s′, argmax Q(s′,·))" if dqn.double else "max Q⁻(s′,·)" if lags else "max Q(s′,·)"
    ahead = (" + γ · ", Term(future, "future")) if bootstraps else ()
    rule = line_of(Term("Q(s,a)", "old"), " is pulled towards ", Term("r", "reward"), *ahead)
    renewed = " Then the target network Q⁻ became a copy of Q." * (lags and steps % dqn.target_every == 0)
    if update is None:
        due = -(-max(steps, dqn.learning_starts) // dqn.train_every) * dqn.train_every
        return replace(
            told, rule=rule, remark=f"Stored for later. The next update is at step {due:,}.{renewed}"
        )
    state, action, slot = int(update["state"]), int(update["action"]), int(buffer.drawn[0])
    what = f"“{spec.action_name(state, action)}”" + ("" if spec.binned else f" in {spec.state_name(state)}")
    age = (steps - 1 - slot) % len(buffer.cells)
    remark = f"This is {what}, from {plural(age, 'step') + ' ago' if age else 'this step'}"
    remark += f": one of a batch of {len(buffer.drawn):,}." if len(buffer.drawn) > 1 else "."
    if not bootstraps:
        remark += " It was a true ending."
    if (update["new"] - update["old"]) * (update["target"] - update["old"]) < 0:
        remark += " Other steps pulled harder, the other way."
    total = (" = ", term_of(update["target"], "plain")) if bootstraps else ()
    numbers = line_of(*_change(update), ", towards ", *_target(update, bootstraps), *total)
    told = replace(told, rule=rule, numbers=numbers, remark=remark + renewed)
    if spec.binned:  # an earlier observation is drawn nowhere
        return told
    sources = ((int(buffer.cells[slot, NEXT_STATE]), int(update["source"])),) if bootstraps else ()
    return replace(told, updated=(state, action), sources=sources)


def _choice(told: Explanation, step: Step, trainer: Trainer) -> Explanation:
    action = Term(trainer.spec.action_name(step.state, step.action), "strong")
    if len(trainer.spec.actions_in(step.state)) == 1:
        return told
    if step.why == record.SOFTMAX:
        chance = percent(step.probabilities[step.action])
        return replace(told, choose=line_of("The policy drew ", action, f", whose chance was {chance}."))
    if step.why == record.EXPLOITED:
        return replace(told, choose=line_of("A test takes the policy's likeliest action: ", action, "."))
    return told


def _of_policy(told: Explanation, step: Step, trainer: Trainer, algorithm: Algorithm) -> Explanation:
    has_critic = bool(algorithm.future) or trainer.settings["baseline"]
    bootstraps = bool(algorithm.future) and not step.terminated
    ahead = (" + γ · ", Term(algorithm.future, "future")) if bootstraps else ()
    expected = (" − ", Term("V(s)", "old")) if has_critic else ()
    rule = line_of("θ ← θ + α · (", Term(algorithm.reward, "reward"), *ahead, *expected, ") · ∇ ln π(a|s)")
    updates = step.updates[step.updates["kind"] == record.REINFORCED]
    if not len(updates):
        return replace(told, rule=rule)
    update, critic, spec = updates[0], step.updates[0], trainer.spec
    advantage, state, action = update["target"], int(update["state"]), int(update["action"])
    outcome = _target(critic, bootstraps) if algorithm.future else (term_of(critic["target"], "reward"),)
    if has_critic:
        outcome = line_of(
            *outcome, " − ", term_of(critic["old"], "old", bracket=True), " = ", term_of(advantage, "plain")
        )
    else:
        outcome = line_of(f"{algorithm.reward} = ", *outcome)
    name = spec.action_name(state, action)
    numbers = line_of(*outcome, f", and {name}: ", *_change(update, 100, "%"))
    mark = "expected" if has_critic else "a return of 0"
    way = "likelier" if advantage > 0 else "less likely"
    remark = f"It went {'better' if advantage > 0 else 'worse'} than {mark}, "
    if advantage == 0:
        remark = f"It went just as well as {mark}, so it gives no push."
    elif (update["new"] - update["old"]) * advantage < 0:
        remark += "but other steps pushed harder, the other way."
    else:
        remark += f"so {name} becomes {way}."
    if len(updates) > 1:
        remark = f"The first of {len(updates):,} steps: i{remark[1:]}"
    cell = None if spec.binned and trainer.observations is not None and len(updates) > 1 else (state, action)
    return replace(told, rule=rule, numbers=numbers, remark=remark, updated=cell)


def _of_bandit(told: Explanation, step: Step, trainer: Trainer) -> Explanation:
    update, based = step.updates[0], trainer.settings["baseline"]
    gain: Line = (Term("r", "reward"),)
    gained: Line = (term_of(update["reward"], "reward", bracket=not based),)
    if based:
        gain = line_of("(", *gain, " − ", Term("mean r", "future"), ")")
        gained = line_of("(", *gained, " − ", term_of(update["future"], "future", bracket=True), ")")
    rule = line_of("H(a) grows by α · ", *gain, " · (1 − ", Term("π(a)", "old"), ")")
    growth = term_of(update["alpha"] * update["target"] * (1 - update["old"]), "new")
    numbers = line_of(
        term_of(update["alpha"], "plain"),
        " · ",
        *gained,
        " · (1 − ",
        term_of(update["old"], "old"),
        ") = ",
        growth,
    )
    chance = plain_text(_change(update, 100, "%"))
    remark = f"The other preferences together move as far the other way. This action's chance: {chance}."
    return replace(told, rule=rule, numbers=numbers, remark=remark, updated=(step.state, step.action))


def explain_gradient(
    trainer: Trainer, algorithm: Algorithm | None, step: Step, before: Floats
) -> Explanation:
    """A test has no `algorithm`."""
    told = explain(replace(step, updates=step.updates[:0]), trainer.spec, algorithm, before, trainer.settings)
    if isinstance(trainer.rule, Dqn):
        told = _of_dqn(told, step, trainer, trainer.rule)
    else:
        told = _choice(told, step, trainer) if trainer.learns_policy else told
        if isinstance(trainer.rule, GradientBandit):
            told = _of_bandit(told, step, trainer)
        elif algorithm:
            told = _of_policy(told, step, trainer, algorithm)
    return replace(told, rule=rule_for(told.rule, told.numbers))
