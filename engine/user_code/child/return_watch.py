"""Notes the numbers that a script uses between two episodes. Its returns are among them.

They often live in a function's variables for a moment only, so the script is traced, for its first episodes.
"""

from __future__ import annotations

import ast
import linecache
import sys
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from .return_uses import GAMMA, PURE, Statement, name_of, statements_in

ENOUGH = 12  # endings after which it used a number for each step
MOST_ENDINGS, MOST_LINES, MOST_NUMBERS = 400, 300_000, 200_000
LONGEST = 20_000  # steps of the episodes that are learned from at once


def _is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) or type(value).__name__ in ("Tensor", "EagerTensor", "ArrayImpl")


def _value(node: Any, frame: Any) -> Any:
    """Without calling any of the script's code. Raises if it cannot be had so."""
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Name):
        names = frame.f_locals
        return (names if node.id in names else frame.f_globals)[node.id]
    if isinstance(node, ast.Attribute):
        return vars(_value(node.value, frame))[node.attr]
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.Sub)):
        left, right = range(2**62)[_value(node.left, frame)], range(2**62)[_value(node.right, frame)]
        return left + right if isinstance(node.op, ast.Add) else left - right
    if isinstance(node, ast.Call):
        return _sum_of(node.args[0], frame)
    items, index = _value(node.value, frame), _value(node.slice, frame)
    if isinstance(index, (int, np.integer)) and (type(items) in (list, tuple, deque) or _is_array(items)):
        return items[index]
    raise TypeError("it is no item of a sequence")


def _sum_of(terms: Any, frame: Any) -> Any:
    """Of a comprehension that reads only numbers, and lists or arrays: an iterator would be used up."""
    names = [each for each in ast.walk(terms) if isinstance(each, ast.Name)]
    own = {each.id for each in names if isinstance(each.ctx, ast.Store)} | set(PURE)
    given = {each.id: _value(each, frame) for each in names if each.id not in own}
    if not all(isinstance(each, (int, float, np.number, list, tuple, np.ndarray)) for each in given.values()):
        raise TypeError("it reads more than numbers")
    return sum(eval(compile(ast.Expression(terms), "<sum>", "eval"), {**PURE, **given}))


def _numbers(value: Any) -> list[float]:
    """Of a number, or of a row or column of them. Raises for anything else."""
    if isinstance(value, (int, float, np.number)):
        return [float(value)]
    if type(value) in (list, tuple, deque) and len(value) <= LONGEST:
        return [number for each in value for (number,) in [_numbers(each)]]
    if _is_array(value) and max(value.shape, default=1) == np.prod(value.shape) <= LONGEST:
        plain = value.tolist() if hasattr(value, "tolist") else value.numpy()
        return np.array(plain, float).ravel().tolist()
    raise TypeError("it is no row of numbers")


class ReturnWatch:
    def __init__(self, is_theirs: Callable[[str], bool]) -> None:
        self._is_theirs = is_theirs
        self._statements: dict[str, dict[int, Statement]] = {}  # by file
        self._starts = {0}  # of episodes, in steps
        self._used: dict[tuple[str, int, Any], list[float] | None] = {}  # None: not numbers
        self._gammas: set[float] = set()
        self._traced: list[Any] = []  # the frames that were running already
        self._telling = self._endings = self._lines = self._numbers = 0
        self._paid = False

    @property
    def _is_done(self) -> bool:
        spent = self._endings >= MOST_ENDINGS or self._lines >= MOST_LINES or self._numbers >= MOST_NUMBERS
        return spent or self._telling >= ENOUGH

    def begin(self, reward: float) -> None:
        """Call as an episode ends, with its last reward."""
        if self._is_done or sys.gettrace():
            return
        self._endings, self._paid = self._endings + 1, reward != 0
        frame: Any = sys._getframe(1)
        while frame is not None:
            if self._is_theirs(frame.f_code.co_filename):
                frame.f_trace = self._tracer(frame)
                self._traced.append(frame)
            frame = frame.f_back
        if self._traced:
            sys.settrace(self._on_call)

    def end(self, steps: int) -> list[Any]:
        """Call as an episode begins. Returns the uses that had a number for each step of whole episodes."""
        if self._is_done and not self._traced:
            return []
        self._stop()
        uses = [
            (steps, file, line, name_of(operand), numbers, sorted(self._gammas))
            for (file, line, operand), numbers in self._used.items()
            if numbers and len(numbers) > 1 and steps - len(numbers) in self._starts
        ]
        self._used = {}
        self._starts.add(steps)
        self._numbers += sum(len(use[4]) for use in uses)
        self._telling += bool(uses) and self._paid  # most episodes of a lake show nothing
        return uses

    def _stop(self) -> None:
        if self._traced:
            sys.settrace(None)
        while self._traced:
            self._traced.pop().f_trace = None

    def _on_call(self, frame: Any, event: str, _: Any) -> Any:
        code = frame.f_code
        if code.co_name.startswith("<") or not self._is_theirs(code.co_filename):
            return None
        for name in filter(GAMMA.fullmatch, code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]):
            if isinstance(given := frame.f_locals.get(name), (int, float)):
                self._gammas.add(float(given))
        return self._tracer(frame)

    def _tracer(self, frame: Any) -> Callable[..., Any]:
        file = frame.f_code.co_filename
        if file not in self._statements:
            try:
                self._statements[file] = statements_in("".join(linecache.getlines(file)))
            except (SyntaxError, ValueError, RecursionError):
                self._statements[file] = {}
        statements, last = self._statements[file], None

        def on_line(frame: Any, event: str, _: Any) -> Any:
            nonlocal last
            if event == "line":
                self._lines += 1
                if self._lines >= MOST_LINES:
                    self._used = {}
                    self._stop()
                    return None
                statement = statements.get(frame.f_lineno)
                if statement and statement is not last:  # one of several lines comes back to its first
                    self._note(file, statement, frame)
                last = statement
            return on_line

        return on_line

    def _note(self, file: str, statement: Statement, frame: Any) -> None:
        for operand in statement.operands:
            key = file, statement.line, operand
            if (numbers := self._used.setdefault(key, [])) is not None:
                try:
                    numbers += _numbers(_value(operand, frame))
                except Exception:  # whatever it is, the script must not notice
                    self._used[key] = None
                if len(numbers) > LONGEST:
                    self._used[key] = None
