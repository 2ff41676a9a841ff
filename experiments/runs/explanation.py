"""Says why a step went as it did. Every number is from the step's record; none is computed again."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from agents.algorithm import Algorithm
from engine import record
from engine.arrays import Floats, Ints
from engine.step import Step
from envs.spec import EnvSpec
from experiments.wording import ALMOST_ZERO, figure, number, percent, plural

Role = Literal["plain", "strong", "old", "reward", "penalty", "future", "new"]
Cell = tuple[int, int]  # a state and an action
LISTED_ACTIONS = 6
DIGITS = 3


class Term(NamedTuple):
    """A piece of text with a role, which gives it its colour. A number keeps its exact value."""

    text: str
    role: Role = "plain"
    value: float | None = None


Line = tuple[Term, ...]


@dataclass(frozen=True)
class Explanation:
    choose: Line
    probabilities: Line
    move: Line
    rule: Line
    numbers: Line  # empty if nothing was updated
    remark: str
    updated: Cell | None = None  # the cell of the "old" terms
    sources: tuple[Cell, ...] = ()  # the cells of the "future" term


def plain_text(line: Line) -> str:
    return "".join(term.text for term in line)


def line_of(*parts: Term | str) -> Line:
    return tuple(Term(part) if isinstance(part, str) else part for part in parts if part)


def reward_role(reward: float) -> Role:
    return "penalty" if reward < 0 else "reward"


def term_of(value: float, role: Role = "plain", digits: int = DIGITS, bracket: bool = False) -> Term:
    """With `bracket`, a negative number stands in brackets, as it must after another sign."""
    text = figure(value, digits)
    text = f"({text})" if bracket and text.startswith("−") else text
    return Term(text, reward_role(value) if role == "reward" else role, float(value))


def rule_for(rule: Line, numbers: Line) -> Line:
    """The rule, with its reward in the colour of the number that stands for it."""
    if not any(term.role == "penalty" for term in numbers):
        return rule
    return tuple(term._replace(role="penalty") if term.role == "reward" else term for term in rule)


def _choose(step: Step, spec: EnvSpec, off_policy: bool) -> Line:
    action = Term(spec.action_name(step.state, step.action), "strong")
    if len(spec.actions_in(step.state)) == 1:
        return line_of("The only action is ", action, ".")
    parameter, when = number(step.epsilon, 2), " Chosen during the last update." if step.committed else ""
    before, after = {
        record.EXPLORED: ("Explored: ", f", at random (ε = {parameter}).{when}"),
        record.EXPLOITED: ("Exploited: ", f" has the best value (ε = {parameter}).{when}"),
        record.TIE: ("Tie: chance picked ", f" among the best (ε = {parameter}).{when}"),
        record.SOFTMAX: ("Softmax drew ", f" (τ = {parameter}).{when}"),
        record.UCB: ("Upper bound: ", f" has the best value plus bonus.{when}"),
        record.DRIVEN: ("You chose ", "."),
        record.OVERRIDDEN: ("You chose ", ", overriding the action that it had committed to."),
        record.OWN_RULE: ("The agent's own act chose ", "."),
        record.FOLLOWED: ("Random play chose " if off_policy else "The given policy chose ", "."),
        record.STARTED: ("Exploring start: the episode opens with ", ", at random."),
    }[step.why]
    return line_of(before, action, after)


def _probabilities(step: Step, spec: EnvSpec) -> Line:
    legal = spec.actions_in(step.state)
    count = len(legal)
    if count == 1 or step.why in (record.DRIVEN, record.OVERRIDDEN, record.OWN_RULE):
        return ()
    likeliest = sorted(legal, key=lambda a: (a != step.action, -step.probabilities[a]))
    listed = sorted(likeliest[: count if count <= LISTED_ACTIONS else 3])
    parts: list[Term | str] = []
    for action in listed:
        name = spec.action_name(step.state, action)
        text = f"{name}{':' * name[-1:].isdigit()} {percent(step.probabilities[action])}"
        parts += [
            " · " if parts else "",
            Term(text, "strong" if action == step.action else "plain", step.probabilities[action]),
        ]
    if count > len(listed):
        parts.append(
            f" · the other {count - len(listed)} together {percent(step.probabilities[likeliest[3:]].sum())}"
        )
    return line_of(*parts)


def _move(step: Step, spec: EnvSpec) -> Line:
    surprise, name = spec.surprise(step), spec.action_name(step.state, step.action)
    ending = f" {spec.ending_remark(step.ending)}" if step.terminated else ""
    if step.truncated:
        ending = " Time ran out."
    reward = Term(number(step.reward), reward_role(step.reward), step.reward)
    return line_of(
        name[:1].upper() + name[1:],
        ", " if surprise else "",
        Term(surprise, "strong"),
        ". Reward ",
        reward,
        f".{ending}",
    )


def _has_traces(algorithm: Algorithm, settings: Mapping[str, Any]) -> bool:
    """One for each cell, that is. Those of weights belong to no one state."""
    return "lambda" in algorithm.setting_names and settings.get("approximator") == "table"


def _of_same_cell(step: Step, update: Any) -> Any:
    return step.updates[step.updates[["state", "action"]] == update[["state", "action"]]]


def _trace_remark(step: Step, update: Any, decay: float) -> str:
    told = f"δ = {figure(update['target'] - update['old'])}."
    others = step.updates[step.updates[["state", "action"]] != update[["state", "action"]]]
    if not len(others):
        return f"{told} No other cell has a trace."
    fading = f"z fades by γ · λ = {number(step.gamma)} · {number(decay)} a step"
    passed = f"Traces passed the error on to {plural(len(others), 'earlier cell')}"
    return f"{told} {passed}: {fading}, and the strongest has {figure(others['trace'].max())}."


def _equation(
    algorithm: Algorithm, step: Step, update: Any | None, settings: Mapping[str, Any]
) -> tuple[Line, Line]:
    table, other = (
        ("Q", "Q") if update is None or not update["layer"] else ("AB" if update["layer"] == 1 else "BA")
    )
    cell = "V(s)" if algorithm.predicts else f"{table}(s,a)"
    rate, reward = algorithm.rate, algorithm.reward
    if algorithm.off_policy_returns:
        rate, reward = ("W / ΣW", "G") if settings["weighted"] else ("1 / n", "W · G")
    old, future = (
        Term(cell, "old"),
        Term(algorithm.future.format(table=table, other=other), "future"),
    )
    from_model = update is not None and update["kind"] == record.QUEUED
    bootstraps = bool(algorithm.future) and (from_model or not step.terminated)
    middle = (f" + {algorithm.discount} · ", future) if bootstraps else ()
    rule = line_of(f"{cell} ← ", old, f" + {rate} · (", Term(reward, "reward"), *middle, " − ", old, ")")
    traced = _has_traces(algorithm, settings)
    if traced:
        td_error = Term(reward, "reward"), *middle, " − ", old
        rule = line_of(f"{cell} ← ", old, " + α · δ · z, with δ = ", *td_error)
    if update is None:
        return rule, ()
    trace = 1.0
    if traced and len(again := _of_same_cell(step, update)[1:]):  # an accumulating trace
        update, trace = update.copy(), 1.0 + again[0]["trace"]
        update["new"] = again[0]["new"]
    # Enough digits to see the change, within reason.
    digits = next(
        (d for d in range(DIGITS, 6) if figure(update["old"], d) != figure(update["new"], d)), DIGITS
    )
    ahead = (
        " + ",
        term_of(update["discount"]),
        " · ",
        term_of(update["future"], "future", digits, bracket=True),
    )
    numbers = line_of(
        term_of(update["old"], "old", digits),
        " + ",
        term_of(update["alpha"]),
        " · (",
        term_of(update["reward"], "reward"),
        *(ahead if bootstraps else ()),
        " − ",
        term_of(update["old"], "old", digits, bracket=True),
        *((") · ", term_of(trace), " = ") if traced else (") = ",)),
        term_of(update["new"], "new", digits),
    )
    return rule_for(rule, numbers), numbers


def _remark(
    algorithm: Algorithm, step: Step, spec: EnvSpec, update: Any | None, settings: Mapping[str, Any]
) -> str:
    if update is None and algorithm.off_policy_returns and step.ending:
        return "No update: the policy would never take this last action, so every return has the weight 0."
    if update is None:
        return algorithm.waiting or "Nothing in the table changed."
    remarks, kinds = [], step.updates["kind"]
    if algorithm.predicts:
        remarks += [f"This is for {spec.state_name(int(update['state']))}."] * int(
            update["state"] != step.state
        )
    elif (update["state"], update["action"]) != (step.state, step.action):
        state = int(update["state"])
        action = spec.action_name(state, update["action"])
        remarks.append(f"This is for {action} in {spec.state_name(state)}.")
    if kinds[0] == record.QUEUED:
        remarks.append("It led the queue.")
    elif algorithm.off_policy_returns:
        remarks.append(f"The return's importance weight W is {number(update['trace'])}.")
    elif algorithm.plays_at_random:
        remarks.append(f"The action's importance ratio ρ = π / b is {number(update['trace'])}.")
    if kinds[0] != record.QUEUED and algorithm.future and step.terminated:
        remarks.append("A true ending has no future.")
    elif kinds[0] != record.QUEUED and step.truncated:
        remarks.append(
            "Only time ran out, so the future still counts."
            if algorithm.future
            else "G holds only the rewards seen."
        )
    if _has_traces(algorithm, settings):
        remarks.append(_trace_remark(step, update, settings["lambda"]))
    elif kinds[-1] == record.AVERAGED:
        remarks.append(f"The scene shows the mean of A and B, now {figure(step.updates[-1]['new'])}.")
    elif more := len(step.updates) - 1:
        remarks.append(
            {
                record.TRACE: f"Traces passed the error on to {plural(more, 'earlier cell')}.",
                record.PLANNED: f"Then it rehearsed {plural(more, 'remembered step')}.",
                record.QUEUED: f"{more:,} more followed.",
                record.DIRECT: f"{plural(more, 'more update')} followed.",
            }[kinds[-1]]
        )
        last = _of_same_cell(step, update)[-1]
        if figure(last["new"], 6) != figure(update["new"], 6):
            remarks.append(f"That took this cell on to {figure(last['new'])}.")
    if ALMOST_ZERO in (figure(update[part]) for part in ("old", "future", "new")):
        remarks.append(f"{ALMOST_ZERO} is under a millionth, but not 0.")
    return " ".join(remarks)


def queue_remark(queue: Ints, spec: EnvSpec) -> str:
    if not len(queue):
        return "Now the queue is empty."
    return f"Next of {len(queue):,}: {spec.state_name(int(queue[0, 0]))}."


def _sources(
    algorithm: Algorithm, step: Step, spec: EnvSpec, update: Any, before: Floats
) -> tuple[Cell, ...]:
    if step.terminated or algorithm.looks_at == "none":
        return ()
    values = before[step.next_state]
    if update["source"] >= 0:
        actions = [update["source"]]
    elif algorithm.looks_at == "next":
        actions = [step.next_action]
    else:
        actions = [
            a
            for a in spec.actions_in(step.next_state)
            if algorithm.looks_at == "all" or values[a] == update["future"]
        ]
    return tuple((step.next_state, int(action)) for action in actions)


def explain(
    step: Step, spec: EnvSpec, algorithm: Algorithm | None, before: Floats, settings: Mapping[str, Any] = {}
) -> Explanation:
    """`before` is the table before the step. Without an `algorithm`, only the changes can be told."""
    off_policy = algorithm is not None and algorithm.plays_at_random
    told = _choose(step, spec, off_policy), _probabilities(step, spec), _move(step, spec)
    update = step.updates[0] if len(step.updates) else None
    if update is None and algorithm is None:
        return Explanation(*told, (), (), "Nothing in the table changed.")
    cell = None if update is None else (int(update["state"]), int(update["action"]))
    if algorithm is None:
        assert update is not None and cell is not None
        where = f"Q({spec.state_name(cell[0])}, {spec.action_name(*cell)})"
        change = line_of(term_of(update["old"], "old", 4), " → ", term_of(update["new"], "new", 4))
        others = len(step.updates) - 1
        more = f"It changed {plural(others, 'other cell')} too." if others else ""
        return Explanation(
            *told, line_of("The agent's learn changed ", Term(where, "old")), change, more, cell
        )
    sources = () if update is None else _sources(algorithm, step, spec, update, before)
    if cell and algorithm.predicts:
        cell, sources = (cell[0], spec.actions_in(cell[0])[0]), sources[:1]
    return Explanation(
        *told,
        *_equation(algorithm, step, update, settings),
        _remark(algorithm, step, spec, update, settings),
        cell,
        sources,
    )
