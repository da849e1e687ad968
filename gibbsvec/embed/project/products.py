"""Products of sparse cells and packed dense matrices, which take most of training's time.

The inner loops are written in LLVM's terms because Numba's vectoriser neither prefetches nor keeps
a panel's sums in registers. LLVM fits the vectors to whatever the processor has.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gibbsvec.embed.count.sparse import TOP_LEVEL, Cells, SparseRows
from gibbsvec.embed.project.panels import PANEL_WIDTH, TOP_VALUE, Panels
from gibbsvec.embed.project.transposing import transpose
from gibbsvec.runtime.kernels import emit_prefetch, kernel

_PREFETCH_CELLS = 32
_INT16_MAX = 2**15 - 1
_BYTES, _SHORTS, _INTS = (ir.VectorType(ir.IntType(bits), PANEL_WIDTH) for bits in (8, 16, 32))
_FLOATS = ir.VectorType(ir.FloatType(), PANEL_WIDTH)


def multiply(cells: Cells, dense: Panels, out: np.ndarray) -> None:
    """Add `cells` times `dense` to float32 `out`."""
    rows = cells.levels
    _multiply(rows.starts, rows.columns, rows.values, cells.steps, dense.values, dense.steps, out)


def multiply_transposed(levels: SparseRows, first: int, dense: Panels, out: np.ndarray) -> None:
    """Add the transpose of `levels` times `dense` to `out`, for its columns from `first` on."""
    transposed = transpose(levels, first, first + len(out))
    multiply(Cells(transposed, np.ones(len(out), np.float32), 0), dense, out)


def sample_product(rows: SparseRows, left: np.ndarray, dense: Panels) -> np.ndarray:
    """Float32 `left` times the transpose of `dense`, only at the entries that `rows` has."""
    left = left * dense.steps
    steps = np.abs(left).max(axis=1).clip(min=1e-30) / np.float32(_INT16_MAX - 1)
    factors = np.rint(left / steps[:, None]).astype(np.int16)
    out = np.zeros(len(rows.columns), np.float32)
    _sample_product(rows.starts, rows.columns, factors, steps, dense.values, out)
    return out


@kernel
def _multiply(
    starts: np.ndarray,
    columns: np.ndarray,
    levels: np.ndarray,
    row_steps: np.ndarray,
    panels: np.ndarray,
    column_steps: np.ndarray,
    out: np.ndarray,
) -> None:
    for panel in range(len(panels)):
        dense, steps = panels[panel], column_steps[panel * PANEL_WIDTH :]
        for row in range(len(row_steps)):
            cell, end, sums = starts[row], starts[row + 1], out[row, panel * PANEL_WIDTH :]
            while cell < end:
                cell = _add_rows(sums, steps, row_steps[row], levels, columns, dense, cell, end)


@kernel
def _sample_product(
    starts: np.ndarray,
    columns: np.ndarray,
    left: np.ndarray,
    row_steps: np.ndarray,
    panels: np.ndarray,
    out: np.ndarray,
) -> None:
    for panel in range(len(panels)):
        dense = panels[panel]
        for row in range(len(row_steps)):
            factors = left[row, panel * PANEL_WIDTH :]
            _add_dots(out, factors, row_steps[row], columns, dense, starts[row], starts[row + 1])


@intrinsic
def _add_rows(
    _: Any,
    out: Any,
    steps: Any,
    row_step: Any,
    levels: Any,
    columns: Any,
    dense: Any,
    first: Any,
    end: Any,
) -> Any:
    """out[:64] += row_step · steps[:64] · Σ levels[i] · dense[columns[i]], from cell `first` on.

    The sum is in 16 bits, so it stops before it could overflow, or at `end`. Returns where.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        out, steps, row_step, levels, columns, dense, first, end = _open_arrays(
            context, builder, signature, arguments
        )
        index = first.type
        lead = _prefetch_lead(builder, columns, end)
        place, total, sums = (
            cgutils.alloca_once_value(builder, start) for start in (first, index(0), _SHORTS(None))
        )
        body, done = builder.append_basic_block(), builder.append_basic_block()
        builder.branch(body)
        with builder.goto_block(body):
            cell, level = (
                builder.load(place),
                builder.load(builder.gep(levels.data, [builder.load(place)])),
            )
            row = builder.sext(_dense_row(builder, columns, dense, cell, lead), _SHORTS)
            terms = builder.mul(row, _spread(builder, builder.zext(level, _SHORTS.element)))
            builder.store(builder.add(builder.load(sums), terms), sums)
            builder.store(builder.add(builder.load(total), builder.zext(level, index)), total)
            builder.store(builder.add(cell, index(1)), place)
            has_room = builder.icmp_signed(
                "<=", builder.load(total), index(_INT16_MAX // TOP_VALUE - TOP_LEVEL)
            )
            has_more = builder.icmp_signed("<", builder.load(place), end)
            builder.cbranch(builder.and_(has_room, has_more), body, done)
        builder.position_at_end(done)
        scales = builder.fmul(_load(builder, steps.data, _FLOATS), _spread(builder, row_step))
        added = builder.fmul(builder.sitofp(builder.load(sums), _FLOATS), scales)
        result = builder.fadd(_load(builder, out.data, _FLOATS), added)
        builder.store(result, builder.bitcast(out.data, _FLOATS.as_pointer()), align=4)
        return builder.load(place)

    return types.int64(out, steps, row_step, levels, columns, dense, first, end), generate


@intrinsic
def _add_dots(
    _: Any, out: Any, left: Any, step: Any, columns: Any, dense: Any, first: Any, end: Any
) -> Any:
    """out[i] += step · left[:64] · dense[columns[i]] for cells `first` up to `end`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        out, left, step, columns, dense, first, end = _open_arrays(
            context, builder, signature, arguments
        )
        factors = builder.sext(_load(builder, left.data, _SHORTS), _INTS)
        kind = ir.FunctionType(_INTS.element, [_INTS])
        name = f"llvm.vector.reduce.add.v{PANEL_WIDTH}i32"
        add_lanes = cgutils.get_or_insert_function(builder.module, kind, name)
        lead = _prefetch_lead(builder, columns, end)
        with cgutils.for_range(builder, end, start=first, intp=first.type) as loop:
            row = builder.sext(_dense_row(builder, columns, dense, loop.index, lead), _INTS)
            dot = builder.sitofp(builder.call(add_lanes, [builder.mul(row, factors)]), step.type)
            at = builder.gep(out.data, [loop.index])
            builder.store(builder.fadd(builder.load(at), builder.fmul(dot, step)), at)

    return types.void(out, left, step, columns, dense, first, end), generate


def _open_arrays(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    return [
        context.make_array(kind)(context, builder, one) if isinstance(kind, types.Array) else one
        for kind, one in zip(signature.args, arguments, strict=True)
    ]


def _prefetch_lead(builder: Any, columns: Any, end: Any) -> Any:
    """How far past the cells before `end` one may look, without leaving `columns`."""
    lead = end.type(_PREFETCH_CELLS)
    has_room = builder.icmp_signed("<=", builder.add(end, lead), columns.nitems)
    return builder.select(has_room, lead, end.type(0))


def _dense_row(builder: Any, columns: Any, dense: Any, cell: Any, lead: Any) -> Any:
    """Load the row of a panel that `cell` needs, and prefetch that of the cell `lead` ahead."""

    def address(cell: Any) -> Any:
        column = builder.zext(builder.load(builder.gep(columns.data, [cell])), cell.type)
        return builder.gep(dense.data, [builder.mul(column, cell.type(PANEL_WIDTH))])

    emit_prefetch(builder, address(builder.add(cell, lead)))
    return _load(builder, address(cell), _BYTES)


def _load(builder: Any, address: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(address, kind.as_pointer()), align=1)


def _spread(builder: Any, value: Any) -> Any:
    """A vector with `value` in every lane."""
    lanes = ir.VectorType(value.type, PANEL_WIDTH)(None)
    lanes = builder.insert_element(lanes, value, _INTS.element(0))
    return builder.shuffle_vector(lanes, lanes, _INTS(None))
