"""Tells what a Python file is for, from its text alone. Nothing is run."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from experiments.scripts.source import SUFFIXES, read_script

CodeKind = Literal["agent", "environment", "script"]
_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef


def _is_env_class(node: ast.AST) -> bool:
    if not isinstance(node, ast.ClassDef):
        return False
    bases = [ast.unparse(base).rpartition(".")[2] for base in node.bases]
    methods = {each.name: each for each in node.body if isinstance(each, _FUNCTIONS)}
    steps = "step" in methods and len(methods["step"].args.args) == 2 and "reset" in methods
    return any(base.endswith("Env") for base in bases) or (steps and "agent" not in node.name.lower())


def _extends_an_env(tree: ast.Module) -> bool:
    """A class whose base is in another file of theirs, and is named like a world."""
    bases = [ast.unparse(base) for node in tree.body if isinstance(node, ast.ClassDef) for base in node.bases]
    return any(base.lower().endswith(("world", "environment", "grid", "maze")) for base in bases)


def _outside_env_classes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not _is_env_class(child):
            yield child
            yield from _outside_env_classes(child)


def _trains(tree: ast.Module) -> bool:
    """Whether it steps an environment and learns. A demonstration with random actions does not."""
    nodes = list(_outside_env_classes(tree))
    called = {n.func.attr for n in nodes if isinstance(n, ast.Call) and isinstance(n.func, ast.Attribute)}
    assigns = any(isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store) for n in nodes)
    learns = any(word in name.lower() for name in called for word in ("learn", "train", "update", "backward"))
    return bool(called & {"learn", "train", "fit"}) or ("step" in called and (assigns or learns))


def kind_of_source(source: str) -> CodeKind:
    """An agent defines `learn(q, step)`. An environment defines such a class and trains nothing."""
    try:
        tree = ast.parse(source)
    except SyntaxError, ValueError, RecursionError, MemoryError:  # running it will say what is wrong
        return "agent" if "def learn(" in source and ".step(" not in source else "script"
    calls = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    resets = any(isinstance(call, ast.Attribute) and call.attr == "reset" for call in calls)
    for node in tree.body:
        if isinstance(node, _FUNCTIONS) and node.name == "learn":
            if not resets or [each.arg for each in node.args.args] == ["q", "step"]:
                return "agent"
        elif not resets and "learn" in _names_bound_by(node):
            return "agent"
    has_env = any(map(_is_env_class, tree.body)) or _extends_an_env(tree)
    return "environment" if has_env and not _trains(tree) else "script"


def _names_bound_by(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.ImportFrom):
        return [alias.asname or alias.name for alias in node.names]
    return [ast.unparse(target) for target in node.targets] if isinstance(node, ast.Assign) else []


def kind_of(path: Path) -> CodeKind | None:
    """None if it is no `.py` or `.ipynb`. A notebook is always a script."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        return None
    return "script" if suffix == ".ipynb" else kind_of_source(read_script(path))
