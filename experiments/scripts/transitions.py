"""A stretch of a recording as transitions between the rows of one table, with the values around each."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from engine.arrays import Array, Floats, Ints
from experiments.scripts.recording import LAST, NO_RESET, TERMINATED, TRUNCATED, Recording, ScriptTable

UNKNOWN = -1
AGREEING = 0.95  # the share of updates that must lie where the observation says, for it to be believed


def rows_named(table: ScriptTable, seen: Floats) -> Ints:
    """The row of each observation, if the script indexes its table by the observation as it is."""
    rows = np.full(len(seen), UNKNOWN)
    if not seen.size or (seen != np.round(seen)).any() or np.abs(seen).max() > 2**53:
        return rows
    if table.keys is not None:
        numbered = {
            key if isinstance(key, tuple) else (key,): row
            for row, key in enumerate(table.keys)
            if _is_plain(key)
        }
        distinct, inverse = np.unique(seen, axis=0, return_inverse=True)
        return np.array([numbered.get(tuple(each), UNKNOWN) for each in distinct.tolist()])[inverse.ravel()]
    if table.shape and len(table.shape) == seen.shape[1]:
        inside = ((seen >= 0) & (seen < table.shape)).all(axis=1)
        rows[inside] = np.ravel_multi_index(tuple(seen[inside].astype(int).T), table.shape)
    return rows


def _is_plain(key: Any) -> bool:
    return all(isinstance(part, int | float) for part in (key if isinstance(key, tuple) else (key,)))


class TableHistory:
    """What one table held before any step of a stretch."""

    def __init__(self, first: Floats, changes: Array, start: int, count: int) -> None:
        self.first, self._span = first, count + 1
        self.at = changes["step"].astype(np.int64) - start
        self.row, self.action = changes["row"].astype(np.int64), changes["action"].astype(np.int64)
        self.old, self.new, self.flags = changes["old"], changes["new"], changes["flags"]
        self.cell = self.row * first.shape[1] + self.action
        keys = self.cell * self._span + self.at
        order = np.argsort(keys, kind="stable")
        self._keys, self._values = np.append(-1, keys[order]), np.append(np.nan, self.new[order])

    def before(self, rows: Ints, later: int = 0) -> Floats:
        """[step, action], of one row at each step, or so many steps `later`. NaN where it is unknown."""
        actions, known = self.first.shape[1], (rows >= 0) & (rows < len(self.first))
        values = np.full((len(rows), actions), np.nan)
        cells = rows[known, None] * actions + np.arange(actions)
        last = np.searchsorted(self._keys, cells * self._span + np.flatnonzero(known)[:, None] + later) - 1
        changed = self._keys[last] // self._span == cells
        values[known] = np.where(changed, self._values[last], self.first[rows[known]])
        return values


@dataclass(frozen=True)
class Transitions:
    """Each array has an entry for each step. What the recording does not tell is UNKNOWN or NaN."""

    step: Ints  # in the recording, from 0
    episode: Ints
    row: Ints
    action: Ints
    reward: Floats
    next_row: Ints
    next_action: Ints
    terminated: Array
    truncated: Array
    goes_on: Array  # whether the next step belongs to the same episode
    epsilon: Floats
    seen_row: Ints  # the rows of the observations themselves, which the script may not be using
    seen_next_row: Ints
    moved: Array  # whether the observation differs from the episode's first
    changes: Ints  # how many cells changed
    changed_row: Ints  # if just one did, and it was of the action taken
    exact: Array  # whether all of its changes are known to be this step's, from known values
    learning: Array  # whether the table changed in this episode, as it does not in a test
    here: Floats  # [step, action], before the update
    ahead: Floats
    old: Floats
    new: Floats

    def __len__(self) -> int:
        return len(self.step)

    def __getitem__(self, chosen: Any) -> Transitions:
        return Transitions(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def alone(self) -> Array:
        """Where nothing changed but perhaps the step's own cell."""
        own = (self.changes == 1) & (self.changed_row == self.row)
        return self.exact & np.isfinite(self.old) & ((self.changes == 0) | own)


def of_action(values: Floats, actions: Ints) -> Floats:
    """One of each row; NaN where the action is unknown."""
    known = (actions >= 0) & (actions < values.shape[1])
    return np.where(known, values[np.arange(len(values)), actions * known], np.nan)


def history_of(recording: Recording, table: int, start: int, stop: int, first: Floats) -> TableHistory:
    changes = recording.changes_in(start, stop)
    own = (changes["table"] == table) & (changes["row"] < len(first))
    return TableHistory(first, changes[own], start, stop - start)


def read_transitions(
    recording: Recording,
    table: int,
    history: TableHistory,
    start: int,
    stop: int,
    by_observation: bool | None = None,
) -> tuple[Transitions, bool]:
    """Also whether rows were taken from the observations, which is decided here unless it is given.

    Otherwise the cell that changes names the state, and the one that changes next names the next state.
    """
    steps = recording.steps[start:stop]
    count, flags, action = len(steps), steps["flags"], steps["action"].astype(np.int64)
    goes_on = np.append((flags[:-1] & LAST == 0) | (flags[1:] & NO_RESET != 0), False)
    goes_on &= flags & TERMINATED == 0
    episode = np.cumsum(~goes_on) - ~goes_on
    changes = np.bincount(history.at, minlength=count)
    changed_row = np.full(count, UNKNOWN)
    single = (changes[history.at] == 1) & (history.action == action[history.at])
    changed_row[history.at[single]] = history.row[single]
    seen, seen_next = recording.observations(steps)
    seen_row, seen_next_row = np.split(
        rows_named(recording.tables[table], np.concatenate([seen, seen_next])), 2
    )
    if by_observation is None:
        hit = np.zeros(count, bool)
        hit[history.at[history.row == seen_row[history.at]]] = True
        several = (changes > 1).sum() > (changed_row >= 0).sum()  # as in rules that look back
        visited = np.isin(history.row, seen_row)
        votes = visited if several else hit[changed_row >= 0]
        by_observation = bool((seen_row >= 0).any() and votes.sum() >= AGREEING * len(votes))
    if by_observation:
        row, next_row = seen_row, seen_next_row
    else:
        named = np.where(steps["row_table"] == table, steps["row"], UNKNOWN)
        row = np.where(changed_row >= 0, changed_row, named)
        next_row = np.where(goes_on, np.roll(row, -1), UNKNOWN)
    here = history.before(row)
    return Transitions(
        step=np.arange(start, start + count),
        episode=episode,
        row=row,
        action=action,
        reward=steps["reward"].astype(float),
        next_row=next_row,
        next_action=np.where(goes_on, np.roll(action, -1), UNKNOWN),
        terminated=flags & TERMINATED != 0,
        truncated=flags & TRUNCATED != 0,
        goes_on=goes_on,
        epsilon=steps["epsilon"].astype(float),
        seen_row=seen_row,
        seen_next_row=seen_next_row,
        moved=(seen != seen[np.searchsorted(episode, episode)]).any(axis=1),
        changes=changes,
        changed_row=changed_row,
        exact=np.bincount(history.at, history.flags != 0, count) == 0,
        learning=np.bincount(episode, changes)[episode] > 0,
        here=here,
        ahead=history.before(next_row),
        old=of_action(here, action),
        new=of_action(history.before(row, 1), action),
    ), by_observation
