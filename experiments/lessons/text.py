"""A page's words: facts in braces, paragraphs, lists, bold and formulas. Everything else is only text."""

import html
import re
from collections.abc import Mapping

from engine.errors import InputError
from experiments.lessons.formulas import formula_html

UNKNOWN = "…"  # stands for a figure that is still being computed
_FORMULA = r"\$\$(?:(?!\n\s*\n)[^$])+\$\$"  # its braces group, and name no fact
_BRACES = re.compile(_FORMULA + r"|\{\{|\}\}|\{([^{}]*)\}|[{}]")
_ITEM = re.compile(r"^[ \t]*(-|\d{1,2}\.)[ \t]+", re.M)


def tidy(phrase: str) -> str:
    return " ".join(phrase.split())


def placeholders(text: str) -> list[str]:
    found = list(_BRACES.finditer(text))
    if lone := [match[0] for match in found if len(match[0]) == 1]:
        raise InputError(f"a {lone[0]} has no partner. To show a brace, write it twice.")
    return [tidy(match[1]) for match in found if match[1] is not None]


def fill(text: str, figures: Mapping[str, str]) -> str:
    def filled(match: re.Match[str]) -> str:
        if match[1] is not None:
            return figures.get(tidy(match[1]), UNKNOWN)
        return match[0] if match[0].startswith("$") else match[0][0]

    return _BRACES.sub(filled, text)


def paragraphs(text: str) -> list[str]:
    return [part for part in re.split(r"\n\s*\n", text) if part.strip()]


def _line_html(text: str) -> str:
    parts = re.split(f"({_FORMULA})", tidy(text))
    line = "".join(formula_html(part[2:-2]) if i % 2 else html.escape(part) for i, part in enumerate(parts))
    return re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", line)


def _paragraph_html(text: str) -> str:
    """It takes two items to make a list, since a line of prose may well begin with a number."""
    lead, *rest = _ITEM.split(text)
    marks, items = rest[::2], rest[1::2]
    numbered = marks == [f"{count}." for count in range(1, len(marks) + 1)]
    if len(items) < 2 or not (numbered or set(marks) == {"-"}):
        return f"<p>{_line_html(text)}</p>"
    tag, entries = "ol" if numbered else "ul", "".join(f"<li>{_line_html(item)}</li>" for item in items)
    return f"<p>{_line_html(lead)}</p>" * bool(lead.strip()) + f"<{tag}>{entries}</{tag}>"


def as_html(text: str) -> str:
    """Nothing that the author wrote can become a tag."""
    return "".join(map(_paragraph_html, paragraphs(text)))
