"""Makes a table's variables of the numbers that an environment observes, where the user gives no bins."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from envs.discovery.survey import Observed
from envs.variables import Variable, cut

DEFAULT_STATES = 50_000  # even bins are chosen to stay under this
DEFAULT_BINS = 10
ALWAYS_CUT = 12  # up to so many variables, each gets two bins even if that makes more states
MOST_WHOLE = 1000  # values of a whole number, each of which is then a state
UNBOUNDED = 1e30  # some environments write infinity as the largest float32


def _range(observed: Observed) -> tuple[float, float]:
    """As declared, unless it has no bound there or a trial went past it."""
    lowest, highest = observed.seen or (0.0, 0.0)
    margin = 0.0 if observed.seen_whole else 0.25 * (highest - lowest)
    slack = 0.01 * (observed.high - observed.low)
    low, high = observed.low, observed.high
    if low < -UNBOUNDED or (observed.seen and lowest < low - slack):
        low = float(f"{lowest - margin:.3g}")
    if high > UNBOUNDED or (observed.seen and highest > high + slack):
        high = float(f"{highest + margin:.3g}")
    unbounded = max(-observed.low, observed.high) > UNBOUNDED
    return (low - 1, low + 1) if high <= low and unbounded else (low, high)


def _usual(observed: Observed, low: float, high: float) -> tuple[float, float] | None:
    """Never very narrow, since a good policy may go much further than a random one."""
    if observed.mostly is None or observed.seen_whole:
        return None
    lowest, highest = observed.mostly
    middle, reach = (lowest + highest) / 2, max((highest - lowest) / 2, min((high - low) / 20, 1.0))
    if not 0 < reach < (high - low) / 4:
        return None
    digits = 1 - math.floor(math.log10(reach))  # so that another system's rounding changes nothing
    return round(middle - reach, digits), round(middle + reach, digits)


def _variable(index: int, observed: Observed) -> Variable:
    name, low, high = f"obs_{index}", observed.low, observed.high
    if observed.counted or (observed.whole and high - low < MOST_WHOLE):
        return Variable(name, observed.label, int(high - low + 1), int(low), names=tuple(observed.names))
    low, high = _range(observed)
    return Variable(name, observed.label, edges=(), low=low, high=high, usual=_usual(observed, low, high))


def make_variables(
    observed: Sequence[Observed], given: Mapping[str, Any]
) -> tuple[tuple[Variable, ...], dict[str, Any]]:
    """With the [env.bins] section that spells their bins out. Those past the table's room get one bin."""
    variables = tuple(_variable(index, each) for index, each in enumerate(observed))
    room, defaults = DEFAULT_STATES / math.prod(variable.size for variable in variables), dict[str, Any]()
    wanting = [(v, each) for v, each in zip(variables, observed, strict=True) if v.edges is not None]
    wanting = [(v, each) for v, each in wanting if v.name not in given]
    many = len(wanting) > ALWAYS_CUT
    sizes = {v.name: math.floor(v.high) - math.ceil(v.low) + 1 for v, each in wanting if each.seen_whole}
    if len(sizes) == len(wanting) and (many or math.prod(sizes.values()) <= room):  # such as a grid's place
        for variable, _ in wanting:
            size, first = sizes[variable.name], math.ceil(variable.low)
            if 1 < size <= min(room, MOST_WHOLE):
                room /= size
                defaults[variable.name] = {"low": first - 0.5, "high": first + size - 0.5, "count": size}
    rest = [variable for variable, _ in wanting if variable.name not in defaults]
    count = max(2, min(DEFAULT_BINS, int(room ** (1 / max(1, len(rest))))))
    for variable in rest:
        fits, room = variable.low < variable.high and (room >= count or not many), room / count
        defaults[variable.name] = {"low": variable.low, "high": variable.high, "count": count} if fits else []
    return cut(variables, given, defaults)
