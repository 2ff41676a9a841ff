"""A stretch of a recording, assembled for the loop as a `Trainer` is."""

from time import perf_counter

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.log import History, Log
from engine.loop import STEPS, make_cursor
from engine.loop_runner import NEVER, Engine, LoopRunner
from engine.protocols import TIMED_OUT
from engine.record import make_record
from engine.replay import ACTION, ENDING, FIRST_CHANGE, FROM, ROW, TO, UNKNOWN, ReplayAgent, ReplayEnv, Tape
from engine.schedules import CONSTANT, ScheduleRow, make_schedules
from envs.spec import EnvSpec
from experiments.runs.checkpoint import Checkpoint
from experiments.runs.trainer import Trainer
from experiments.scripts.layout import ScriptLayout, rows_used, states_of, states_of_rows
from experiments.scripts.recording import LAST, TERMINATED, Recording
from experiments.scripts.stretches import Stretch

TAPE_STEPS, TAPE_CHANGES = 2**14, 2**18  # that are read at a time


class TapeReader:
    """Turns the recording's rows into the states, endings and cells of the environment as it is shown."""

    def __init__(self, recording: Recording, stretch: Stretch, layout: ScriptLayout, spec: EnvSpec) -> None:
        self.stretch, self.layout, self.spec, self.recording = stretch, layout, spec, recording
        self.table = None if layout.table is None else self.recording.tables[layout.table]
        self._states = np.zeros(0, np.int64)

    def places(self) -> Ints:
        """Where each of the table's rows is in the agent's parameters, or -1."""
        table, known = self.table, len(self._states)
        if table and table.rows > known:
            width = self.recording.envs[self.stretch.env].width
            found = (
                np.arange(known, table.rows)
                if self.layout.rows
                else states_of_rows(table, self.spec, width, known)
            )
            found = np.full(table.rows - known, -1) if found is None else found
            self._states = np.append(self._states, np.where(found < (self.layout.rows or NEVER), found, -1))
        return self._states

    def first_values(self) -> Floats:
        """The parameters as the stretch begins."""
        states, actions = self.spec.table_shape
        values = np.full((self.layout.rows or states, actions), self.table.first_value if self.table else 0.0)
        if self.table:
            table, places, changes = self.table.first_values(), self.places(), self.recording.changes
            table = table[: len(places)]
            earlier = changes.first_with("step", self.stretch.first)
            for start in range(0, earlier, TAPE_CHANGES):
                own = self._own(changes[start : min(earlier, start + TAPE_CHANGES)])
                table[own["row"], own["action"]] = own["new"]
            if self.layout.rows == len(table):
                return table
            values[places[places >= 0]] = table[places >= 0]
        return values

    def _own(self, changes: Array) -> Array:
        return changes[changes["table"] == (-1 if self.layout.table is None else self.layout.table)]

    def shown(self, seen: Floats) -> Floats:
        """As the environment's `observation`."""
        shown = np.zeros((len(seen), self.spec.observed))
        if self.spec.binned:
            width = min(seen.shape[1], self.spec.observed)
            shown[:, :width] = np.clip(np.nan_to_num(seen[:, :width]), -1e6, 1e6)
        return shown

    def read(self, start: int, count: int) -> Tape:
        """At least one step, if there is one. `start` counts within the stretch."""
        recording, spec, first = self.recording, self.spec, self.stretch.first + start
        stop, low = min(first + count, self.stretch.stop), recording.changes.first_with("step", first)
        if len(beyond := recording.changes[low + TAPE_CHANGES : low + TAPE_CHANGES + 1]):
            stop = min(stop, max(first + 1, int(beyond["step"][0])))
        steps = recording.steps[first:stop]
        changes = self._own(recording.changes[low : recording.changes.first_with("step", stop)])
        before, after = recording.observations(steps)
        moves, seen = np.zeros((len(steps) + 1, FIRST_CHANGE + 1), np.int64), self.shown(after)
        moves[:-1, FROM], moves[:-1, TO] = states_of(spec, before), states_of(spec, after)
        moves[:-1, ACTION] = np.clip(steps["action"], 0, len(spec.actions) - 1)
        moves[:-1, ROW] = UNKNOWN if self.table is None else moves[:-1, FROM]
        if self.layout.rows and self.layout.table is not None:
            rows = rows_used(recording, self.layout.table, steps, first, changes)
            moves[:-1, ROW] = np.where(rows < self.layout.rows, rows, UNKNOWN)
        if spec.model is not None and spec.observed == 1 and not spec.binned:
            seen[:, 0] = self._outcomes(moves[:-1], steps["reward"])
        self._mark_endings(moves[:-1], steps, seen, self.stretch.is_over and stop == self.stretch.stop)
        changes = changes[self.places()[changes["row"]] >= 0]
        moves[:, FIRST_CHANGE] = np.searchsorted(changes["step"], np.arange(first, first + len(moves)))
        cells = np.column_stack([self.places()[changes["row"]], changes["action"].astype(np.int64)])
        numbers = np.column_stack([steps["reward"], steps["epsilon"]])
        return Tape(start, moves, numbers, self.shown(before), seen, cells, changes["new"].copy())

    def _outcomes(self, moves: Ints, rewards: Floats) -> Ints:
        """Gymnasium does not say whether the agent slipped. The likeliest outcome that fits the step does."""
        model, cell = self.spec.model, (moves[:, FROM], moves[:, ACTION])
        assert model is not None
        fits = (model.successor[cell] == moves[:, TO, None]) * (1 + (model.reward[cell] == rewards[:, None]))
        return np.argmax(fits * (1 + model.probability[cell]), axis=1)

    def _mark_endings(self, moves: Ints, steps: Array, seen: Floats, is_the_end: bool) -> None:
        moves[:, ENDING] = TIMED_OUT * (steps["flags"] & LAST != 0)
        if is_the_end and len(steps):
            moves[-1, ENDING] = TIMED_OUT
        ended = np.flatnonzero(steps["flags"] & TERMINATED)
        facts = moves[ended, TO].tolist(), steps["reward"][ended].tolist(), seen[ended]
        endings = np.array(list(map(self.spec.ending_of, *facts, strict=True)), np.int64)
        moves[ended, ENDING] = np.where(
            np.isin(endings, list(self.spec.endings)), endings, max(self.spec.endings)
        )


