"""Numbers as people read them."""

import math


def number(value: float, digits: int = 3) -> str:
    """So many significant digits, but never fewer than the whole part has, with a real minus sign."""
    whole = math.isfinite(value) and 10**digits - 0.5 <= abs(value) < 1e9
    return (f"{value:,.0f}" if whole else f"{value + 0.0:.{digits}g}").replace("-", "−")


def percent(share: float) -> str:
    return f"{number(100 * share, 2 if share < 0.1 else 3)}%"


def plural(count: int, word: str) -> str:
    return f"{count:,} {word}{'' if count == 1 else 's'}"
