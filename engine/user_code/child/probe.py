"""Records a script's steps, and between two steps how its tables changed.

A step is finished when the next one is about to begin. That is also where the script waits while paused.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter
from typing import Any

import numpy as np

from . import script_buffer as layout
from .messages import RESULT, encode
from .old_gym import new_step
from .return_watch import ReturnWatch
from .script_buffer import CHANGE, CHANGES, FIRST, LAST, NO_RESET, SEEN, STEP, STEPS, TERMINATED, TRUNCATED
from .script_envs import Hooks, WatchedEnv
from .script_tables import NUMBERS, rows_of
from .script_variables import ScriptVariable, epsilon_among, variables
from .table_watch import TableWatch

MOST_WATCHED, MOST_NUMBERED = 6, 255  # tables at a time; tables, environments and files in all
SEARCH = 50  # times as long as a search of the variables takes passes before the next
NAN = float("nan")
_NO_TABLE = ValueError, TypeError, IndexError, AttributeError  # from reading what has stopped being one
# Looked up once: a whole step of a small environment takes ten microseconds.
_pack_step, _STEP_SIZE, _pack_change, _CHANGE_SIZE = STEP.pack_into, STEP.size, CHANGE.pack_into, CHANGE.size
_pack_seen = [struct.Struct(f"{width}d").pack_into for width in range(layout.WIDEST + 1)]


class Probe:
    def __init__(self, server: Any, is_theirs: Callable[[str], bool], source: Callable[[], str]) -> None:
        """`source` gives the text of the script, with the modules of its own that it has imported."""
        self._server, self._is_theirs, self._source = server, is_theirs, source
        self._buffer = layout.StepBuffer(server.memory)
        self._counts = self._buffer.counts
        self.hooks: Hooks
        self.steps = self._seen = 0  # and numbers of observations, so far
        self._allowed, self._episodes_left, self._deadline = 0, 0, 0.0
        self._env: WatchedEnv | None = None  # of the last step
        self._envs: list[Any] = []
        self._files: dict[str, int] = {}
        self._notes: set[Any] = set()
        self._tables: list[TableWatch] = []
        self._table_count = 0
        self._refused: set[str] = set()
        self._empty: list[Any] = []  # dicts that may become tables
        self._epsilon: ScriptVariable | None = None
        self._numbers: dict[str, float] = {}
        self._sites: dict[tuple[int, int], tuple[int, int]] = {}  # the line and file of each call of `step`
        self._callers: list[Any] = []
        self._action = -1  # the last one
        self._search_step, self._search_time = 0, 0.0
        self._returns = ReturnWatch(is_theirs)
        self._news: dict[str, Any] = {"numbers": [], "keys": [], "uses": []}

    def note(self, kind: str, subject: str) -> None:
        if (kind, subject) not in self._notes:
            self._notes.add((kind, subject))
            self._server.call("note", kind, subject, self.steps)

    def on_reset(self, env: WatchedEnv, observation: Any) -> None:
        env.seen, env.reset_at, env.over = env.numbers_of(observation), self.steps, False

    def before_step(self, env: WatchedEnv, outer: Any, frame: Any) -> bool:
        """False if this step is not to be recorded."""
        if env is not self._env and not self._follow(env, outer):
            return False
        site = self._sites.get((id(frame.f_code), frame.f_lasti))
        if site is None:
            frame, site = self._locate(frame)
        flags = FIRST | NO_RESET if env.over else FIRST if env.reset_at >= 0 else 0
        if flags:
            self._end_episode()
        row, table = -1, 0
        for watch in self._tables:
            try:
                found = watch.next_step(frame, self._action)
            except _NO_TABLE:
                self._drop(watch)
            else:
                if row < 0:
                    row, table = found, watch.number
        now, steps = perf_counter(), self.steps
        if steps >= self._search_step or now > self._search_time or (self._empty and any(self._empty)):
            self._search(frame, env)
        epsilon = self._epsilon and self._epsilon.read(frame)
        if not isinstance(epsilon, NUMBERS) or not -1e30 < epsilon < 1e30:
            epsilon = NAN
        self._begun = epsilon, site, row, table, flags
        if steps >= self._allowed or now > self._deadline:
            self._pause({"env": env.number, "seen": list(env.seen), "row": row, "line": site[0]})
        return True

    def _locate(self, caller: Any) -> tuple[Any, tuple[int, int]]:
        """The script's innermost frame, with its line and the number of its file."""
        frame = caller
        while frame is not None and not self._is_theirs(frame.f_code.co_filename):
            frame = frame.f_back
        frame = frame or caller
        code, key = frame.f_code, (id(frame.f_code), frame.f_lasti)
        if key in self._sites:
            return frame, self._sites[key]
        site = frame.f_lineno, (self._files.get(code.co_filename) or self._number_file(code.co_filename)) - 1
        if self._is_theirs(code.co_filename):
            self._sites[key], self._search_step = site, 0
            self._callers.append(code)  # so that no other gets its id
        return frame, site

    def after_step(self, env: WatchedEnv, action: Any, observation: Any, result: Any) -> None:
        _, reward, terminated, truncated, _ = result if len(result) == 5 else new_step(result)
        epsilon, (line, file), row, table, flags = self._begun
        counts, seen, width = self._counts, self._buffer.seen, env.width
        if not isinstance(reward, NUMBERS):
            reward = float(np.sum(reward))
        if flags:
            self._write_seen(env.seen, width)
            env.reset_at, env.over = -1, False
        if type(observation) is int and width == 1:
            seen[counts[SEEN]], env.seen = observation, (observation,)
            counts[SEEN] += 1
            self._seen += 1
        else:
            env.seen = env.numbers_of(observation)
            self._write_seen(env.seen, width)
        if terminated or truncated:
            env.over = True
            self._returns.begin(reward)
            flags |= LAST | (TERMINATED if terminated else 0) | (TRUNCATED if truncated else 0)
        if type(action) is np.int64:
            action = int(action)
        if type(action) is not int or not 0 <= action < env.actions:
            action = env.number_of(action)
        count, self._action = counts[STEPS], action
        _pack_step(
            self._buffer.steps, count * _STEP_SIZE,
            reward, epsilon, action, self._seen - width, line, row, table, file, env.number, flags,
        )  # fmt: skip
        counts[STEPS] = count + 1
        self.steps += 1

    def _write_seen(self, numbers: Any, width: int) -> None:
        if len(numbers) != width:
            numbers = [*numbers, *[0.0] * width][:width]
        _pack_seen[width](self._buffer.seen, 8 * self._counts[SEEN], *numbers)
        self._counts[SEEN] += width
        self._seen += width

    def _write_change(self, old: float, new: float, row: int, action: int, table: int, flags: int) -> None:
        counts = self._counts
        if counts[CHANGES] == layout.MOST_CHANGES:
            self._server.call("take_changes")
        count, step = counts[CHANGES], (self.steps or 1) - 1
        _pack_change(self._buffer.changes, count * _CHANGE_SIZE, old, new, step, row, action, table, flags)
        counts[CHANGES] = count + 1

    def _follow(self, env: WatchedEnv, outer: Any) -> bool:
        """Of environments that step in turns, as a vector's do, only one is recorded."""
        if env.reset_at != self.steps:
            if env.seen is not None or self._env is not None:
                self.note("unfollowed", env.name)
                return False
            self.on_reset(env, getattr(outer, "state", 0))  # it was never reset
        if env.number < 0:
            source = self.hooks.source_of(env, outer)
            facts = env.facts(source)
            told = encode(facts)
            if told not in self._envs:
                if len(self._envs) == MOST_NUMBERED:
                    return False
                self._envs.append(told)
                self._server.call("add_env", facts)
            env.number = self._envs.index(told)
            for option in env.idle_options(source):
                self.note("option", option)
            self._search_time = 0.0
        self._env = env
        return True

    def _number_file(self, file: str) -> int:
        if len(self._files) < MOST_NUMBERED:
            self._files[file] = len(self._files) + 1
            self._server.call("add_file", file)
        return self._files.get(file, 1)

    def _end_episode(self) -> None:
        self._news["uses"] += self._returns.end(self.steps)
        if waiting := self._counts[STEPS]:
            self._buffer.steps[waiting * _STEP_SIZE - 1] |= LAST
        self._episodes_left -= 1
        if self._episodes_left <= 0:
            self._allowed = 0

    def _drop(self, watch: TableWatch) -> None:
        self._tables = [other for other in self._tables if other is not watch]
        if watch.rows.kind == "lists":  # a log that grows, and would be found again
            self._refused.add(watch.variable.name)

    def _search(self, frame: Any, env: WatchedEnv) -> None:
        """Look through the script's variables for tables, numbers and ε."""
        began = perf_counter()
        found = list(variables(frame, self._is_theirs, self.hooks.watched))
        numbers: list[Any] = [(each, value) for each, value in found if isinstance(value, NUMBERS)]
        for each, value in numbers:
            if abs(value) < 1e300 and self._numbers.get(each.name) != value:
                self._numbers[each.name] = value
                self._news["numbers"].append((self.steps, each.name, float(value)))
        epsilon = epsilon_among([each for each, value in numbers if 0 <= value <= 100], self._source())
        if epsilon is not None:
            self._epsilon = epsilon
            self.note("epsilon", epsilon.name)
        self._empty = [value for _, value in found if isinstance(value, dict) and not value]
        self._find_tables(found, env)
        for watch in self._tables:
            watch.offer(found)
        now = perf_counter()
        self._search_step, self._search_time = 2 * self.steps + 1, now + max(0.02, SEARCH * (now - began))

    def _find_tables(self, found: list[Any], env: WatchedEnv) -> None:
        likely_first = sorted(found, key=lambda pair: not re.search(r"(^|_)q|table", pair[0].key, re.I))
        for variable, value in likely_first:
            if not isinstance(value, (np.ndarray, list, dict)) and type(value).__name__ != "DataFrame":
                continue
            if variable.name in self._refused or any(value is watch.rows.table for watch in self._tables):
                continue
            if len(self._tables) == MOST_WATCHED or self._table_count == MOST_NUMBERED:
                return
            actions = env.actions
            if actions < 0 and re.match(r"q(_|$|t|v)", variable.key, re.I):  # its class does not say
                actions = _width_of(value)
            rows = rows_of(value, actions, env.action_words) if 1 < actions < 2**15 else None
            if rows:
                same = [watch for watch in self._tables if watch.variable.name == variable.name]
                self._tables = [watch for watch in self._tables if watch not in same]
                watch = TableWatch(self._table_count, variable, rows, self._write_change)
                self._tables.append(watch)
                self._table_count += 1
                self._server.call("add_table", watch.facts(self.steps))

    def _take_news(self) -> dict[str, Any]:
        for watch in self._tables:
            keys = watch.rows.keys or ()
            if len(keys) > watch.told_keys:
                self._news["keys"].append((watch.number, keys[watch.told_keys :]))
                watch.told_keys = len(keys)
        news, self._news = self._news, {name: [] for name in self._news}
        return news

    def _pause(self, upcoming: dict[str, Any]) -> None:
        """Hand over what was recorded, and wait to be allowed more steps."""
        server = self._server
        while server.unfinished:
            server.unfinished.pop()()
        server.busy = False
        steps, self._episodes_left, seconds = server.request(
            RESULT + encode({**self._take_news(), "upcoming": upcoming})
        )
        server.calls, server.busy = server.calls + 1, True
        self._allowed, self._deadline = self.steps + min(steps, layout.MOST_STEPS), perf_counter() + seconds

    def finish(self, frame: Any, whole_episode: bool) -> None:
        """Call when the script ends, however it does."""
        if whole_episode:
            self._end_episode()
        else:
            self._returns.end(self.steps)
        for watch in self._tables:
            with suppress(*_NO_TABLE):
                watch.look(frame, True)
        self._server.call("add_news", self._take_news())


def _width_of(table: Any) -> int:
    row = next(iter(table.values()), ()) if isinstance(table, dict) else table
    return 0 if isinstance(row, dict) else int((np.shape(row) or (0,))[-1])
