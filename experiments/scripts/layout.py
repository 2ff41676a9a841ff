"""Decides how a stretch of a recording is shown: as which of tdlab's environments, and with which bins."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine import limits
from engine.arrays import Array, Floats, Ints
from engine.errors import InputError
from envs.recorded import RECORDED
from envs.registry import ENVIRONMENTS
from envs.spec import EnvSpec
from experiments.config.drafts import Draft
from experiments.config.env_specs import spec_of
from experiments.config.reading import check
from experiments.scripts.recording import Recording, ScriptEnv, ScriptTable

SAMPLE = 2**16  # steps, from a stretch's start, that decide its layout
MOST_STATES = 50_000  # of bins that tdlab chooses
MOST_BINNED = 4  # variables
FIRST_ROWS = 1024  # that a dict with keys of its own gets room for
_EPISODES = re.compile(r"(\w*_)?(episodes|eps?isodes?_?(num|count)\w*|(num|n|max|total)_?episodes?)", re.I)


@dataclass(frozen=True)
class ScriptLayout:
    env: Draft  # the [env] section of an experiment
    table: int | None
    rows: int  # that the table has room for; 0 if they are the environment's states
    is_builtin: bool


def rows_used(recording: Recording, table: int, steps: Array, first: int, changes: Array) -> Ints:
    """The script's own row at each of these steps, or -1: by the one changed cell, or its state variable."""
    rows = np.where(steps["row_table"] == table, steps["row"], -1).astype(np.int64)
    at = changes["step"].astype(np.int64) - first
    alone = (np.bincount(at, minlength=len(steps))[at] == 1) & (changes["action"] == steps["action"][at])
    rows[at[alone]] = changes["row"][alone]
    return rows


def states_of(spec: EnvSpec, seen: Floats) -> Ints:
    """What lies outside the environment's range counts as at its edge."""
    states, seen = np.zeros(len(seen), np.int64), np.nan_to_num(seen)
    if seen.shape[1] == 1 and not spec.binned:
        return np.clip(seen[:, 0], 0, spec.table_shape[0] - 1).astype(np.int64)
    for axis, variable in enumerate(spec.variables):
        values = seen[:, axis] if axis < seen.shape[1] else np.zeros(len(seen))
        if variable.edges is None:
            index = np.clip(values - variable.first, 0, variable.size - 1).astype(np.int64)
        else:
            index = np.searchsorted(variable.edges, values, "right")
        states = states * variable.size + index
    return states


def is_outgrown(spec: EnvSpec, seen: Floats, actions: Ints) -> bool:
    """Whether these need more states or actions than an environment that declares none was taken to have."""
    outside = (
        ((values < each.first) | (values >= each.first + each.size) | (values != np.round(values))).any()
        for each, values in zip(spec.variables, seen.T, strict=False)
        if each.edges is None
    )
    return any(outside) or bool(actions.max(initial=0) >= len(spec.actions))


def coordinates(table: ScriptTable, width: int, rows: Ints) -> Floats | None:
    """Of these rows, if the table has a number for each variable of the observation."""
    if table.shape is not None:
        return (
            np.column_stack(np.unravel_index(rows, table.shape)).astype(float)
            if len(table.shape) == width
            else None
        )
    with suppress(TypeError, ValueError, IndexError):
        distinct, order = np.unique(rows, return_inverse=True)
        keys = [(table.keys or [])[row] for row in distinct.tolist()]
        if not any(isinstance(key, str | bytes) for key in keys):
            return np.array(keys, float).reshape(len(keys), width)[order]
    return None


def _edges(values: Floats, bins: Floats) -> list[float] | None:
    """Between the script's bins of one variable, as far as it has been in them. None if they overlap."""
    order = np.argsort(values, kind="stable")
    values, bins = values[order], bins[order]
    steps = np.flatnonzero(np.diff(bins))
    if len(steps) >= len(np.unique(bins)):
        return None
    return list(np.unique((values[steps] + values[steps + 1]) / 2).tolist())


def _own_bins(table: ScriptTable | None, seen: Floats, rows: Ints) -> list[list[float]] | None:
    known = (rows >= 0) & np.isfinite(seen).all(axis=1)
    places = coordinates(table, seen.shape[1], rows[known]) if table and known.sum() >= 200 else None
    if places is None:
        return None
    found = [_edges(values, bins) for values, bins in zip(seen[known].T, places.T, strict=True)]
    edges = [each for each in found if each is not None]
    return edges if len(edges) == len(found) and math.prod(len(e) + 1 for e in edges) <= MOST_STATES else None


def _builtin(env: ScriptEnv) -> tuple[Draft, EnvSpec] | None:
    if env.id not in ENVIRONMENTS:
        return None
    options = {name: value for name, value in env.options.items() if value is not None}
    if "desc" in options:
        options.pop("map_name", None)
    limit = {"max_steps": min(env.limit, limits.EPISODE_STEPS)} if env.limit else {}
    with suppress(InputError):
        experiment = check({"env": {"id": env.id, "options": options, **limit}})
        spec = spec_of(experiment.env)
        if len(spec.actions) == env.actions and env.width in (1, len(spec.variables)):
            return experiment.env.model_dump(exclude_none=True), spec
    return None


