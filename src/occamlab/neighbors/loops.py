"""The two innermost loops, written as LLVM code because numba's would not stay in registers."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from occamlab.neighbors.lanes import LANES, VECTOR, in_every_lane, llvm_code

COLUMNS_AT_ONCE = 8

_INTEGER = ir.IntType(64)
_COLUMNS = ir.VectorType(ir.DoubleType(), COLUMNS_AT_ONCE)


@llvm_code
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


@llvm_code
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
        sums = [cgutils.alloca_once(builder, VECTOR) for _ in range(at_once)]

        def number(array: Any, *offsets: Any) -> Any:
            address = array.data
            for offset in offsets:
                address = builder.gep(address, [offset])
            return in_every_lane(builder, builder.load(address))

        def add_axes(start: Any, stop: Any, first_query: Any, term: Any) -> None:
            with cgutils.for_range(builder, stop, start=start) as loop:
                points = _read(builder, stored, VECTOR, loop.index)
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
                builder.store(VECTOR(None), total)
            add_axes(_INTEGER(0), cap.nitems, first_query, capped_square)
            for total in sums:
                builder.store(builder.fmul(builder.load(total), VECTOR([-0.5] * LANES)), total)
            add_axes(cap.nitems, n_axes, first_query, product)
            for query, total in enumerate(sums):
                row = _address(builder, tile, VECTOR, builder.add(first_query, _INTEGER(query)))
                builder.store(builder.load(total), row, align=4)

    return types.none(queries, stored, cap, missing_cost, tile), generate


_FUSED = ("contract",)


def _arrays(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    assert all(kind.layout == "C" for kind in signature.args)
    pairs = zip(signature.args, arguments, strict=True)
    return [context.make_array(kind)(context, builder, value) for kind, value in pairs]


def _address(builder: Any, array: Any, vector: Any, position: Any) -> Any:
    first = builder.gep(array.data, [builder.mul(position, _INTEGER(vector.count))])
    return builder.bitcast(first, vector.as_pointer())


def _read(builder: Any, array: Any, vector: Any, position: Any) -> Any:
    return builder.load(_address(builder, array, vector, position), typ=vector, align=4)


def _unless_missing(builder: Any, apart: Any, square: Any, cost: Any) -> Any:
    return builder.select(builder.fcmp_ordered("ord", apart, apart), square, cost)
