"""Maps in files and on the clipboard: plain letters, or an experiment where letters cannot say it all."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from engine.errors import InputError
from envs.grids.maps import GRID_LETTERS, check_map, read_drawing
from experiments.config.reading import anchor
from experiments.files.access import read_text, read_toml, replacing
from experiments.files.backups import back_up
from gui.editors.grid_plan import GridPlan


def is_experiment(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def pasted(plan: GridPlan, text: str) -> GridPlan:
    rows, exits = read_drawing(text)
    return plan.with_rows(check_map(rows, GRID_LETTERS)).with_exits(exits)


def opened(plan: GridPlan, path: Path) -> GridPlan:
    """Of an experiment only [env] is read, so an agent that it names is never run."""
    if not is_experiment(path):
        return pasted(plan, read_text(path))
    draft = read_toml(path)
    if not isinstance(draft.get("env"), dict):
        raise InputError(f"{path.name} has no [env] section, so it holds no map.")
    return GridPlan.from_env(anchor({"env": draft["env"]}, path.parent)["env"])


def as_text(plan: GridPlan) -> str:
    return "\n".join(plan.rows) + "\n"


def save(plan: GridPlan, path: Path) -> Path | None:
    """Returns where the file that it replaced is kept."""
    check_map(plan.rows, GRID_LETTERS)
    kept = back_up(path)
    with replacing(path) as draft:
        draft.write_text(
            tomli_w.dumps({"env": plan.to_env()}) if is_experiment(path) else as_text(plan), "utf-8"
        )
    return kept


def unfinished(env: dict[str, Any]) -> tuple[dict[str, Any], GridPlan]:
    """For a map that still lacks its start: an empty one that can be played, and the map's plan."""
    rows = tuple(env["map"])
    playable = env | {"map": list(GridPlan(rows).cleared().rows)}
    return playable, replace(GridPlan.from_env(playable), rows=rows)
