"""A small part of LaTeX's notation as HTML: symbols, subscripts, superscripts and fractions."""

import html
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

DEEPEST = 20  # groups within groups; deeper ones are left as typed
SYMBOLS = {
    "lambda": "λ",  # Unicode spells it otherwise
    "varepsilon": "ε",
    "leftarrow": "←",
    "gets": "←",
    "rightarrow": "→",
    "to": "→",
    "sum": "Σ",
    "prod": "Π",
    "cdot": "·",
    "times": "×",
    "approx": "≈",
    "le": "≤",
    "leq": "≤",
    "ge": "≥",
    "geq": "≥",
    "neq": "≠",
    "in": "∈",
    "infty": "∞",
    "nabla": "∇",
    "mid": "|",
    "dots": "…",
    ",": " ",
    "{": "{",
    "}": "}",
    **{name: name for name in ("max", "min", "argmax", "log", "ln", "exp")},
    **dict.fromkeys(("left", "right", "text", "mathrm", "mathbb"), ""),
}
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.S)


def _symbol(command: str) -> str:
    name = command[1:]
    if name in SYMBOLS:
        return SYMBOLS[name]
    with suppress(KeyError):
        return unicodedata.lookup(f"GREEK {'CAPITAL' if name[:1].isupper() else 'SMALL'} LETTER {name}")
    return command


def _bracketed(part: str) -> str:
    return part if re.fullmatch(r"[\w.]+", re.sub(r"<su[bp]>.*?</su[bp]>", "", part)) else f"({part})"


def _part(token: str, tokens: Iterator[str], depth: int) -> str:
    def argument() -> str:
        return _part(next((each for each in tokens if each != " "), ""), tokens, depth + 1)

    if depth > DEEPEST:
        return html.escape(token)
    if token == "{":
        return "".join(_part(each, tokens, depth + 1) for each in iter(lambda: next(tokens, "}"), "}"))
    if token in ("_", "^"):
        tag = "sub" if token == "_" else "sup"
        return f"<{tag}>{argument()}</{tag}>"
    if token == r"\frac":
        return f"{_bracketed(argument())}/{_bracketed(argument())}"
    if token == r"\sqrt":
        return f"√{_bracketed(argument())}"
    return html.escape(_symbol(token) if token.startswith("\\") else {"-": "−", "'": "′"}.get(token, token))


def formula_html(formula: str) -> str:
    """A command that it does not know stays as typed."""
    tokens = iter(_TOKEN.findall(formula))
    return "<i>" + "".join(_part(token, tokens, 0) for token in tokens) + "</i>"
