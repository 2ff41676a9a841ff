"""An agent's own settings: the constants at the top of its file, which `agent.options` can replace."""

import ast
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic.fields import FieldInfo

from engine.errors import InputError, suggest

_KINDS = {bool: "true or false", int: "a number", float: "a number", str: "text"}


class _Constant(NamedTuple):
    value: Any
    node: ast.expr


def _literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except ValueError, TypeError:
        return None


def _find(tree: ast.Module) -> dict[str, _Constant]:
    """A name that is set twice, or that a function declares global, is a variable and no setting."""
    variables = {name for node in ast.walk(tree) if isinstance(node, ast.Global) for name in node.names}
    outside = [each for each in tree.body if not isinstance(each, ast.FunctionDef | ast.ClassDef)]
    names = (node for each in outside for node in ast.walk(each) if isinstance(node, ast.Name))
    stores = Counter(name.id for name in names if isinstance(name.ctx, ast.Store))
    pairs: list[tuple[ast.expr, ast.expr]] = []
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                pairs += zip(targets, values, strict=True)
            case ast.Assign([target], node) | ast.AnnAssign(target, _, ast.expr() as node):
                pairs.append((target, node))
    found = {}
    for target, node in pairs:
        name, value = target.id if isinstance(target, ast.Name) else "_", _literal(node)
        is_setting = stores[name] == 1 and name not in variables and not name.startswith("_")
        if is_setting and type(value) in _KINDS and node.lineno == node.end_lineno:
            found[name] = _Constant(value, node)
    return found


def _parse(source: str) -> ast.Module | None:
    try:
        return ast.parse(source)
    except SyntaxError, ValueError, RecursionError, MemoryError:  # loading will say what is wrong
        return None


def constants_of(source: str) -> dict[str, Any]:
    """Read without running the code."""
    tree = _parse(source)
    return {name: constant.value for name, constant in _find(tree).items()} if tree else {}


def declaration_of(name: str, value: Any) -> FieldInfo:
    """For a form."""
    about = f"The constant {name} of the agent's file. A value here takes its place; the file is not changed."
    return FieldInfo(
        annotation=str if isinstance(value, str) else float, default=value, title=name, description=about
    )


def with_options(source: str, options: Mapping[str, Any] | None) -> str:
    """The code as if those values had been typed into it, so that what it derives from them follows."""
    if not options or not (tree := _parse(source)):
        return source
    constants = _find(tree)
    for name, value in options.items():
        key = f"agent.options.{name}"
        if name not in constants:
            advice = suggest(name, constants) if constants else f"Write one at its top: {name} = {value!r}."
            raise InputError(f"the agent's file has no constant {name}. {advice}", key)
        if _KINDS.get(type(value)) != (kind := _KINDS[type(constants[name].value)]):
            raise InputError(f"must be {kind}, as in the agent's file, not {value!r:.60}.", key)
    lines = source.encode().splitlines(keepends=True)  # ast counts bytes
    for name in sorted(options, key=lambda name: -constants[name].node.col_offset):
        node = constants[name].node
        line, typed = lines[node.lineno - 1], repr(options[name]).encode()
        lines[node.lineno - 1] = line[: node.col_offset] + typed + line[node.end_col_offset :]
    return b"".join(lines).decode()
