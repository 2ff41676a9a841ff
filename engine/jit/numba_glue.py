"""Teaches numba the code that `engine.compilable` marked, and compiles through the cache."""

import gc
import threading
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from engine import compilable, env_callback, rng
from engine.compilable import Function
from engine.jit import cache, dense_kernels, shortcuts
from engine.jit.calls import teach
from engine.jit.code_files import cache_in
from engine.jit.linking import WholeCompiler
from engine.jit.references import by_reference

# Counting references to the arrays in the tuples would cost more than the step itself.
OPTIONS = {"_nrt": False, "error_model": "numpy", "pipeline_class": WholeCompiler}
_dispatchers: list[Any] = []  # which own the machine code
_one_at_a_time = threading.Lock()
shortcuts.take_all()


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


teach(rng.next_bits, lambda words: _next_bits(words))


@intrinsic
def _call_back(_: Any, address: Any, state: Any, action: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * 2)
        builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])
        return context.get_dummy_value()

    return types.none(types.int64, types.int64, types.int64), generate


teach(env_callback.call_back, lambda address, state, action: _call_back(address, state, action))
dense_kernels.teach_dense()


def _compile(function: Function, kinds: tuple[Any, ...], folder: Path | None) -> tuple[Function, bool]:
    """The entry point, which skips numba's slow look at each call's types, and whether it was cached."""
    dispatcher = numba.njit(function, nogil=True, **OPTIONS)
    if folder:
        dispatcher._cache = cache_in(folder, function)
    _dispatchers.append(dispatcher)
    gc.disable()  # its passes would take a sixth of the time
    try:
        return dispatcher.compile(kinds), bool(dispatcher.stats.cache_hits)
    finally:
        # A command may need no other function. Its new objects then count as old, which spares a long pass.
        if len(_dispatchers) == 1 and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
        gc.enable()


def build(function: Function, arguments: tuple[Any, ...], folder: Path) -> Function:
    with _one_at_a_time:
        for callee in compilable.FUNCTIONS:
            teach(callee)
        kinds = tuple(by_reference(numba.typeof(argument)) for argument in arguments)
        try:
            if cache.is_sound(folder):
                entry, was_cached = _compile(function, kinds, folder)
                if not was_cached:  # another processor or numba: the folder has been added to
                    cache.seal(folder)
                return entry
            with cache.filling(folder) as draft:
                return _compile(function, kinds, draft)[0]
        except OSError:
            return _compile(function, kinds, None)[0]
