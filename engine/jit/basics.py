"""Indexing, counted loops, calls, int, min and max in few instructions. numba's forms are slow to compile."""

import operator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.cpython import rangeobj  # noqa: F401 - what is registered later takes its place
from numba.cpython.builtins import do_minmax
from numba.extending import lower_builtin, type_callable
from numba.np import arrayobj

DATA, SHAPE = 4, 5  # among the fields of numba's arrays


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    """Of one element of a contiguous array. None for a row, a slice, or any other array."""
    (array_kind, index_kind, *_), (array, index, *_) = kinds, values
    several = isinstance(index_kind, types.BaseTuple)
    parts = list(index_kind) if several else [index_kind]
    whole_numbers = all(isinstance(part, types.Integer) for part in parts)
    if array_kind.layout != "C" or len(parts) != array_kind.ndim or not whole_numbers:
        return None
    offset = None
    for axis, part in enumerate(parts):
        place = context.cast(
            builder, builder.extract_value(index, axis) if several else index, part, types.intp
        )
        size = builder.extract_value(array, [SHAPE, axis])
        if part.signed:
            from_end = builder.icmp_signed("<", place, place.type(0))
            place = builder.select(from_end, builder.add(place, size), place)
        offset = place if offset is None else builder.add(builder.mul(offset, size), place)
    return builder.gep(builder.extract_value(array, DATA), [offset])


@lower_builtin(operator.getitem, types.Array, types.Integer)
@lower_builtin(operator.getitem, types.Array, types.BaseTuple)
def _read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if (address := _address(context, builder, signature.args, arguments)) is not None:
        return arrayobj.load_item(context, builder, signature.args[0], address)
    several = isinstance(signature.args[1], types.BaseTuple)
    general = arrayobj.getitem_array_tuple if several else arrayobj.getitem_arraynd_intp
    return general(context, builder, signature, arguments)


@lower_builtin(operator.setitem, types.Array, types.Any, types.Any)
def _write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if (address := _address(context, builder, signature.args, arguments)) is None:
        return arrayobj.setitem_array(context, builder, signature, arguments)
    array_kind, _, value_kind = signature.args
    value = context.cast(builder, arguments[2], value_kind, array_kind.dtype)
    return arrayobj.store_item(context, builder, array_kind, value, address)


@lower_builtin(len, types.Array)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], [SHAPE, 0])


@lower_builtin(range, types.int64)
def _range(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (stop,) = arguments
    return cgutils.pack_struct(builder, [stop.type(0), stop, stop.type(1)])


@lower_builtin(range, types.int64, types.int64, types.int64)
def _range_with_step(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    with builder.if_then(cgutils.is_scalar_zero(builder, arguments[2]), likely=False):
        context.call_conv.return_user_exc(builder, ValueError, ("range() arg 3 must not be zero",))
    return cgutils.pack_struct(builder, arguments)


@lower_builtin("getiter", types.range_state64_type)
def _begin(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    start, stop, step = cgutils.unpack_tuple(builder, arguments[0], 3)
    counter = cgutils.alloca_once_value(builder, start)
    return cgutils.pack_struct(builder, [counter, stop, step, counter])


@lower_builtin("iternext", types.range_iter64_type)
def _next(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    counter, stop, step = cgutils.unpack_tuple(builder, arguments[0], 3)
    value, upwards = builder.load(counter), builder.icmp_signed(">", step, step.type(0))
    builder.store(builder.add(value, step, flags=["nsw"]), counter)
    going_on = builder.select(upwards, *(builder.icmp_signed(order, value, stop) for order in "<>"))
    return cgutils.pack_struct(builder, [value, going_on])


@type_callable(int)
def _type_int(typing: Any) -> Any:
    def kind_of(value: Any) -> Any:
        if isinstance(value, types.Float | types.Boolean):
            return types.intp
        return value if isinstance(value, types.Integer) else None

    return kind_of


@lower_builtin(int, types.Boolean)
@lower_builtin(int, types.Number)
def _int(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.cast(builder, arguments[0], signature.args[0], signature.return_type)


def _teach_extreme(function: Any, beats: Any) -> None:
    def kind_of(first: Any, second: Any) -> Any:
        numbers = isinstance(first, types.Number) and isinstance(second, types.Number)
        return cpu_target.typing_context.unify_types(first, second) if numbers else None

    type_callable(function)(lambda _: kind_of)
    lower_builtin(function, types.Number, types.Number)(
        lambda context, builder, signature, pair: do_minmax(context, builder, signature.args, pair, beats)
    )


_teach_extreme(min, operator.lt)
_teach_extreme(max, operator.gt)


def call_compiled(context: Any, builder: Any, callee: Any, arguments: Any) -> Any:
    """An exception goes straight on to the caller's caller."""
    signature, may_catch = callee.signature, hasattr(builder, "_CPUCallConv__eh_try_state")
    if may_catch or isinstance(signature.return_type, types.Optional):
        return context.call_internal(builder, callee.fndesc, signature, arguments)
    function = context.declare_function(builder.module, callee.fndesc)
    result = cgutils.alloca_once(builder, context.call_conv.get_return_type(signature.return_type).pointee)
    packed = context.get_arg_packer(signature.args).as_arguments(builder, arguments)
    status = builder.call(function, [result, builder.function.args[1], *packed])  # the place for an exception
    with builder.if_then(builder.icmp_signed(">", status, status.type(0)), likely=False):
        builder.ret(status)
    return context.get_returned_value(builder, signature.return_type, builder.load(result))
