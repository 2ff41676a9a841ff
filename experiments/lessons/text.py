"""A page's words: placeholders in braces, paragraphs and **bold**. Everything else is only text."""

import html
import re
from collections.abc import Mapping

from engine.errors import InputError

UNKNOWN = "…"  # stands for a figure that is still being computed
_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")


def tidy(phrase: str) -> str:
    return " ".join(phrase.split())


def placeholders(text: str) -> list[str]:
    found = list(_BRACES.finditer(text))
    if lone := [match[0] for match in found if len(match[0]) == 1]:
        raise InputError(f"a {lone[0]} has no partner. To show a brace, write it twice.")
    return [tidy(match[1]) for match in found if match[1] is not None]


def fill(text: str, figures: Mapping[str, str]) -> str:
    return _BRACES.sub(lambda m: m[0][0] if m[1] is None else figures.get(tidy(m[1]), UNKNOWN), text)


def as_html(text: str) -> str:
    """Nothing that the author wrote can become a tag."""
    paragraphs = [html.escape(tidy(part)) for part in re.split(r"\n\s*\n", text) if part.strip()]
    return "".join("<p>" + re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", part) + "</p>" for part in paragraphs)
