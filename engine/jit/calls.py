"""Lets compiled code call plain functions and the methods of named tuples."""

import inspect
from functools import cache
from typing import Any

from numba import types
from numba.core import compiler
from numba.core.registry import cpu_target
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    fold_arguments,
    infer_getattr,
    infer_global,
)
from numba.extending import lower_builtin

from engine.compilable import OUT_OF_LINE, Function
from engine.jit.basics import call_compiled
from engine.jit.linking import FragmentCompiler
from engine.jit.references import Reference


@cache
def _fragment(function: Function, kinds: tuple[Any, ...], inline: bool) -> Any:
    flags, target = compiler.Flags(), cpu_target.target_context
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.forceinline, flags.error_model = False, inline, "numpy"
    return compiler.compile_extra(
        cpu_target.typing_context, target, function, kinds, None, flags, {}, pipeline_class=FragmentCompiler
    )


@cache
def _template(function: Function, body: Function, inline: bool) -> type:
    parameters = inspect.signature(body)

    class Call(AbstractTemplate):
        key, this = function, None

        def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            kinds = fold_arguments(
                parameters,
                (self.this, *arguments) if self.this else arguments,
                keywords,
                normal_handler=lambda _, __, kind: kind,
                default_handler=lambda _, __, default: types.Omitted(default),
                stararg_handler=lambda _, __, kinds: types.StarArgTuple(kinds),
            )
            signature = _fragment(body, kinds, inline).signature.replace(pysig=parameters)
            return signature.as_method() if self.this else signature

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        callee = _fragment(body, signature.args, inline)
        context.add_linking_libs([callee.library])
        return call_compiled(context, builder, callee, arguments)

    return Call


@cache
def teach(function: Function, body: Function | None = None, inline: bool = True) -> None:
    """Compiled code runs `body` in the function's place, if one is given."""
    infer_global(function)(_template(function, body or function, inline))


@infer_getattr
class _Methods(AttributeTemplate):
    key = types.BaseNamedTuple

    def generic_resolve(self, kind: Any, name: str) -> Any:
        method = getattr(kind.instance_class, name, None)
        if inspect.isfunction(method):
            return types.BoundFunction(_template(method, method, method not in OUT_OF_LINE), kind)
        return None


@infer_getattr
class _FieldsAndMethods(_Methods):
    key = Reference

    def generic_resolve(self, kind: Any, name: str) -> Any:
        return kind.field(name) if name in kind.target.fields else super().generic_resolve(kind, name)
