"""Lists of values and of changes, as people type them on one line, and the names made from them."""

import json
import re
import zlib
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from engine.errors import InputError
from envs.gym.ids import short_id
from experiments.config.drafts import SECTIONS, Draft
from experiments.config.reading import parse_setting, parse_value

SYMBOLS = {"alpha": "α", "gamma": "γ", "epsilon": "ε", "lambda": "λ", "temperature": "τ", "bonus": "κ"}
FILE_KEYS = ("agent.file", "agent.policy", "env.map", "env.model")
OWN_SWEEP = "vary."  # begins the key of a number that one variant varies
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|(?<!\w)'[^']*'|.""", re.DOTALL)


def _split(text: str) -> list[str]:
    """At the commas that are outside brackets and quotes."""
    parts, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts if part.strip()]


def parse_values(text: str) -> list[Any]:
    return [parse_value(part) for part in _split(text)]


def parse_sweep(text: str) -> tuple[str, list[Any]]:
    key, equals, values = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"{text!r} should be KEY=A,B,C, such as agent.alpha=0.1,0.3,0.5.")
    return key.strip(), parse_values(values)


def parse_changes(text: str) -> Draft:
    """From `agent.alpha = 0.1, agent.gamma = 0.9` to those values by their dotted keys."""
    return dict(map(parse_setting, _split(text)))


def dotted(changes: Draft, section: str = "") -> Iterator[tuple[str, Any]]:
    """Each setting under its dotted key. A schedule stays whole."""
    for key, value in changes.items():
        if isinstance(value, dict) and (
            section + key in SECTIONS or f"{section}{key}.".startswith(OWN_SWEEP)
        ):
            yield from dotted(value, f"{section}{key}.")
        else:
            yield section + key, value


def spell(value: Any, bare: bool = True) -> str:
    """What `parse_value` reads back as this value."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {spell(part, False)}" for key, part in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(spell(part, False) for part in value) + "]"
    if bare and isinstance(value, str) and re.fullmatch(r"[\w./:-]+", value) and parse_value(value) == value:
        return value
    return json.dumps(value, ensure_ascii=False, default=str)


def spell_changes(changes: Draft) -> str:
    return ", ".join(f"{key} = {spell(value)}" for key, value in dotted(changes))


def short_key(key: str) -> str:
    words = [word for word in key.split(".") if word not in ("agent", "exploration", "env", "options")]
    return " ".join(SYMBOLS.get(word, word.replace("_", " ")) for word in words) or key


def short_value(key: str, value: Any) -> str:
    if key == "env.model" and (isinstance(value, list) or "\n" in str(value)):
        return f"table {zlib.crc32(str(value).encode()):08x}"
    if key == "env.id" and isinstance(value, str):
        value = short_id(value)
    return PurePath(value).name if key in FILE_KEYS and isinstance(value, str) else spell(value)


def name_of(key: str, label: str) -> str:
    speaks_for_itself = key in ("agent.algorithm", "exploration.strategy", "env.id", *FILE_KEYS)
    return label if speaks_for_itself else f"{short_key(key)} = {label}"
