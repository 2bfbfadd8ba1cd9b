"""Vector arithmetic as LLVM code: a numba type for 32 float32 values, and the innermost loops.

numba's own vectoriser keeps running sums in memory and gives up on short loops. With this type
they stay in registers, on any processor that LLVM knows. Arithmetic works lane by lane;
comparisons give an integer with one bit a lane.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 32
COLUMNS_AT_ONCE = 8
CACHE_LINE = 64

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_COLUMNS = ir.VectorType(ir.DoubleType(), COLUMNS_AT_ONCE)
_INTEGER = ir.IntType(64)
_FUSED = ("contract",)

#: Callers leave out the first argument, which a type checker cannot know.
_llvm_code: Any = intrinsic
first_bit: Any = trailing_zeros


class _LanesType(types.Type):
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = _LanesType("Lanes")


def aligned_zeros(*shape: int) -> np.ndarray:
    """A float32 array that starts on a cache line, so that no load straddles two."""
    memory = np.zeros(4 * math.prod(shape) + CACHE_LINE, np.uint8)
    return np.ndarray(shape, np.float32, memory, offset=-memory.ctypes.data % CACHE_LINE)


@_llvm_code
def load(typing: Any, array: Any, position: Any) -> Any:
    """``array[position]``, where the array's last axis is the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes(array, types.unliteral(position)), generate


@_llvm_code
def store(typing: Any, array: Any, position: Any, values: Any) -> Any:
    """``array[position] = values``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.none(array, types.unliteral(position), values), generate


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind, position = signature.args[0], arguments[1]
    indices = cgutils.unpack_tuple(builder, position) if kind.ndim > 2 else [position]
    array = context.make_array(kind)(context, builder, arguments[0])
    first = cgutils.get_item_pointer(context, builder, kind, array, [*indices, _INTEGER(0)])
    return builder.bitcast(first, _VECTOR.as_pointer())


def _instruction(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn a function that emits LLVM code into one that compiled code can call."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            return emit(builder, *arguments)

        if len(signature.args) == 1:
            return intrinsic(lambda typing, a: (signature, generate))
        return intrinsic(lambda typing, a, b: (signature, generate))

    return define


def _in_every_lane(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, _INTEGER(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


repeat = _instruction(_lanes(types.float32))(_in_every_lane)


@_instruction(_lanes(_lanes))
def root(builder: Any, values: Any) -> Any:
    return builder.call(_llvm_function(builder, "sqrt", _VECTOR), [values])


@_instruction(_lanes(_lanes, _lanes))
def smaller(builder: Any, a: Any, b: Any) -> Any:
    """The smaller in each lane; ``b`` where either is NaN."""
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_instruction(_lanes(_lanes, _lanes))
def larger(builder: Any, a: Any, b: Any) -> Any:
    """The larger in each lane; ``b`` where either is NaN."""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_instruction(_lanes(_lanes, _lanes))
def fill_missing(builder: Any, values: Any, filling: Any) -> Any:
    return builder.select(builder.fcmp_ordered("ord", values, values), values, filling)


@_instruction(types.float32(_lanes, types.int64))
def lowest(builder: Any, values: Any, chosen: Any) -> Any:
    """The lowest number in the lanes whose bit is set; infinity if there is none."""
    return _reduce(builder, "fmin", values, chosen, float("inf"))


@_instruction(types.float32(_lanes, types.int64))
def highest(builder: Any, values: Any, chosen: Any) -> Any:
    """The highest number in the lanes whose bit is set; minus infinity if there is none."""
    return _reduce(builder, "fmax", values, chosen, float("-inf"))


@_instruction(types.int64(types.int64))
def count_bits(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


def _reduce(builder: Any, name: str, values: Any, chosen: Any, neutral: float) -> Any:
    flags = builder.bitcast(
        builder.trunc(chosen, ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES)
    )
    numbers = builder.and_(flags, builder.fcmp_ordered("ord", values, values))
    function = _llvm_function(builder, f"vector.reduce.{name}", ir.FloatType())
    filled = builder.select(numbers, values, _VECTOR([neutral] * LANES))
    return builder.call(function, [filled], fastmath=("nnan",))


def _llvm_function(builder: Any, name: str, result: Any) -> Any:
    return cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(result, [_VECTOR]), f"llvm.{name}.v{LANES}f32"
    )


def _bits(builder: Any, comparison: str, a: Any, b: Any) -> Any:
    flags = builder.fcmp_ordered(comparison, a, b)
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _INTEGER)


def _define_operator(symbol: Any, result: Any, emit: Callable[..., Any]) -> None:
    type_callable(symbol)(lambda _: lambda a, b: result if a == b == _lanes else None)
    lower_builtin(symbol, _LanesType, _LanesType)(
        lambda context, builder, signature, arguments: emit(builder, *arguments)
    )


_define_operator(operator.add, _lanes, ir.IRBuilder.fadd)
_define_operator(operator.sub, _lanes, ir.IRBuilder.fsub)
_define_operator(operator.mul, _lanes, ir.IRBuilder.fmul)
_define_operator(operator.truediv, _lanes, ir.IRBuilder.fdiv)
_define_operator(operator.lt, types.int64, lambda builder, a, b: _bits(builder, "<", a, b))
_define_operator(operator.le, types.int64, lambda builder, a, b: _bits(builder, "<=", a, b))
_define_operator(operator.ne, types.int64, lambda builder, a, b: _bits(builder, "!=", a, b))


@_llvm_code
def leading_squares(typing: Any, a: Any, b: Any, unit: Any, missing_cost: Any) -> Any:
    """Σ ((a − b) / unit)² over whole eights of columns, and how many columns that was.

    Eight terms are computed at once, but added one by one: the sum is a plain loop's to the bit.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays = _arrays(context, builder, signature, arguments)
        n_steps = builder.udiv(arrays[0].nitems, _INTEGER(COLUMNS_AT_ONCE))
        total = cgutils.alloca_once_value(builder, ir.DoubleType()(0))
        with cgutils.for_range(builder, n_steps) as loop:
            a, b, unit, cost = (_read(builder, array, _COLUMNS, loop.index) for array in arrays)
            apart = builder.fdiv(builder.fsub(a, b), unit)
            terms = _unless_missing(builder, apart, builder.fmul(apart, apart), cost)
            running = builder.load(total)
            for column in range(COLUMNS_AT_ONCE):
                running = builder.fadd(running, builder.extract_element(terms, _INTEGER(column)))
            builder.store(running, total)
        n_done = builder.mul(n_steps, _INTEGER(COLUMNS_AT_ONCE))
        return context.make_tuple(builder, signature.return_type, [builder.load(total), n_done])

    return types.Tuple([types.float64, types.int64])(a, b, unit, missing_cost), generate


