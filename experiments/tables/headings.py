"""What the words in a table mean: which action a heading names, and which state a label does."""

import re
from collections.abc import Iterator, Sequence

from engine.errors import InputError
from envs.spec import EnvSpec

_SYNONYMS = (
    {"left", "west", "←"},
    {"right", "east", "→"},
    {"up", "north", "↑"},
    {"down", "south", "↓"},
    {"stick", "stand", "stay"},
    {"hit", "twist"},
    {"coast", "nopush", "none", "nothing", "neutral", "idle"},
    {"pickup", "pick"},
    {"dropoff", "drop"},
)
_STATE_WORDS = {"state", "states", "s", "stateid", "statenumber", "index", "box", "obs", "observation"}
# Columns that people put beside the actions. None of them may stand in for one.
_OTHER_WORDS = {
    *("v", "value", "values", "max", "min", "mean", "average", "sum", "total", "best", "greedy", "argmax"),
    *("policy", "action", "visits", "count", "n", "reward", "note", "notes", "comment", "id", "unnamed"),
    *("row", "col", "column", "cell", "x", "y"),
}
_NUMBERED = re.compile(r"(?:q|a|qa|qs|qsa|act|action|qaction|arm)?(\d{1,7})")


def _words(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text.replace("−", "-"))
    return re.findall(r"[^\W\d_]+|(?<!\S)-\d+|\d+|[←→↑↓]", spaced.lower())


def plain(text: str) -> str:
    """Without case, spaces and punctuation."""
    return "".join(_words(text))


def _aliases(actions: Sequence[str]) -> dict[str, int]:
    aliases: dict[str, int] = {}
    for action, name in enumerate(actions):
        own = {plain(name), plain(name).removeprefix("push")}
        aliases |= dict.fromkeys(own.union(*(group for group in _SYNONYMS if group & own)), action)
    return aliases


def _named(heading: str, aliases: dict[str, int]) -> int | None:
    """Longer phrases go first, so that “Q(pick up)” is not taken for up."""
    words = _words(heading)
    for length in 2, 1:
        phrases = {"".join(words[i : i + length]) for i in range(len(words) - length + 1)}
        if found := {aliases[phrase] for phrase in phrases & aliases.keys()}:
            return found.pop() if len(found) == 1 else None
    return None


def _readings(headings: Sequence[str], actions: Sequence[str]) -> Iterator[list[int | None]]:
    """For each heading its action: by name, by initial, by number from 0, and by number from 1."""
    aliases, plains = _aliases(actions), [plain(heading) for heading in headings]
    yield [_named(heading, aliases) for heading in headings]
    initials = {plain(name).removeprefix("push")[:1]: action for action, name in enumerate(actions)}
    yield [initials.get(heading) for heading in plains]
    numbers = [_NUMBERED.fullmatch(heading) for heading in plains]
    for first in 0, 1:
        yield [int(number[1]) - first if number else None for number in numbers]


def _spare_columns(headings: Sequence[str], reading: list[int | None], spec: EnvSpec) -> list[int]:
    """The places of the headings that could be an action under an unknown name."""
    states, spare = state_columns(headings, spec), []
    for place, heading in enumerate(headings):
        words = set(_words(heading)) - {"q"}
        if len(words) > 1:
            words -= {"action", "value"}  # as in “action jump”
        if (
            words
            and reading[place] is None
            and place not in states
            and not words & (_OTHER_WORDS | _STATE_WORDS)
        ):
            spare.append(place)
    return spare


def exported_columns(headings: Sequence[str], actions: Sequence[str]) -> list[int] | None:
    """Each action's place, if these are tdlab's own headings: "state", then the actions' very names."""
    first, *names = (heading.removeprefix("'").strip().replace("−", "-") for heading in headings or [""])
    for spelled in (str, str.casefold) if first.casefold() == "state" else ():
        places = {spelled(name): place for place, name in enumerate(names[: len(actions)], 1)}
        wanted = [spelled(action.strip().replace("−", "-")) for action in actions]
        if sorted(places) == sorted(wanted):
            return [places[name] for name in wanted]
    return None


def action_columns(headings: Sequence[str], spec: EnvSpec, strict: bool = True) -> list[int] | None:
    """The place of each action among the headings, or None if they do not name the actions.

    If `strict`, these are known to be headings. One unknown name may then stand for the one action that is
    left, and otherwise naming only some of the actions, or one twice, is an error.
    """
    actions = spec.actions
    if exported := exported_columns(headings, actions):
        return exported
    readings = list(_readings(headings, actions))
    for reading in readings:
        found = sorted((action, place) for place, action in enumerate(reading) if action is not None)
        if [action for action, _ in found] == list(range(len(actions))):
            return [place for _, place in found]
    named = [action for action in readings[0] if action is not None]
    if strict and named:
        missing = set(range(len(actions))).difference(named)
        spare = _spare_columns(headings, readings[0], spec)
        if len(missing) == len(spare) == len(actions) - len(named) == 1:
            return [spare[0] if a in missing else readings[0].index(a) for a in range(len(actions))]
        fault = f"none is named “{actions[min(missing)]}”" if missing else "one is named twice"
        shown = ", ".join(actions[:12]) + ", …" * (len(actions) > 12)
        raise InputError(f"its columns are named after actions, but {fault}. The actions are: {shown}.")
    return None


def by_elimination(headings: Sequence[str], order: list[int], actions: Sequence[str]) -> list[str]:
    """The note for a column that was taken for an action only because no other was left."""
    names = [headings[place] for place in order]
    if exported_columns(headings, actions):
        return []
    if any(reading == list(range(len(actions))) for reading in _readings(names, actions)):
        return []
    action = next(_readings(names, actions)).index(None)
    return [f"Its column {names[action][:40]!r} is taken for {actions[action]!r}, the one action left."]


def state_columns(headings: Sequence[str], spec: EnvSpec) -> list[int]:
    """The places of the headings that name each variable, or else of one that names the state."""
    plains = [plain(heading) for heading in headings]
    names = [{plain(variable.name), plain(variable.label)} for variable in spec.variables]
    found = [[place for place, heading in enumerate(plains) if heading in known] for known in names]
    if all(len(places) == 1 for places in found):
        return [places[0] for places in found]
    return [place for place, heading in enumerate(plains) if heading in _STATE_WORDS][:1]


def in_order(spec: EnvSpec) -> str:
    """The note for a table whose columns are not named after the actions."""
    shown = ", ".join(spec.actions[:6]) + ", …" * (len(spec.actions) > 6)
    return f"Its columns are taken in Gymnasium's order: {shown}."


def key_parts(label: str, actions: Sequence[str] = ()) -> list[float]:
    """The numbers in a label such as 7, s7, (12, 1, True) or (3, 'left')."""
    if label.isascii() and label.isdigit():
        return [float(label)]
    text = re.sub(r"np\.\w+\(|np\.", "", label.lower()).replace("true", "1").replace("false", "0")
    parts = [float(part) for part in re.findall(r"(?:(?<!\w)-)?\d+(?:\.\d*)?", text)]
    if not parts:
        raise InputError(f"“{label.strip()[:40]}” is not a state: give its number, or its variables' values.")
    if actions and (name := re.search(r"[^\W\d_][^\d,]*$", text)):
        action = _named(name[0], _aliases(actions))
        parts += [] if action is None else [action]
    return parts
