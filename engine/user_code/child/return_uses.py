"""Where a script's text may use a return: as a factor, before a minus, or as what a loss is given."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

GAMMA = re.compile(r"gamma|γ|discount\w*", re.I)
_NO_GRADIENT = re.compile(r"_?(gamma|γ|discount(_?(factor|rate)|s)?|\w*(done|mask|terminal)\w*)", re.I)
# These change a value's type or shape, and keep its numbers and their order.
_CONVERTING = re.compile(
    r"(as_?)?(array|tensor)|\w*Tensor|from_numpy|convert_to_tensor|float(32|64)?|v?stack"
)
_RESHAPING = re.compile(r"detach|item|float|to|cpu|view|reshape|(un)?squeeze|flatten|ravel|astype|copy")
_PRODUCTS = re.compile(r"dot|mul(tiply)?|matmul|outer|\w*loss\w*|criterion|fit|train_on_batch")
PURE = {each.__name__: each for each in (enumerate, range, len, zip, pow)}
_SIMPLE = ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Return
_COMPREHENSIONS = ast.ListComp, ast.GeneratorExp


class Statement(NamedTuple):
    line: int  # its first
    operands: list[Any]  # each a name, an attribute, an item of one, or a sum that is written out


def name_of(node: Any) -> str:
    """`returns` of `self.returns[t]`, and of a call of it."""
    while isinstance(node, (ast.Subscript, ast.Call)):
        node = node.value if isinstance(node, ast.Subscript) else node.func
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _bare(node: Any) -> Any:
    while True:
        if isinstance(node, ast.UnaryOp):
            node = node.operand
        elif not isinstance(node, ast.Call):
            return node
        elif isinstance(node.func, ast.Attribute) and _RESHAPING.fullmatch(node.func.attr):
            node = node.func.value
        elif node.args and _CONVERTING.fullmatch(name_of(node)):
            node = node.args[0]
        else:
            return node


def _factors(node: Any) -> list[Any]:
    node = _bare(node)
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Mult, ast.MatMult)):
        return _factors(node.left) + _factors(node.right)
    return [node]


def _may_be_gradient(factor: Any) -> bool:
    names = [name_of(each) for each in ast.walk(factor) if isinstance(each, (ast.Name, ast.Attribute))]
    return bool(names) and not any(map(_NO_GRADIENT.fullmatch, names))


def _operands(statement: Any) -> Iterator[Any]:
    """Not the G of `G = reward + gamma * G`, which is only being summed."""
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    assigned = set(map(name_of, targets))
    node: Any
    for node in ast.walk(statement):
        if isinstance(getattr(node, "op", None), ast.Sub):
            yield node.left if isinstance(node, ast.BinOp) else node.target
        elif isinstance(node, ast.Call) and _PRODUCTS.fullmatch(name_of(node)):
            yield from [*node.args, *(each.value for each in node.keywords)]
        elif isinstance(node, ast.BinOp) or node is statement:
            factors = _factors(node) if isinstance(node, ast.BinOp) else []
            if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Mult):
                factors = [node.target, *_factors(node.value)]
            for factor in factors:
                weighs = any(_may_be_gradient(other) for other in factors if other is not factor)
                if weighs and name_of(factor) not in assigned:
                    yield factor


def _sequences(statement: Any) -> dict[str, Any]:
    """What each variable of a comprehension runs through, since its turns cannot be watched one by one."""
    found: dict[str, Any] = {}
    for node in ast.walk(statement):
        for loop in node.generators if isinstance(node, _COMPREHENSIONS) else ():
            found.update((each.id, None) for each in ast.walk(loop.target) if isinstance(each, ast.Name))
            if isinstance(loop.iter, ast.Call) and name_of(loop.iter) == "zip":
                found.update(zip(map(name_of, getattr(loop.target, "elts", ())), loop.iter.args))
            elif isinstance(loop.target, ast.Name):
                found[loop.target.id] = loop.iter
    return found


def _watchable(operand: Any, sequences: dict[str, Any]) -> Any:
    operand = _bare(operand)
    if isinstance(operand, ast.Name):
        operand = _bare(sequences.get(operand.id, operand))
    elif isinstance(operand, ast.Subscript):
        index: Any = (
            getattr(operand.slice, "value", None)
            if type(operand.slice).__name__ == "Index"
            else operand.slice
        )
        if getattr(index, "id", "") in sequences or _adds_an_axis(index):
            operand = operand.value
        else:
            operand = ast.Subscript(operand.value, index, ast.Load())
    elif _is_plain_sum(operand):
        return operand
    return operand if isinstance(operand, (ast.Name, ast.Attribute, ast.Subscript)) else None


def _is_plain_sum(node: Any) -> bool:
    """`sum(gamma**k * r for k, r in enumerate(rewards[t:]))`, which can be worked out twice with no harm."""
    parts = list(ast.walk(node)) if isinstance(node, ast.Call) and name_of(node) == "sum" else []
    calls = [getattr(each.func, "id", None) for each in parts[1:] if isinstance(each, ast.Call)]
    is_plain = set(calls) <= set(PURE) and not any(isinstance(each, ast.NamedExpr) for each in parts)
    return is_plain and bool(parts and node.args) and isinstance(node.args[0], _COMPREHENSIONS)


def _adds_an_axis(index: Any) -> bool:
    """`returns[:, None]`."""
    parts = list(getattr(index, "elts", ()))
    return len(parts) == 2 and isinstance(parts[0], ast.Slice) and not any(ast.iter_child_nodes(parts[0]))


def statements_in(source: str) -> dict[int, Statement]:
    """Those that may use a return, by each of their lines."""
    found: dict[int, Statement] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, _SIMPLE):
            sequences = _sequences(node)
            watchable = filter(None, (_watchable(each, sequences) for each in _operands(node)))
            if operands := list({ast.dump(each): each for each in watchable}.values()):
                lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
                found.update(dict.fromkeys(lines, Statement(node.lineno, operands)))
    return found