def _even_bins(low: float, high: float, count: int) -> list[float]:
    return list(np.linspace(low, high, count + 1)[1:-1].tolist()) if high - low > 1e-9 * abs(high) else []


def _builtin_bins(spec: EnvSpec, own: list[list[float]] | None) -> dict[str, list[float]]:
    count = 20 if len(spec.variables) <= 2 else 8
    edges = own or [_even_bins(variable.low, variable.high, count) for variable in spec.variables]
    return {variable.keys[-1]: each for variable, each in zip(spec.variables, edges, strict=True)}


def _recorded(env: ScriptEnv, table: ScriptTable | None, seen: Floats, actions: int, own: Any) -> Draft:
    seen = np.clip(np.nan_to_num(seen), -1e15, 1e15)
    sizes = env.sizes if len(env.sizes) == env.width else []
    whole = bool((seen == np.round(seen)).all())
    if not sizes and whole and table and table.shape and len(table.shape) == env.width:
        sizes = list(table.shape)
    ranges, bins, room = [], {}, float(limits.TABLE_VALUES // max(2, actions))
    count = 20 if env.width <= 2 else 10
    for axis, values in enumerate(seen.T):
        low, high = float(values.min()), float(values.max())
        first = min(0, int(low))
        size = max(int(high) + 1 - first, sizes[axis] if sizes else 0)
        if whole and size <= room and (sizes or size <= 2000) and not (env.bounds and len(seen) < 10):
            ranges.append([first, size])
        else:
            if env.bounds and max(-env.bounds[0][axis], env.bounds[1][axis]) < 1e6:
                low, high = env.bounds[0][axis], env.bounds[1][axis]
            even = _even_bins(low, high, count) if axis < MOST_BINNED and count <= room else []
            bins[f"obs_{axis}"] = own[axis] if own else even
            ranges.append([0, 0])
            size = len(bins[f"obs_{axis}"]) + 1
        room /= size
    names = env.action_names if len(env.action_names) == actions else [f"action {i}" for i in range(actions)]
    options = {"actions": names or ["a continuous action"], "ranges": ranges or [[0, 1]]}
    return {"id": RECORDED, "options": options, "bins": bins}


def states_of_rows(table: ScriptTable, spec: EnvSpec, width: int, first: int = 0) -> Ints | None:
    """The state that each row from `first` on stands for, or -1. None if the script has rows of its own."""
    if any(variable.edges is not None for variable in spec.variables) or not width:
        return None
    rows, states = np.arange(first, table.rows), spec.table_shape[0]
    if table.shape is not None and table.rows == states and (width == 1 or table.shape == spec.shape):
        return rows
    places = coordinates(table, width, rows[: max(0, len(table.keys) - first)] if table.keys else rows)
    if places is None or (places != np.round(places)).any():
        return None
    sizes = np.array((states,) if width == 1 else spec.shape)
    lowest = np.array([variable.first for variable in spec.variables][:width])
    inside = ((places >= lowest) & (places < lowest + sizes)).all(axis=1)
    found = np.where(inside, states_of(spec, places), -1)
    return np.append(found, np.full(len(rows) - len(found), -1))


def lay_out(recording: Recording, first: int, stop: int, number: int | None) -> ScriptLayout:
    """For the steps from `first` to `stop`, which may be none yet, with the table of this `number`."""
    steps, upcoming = recording.steps[first : min(stop, first + SAMPLE)], recording.upcoming or {}
    env = recording.envs[steps["env"][0] if len(steps) else upcoming["env"]]
    table = None if number is None else recording.tables[number]
    before, after = recording.observations(steps)
    seen = np.concatenate([before, after]) if len(steps) else np.array([upcoming["seen"][: env.width]], float)
    actions = env.actions or max(table.actions if table else 0, int(steps["action"].max(initial=-1)) + 1)
    if table and table.actions != actions:
        table = number = None
    own = None
    if number is not None and len(steps):
        changes = recording.changes_in(first, first + len(steps))
        own = _own_bins(
            table, before, rows_used(recording, number, steps, first, changes[changes["table"] == number])
        )
    if builtin := _builtin(env):
        section, spec = builtin
        section |= {"bins": _builtin_bins(spec, own)} if spec.binned else {}
    else:
        section = _recorded(env, table, seen, actions, own)
    spec, rows = spec_of(check({"env": section}).env), 0
    if table:
        states = states_of_rows(table, spec, env.width)
        if states is None or (table.keys and 2 * (states < 0).sum() > len(states)):
            rows = (
                table.rows
                if table.shape
                else FIRST_ROWS * 4 ** max(0, math.ceil(math.log(max(1, table.rows) / FIRST_ROWS, 4)))
            )
    return ScriptLayout(section, number, rows, builtin is not None)


def planned_episodes(recording: Recording) -> int:
    """A guess, for the timeline and the plots, until the script has ended."""
    counts = [
        int(samples[0][1])
        for name, samples in recording.numbers.items()
        if _EPISODES.fullmatch(name.rpartition(".")[2])
    ]
    counts = counts or [
        int(text) for text in re.findall(r"range\((?:\d, *)?(\d[\d_]*\d)\)", recording.source)
    ]
    return max((count for count in counts if 10 <= count <= 1_000_000), default=100)