class ReplayRunner(LoopRunner):
    """Puts the stretch of tape into the parts that each call needs."""

    reader: TapeReader

    def __call__(
        self, log: Log, history: History, until_step: int, until_episode: int, known: int = 0
    ) -> bool:
        env, agent, *rest = self.parts
        at = int(self._cursor.place[STEPS])
        if not env.tape.offset <= at < env.tape.offset + len(env.tape.numbers):
            tape = self.reader.read(at, min(TAPE_STEPS, max(until_step - at, 1024)))
            env = env._replace(tape=tape)
            self.parts = self._fast_parts = env, agent._replace(tape=tape), *rest
        end = env.tape.offset + len(env.tape.numbers)
        return super().__call__(log, history, min(until_step, end), until_episode, known)

    def run_slice(
        self, log: Log, history: History, until_step: int, until_episode: int, known: int = 0
    ) -> bool:
        if not self.prepare(log, history) or not self.compiles:
            return super().run_slice(log, history, until_step, until_episode, known)
        began = perf_counter()  # a tape is about a slice long
        same = self(log, history, until_step, until_episode, known)
        self.seconds = perf_counter() - began
        return same


class ReplayTrainer(Trainer):
    agent: ReplayAgent

    def __init__(self, reader: TapeReader, gamma: float, engine: Engine, wait_for_compile: bool) -> None:
        self.reader, self.spec, self._foreign = reader, reader.spec, []
        self.has_values = reader.table is not None
        self.rule = None  # type: ignore[assignment]
        spec, tape, played = reader.spec, reader.read(0, 0), np.zeros(1, np.int64)
        unforeseen = ScheduleRow(CONSTANT, np.nan, per_step=1.0)
        self.schedules = make_schedules(ScheduleRow(CONSTANT, 1.0), ScheduleRow(CONSTANT, gamma), unforeseen)
        self.cursor = make_cursor(max(spec.endings) + 1, NEVER)
        self.record = make_record(len(spec.actions), spec.observed, spec.legal.size + 1)
        self.env = ReplayEnv(tape, played, np.zeros(spec.observed))
        rows, visits = np.full(spec.table_shape[0], UNKNOWN, np.int64), np.zeros(spec.table_shape, np.int64)
        parts = reader.first_values(), visits, rows, np.zeros(2), self.schedules.now, self.record
        self.agent = ReplayAgent(tape, played, *parts, bool(reader.layout.rows))
        # Little of a large table is ever used, so a checkpoint holds only the cells that have changed.
        self._tables = {"values": self.agent.parameters.reshape(-1), "visits": visits.reshape(-1)}
        self._starts = {name: cells.copy() for name, cells in self._tables.items()}
        self.arrays = {
            **{f"cursor.{name}": array for name, array in self.cursor.saved().items()},
            **{f"record.{name}": array for name, array in self.record.saved().items()},
            "schedules.now": self.schedules.now,
            "schedules.rows": self.schedules.rows,
            "env.played": played,
            "env.observation": self.env.observation,
            "agent.share": self.agent.share,
            **({"agent.rows": rows} if reader.layout.rows else {}),
        }
        runner = ReplayRunner(
            (self.env, self.agent, self.schedules, self.cursor, self.record), engine, wait_for_compile
        )
        runner.reader, self.loop = reader, runner

    def checkpoint(self, with_updates: bool = True) -> Checkpoint:
        checkpoint = super().checkpoint(with_updates)
        for name, cells in self._tables.items():
            differing = np.flatnonzero(cells != self._starts[name]).astype(np.int32)
            checkpoint.arrays[f"{name}.at"], checkpoint.arrays[name] = differing, cells[differing]
        return ReplayCheckpoint(checkpoint.arrays, checkpoint.updates)

    def restore(self, checkpoint: Checkpoint) -> bool:
        arrays = dict(checkpoint.arrays)
        for name, cells in self._tables.items():
            cells[:] = self._starts[name]
            cells[arrays.pop(f"{name}.at")] = arrays.pop(name)
        return super().restore(Checkpoint(arrays, checkpoint.updates))

    def upcoming(self) -> tuple[int, Floats]:
        reader, waiting = self.reader, self.reader.recording.upcoming
        if self.episode_step == 0 and self.steps < len(reader.stretch):
            tape = reader.read(self.steps, 1)
            return int(tape.moves[0, FROM]), tape.seen_before[0]
        if self.episode_step == 0 and waiting and not (reader.stretch.is_over and self.steps):
            seen = np.array([waiting["seen"]], float)
            return int(states_of(self.spec, seen)[0]), reader.shown(seen)[0]
        return int(self.record.facts[0]["next_state"]), self.env.observation.copy()


class ReplayCheckpoint(Checkpoint):
    def matches(self, other: Checkpoint) -> bool:
        """A recording cannot drift."""
        return True
