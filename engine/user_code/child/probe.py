"""Records a script's steps, and between two steps how its tables changed.

A step is finished when the next one is about to begin. That is also where the script waits while paused.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np

from . import script_buffer as layout
from .messages import RESULT, encode
from .old_gym import new_step
from .script_buffer import CHANGE, CHANGES, FIRST, LAST, NO_RESET, SEEN, STEP, STEPS, TERMINATED, TRUNCATED
from .script_envs import Hooks, WatchedEnv
from .script_tables import NUMBERS, rows_of
from .script_variables import Variable, epsilon_among, variables
from .table_watch import TableWatch

MOST_WATCHED, MOST_NUMBERED = 6, 255  # tables at a time; tables, environments and files in all
SEARCH = 50  # times as long as a search of the variables takes passes before the next
NAN = float("nan")


class Probe:
    def __init__(self, server: Any, is_theirs: Callable[[str], bool], source: Callable[[], str]) -> None:
        """`source` gives the text of the script, with the modules of its own that it has imported."""
        self._server, self._is_theirs, self._source = server, is_theirs, source
        self._buffer = layout.StepBuffer(server.memory)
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
        self._epsilon: Variable | None = None
        self._numbers: dict[str, float] = {}
        self._callers: set[Any] = set()
        self._search_step, self._search_time = 0, 0.0
        self._news: dict[str, Any] = {"numbers": [], "keys": []}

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
        theirs = frame
        while theirs is not None and not self._is_theirs(theirs.f_code.co_filename):
            theirs = theirs.f_back
        frame = theirs or frame
        first = env.reset_at >= 0 or env.over
        self._finish_step(frame, first)
        now = perf_counter()
        is_due = self.steps >= self._search_step or now > self._search_time
        if is_due or frame.f_code not in self._callers or any(self._empty):
            self._search(frame, env)
        row = table = -1
        for watch in self._tables:
            found = watch.aim(frame)
            if row < 0:
                row, table = found, watch.number
        epsilon = self._epsilon and self._epsilon.read(frame)
        flags = first * FIRST | env.over * NO_RESET
        file = self._files.get(frame.f_code.co_filename) or self._number_file(frame.f_code.co_filename)
        epsilon = epsilon if isinstance(epsilon, NUMBERS) and -1e30 < epsilon < 1e30 else NAN
        self._begun = epsilon, frame.f_lineno, row, max(table, 0), file - 1, flags
        self._episodes_left -= first
        if self.steps >= self._allowed or self._episodes_left <= 0 or now > self._deadline:
            self._pause({"env": env.number, "seen": list(env.seen), "row": row, "line": frame.f_lineno})
        return True

    def after_step(self, env: WatchedEnv, action: Any, observation: Any, result: Any) -> None:
        _, reward, terminated, truncated, _ = result if len(result) == 5 else new_step(result)
        epsilon, line, row, table, file, flags = self._begun
        if not isinstance(reward, NUMBERS):
            reward = float(np.sum(reward))
        if flags & FIRST:
            self._write_seen(env.seen, env.width)
        env.seen, env.reset_at, env.over = env.numbers_of(observation), -1, bool(terminated or truncated)
        at = self._write_seen(env.seen, env.width)
        if env.over:
            flags |= LAST | (TERMINATED if terminated else 0) | (TRUNCATED if truncated else 0)
        if type(action) is not int or not 0 <= action < env.actions:
            action = env.number_of(action)
        counts = self._buffer.counts
        fields = reward, epsilon, action, at, line, row, table, file, env.number, flags
        STEP.pack_into(self._buffer.steps, counts[STEPS] * STEP.size, *fields)
        counts[STEPS] += 1
        self.steps += 1

    def _write_seen(self, numbers: Any, width: int) -> int:
        counts, seen = self._buffer.counts, self._buffer.seen
        at = counts[SEEN]
        for value in numbers if len(numbers) == width else [*numbers, *[0.0] * width][:width]:
            seen[at] = value
            at += 1
        counts[SEEN] = at
        self._seen += width
        return self._seen - width

    def _write_change(self, old: float, new: float, row: int, action: int, table: int, flags: int) -> None:
        counts = self._buffer.counts
        if counts[CHANGES] == layout.MOST_CHANGES:
            self._server.call("take_changes")
        fields = old, new, max(0, self.steps - 1), row, action, table, flags
        CHANGE.pack_into(self._buffer.changes, counts[CHANGES] * CHANGE.size, *fields)
        counts[CHANGES] += 1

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

    def _finish_step(self, frame: Any, ends_episode: bool, whole: bool = False) -> None:
        waiting = self._buffer.counts[STEPS]
        if ends_episode and waiting:
            self._buffer.steps[waiting * STEP.size - 1] |= LAST
        for watch in self._tables:
            try:
                watch.look(frame, whole)
            except (ValueError, TypeError, IndexError, AttributeError):
                self._tables = [other for other in self._tables if other is not watch]
                if watch.rows.kind == "lists":  # a log that grows, and would be found again
                    self._refused.add(watch.variable.name)

    def _search(self, frame: Any, env: WatchedEnv) -> None:
        """Look through the script's variables for tables, numbers and ε."""
        began = perf_counter()
        self._callers.add(frame.f_code)
        found = list(variables(frame, self._is_theirs, self.hooks.watched))
        numbers = [(each, value) for each, value in found if isinstance(value, NUMBERS)]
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
        news, self._news = self._news, {"numbers": [], "keys": []}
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
        self._finish_step(frame, whole_episode, True)
        self._server.call("add_news", self._take_news())


def _width_of(table: Any) -> int:
    row = next(iter(table.values()), ()) if isinstance(table, dict) else table
    return 0 if isinstance(row, dict) else int((np.shape(row) or (0,))[-1])
