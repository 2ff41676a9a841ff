"""The compiled twins of `engine.dense`, in LLVM's vectors. Each gives the bits that numpy gives there.

numba vectorises no loop over a slice of a matrix, and keeps no block of sums in registers.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from engine import dense
from engine.dense import LANES
from engine.jit.calls import teach

FLOAT, INDEX, WORD = ir.FloatType(), ir.IntType(64), ir.IntType(32)
VECTOR = ir.VectorType(FLOAT, LANES)
# The rows and vectors of sums that are kept in registers: while four rows remain, and then for each row.
BLOCKS = {4: (2, 1), 1: (4, 2, 1)}


class Matrix:
    """Emits the reading and writing of a float32 matrix. Vectors lie along its rows."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        array, self.builder = context.make_array(kind)(context, builder, value), builder
        self.data = array.data
        shape, strides = (cgutils.unpack_tuple(builder, each) for each in (array.shape, array.strides))
        self.rows, self.columns, self.down, self.across = shape[0], shape[-1], strides[0], strides[-1]

    def _address(self, row: Any, offset: Any, kind: Any) -> Any:
        builder = self.builder
        start = builder.bitcast(self.data, ir.IntType(8).as_pointer())
        cell = builder.gep(builder.gep(start, [builder.mul(row, self.down)]), [offset])
        return builder.bitcast(cell, kind.as_pointer())

    def cell(self, row: Any, column: Any) -> Any:
        return self._address(row, self.builder.mul(column, self.across), FLOAT)

    def ends(self, row: Any) -> list[Any]:
        """Its first byte and its last."""
        return [
            self._address(row, at, ir.IntType(8)) for at in (INDEX(0), self.builder.sub(self.down, INDEX(1)))
        ]

    def load(self, row: Any, column: Any) -> Any:
        return self.builder.load(self._address(row, self.builder.mul(column, INDEX(4)), VECTOR), align=4)

    def store(self, row: Any, column: Any, vector: Any) -> None:
        self.builder.store(vector, self._address(row, self.builder.mul(column, INDEX(4)), VECTOR), align=4)


def _spread(builder: Any, number: Any) -> Any:
    first = builder.insert_element(VECTOR(None), number, WORD(0))
    return builder.shuffle_vector(first, VECTOR(None), ir.VectorType(WORD, LANES)(None))


def _in_blocks(builder: Any, length: Any, sizes: list[int], emit: Callable[[Any, int], None]) -> None:
    """Cover 0 to `length` with blocks of the first size while they fit, then with those of the next."""
    start = INDEX(0)
    for size in sizes:
        stop = builder.sub(length, builder.urem(builder.sub(length, start), INDEX(size)))
        with cgutils.for_range_slice(builder, start, stop, INDEX(size)) as (first, _):
            emit(first, size)
        start = stop


def _multiply(builder: Any, out: Matrix, left: Matrix, right: Matrix, add: Any) -> None:
    def block(top: Any, height: int, first: Any, width: int) -> None:
        rows = [builder.add(top, INDEX(i)) for i in range(height)]
        columns = [builder.add(first, INDEX(j)) for j in range(0, width, LANES)]
        sums = [[cgutils.alloca_once(builder, VECTOR) for _ in columns] for _ in rows]
        cells = [
            (i, j, total)
            for i, row in zip(rows, sums, strict=True)
            for j, total in zip(columns, row, strict=True)
        ]
        for i, j, total in cells:
            builder.store(builder.select(add, out.load(i, j), VECTOR(None)), total)
        with cgutils.for_range(builder, right.rows) as loop:
            for i, j, total in cells:
                factor = _spread(builder, builder.load(left.cell(i, loop.index)))
                term = builder.fmul(factor, right.load(loop.index, j))
                builder.store(builder.fadd(builder.load(total), term), total)
        for i, j, total in cells:
            out.store(i, j, builder.load(total))

    def band(top: Any, height: int) -> None:
        widths = [LANES * vectors for vectors in BLOCKS[height]]
        _in_blocks(builder, out.columns, widths, lambda first, width: block(top, height, first, width))

    _in_blocks(builder, out.rows, list(BLOCKS), band)


def _each_vector(builder: Any, matrix: Matrix, emit: Callable[[Any, Any], None]) -> None:
    with cgutils.for_range(builder, matrix.rows) as row:
        _in_blocks(builder, matrix.columns, [LANES], lambda column, _: emit(row.index, column))


