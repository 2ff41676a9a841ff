"""Teaches numba the code that `engine.compilable` marked, and compiles through the cache."""

import functools
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload, overload_method, register_jitable

from engine import compilable, env_callback, rng
from engine.jit import cache, dense_kernels

Function = Callable[..., Any]
# Counting references to the arrays in the tuples would cost more than the step itself.
OPTIONS = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
_taught: set[object] = set()
_one_at_a_time = threading.Lock()  # numba's cache folder is a global setting


@intrinsic
def _next_bits(_: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word, double = ir.IntType(64), ir.IntType(128)
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        slots = [builder.gep(data, [word(i)]) for i in range(4)]
        low, high, add_low, add_high = (builder.zext(builder.load(slot), double) for slot in slots)
        state = builder.mul(builder.or_(builder.shl(high, double(64)), low), double(rng.MULTIPLIER))
        state = builder.add(state, builder.or_(builder.shl(add_high, double(64)), add_low))
        low, high = builder.trunc(state, word), builder.trunc(builder.lshr(state, double(64)), word)
        builder.store(low, slots[0])
        builder.store(high, slots[1])
        mixed, turn = builder.xor(high, low), builder.lshr(high, word(58))
        back = builder.and_(builder.neg(turn), word(63))
        return builder.or_(builder.lshr(mixed, turn), builder.shl(mixed, back))

    return types.int64(words), generate


overload(rng.next_bits, jit_options=OPTIONS, strict=False)(lambda words: lambda words: _next_bits(words))


@intrinsic
def _call_back(_: Any, address: Any, state: Any, action: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * 2)
        builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])
        return context.get_dummy_value()

    return types.none(types.int64, types.int64, types.int64), generate


@overload(env_callback.call_back, jit_options=OPTIONS, strict=False)
def _compiled_call_back(address: Any, state: Any, action: Any) -> Function:
    return lambda address, state, action: _call_back(address, state, action)


dense_kernels.teach_dense()


def _method_finder(name: str, example: Function) -> Function:
    @functools.wraps(example)
    def find(self: Any, *_: Any) -> Function | None:
        return getattr(self.instance_class, name, None)

    return find


def _teach() -> None:
    for name, method in list(compilable.METHODS.items()):
        if name not in _taught:  # a second overload of one name would hide the first
            _taught.add(name)
            finder = _method_finder(name, method)
            overload_method(types.BaseNamedTuple, name, jit_options=OPTIONS, strict=False)(finder)
    for function in compilable.FUNCTIONS:
        if function not in _taught:
            _taught.add(function)
            register_jitable(**OPTIONS)(function)


def _compile(function: Function, kinds: tuple[Any, ...], folder: Path | None) -> tuple[Function, bool]:
    """The entry point, which skips numba's slow look at each call's types, and whether it was cached."""
    numba.config.CACHE_DIR = str(folder or "")
    dispatcher = numba.njit(function, nogil=True, cache=folder is not None, **OPTIONS)
    _taught.add(dispatcher)  # it owns the machine code
    return dispatcher.compile(kinds), bool(dispatcher.stats.cache_hits)


def build(function: Function, arguments: tuple[Any, ...], folder: Path) -> Function:
    with _one_at_a_time:
        _teach()
        kinds = tuple(map(numba.typeof, arguments))
        try:
            if cache.is_sound(folder):
                entry, was_cached = _compile(function, kinds, folder)
                if not was_cached:  # another processor or numba: the folder has been added to
                    cache.seal(folder)
                return entry
            with cache.filling(folder) as draft:
                return _compile(function, kinds, draft)[0]
        except (OSError, RuntimeError):  # numba raises the latter when it can write nowhere
            return _compile(function, kinds, None)[0]
