"""Counts of hashed keys, such as pairs of words, over all shards."""

from collections.abc import Iterator

import numpy as np

from gibbsvec.execution.executor import Executor, Ref

_KEYS_AT_ONCE = 2**22

KeyCounts = tuple[np.ndarray, np.ndarray]
"""Distinct uint64 keys, ascending and evenly spread, and how often each occurs."""


def merge_counts(step: str, parts: list[Ref], executor: Executor) -> Iterator[KeyCounts]:
    """Add up the `KeyCounts` of all shards, one range of keys at a time to bound memory."""
    n_keys = sum(executor.collect(step, _size, [(part,) for part in parts]))
    n_ranges = n_keys // _KEYS_AT_ONCE + 1
    for index in range(n_ranges):
        lowest, highest = index * 2**64 // n_ranges, (index + 1) * 2**64 // n_ranges - 1
        found = executor.collect(step, _between, [(part, lowest, highest) for part in parts])
        keys, counts = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(keys, kind="stable")  # merges the sorted runs
        keys = keys[order]
        firsts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]][: len(keys)])
        yield keys[firsts], np.add.reduceat(counts[order], firsts, dtype=np.int64)


def _size(part: KeyCounts) -> int:
    return len(part[0])


def _between(part: KeyCounts, lowest: int, highest: int) -> KeyCounts:
    keys, counts = part
    span = slice(
        keys.searchsorted(np.uint64(lowest)), keys.searchsorted(np.uint64(highest), "right")
    )
    return keys[span], counts[span]
