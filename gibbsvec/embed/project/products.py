"""Products of sparse rows and packed dense ones, which take most of training's time.

The inner loops are written in LLVM's terms because Numba's vectoriser neither prefetches nor keeps
a panel's 64 float32 values in registers. LLVM fits the vectors to whatever the processor has.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gibbsvec.embed.count.sparse import SparseRows
from gibbsvec.embed.project.panels import PANEL_WIDTH, PANEL_WORDS
from gibbsvec.runtime.kernels import emit_prefetch, kernel

_LANES = 8
_PREFETCH_CELLS = 16
_WORD = ir.IntType(32)
_WORDS, _FLOATS = ir.VectorType(_WORD, _LANES), ir.VectorType(ir.FloatType(), _LANES)
_FUSED = ("contract",)


def multiply(rows: SparseRows, panels: np.ndarray, out: np.ndarray, first: int = 0) -> None:
    """Add `rows` times the packed matrix, from its row `first` on, to float32 `out`."""
    _multiply(rows.starts, rows.columns, rows.values, panels, first, out)


def sample_product(rows: SparseRows, left: np.ndarray, panels: np.ndarray) -> np.ndarray:
    """Float32 `left` times the packed matrix's transpose, only at the cells that `rows` has."""
    out = np.zeros(len(rows.columns), np.float32)
    _sample_product(rows.starts, rows.columns, left, panels, out)
    return out


@kernel
def _multiply(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    panels: np.ndarray,
    first: int,
    out: np.ndarray,
) -> None:
    for panel in range(len(panels)):
        dense = panels[panel, first:]
        for row in range(len(starts) - 1):
            sums = out[row, panel * PANEL_WIDTH :]
            _add_rows(sums, values, columns, dense, starts[row], starts[row + 1])


@kernel
def _sample_product(
    starts: np.ndarray, columns: np.ndarray, left: np.ndarray, panels: np.ndarray, out: np.ndarray
) -> None:
    for panel in range(len(panels)):
        dense = panels[panel]
        for row in range(len(starts) - 1):
            factors = left[row, panel * PANEL_WIDTH :]
            _add_dots(factors, out, columns, dense, starts[row], starts[row + 1])


@intrinsic
def _add_rows(_: Any, out: Any, values: Any, columns: Any, dense: Any, first: Any, end: Any) -> Any:
    """out[:64] += Σ values[i] · dense[columns[i]] over cells `first` up to `end`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        out, values, *cells = _open_arrays(context, builder, signature, arguments)
        targets = _vectors_at(builder, out.data, _FLOATS, PANEL_WIDTH)
        sums = [cgutils.alloca_once_value(builder, builder.load(at, align=4)) for at in targets]
        with _for_cells(builder, *cells) as (cell, row):
            halves = ir.VectorType(ir.IntType(16), 2 * _LANES)
            value = builder.load(builder.gep(values.data, [cell]))
            lanes = builder.insert_element(halves(None), value, _WORD(0))
            lanes = builder.shuffle_vector(lanes, lanes, ir.VectorType(_WORD, 2 * _LANES)(None))
            factor = _low_halves(builder, builder.bitcast(lanes, _WORDS))
            for total, part in zip(sums, row, strict=True):
                term = builder.fmul(factor, part, flags=_FUSED)
                builder.store(builder.fadd(builder.load(total), term, flags=_FUSED), total)
        for total, at in zip(sums, targets, strict=True):
            builder.store(builder.load(total), at, align=4)

    return types.void(out, values, columns, dense, types.int64, types.int64), generate


@intrinsic
def _add_dots(_: Any, left: Any, out: Any, columns: Any, dense: Any, first: Any, end: Any) -> Any:
    """out[i] += left[:64] · dense[columns[i]] for cells `first` up to `end`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        left, out, *cells = _open_arrays(context, builder, signature, arguments)
        places = _vectors_at(builder, left.data, _FLOATS, PANEL_WIDTH)
        factors = [builder.load(at, align=4) for at in places]
        kind = ir.FunctionType(_FLOATS.element, [_FLOATS.element, _FLOATS])
        name = f"llvm.vector.reduce.fadd.v{_LANES}f32"
        add_lanes = cgutils.get_or_insert_function(builder.module, kind, name)
        with _for_cells(builder, *cells) as (cell, row):
            terms = [builder.fmul(*pair, flags=_FUSED) for pair in zip(factors, row, strict=True)]
            while len(terms) > 1:  # as a tree, since a chain would wait for each sum
                pairs = zip(terms[::2], terms[1::2], strict=True)
                terms = [builder.fadd(*pair, flags=_FUSED) for pair in pairs]
            at = builder.gep(out.data, [cell])
            added = builder.call(add_lanes, [builder.load(at), *terms], fastmath=("reassoc",))
            builder.store(added, at)

    return types.void(left, out, columns, dense, types.int64, types.int64), generate


def _open_arrays(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    return [
        context.make_array(kind)(context, builder, one) if isinstance(kind, types.Array) else one
        for kind, one in zip(signature.args, arguments, strict=True)
    ]


@contextmanager
def _for_cells(builder: Any, columns: Any, dense: Any, first: Any, end: Any) -> Iterator[Any]:
    """Emit a loop. Its body gets the cell's number, and its dense row as float32 vectors."""
    index = first.type

    def row_of(cell: Any) -> list[Any]:
        column = builder.zext(builder.load(builder.gep(columns.data, [cell])), index)
        start = builder.gep(dense.data, [builder.mul(column, index(PANEL_WORDS))])
        return _vectors_at(builder, start, _WORDS, PANEL_WORDS)

    room = builder.icmp_signed("<=", builder.add(end, index(_PREFETCH_CELLS)), columns.nitems)
    lead = builder.select(room, index(_PREFETCH_CELLS), index(0))
    with cgutils.for_range(builder, end, start=first, intp=index) as loop:
        for line in row_of(builder.add(loop.index, lead))[:: 16 // _LANES]:
            emit_prefetch(builder, line)
        words = [builder.load(at, align=4) for at in row_of(loop.index)]
        high = [builder.bitcast(part, _FLOATS) for part in words]
        yield loop.index, [_low_halves(builder, part) for part in words] + high


def _vectors_at(builder: Any, start: Any, kind: Any, n_values: int) -> list[Any]:
    start = builder.bitcast(start, kind.as_pointer())
    return [builder.gep(start, [_WORD(part)]) for part in range(n_values // _LANES)]


def _low_halves(builder: Any, words: Any) -> Any:
    return builder.bitcast(builder.shl(words, _WORDS([16] * _LANES)), _FLOATS)
