"""Token sequences laid out in rows for one forward pass.

A causal model's state at a token depends only on the tokens before it, so sequences that begin
alike can share those states. A packed row holds a prefix tree: each token attends to its
ancestors, at the position that it has in its own text.

    dark blue, dark green, pink  ->  tokens     dark blue green pink
                                     positions  0    1    1     0

Any other batch holds sequences of one length. Padding would change the states of a model that
mixes tokens outside attention, as ConvBERT and FNet do, or whose attention follows the length.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from gibbsvec.transformer.tokens import Tokens

Ids = tuple[int, ...]

# Wider rows pay for more attention, narrower ones repeat more prefixes.
_ROW_TOKENS = 96


@dataclass
class Row:
    """Tokens, and for each sequence among them the places of its tokens."""

    ids: list[int] = field(default_factory=list)
    paths: dict[int, list[int]] = field(default_factory=dict)


@dataclass(frozen=True)
class Batch:
    """Rows of one width. Packed ones are padded to it on the right."""

    rows: list[Row]
    packed: bool

    @property
    def width(self) -> int:
        return max(map(_width, self.rows))

    @property
    def keys(self) -> list[int]:
        return [key for row in self.rows for key in row.paths]

    def arrays(self) -> dict[str, np.ndarray]:
        """The model's arguments. A packed mask is (row, 1, query, key), true where attended."""
        ids = np.zeros((len(self.rows), self.width), np.int64)
        for line, row in enumerate(self.rows):
            ids[line, : len(row.ids)] = row.ids
        if not self.packed:
            return {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        # Sequences were added in sorted order, so a token's descendants follow it in one run.
        last_descendant = np.tile(np.arange(self.width), (len(self.rows), 1))
        positions = np.zeros_like(ids)
        for line, row in enumerate(self.rows):
            for path in row.paths.values():
                last_descendant[line, path] = path[-1]
                positions[line, path] = range(len(path))
        query, key = np.ogrid[: self.width, : self.width]
        tree = (key <= query) & (query <= last_descendant[:, None, None, :])
        return {"input_ids": ids, "attention_mask": tree, "position_ids": positions}


def plan_batches(texts: Mapping[int, Tokens], budget: int, longest_shared: int) -> list[Batch]:
    """Batches of about `budget` tokens, widest first, so that memory runs out early.

    Texts of up to `longest_shared` tokens are packed, without what follows their pooled tokens.
    """
    packed = {
        key: ids[: max(1, *(end for _, end in pooled))]
        for key, (ids, pooled) in texts.items()
        if len(ids) <= longest_shared
    }
    rows = [lone_row(key, text.ids) for key, text in texts.items() if key not in packed]
    batches: list[Batch] = []
    for _, equal in groupby(sorted(rows, key=_width, reverse=True), _width):
        batches += _fill(list(equal), budget, packed=False)
    trees = sorted(_pack(packed, min(budget, _ROW_TOKENS)), key=_width, reverse=True)
    return [*batches, *_fill(trees, budget, packed=True)]


def lone_row(key: int, ids: Ids) -> Row:
    return Row(list(ids), {key: list(range(len(ids)))})


def _width(row: Row) -> int:
    return len(row.ids)


def _pack(sequences: Mapping[int, Ids], width: int) -> Iterator[Row]:
    row, path = Row(), list[int]()
    for key in sorted(sequences, key=sequences.__getitem__):
        ids = sequences[key]
        shared = 0
        while shared < min(len(path), len(ids)) and row.ids[path[shared]] == ids[shared]:
            shared += 1
        # A long shared prefix, such as a chat template's, is worth a wider row.
        if row.ids and len(row.ids) + len(ids) - shared > max(width, 3 * shared):
            yield row
            row, shared = Row(), 0
        path = [*path[:shared], *range(len(row.ids), len(row.ids) + len(ids) - shared)]
        row.ids += ids[shared:]
        row.paths[key] = path
    if row.ids:
        yield row


def _fill(rows: list[Row], budget: int, *, packed: bool) -> Iterator[Batch]:
    start = 0
    while start < len(rows):
        count = max(1, budget // len(rows[start].ids))
        yield Batch(rows[start : start + count], packed)
        start += count
