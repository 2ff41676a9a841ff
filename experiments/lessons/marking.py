"""Reads a student's prediction, and says how it compares with the computed answer."""

import math
import re
from typing import Literal, NamedTuple

from engine.errors import InputError
from experiments.lessons.facts import Value, figure

ROUNDING = 0.011  # the share of an answer that working to three digits can miss it by; a count must be exact
Grade = Literal["right", "close", "wrong", "skipped"]


class Feedback(NamedTuple):
    grade: Grade
    sentence: str


def _decimal(text: str) -> float:
    thousands = re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text)
    return float(text.replace(",", "" if thousands else "."))


def read_number(text: str) -> float:
    """As people type one: 0.5, .5, 0,5, 1/2, 50% or −1,200."""
    typed = "".join(text.replace("−", "-").split())
    top, slash, bottom = typed.removesuffix("%").partition("/")
    try:
        value = _decimal(top) / (_decimal(bottom) if slash else 1) / (100 if typed.endswith("%") else 1)
    except ValueError, ZeroDivisionError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError("Type one number, such as 0.25, 1/4 or 25%.")
    return value


def mark(prediction: str | None, answer: Value, within: float | None = None) -> Feedback:
    """Without a prediction, the student has asked to be shown. `within` allows for an estimate."""
    truth = " or ".join(f"“{option}”" for option in answer.right) or answer.text
    if answer.near:
        truth += f": noise cannot separate {' and '.join(answer.near)}"
    if prediction is None:
        return Feedback("skipped", f"The answer is {truth}.")
    if answer.number is None:
        said, right, close = f"“{prediction}”", prediction in answer.right, prediction in answer.near
    else:
        value = read_number(prediction)
        if answer.is_share and value > 1 and "%" not in prediction:
            value /= 100
        said, miss = figure(value, answer.is_share).text, abs(value - answer.number)
        right = miss <= (0 if float(answer.number).is_integer() else ROUNDING * abs(answer.number)) + 1e-12
        close = within is not None and miss <= within + 1e-12
    if right:
        return Feedback("right", f"Yes, it is {truth}.")
    grade: Grade = "close" if close else "wrong"
    return Feedback(grade, f"{'Close' if close else 'No'}: you said {said}, and it is {truth}.")
