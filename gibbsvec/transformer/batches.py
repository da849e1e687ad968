"""Token sequences laid out in rows for one forward pass.

A causal model's state at a token depends only on the tokens before it, so sequences that begin
alike can share those states. A packed row holds a prefix tree: each token attends to its
ancestors, at the position that it has in its own text.

    dark blue, dark green, pink  ->  tokens     dark blue green pink
                                     positions  0    1    1     0
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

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
    """Rows padded on the right to one width."""

    rows: list[Row]
    packed: bool

    @property
    def width(self) -> int:
        return max(len(row.ids) for row in self.rows)

    def arrays(self) -> dict[str, np.ndarray]:
        """The model's arguments. A packed mask is (row, 1, query, key), true where attended."""
        ids = np.zeros((len(self.rows), self.width), np.int64)
        for line, row in enumerate(self.rows):
            ids[line, : len(row.ids)] = row.ids
        if not self.packed:
            lengths = np.array([len(row.ids) for row in self.rows])
            mask = (np.arange(self.width) < lengths[:, None]).astype(np.int64)
            return {"input_ids": ids, "attention_mask": mask}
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


def plan_batches(sequences: Mapping[int, Ids], budget: int, longest_shared: int) -> list[Batch]:
    """Batches of about `budget` tokens. Sequences up to `longest_shared` tokens are packed."""
    packed = {key: ids for key, ids in sequences.items() if len(ids) <= longest_shared}
    alone = [
        Row(list(ids), {key: list(range(len(ids)))})
        for key, ids in sequences.items()
        if key not in packed
    ]
    trees = list(_pack(packed, min(budget, _ROW_TOKENS)))
    return [*_fill(alone, budget, packed=False), *_fill(trees, budget, packed=True)]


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
    """Widest first, so that rows of a batch need little padding and memory runs out early."""
    rows = sorted(rows, key=lambda row: -len(row.ids))
    start = 0
    while start < len(rows):
        count = max(1, budget // len(rows[start].ids))
        yield Batch(rows[start : start + count], packed)
        start += count
