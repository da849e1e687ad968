"""Which hashed keys occur more than once in a corpus, found in bounded memory.

An entry is a uint64 with a key in its high bits and a count in the rest, so that a plain sort
brings a key's entries together. A tally is an ascending array with one entry for each key.
"""

from collections.abc import Iterable

import numpy as np

from gibbsvec.corpus.read.shard_texts import runs
from gibbsvec.execution.executor import Executor, Ref
from gibbsvec.runtime.kernels import kernel

_COUNT_BITS = 20  # among ten billion keys, one in 2,000 then meets another by chance
_MOST_COUNTED = np.uint64(2**_COUNT_BITS - 1)
_ENTRIES_IN_TASK = 2**21
_BRANCHES = 16


def tally(hashes: np.ndarray) -> np.ndarray:
    """The tally of some evenly spread uint64 `hashes`."""
    return _merge([hashes & ~_MOST_COUNTED | np.uint64(1)])


def find_repeated(
    step: str, tallies: list[Ref], executor: Executor, span: range = range(2 ** (64 - _COUNT_BITS))
) -> list[Ref]:
    """For each of `tallies`, a tally with the total of each of its keys that is repeated anywhere.

    Where one task cannot add them all up, the `span` of keys is divided, and each branch is asked
    the same question about fewer and smaller tallies.
    """
    sizes = list(executor.collect(step, len, [(one,) for one in tallies]))
    if sum(sizes) <= _ENTRIES_IN_TASK or len(tallies) == 1:
        return executor.keep(step, _repeated, [(tallies,)]) * len(tallies)
    groups = [tallies[run.start : run.stop] for run in runs(sizes, _ENTRIES_IN_TASK)]
    n_branches = min(sum(sizes) * 9 // 8 // _ENTRIES_IN_TASK + 1, _BRANCHES)
    width, answers = -((span.start - span.stop) // n_branches), []
    for first in range(span.start, span.stop, width):
        branch = range(first, min(first + width, span.stop))
        parts = executor.keep(step, _merge_between, [(group, branch) for group in groups])
        found = find_repeated(step, parts, executor, branch)
        answers.append(executor.keep(step, _shared_keys, list(zip(found, parts, strict=True))))
    joined = executor.keep(step, _merge, [(list(own),) for own in zip(*answers, strict=True)])
    return [table for table, group in zip(joined, groups, strict=True) for _ in group]


def copies(table: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """The int32 count of each of `hashes` in a table from `find_repeated`; 1 if it is not there."""
    bits = min(len(table).bit_length() + 3, 22)  # most buckets are empty, so most hashes miss fast
    shift, counts = np.uint64(64 - bits), np.ones(len(hashes), np.int32)
    starts = np.zeros(2**bits + 1, np.int32)
    np.cumsum(np.bincount((table >> shift).astype(np.int64), minlength=2**bits), out=starts[1:])
    _look_up(table, starts, shift, hashes, counts)
    return counts


def _merge(tallies: Iterable[np.ndarray]) -> np.ndarray:
    entries = np.concatenate(list(tallies))
    entries.sort()
    return entries[: _add_up(entries)].copy()


def _merge_between(tallies: Iterable[np.ndarray], keys: range) -> np.ndarray:
    ends = np.array([keys.start << _COUNT_BITS, (keys.stop << _COUNT_BITS) - 1], np.uint64)
    return _merge(one[slice(*one.searchsorted(ends, "right"))].copy() for one in tallies)


def _repeated(tallies: Iterable[np.ndarray]) -> np.ndarray:
    total = _merge(tallies)
    return total[total & _MOST_COUNTED > 1]


def _shared_keys(table: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The entries of `table` whose keys `other` has."""
    if not len(other):
        return other
    places = other.searchsorted(table & ~_MOST_COUNTED).clip(max=len(other) - 1)
    return table[(other[places] ^ table) <= _MOST_COUNTED]


@kernel
def _add_up(entries: np.ndarray) -> int:
    """Make a tally of ascending `entries`, in place. Returns its length."""
    size = 0
    for entry in entries:
        if size and (entries[size - 1] ^ entry) <= _MOST_COUNTED:
            room = _MOST_COUNTED - (entries[size - 1] & _MOST_COUNTED)
            entries[size - 1] += min(entry & _MOST_COUNTED, room)
        else:
            entries[size] = entry
            size += 1
    return size


@kernel
def _look_up(
    table: np.ndarray, starts: np.ndarray, shift: int, hashes: np.ndarray, counts: np.ndarray
) -> None:
    for place in range(len(hashes)):
        bucket = np.int64(hashes[place] >> shift)
        for at in range(starts[bucket], starts[bucket + 1]):
            if (table[at] ^ hashes[place]) <= _MOST_COUNTED:
                counts[place] = table[at] & _MOST_COUNTED
