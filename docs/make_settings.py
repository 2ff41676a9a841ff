"""Writes settings.md from the settings' own declarations."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import tomli_w
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

import assets
from engine.settings import fields_of
from envs.registry import ENVIRONMENTS
from experiments.config import settings

PAGE = Path(__file__).with_name("settings.md")
BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
KINDS = {
    bool: "true or false",
    int: "whole number",
    float: "number",
    str: "text",
    list: "list",
    dict: "table",
}
SECTIONS = {
    "The top level": settings.Experiment,
    "[env]": settings.EnvSettings,
    "[agent]": settings.AgentSettings,
    "[exploration]": settings.ExplorationSettings,
    "A schedule": settings.Schedule,
    "Even bins": settings.EvenBins,
}
TUNABLE = settings.Experiment, settings.AgentSettings, settings.ExplorationSettings
DEFAULTS = (assets.FOLDER / "defaults.toml").read_text(encoding="utf-8")
INTRODUCTION = """# Settings

`make_settings.py` writes this page from the declarations. [File formats](formats.md) shows how settings go
in a file, and [Commands](commands.md) how to override them. Where the default is *tuned*, it depends on the
[environment](defaults.md) alone. α, γ, ε and λ lie from 0 to 1.
"""


def kinds(annotation: Any) -> Iterator[str]:
    origin = get_origin(annotation) or annotation
    if origin is Literal:
        yield from (f'`"{word}"`' for word in get_args(annotation))
    elif origin in KINDS or origin is settings.Schedule:
        yield KINDS.get(origin, "schedule")
    elif isinstance(annotation, type) or annotation is None:
        return
    else:
        for part in get_args(annotation)[: 1 if hasattr(annotation, "__metadata__") else None]:
            yield from kinds(part)


def table(model: type[BaseModel]) -> Iterator[str]:
    yield "| key | takes | default | meaning |\n|---|---|---|---|"
    for key, field in fields_of(model).items():
        if field.description:
            limits = [
                f"{sign} {getattr(rule, name):,}"
                for rule in field.metadata
                for name, sign in BOUNDS.items()
                if hasattr(rule, name)
            ]
            tuned = model in TUNABLE and re.search(rf"\b{key} =", DEFAULTS)
            if field.is_required():
                default = "tuned" if tuned else "required"
            else:
                written = (
                    ""
                    if field.default in (None, "", {}, [])
                    else tomli_w.dumps({"v": to_jsonable_python(field.default)})[4:]
                )
                default = (
                    f"`{' '.join(written.split()).replace('[ ', '[').replace(', ]', ']')}`"
                    if written
                    else "none"
                )
                default += ", or tuned" if tuned else ""
            yield (
                f"| `{key}` | {', '.join([*kinds(field.annotation), *limits])} | {default} | "
                f"{field.description} |"
            )


def page() -> str:
    parts = [
        INTRODUCTION,
        *(f"## {title}\n\n" + "\n".join(table(model)) + "\n" for title, model in SECTIONS.items()),
    ]
    parts.append("## [env.options]\n\nAny other Gymnasium id takes whatever `gymnasium.make` does.\n")
    users: dict[Any, list[str]] = {}
    for env_id, entry in ENVIRONMENTS.items():
        users.setdefault(entry.kind.options_model, []).append(env_id)
    parts += [f"### {', '.join(ids)}\n\n" + "\n".join(table(model)) + "\n" for model, ids in users.items()]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