@_llvm_code
def compare_groups(
    typing: Any, queries: Any, stored: Any, cap: Any, missing_cost: Any, tile: Any
) -> Any:
    """Fill ``tile[query, lane]`` from two groups of 32 points, each given by axis and lane.

    The first ``len(cap)`` axes add their capped squares, halved and negated. The plain axes add
    the product of the two coordinates. So a squared distance is the two points' squared norms on
    the plain axes, less twice the tile's entry.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        queries, stored, cap, missing_cost, tile = _arrays(context, builder, signature, arguments)
        n_axes = builder.extract_value(stored.shape, 0)
        # As many queries at once as leave each one's sums in registers.
        at_once = 8 if "+avx512f" in context.codegen().magic_tuple()[2] else 2
        sums = [cgutils.alloca_once(builder, _VECTOR) for _ in range(at_once)]

        def number(array: Any, *offsets: Any) -> Any:
            address = array.data
            for offset in offsets:
                address = builder.gep(address, [offset])
            return _in_every_lane(builder, builder.load(address))

        def add_axes(start: Any, stop: Any, first_query: Any, term: Any) -> None:
            with cgutils.for_range(builder, stop, start=start) as loop:
                points = _read(builder, stored, _VECTOR, loop.index)
                axis_start = builder.mul(loop.index, _INTEGER(LANES))
                for query, total in enumerate(sums):
                    coordinate = number(queries, axis_start, first_query, _INTEGER(query))
                    added = term(loop.index, coordinate, points)
                    builder.store(builder.fadd(builder.load(total), added, flags=_FUSED), total)

        def capped_square(axis: Any, coordinate: Any, points: Any) -> Any:
            apart, most = builder.fsub(coordinate, points), number(cap, axis)
            square = builder.fmul(apart, apart)
            square = builder.select(builder.fcmp_ordered("<", most, square), most, square)
            return _unless_missing(builder, apart, square, number(missing_cost, axis))

        def product(axis: Any, coordinate: Any, points: Any) -> Any:
            return builder.fmul(coordinate, points, flags=_FUSED)

        with cgutils.for_range(builder, _INTEGER(LANES // at_once)) as batch:
            first_query = builder.mul(batch.index, _INTEGER(at_once))
            for total in sums:
                builder.store(_VECTOR(None), total)
            add_axes(_INTEGER(0), cap.nitems, first_query, capped_square)
            for total in sums:
                builder.store(builder.fmul(builder.load(total), _VECTOR([-0.5] * LANES)), total)
            add_axes(cap.nitems, n_axes, first_query, product)
            for query, total in enumerate(sums):
                row = _vector_address(
                    builder, tile, _VECTOR, builder.add(first_query, _INTEGER(query))
                )
                builder.store(builder.load(total), row, align=4)

    return types.none(queries, stored, cap, missing_cost, tile), generate


def _arrays(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    assert all(kind.layout == "C" for kind in signature.args)
    pairs = zip(signature.args, arguments, strict=True)
    return [context.make_array(kind)(context, builder, value) for kind, value in pairs]


def _vector_address(builder: Any, array: Any, vector: Any, position: Any) -> Any:
    first = builder.gep(array.data, [builder.mul(position, _INTEGER(vector.count))])
    return builder.bitcast(first, vector.as_pointer())


def _read(builder: Any, array: Any, vector: Any, position: Any) -> Any:
    return builder.load(_vector_address(builder, array, vector, position), typ=vector, align=4)


def _unless_missing(builder: Any, apart: Any, square: Any, cost: Any) -> Any:
    return builder.select(builder.fcmp_ordered("ord", apart, apart), square, cost)
