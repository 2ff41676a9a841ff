"""Numbers as people read them."""

import math

NEGLIGIBLE, ALMOST_ZERO = 1e-6, "≈0"
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, digits: int = 3) -> str:
    """So many significant digits, but never fewer than the whole part has, with a real minus sign."""
    whole = math.isfinite(value) and 10**digits - 0.5 <= abs(value) < 1e9
    return (f"{value:,.0f}" if whole else f"{value + 0.0:.{digits}g}").replace("-", "−")


def figure(value: float, digits: int = 3) -> str:
    """A number in an equation, which is read aloud: it has no e in it."""
    if 0 < abs(value) < NEGLIGIBLE:
        return ALMOST_ZERO
    text = number(value, digits)
    if "e" not in text:
        return text
    if abs(value) < 1:
        return f"{value:.{max(digits, 3) + 3}f}".rstrip("0").replace("-", "−")
    mantissa, power = text.split("e+")
    return f"{mantissa}×10{str(int(power)).translate(_RAISED)}"


def percent(share: float) -> str:
    return f"{number(100 * share, 2 if share < 0.1 else 3)}%"


def plural(count: int, word: str) -> str:
    return f"{count:,} {word}{'' if count == 1 else 's'}"
