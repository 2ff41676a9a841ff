"""A file with `learn(q, step)`, and perhaps `act`, running in a process of its own on a shared table."""

import ast
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Array
from engine.protocols import Transition
from engine.user_code.child import channel
from engine.user_code.child.messages import NO_OFFER, STEP, TRANSITION
from engine.user_code.errors import UserCodeError
from engine.user_code.process import LOADING, PATIENCE, Setup, borrow, give_back_after

_STATEFUL_NAMES = re.compile(
    "memory|rng|random|getattr|setattr|globals|vars|open|input|breakpoint|exec|eval|__import__"
)


def _may_remember(tree: ast.Module) -> bool:
    """Whether the code could keep anything between steps, outside the table. In doubt, it can."""
    for statement in tree.body:
        constant = isinstance(statement, ast.Assign | ast.Expr) and isinstance(statement.value, ast.Constant)
        if not constant and not isinstance(statement, ast.Import | ast.FunctionDef):
            return True
    for node in ast.walk(tree):
        name = node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""
        if (
            _STATEFUL_NAMES.fullmatch(name)
            or isinstance(node, ast.Global | ast.ImportFrom)
            or (isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load))
            or (isinstance(node, ast.alias) and node.name not in ("numpy", "math"))
            or (isinstance(node, ast.FunctionDef) and (node.name == "act" or node.decorator_list))
            or (isinstance(node, ast.arguments) and (node.defaults or node.kw_defaults))
        ):
            return True
    return False


def _may_observe(source: str, tree: ast.Module) -> bool:
    """Whether the code could read the observations or the info, which are slow to send. In doubt, it can."""
    modules = [node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    modules += [a.name for node in ast.walk(tree) if isinstance(node, ast.Import) for a in node.names]
    known = {*sys.stdlib_module_names, "numpy"} - {"importlib", "pdb", "runpy"}
    named = re.search(r"observation|info|getattr|breakpoint|__import__|exec|eval", source)
    return bool(named) or any(module.partition(".")[0] not in known for module in modules)


class AgentCode:
    def __init__(self, file: str, source: str, shape: tuple[int, ...]) -> None:
        """Nothing runs before `load`. `file` need not exist: its folder is where imports are looked for."""
        self.path, self.source = Path(file).absolute(), source
        self.process = borrow(Setup("agent", str(self.path.parent), 8 * shape[0] * shape[1]))
        self.process.sources = {str(self.path): source}
        self.values = np.ndarray(shape, np.float64, self.process.memory, channel.SIZE)
        give_back_after(self.values, self.process)  # and not sooner, since the next agent overwrites them
        self.seed: list[int] = []
        self.is_loaded = self.acts = False
        try:
            tree = ast.parse(source)
            self.remembers, self.observes = _may_remember(tree), _may_observe(source, tree)
        except SyntaxError, ValueError, RecursionError, MemoryError:  # loading will say what is wrong
            self.remembers = self.observes = True

    def load(self) -> None:
        """Run the file afresh."""
        where = str(self.path.parent), str(self.path)
        functions = self.process.call(
            "load", *where, self.source, self.values.shape, self.seed, patience=LOADING
        )
        if "learn" not in functions:
            raise UserCodeError(f"{self.path.name} needs a function learn(q, step).")
        self.is_loaded, self.acts = True, "act" in functions

    def act(self, state: int, epsilon: float, legal: Array) -> int:
        count = len(legal)
        chosen = self.process.call("act", state, epsilon)
        if not isinstance(chosen, int) or not 0 <= chosen < count:
            wanted = f"a whole number from 0 to {count - 1}"
            raise UserCodeError(f"{self.path.name}: act must return {wanted}, not {chosen!r}.")
        if not legal[chosen]:
            raise UserCodeError(f"{self.path.name}: act chose {chosen}, which is not legal in state {state}.")
        return int(chosen)

    def learn(
        self,
        step: Transition,
        alpha: float,
        epsilon: float,
        seen: bytes,
        callbacks: Mapping[str, Callable[..., Any]],
        offer: int = NO_OFFER,
    ) -> bool:
        """`seen` holds the observations and the info. The callback `commit` gives the next action.

        To spare that call, that action can be on `offer`. Returns False if the code never asked for it.
        """
        try:
            message = TRANSITION.pack(STEP, *step, alpha, epsilon, offer) + seen
            return self.process.request(message, PATIENCE, callbacks) is None
        except UserCodeError as error:
            given = "state {}, action {}, reward {:g}, next state {}".format(*step)
            told = UserCodeError(f"{error}\nThe step: {given}.")
            told.kinds = error.kinds
            raise told from None
