"""Sparse rows times a dense matrix, the product that takes most of training's time.

The product is bound by how fast dense rows come from cache. So the dense matrix is cut into panels
of 64 columns and rounded to bfloat16, two values to a 32-bit word, while sums stay in float32.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gibbsvec.runtime.kernels import kernel

PANEL_WIDTH = 64
_HALF = PANEL_WIDTH // 2
_LANES = 8
_PREFETCH_CELLS = 16
_SMALLEST_BITS = 0x1E000000  # about 1e-20: packing never makes a slow subnormal number


@dataclass(frozen=True)
class SparseRows:
    """Compressed rows: row i has the cells `starts[i]` to `starts[i + 1]`, in any column order."""

    starts: np.ndarray  # int64
    columns: np.ndarray  # uint16 or uint32
    values: np.ndarray  # float64 counts, or bfloat16 weights held as uint16

    def __len__(self) -> int:
        return len(self.starts) - 1

    def between(self, first: int, last: int) -> "SparseRows":
        """A view of rows `first` up to `last`."""
        return SparseRows(self.starts[first : last + 1], self.columns, self.values)


@kernel
def to_bfloat16(value: float) -> np.uint32:
    """The nearest bfloat16, as its bits."""
    return (np.float32(value).view(np.uint32) + np.uint32(0x8000)) >> np.uint32(16)


def _empty_panels(n_panels: int, n_rows: int) -> np.ndarray:
    """Aligned, so that a row of a panel is exactly two cache lines."""
    size = n_panels * n_rows * _HALF
    room = np.empty(size + _HALF, np.uint32)
    skip = -room.ctypes.data % 128 // 4
    return room[skip : skip + size].reshape(n_panels, n_rows, _HALF)


def pack(dense: np.ndarray) -> np.ndarray:
    """Float32 `dense`, whose width is whole panels, as `multiply` reads it."""
    panels = _empty_panels(dense.shape[1] // PANEL_WIDTH, len(dense))
    _pack(dense, panels)
    return panels


def join_panels(parts: Sequence[np.ndarray]) -> np.ndarray:
    """Packed matrices, one below another."""
    joined = _empty_panels(len(parts[0]), sum(part.shape[1] for part in parts))
    return np.concatenate(parts, axis=1, out=joined)


@kernel
def _pack(dense: np.ndarray, panels: np.ndarray) -> None:
    for row in range(len(dense)):
        for panel in range(len(panels)):
            source, words = dense[row, panel * PANEL_WIDTH :], panels[panel, row]
            for lane in range(_HALF):
                # The whole word is read as the high value, so round that with `low` in place.
                low = np.int64(to_bfloat16(source[lane]))
                bits = np.int64(np.float32(source[lane + _HALF]).view(np.uint32))
                size = np.maximum(bits & 0x7FFFFFFF, _SMALLEST_BITS)
                words[lane] = bits & 0x80000000 | (size - low + 0x8000) & 0x7FFF0000 | low


def multiply(rows: SparseRows, panels: np.ndarray, out: np.ndarray, first: int = 0) -> None:
    """Add `rows` times the packed matrix, from its row `first` on, to float32 `out`."""
    _multiply(rows.starts, rows.columns, rows.values, panels, first, out)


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
            _add_products(sums, columns, values, starts[row], starts[row + 1], dense)


@intrinsic
def _add_products(
    _: Any, out: Any, columns: Any, values: Any, first: Any, last: Any, dense: Any
) -> Any:
    """out[:64] += Σ values[i] · dense[columns[i]] over cells `first` up to `last`.

    Written in LLVM's terms because Numba's vectoriser stores the sums after every cell; here they
    stay in registers. LLVM fits the vectors to whatever registers the processor has.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        out, columns, values, dense = (
            context.make_array(signature.args[i])(context, builder, arguments[i])
            for i in (0, 1, 2, 5)
        )
        first, last = arguments[3:5]
        word, index = ir.IntType(32), first.type
        words, floats = ir.VectorType(word, _LANES), ir.VectorType(ir.FloatType(), _LANES)
        parts, shift = _HALF // _LANES, words([16] * _LANES)

        def vectors(start: Any, kind: Any, count: int) -> list[Any]:
            start = builder.bitcast(start, kind.as_pointer())
            return [builder.gep(start, [index(part)]) for part in range(count)]

        def dense_row(cell: Any) -> list[Any]:
            column = builder.zext(builder.load(builder.gep(columns.data, [cell])), index)
            offset = builder.mul(column, index(_HALF))
            return vectors(builder.gep(dense.data, [offset]), words, parts)

        targets = vectors(out.data, floats, 2 * parts)
        sums = [cgutils.alloca_once_value(builder, builder.load(at, align=4)) for at in targets]
        room = builder.icmp_signed("<=", builder.add(last, index(_PREFETCH_CELLS)), columns.nitems)
        lead = builder.select(room, index(_PREFETCH_CELLS), index(0))
        with cgutils.for_range(builder, last, start=first, intp=index) as loop:
            for line in dense_row(builder.add(loop.index, lead))[:: 16 // _LANES]:
                _emit_prefetch(builder, line)
            halves = ir.VectorType(ir.IntType(16), 2 * _LANES)
            value = builder.load(builder.gep(values.data, [loop.index]))
            lanes = builder.insert_element(halves(None), value, word(0))
            lanes = builder.shuffle_vector(lanes, lanes, ir.VectorType(word, 2 * _LANES)(None))
            factor = builder.bitcast(builder.shl(builder.bitcast(lanes, words), shift), floats)
            for part, at in enumerate(dense_row(loop.index)):
                high = builder.load(at, align=4)
                low = builder.shl(high, shift)
                for total, half in ((sums[part], low), (sums[parts + part], high)):
                    term = builder.fmul(factor, builder.bitcast(half, floats), flags=["contract"])
                    term = builder.fadd(builder.load(total), term, flags=["contract"])
                    builder.store(term, total)
        for total, at in zip(sums, targets, strict=True):
            builder.store(builder.load(total), at, align=4)

    return types.void(out, columns, values, types.int64, types.int64, dense), generate


def _emit_prefetch(builder: Any, address: Any) -> None:
    word = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(call, [builder.bitcast(address, cgutils.voidptr_t), word(0), word(3), word(1)])


def transpose(rows: SparseRows, n_columns: int) -> SparseRows:
    """The same cells by column. Row numbers must fit the type of `rows.columns`."""
    n_cells = rows.starts[-1] - rows.starts[0]
    result = SparseRows(
        np.zeros(n_columns + 1, np.int64),
        np.empty(n_cells, rows.columns.dtype),
        np.empty(n_cells, rows.values.dtype),
    )
    _transpose(rows.starts, rows.columns, rows.values, result.starts, result.columns, result.values)
    return result


@kernel
def _transpose(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    column_starts: np.ndarray,
    column_rows: np.ndarray,
    column_values: np.ndarray,
) -> None:
    for cell in range(starts[0], starts[-1]):
        column_starts[columns[cell]] += 1
    for column in range(1, len(column_starts)):
        column_starts[column] += column_starts[column - 1]
    for row in range(len(starts) - 2, -1, -1):
        for cell in range(starts[row], starts[row + 1]):
            column_starts[columns[cell]] -= 1
            place = column_starts[columns[cell]]
            column_rows[place], column_values[place] = row, values[cell]


def stack(blocks: Sequence[SparseRows]) -> SparseRows:
    """Blocks of rows, one below another."""
    lengths = np.concatenate([[0], *(np.diff(block.starts) for block in blocks)])
    return SparseRows(
        lengths.cumsum(),
        np.concatenate([block.columns for block in blocks]),
        np.concatenate([block.values for block in blocks]),
    )
