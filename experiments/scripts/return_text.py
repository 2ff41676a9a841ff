"""What a script's text says of its returns, where their numbers leave it open.

While every step pays the same, as on CartPole, a sum that runs forwards gives the right returns in reverse.
So does a right loop that runs backwards. Only the text tells the two apart.
"""

import ast
import re
from collections.abc import Iterator

from engine.user_code.child.return_uses import GAMMA, name_of
from experiments.scripts.findings import Place
from experiments.scripts.script_text import ScriptText, assignments_in, calls_method

_REVERSING = re.compile(r"reversed?|flip\w*|insert|appendleft|pop")


def _is_negative(node: ast.expr | None) -> bool:
    return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub)


def _reversals(tree: ast.AST) -> Iterator[ast.AST]:
    """All that may turn an order round."""
    counters = {
        name.id
        for loop in ast.walk(tree)
        if isinstance(loop, ast.For | ast.comprehension) and name_of(loop.iter) in ("range", "enumerate")
        for name in getattr(loop.target, "elts", [loop.target])[:1]
        if isinstance(name, ast.Name)
    }
    for node in ast.walk(tree):
        match node:
            case ast.Call(args=[_, _, step]) if name_of(node).endswith("range") and _is_negative(step):
                yield node
            case ast.Call() if _REVERSING.fullmatch(name_of(node)):
                yield node
            case ast.Slice(step=step) if _is_negative(step):
                yield node
            case ast.AugAssign(op=ast.Sub(), value=ast.Constant(value=1), target=ast.Name()):
                yield node
            case (
                ast.BinOp(op=ast.Sub(), right=taken)
                | ast.UnaryOp(op=ast.USub() | ast.Invert(), operand=taken)
            ):
                counted = taken.left if isinstance(taken, ast.BinOp) else taken
                if isinstance(counted, ast.Name) and counted.id in counters:
                    yield node


def _backward_loops(text: ScriptText) -> Iterator[tuple[str, ast.For]]:
    for file, tree in text.trees.items():
        for loop in ast.walk(tree):
            if isinstance(loop, ast.For) and any(_reversals(loop.iter)):
                yield file, loop


def _holds(file: str, loop: ast.For, place: Place) -> bool:
    return file == place.file and loop.lineno <= place.line <= (loop.end_lineno or loop.lineno)


def runs_backwards(text: ScriptText, use: Place) -> bool | None:
    """Whether this line meets the steps from the last to the first. None if the text leaves a doubt."""
    loops = list(_backward_loops(text))
    if any(_holds(file, loop, use) for file, loop in loops):
        return True
    reversals = sum(1 for tree in text.trees.values() for _ in _reversals(tree))
    if reversals == len(loops) == 1:  # it may turn round the returns, but nothing beside them
        appended = [node for node in ast.walk(loops[0][1]) if isinstance(node, ast.Call)]
        return False if [name_of(call) for call in appended].count("append") == 1 else None
    return None if reversals else False


def may_change_rewards(text: ScriptText) -> bool:
    """A script that pays nothing for CartPole's fall has the returns of one that is off by a step."""
    nodes = [node for tree in text.trees.values() for node in ast.walk(tree)]
    assigned = [each for tree in text.trees.values() for each in assignments_in(tree)]
    rewards = {
        name_of(target.elts[1])
        for node in nodes
        if isinstance(node, ast.Assign) and calls_method(node.value, "step")
        for target in node.targets
        if isinstance(target, ast.Tuple) and len(target.elts) > 1
    }
    for target, node in assigned:
        is_last = isinstance(target, ast.Subscript) and _is_negative(target.slice)
        if is_last or (name_of(target) in rewards and not calls_method(node.value, "step")):
            return True
    for each in nodes:
        match each:
            case ast.IfExp() | ast.BinOp(op=ast.Mult() | ast.Sub()) if rewards & {
                name_of(part) for part in ast.iter_child_nodes(each)
            }:
                if not GAMMA.search(ast.unparse(each)):  # else it is being discounted
                    return True
            case ast.Call(args=[ast.Constant() | ast.IfExp()]) if name_of(each) == "append":
                return True
    return not rewards
