"""Spares numba searches and analyses that take much of its time, and change nothing in tdlab's code."""

from contextlib import suppress
from functools import cache
from typing import Any

from numba import types
from numba.core import transforms
from numba.core.errors import NumbaError
from numba.core.postproc import PostProcessor, VariableLifetime
from numba.core.registry import cpu_target

_post_process = PostProcessor.run


def _remember_call_types(typing: Any) -> None:
    """numba searches all overloads of an operator anew at each use, which is much of its time."""
    resolve = typing.resolve_function_type
    known = cache(lambda callee, kinds, keywords: resolve(callee, kinds, dict(keywords)))

    def remembered(callee: Any, kinds: Any, keywords: Any) -> Any:
        if isinstance(callee, str):  # such as "static_getitem", which may be given a slice
            return resolve(callee, kinds, keywords)
        return known(callee, tuple(kinds), tuple(dict(keywords).items()))

    typing.resolve_function_type = remembered


def _try_plain_templates_first(function: Any, typing: Any, kinds: Any, keywords: Any) -> Any:
    """An operator has dozens of `@overload`s, for strings, lists and so on, and each is slow to say no."""
    for template in function.templates:
        if not hasattr(template, "_overload_func") and not template.prefer_literal:
            with suppress(NumbaError):
                if signature := template(typing).apply(tuple(map(types.unliteral, kinds)), keywords):
                    function._impl_keys[signature.args] = template(typing).get_impl_key(signature)
                    return signature
    return types.functions.BaseFunction.get_call_type(function, typing, kinds, keywords)


def _tidy_up(processor: Any, emit_dels: bool = False, extend_lifetimes: bool = False) -> None:
    """After most passes, numba works out which variables are alive where. Few of the next ones ask."""
    function = processor.func_ir
    if emit_dels or function.is_generator:
        _post_process(processor, emit_dels, extend_lifetimes)
    else:
        function.blocks = transforms.canonicalize_cfg(function.blocks)
        function.variable_lifetime, function.generator_info = VariableLifetime(function.blocks), None


def take_all() -> None:
    PostProcessor.run = _tidy_up
    _remember_call_types(cpu_target.typing_context)
    types.Function.get_call_type = _try_plain_templates_first