def _keep_where_positive(builder: Any, values: Matrix, tests: Matrix) -> None:
    def emit(i: Any, j: Any) -> None:
        positive = builder.fcmp_ordered(">", tests.load(i, j), VECTOR(None))
        values.store(i, j, builder.select(positive, values.load(i, j), VECTOR(None)))

    _each_vector(builder, values, emit)


def _transpose(builder: Any, out: Matrix, matrix: Matrix) -> None:
    def block(top: Any, height: int, first: Any, width: int) -> None:
        def run(of: Matrix, row: Any, offset: int, column: Any, length: int) -> Any:
            start = of.cell(builder.add(row, INDEX(offset)), column)
            return builder.bitcast(start, ir.VectorType(FLOAT, length).as_pointer())

        columns = [builder.load(run(matrix, first, j, top, height), align=4) for j in range(width)]
        for i in range(height):
            row = ir.VectorType(FLOAT, width)(None)
            for j, column in enumerate(columns):
                row = builder.insert_element(row, builder.extract_element(column, WORD(i)), WORD(j))
            builder.store(row, run(out, top, i, first, width), align=4)

    def band(top: Any, height: int) -> None:
        _in_blocks(builder, out.columns, [4, 1], lambda first, width: block(top, height, first, width))

    _in_blocks(builder, out.rows, [4, 1], band)


def _copy_matrix(builder: Any, out: Matrix, matrix: Matrix) -> None:
    _each_vector(builder, out, lambda i, j: out.store(i, j, matrix.load(i, j)))


def _prefetch(builder: Any, array: Matrix, row: Any) -> None:
    for byte in array.ends(row):
        kind = ir.FunctionType(ir.VoidType(), [byte.type, WORD, WORD, WORD])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(fetch, [byte, WORD(0), WORD(3), WORD(1)])  # to be read, kept close, and data


def _adam(
    builder: Any, weights: Matrix, gradient: Matrix, means: Matrix, squares: Matrix, rate: Any, floor: Any
) -> None:
    add, times = builder.fadd, builder.fmul

    def constant(number: float) -> Any:
        return _spread(builder, FLOAT(number))

    def call(name: str, vector: Any) -> Any:
        kind = ir.FunctionType(VECTOR, [VECTOR])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32"), [vector]
        )

    def flushed(vector: Any, least: float) -> Any:
        tiny = builder.fcmp_ordered("<", call("fabs", vector), constant(least))
        return builder.select(tiny, VECTOR(None), vector)

    def emit(i: Any, j: Any) -> None:
        slope = gradient.load(i, j)
        mean = add(times(constant(dense.DECAY), means.load(i, j)), times(constant(1 - dense.DECAY), slope))
        fresh = times(times(constant(1 - dense.SQUARE_DECAY), slope), slope)
        square = add(times(constant(dense.SQUARE_DECAY), squares.load(i, j)), fresh)
        scale = add(call("sqrt", square), _spread(builder, floor))
        weights.store(i, j, add(weights.load(i, j), builder.fdiv(times(_spread(builder, rate), mean), scale)))
        means.store(i, j, flushed(mean, dense.LEAST_MEAN))
        squares.store(i, j, flushed(square, dense.LEAST_SQUARE))
        gradient.store(i, j, VECTOR(None))

    _each_vector(builder, weights, emit)


def _replace(function: Callable[..., None], emit: Callable[..., None], inline: bool = False) -> None:
    @intrinsic
    def kernel(_: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            if not inline:
                builder.function.attributes.add("noinline")
            pairs = zip(arguments, cgutils.unpack_tuple(builder, given[0]), strict=True)
            emit(
                builder,
                *(Matrix(context, builder, k, v) if isinstance(k, types.Array) else v for k, v in pairs),
            )
            return context.get_dummy_value()

        return types.none(arguments), generate

    teach(function, lambda *arguments: kernel(arguments), inline=inline)


def teach_dense() -> None:
    _replace(dense.multiply, _multiply)
    _replace(dense.keep_where_positive, _keep_where_positive)
    _replace(dense.transpose, _transpose)
    _replace(dense.copy_matrix, _copy_matrix)
    _replace(dense.prefetch, _prefetch, inline=True)
    _replace(dense.adam, _adam)
    for function in dense.forward, dense.backward, dense.climb:
        teach(function, inline=False)  # a copy in every caller would take minutes to compile
