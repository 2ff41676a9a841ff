"""Numbers in the few characters that a cell has room for. The dash is narrower than a minus sign."""

import math

TINY = 0.00095  # the least that rounds to .001


def short(value: float) -> str:
    """About four characters, and never rounded to nothing."""
    if math.isnan(value):
        return "NaN"
    return f"–{_magnitude(-value, narrow=True)}" if value < 0 else _magnitude(value, narrow=False)


def _magnitude(size: float, narrow: bool) -> str:
    """If `narrow`, it leaves room for a sign."""
    if size == 0 or size == math.inf:
        return "∞" if size else "0"
    if not TINY <= size < 999.5e9:
        return f"{size:.0e}".replace("e-0", "e-").replace("e+", "e").replace("-", "–")
    if size >= 999.5:
        unit, letter = next(pair for pair in ((1e3, "k"), (1e6, "M"), (1e9, "G")) if size < 999.5 * pair[0])
        return f"{size / unit:.{int(size < 9.95 * unit)}f}{letter}"
    if size < 0.0095:
        return f"{size:.3f}"[1:]
    if narrow and size < 0.995:
        return f"{size:.2f}"[1:]
    return f"{size:.{max(0, 2 - narrow - (size >= 9.95) - (size >= 99.95))}f}"


def rough(value: float) -> str:
    """Where an exponent would not fit. A tiny value still differs from 0, as it does to a greedy agent."""
    return "≈0" if 0 < abs(value) < TINY else short(value)


def precise(value: float) -> str:
    """Three digits, as the equation has them, where there is room for one or two more characters."""
    return f"{value:.3g}".replace("-", "–") if 0.01 <= abs(value) < 999.5 else rough(value)


def difference(value: float) -> str:
    """With its sign, and as wide above 0 as below."""
    return f"+{_magnitude(value, narrow=True)}" if value >= TINY else rough(value)


def signed(value: float) -> str:
    """A reward."""
    whole = 0 < abs(value) < 1000 and value % 1 == 0
    text = f"{value:.0f}".replace("-", "–") if whole else short(value)
    return f"+{text.removeprefix('0')}" if value > 0 else text


def counted(count: float) -> str:
    return f"{count:.0f}" if count < 1000 else short(count)
