"""Dot products of bytes, which AVX2 computes four times as fast as those of floats.

They are written in LLVM's terms, because Numba's vectoriser would not keep the sums in registers.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES, ROWS = 32, 5  # queries and rows whose sums fit in the registers

_WORD = ir.IntType(32)
_BYTES, _SHORTS = ir.VectorType(ir.IntType(8), 32), ir.VectorType(ir.IntType(16), 16)
_WORDS = ir.VectorType(_WORD, 8)


@intrinsic
def find_above(_: Any, panel: Any, rows: Any, starts: Any, floors: Any, masks: Any) -> Any:
    """Set bit j of masks[i] if starts[j] + rows[i] · query j exceeds floors[j]. Is any bit set?

    `panel` is int8, as (pair of dimensions, query, 2). `rows` is uint32, each a pair of unsigned
    bytes written twice. A pair's two products must add up within 16 bits. The sum of all may wrap.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        panel, rows, starts, floors, masks = (
            context.make_array(kind)(context, builder, one)
            for kind, one in zip(signature.args, arguments, strict=True)
        )
        pairs = builder.extract_value(panel.shape, 0)
        index, halves = pairs.type, range(LANES // _SHORTS.count)
        multiply = _multiply_on_avx2 if _has_avx2(context) else _multiply_anywhere

        def load(array: Any, kind: Any, *at: Any) -> Any:
            first = builder.bitcast(array.data, kind.as_pointer())
            return builder.load(builder.gep(first, at), align=1)

        firsts = [load(starts, _SHORTS, index(half)) for half in halves]
        sums = [[cgutils.alloca_once_value(builder, it) for it in firsts] for _ in range(ROWS)]
        with cgutils.for_range(builder, pairs) as loop:
            at = builder.mul(loop.index, index(len(halves)))
            queries = [load(panel, _BYTES, builder.add(at, index(half))) for half in halves]
            for row, totals in enumerate(sums):
                pair = load(rows, _WORD, builder.add(builder.mul(pairs, index(row)), loop.index))
                pair = builder.insert_element(_WORDS(None), pair, _WORD(0))
                spread = builder.bitcast(builder.shuffle_vector(pair, pair, _WORDS(None)), _BYTES)
                for total, some in zip(totals, queries, strict=True):
                    terms = multiply(builder, spread, some)
                    builder.store(builder.add(builder.load(total), terms), total)
        found, floor = _WORD(0), load(floors, ir.VectorType(_SHORTS.element, LANES), index(0))
        every_lane = ir.VectorType(_WORD, LANES)(list(range(LANES)))
        for row, totals in enumerate(sums):
            whole = builder.shuffle_vector(*map(builder.load, totals), every_lane)
            mask = builder.bitcast(builder.icmp_signed(">", whole, floor), _WORD)
            builder.store(mask, builder.gep(masks.data, [index(row)]))
            found = builder.or_(found, mask)
        return builder.icmp_unsigned("!=", found, _WORD(0))

    return types.boolean(panel, rows, starts, floors, masks), generate


def _has_avx2(context: Any) -> bool:
    *_, features = context.codegen().magic_tuple()  # which Numba's cache is keyed on too
    return "+avx2" in features.split(",")


def _multiply_on_avx2(builder: Any, unsigned: Any, signed: Any) -> Any:
    kind, name = ir.FunctionType(_SHORTS, [_BYTES, _BYTES]), "llvm.x86.avx2.pmadd.ub.sw"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, name), [unsigned, signed]
    )


def _multiply_anywhere(builder: Any, unsigned: Any, signed: Any) -> Any:
    """The products of bytes, added in pairs."""
    unsigned, signed = (builder.bitcast(one, _SHORTS) for one in (unsigned, signed))
    eight, low_byte = (_SHORTS([value] * _SHORTS.count) for value in (8, 255))
    lows = builder.and_(unsigned, low_byte), builder.ashr(builder.shl(signed, eight), eight)
    highs = builder.lshr(unsigned, eight), builder.ashr(signed, eight)
    return builder.add(builder.mul(*lows), builder.mul(*highs))
