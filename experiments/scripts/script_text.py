"""What a script's text says: its numbers, and the lines on which it does things."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from experiments.scripts.findings import Place


def _last_name(node: ast.expr) -> str:
    """`q` of `self.q[state][action]`, and of `self.q.loc[state, action]`."""
    while isinstance(node, ast.Subscript) or (
        isinstance(node, ast.Attribute) and node.attr in ("loc", "iloc", "at")
    ):
        node = node.value
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def assignments_in(tree: ast.AST) -> Iterator[tuple[ast.expr, ast.Assign | ast.AugAssign]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AugAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                yield from ((each, node) for each in getattr(target, "elts", [target]))


def calls_method(tree: ast.AST, method: str) -> bool:
    calls = (node.func for node in ast.walk(tree) if isinstance(node, ast.Call))
    return any(isinstance(call, ast.Attribute) and call.attr == method for call in calls)


def _names(tree: ast.AST, context: type) -> set[str]:
    return {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, context)
    }


class ScriptText:
    def __init__(self, sources: Mapping[str, str]) -> None:
        self.trees: dict[str, ast.Module] = {}
        for file, source in list(sources.items()):
            with suppress(SyntaxError, ValueError, RecursionError):  # it may be for a newer Python
                self.trees[file] = ast.parse(source)
        self._assigned = [(file, *each) for file, tree in self.trees.items() for each in assignments_in(tree)]

    def numbers(self) -> list[float]:
        """Without their signs."""
        nodes = (node for tree in self.trees.values() for node in ast.walk(tree))
        values = (node.value for node in nodes if isinstance(node, ast.Constant))
        return [float(value) for value in values if isinstance(value, int | float) and value < 1e9]

    def update_of(self, table: str) -> Place | None:
        """The longest assignment to a cell of this variable, which in a function may have another name."""
        name = table.rpartition(".")[2]
        ranked = [
            (_last_name(target) == name, size, Place(file, node.lineno))
            for file, target, node in self._assigned
            if isinstance(target, ast.Subscript)
            and (_last_name(target) == name or _last_name(target).lower()[:1] == "q")
            for size in [sum(1 for _ in ast.walk(node.value))]
        ]
        return max(ranked)[2] if ranked else None

    def assignments_to(self, variable: str) -> list[Place]:
        name = variable.rpartition(".")[2]
        plain = (each for each in self._assigned if not isinstance(each[1], ast.Subscript))
        return sorted(Place(file, node.lineno) for file, target, node in plain if _last_name(target) == name)

    def reset_of(self, variable: str) -> Place | None:
        """Where a loop sets it without regard to its value."""
        name = variable.rpartition(".")[2]
        for file, tree in self.trees.items():
            for loop in (node for node in ast.walk(tree) if isinstance(node, ast.For | ast.While)):
                for target, node in assignments_in(loop):
                    is_plain = isinstance(node, ast.Assign) and _last_name(target) == name
                    if is_plain and name not in re.findall(r"\w+", ast.unparse(node.value)):
                        return Place(file, node.lineno)
        return None

    def stale_state(self, table: str) -> tuple[str, Place] | None:
        """A variable that `reset` sets, that indexes the update, and that the loop of steps never sets."""
        from_reset = {
            _last_name(target) for _, target, node in self._assigned if calls_method(node.value, "reset")
        }
        for file, tree in self.trees.items():
            shared = {
                n
                for each in ast.walk(tree)
                if isinstance(each, ast.Global | ast.Nonlocal)
                for n in each.names
            }
            for loop in ast.walk(tree):
                if (
                    not isinstance(loop, ast.For | ast.While)
                    or not calls_method(loop, "step")
                    or calls_method(loop, "reset")
                ):
                    continue
                for target, node in assignments_in(loop):
                    is_update = isinstance(target, ast.Subscript) and table.endswith(_last_name(target))
                    stale = _names(target, ast.Load) & from_reset - _names(loop, ast.Store) - shared
                    if is_update and stale:
                        return min(stale), Place(file, node.lineno)
        return None
