"""A compiled hash table that numbers distinct words."""

import numpy as np
from numba import uint64

from gibbsvec.corpus.shard import WordList
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.kernels import kernel, load_eight_bytes

MOST_WORDS = 2**30

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LONG = np.uint64(1 << 63)


def read_only(array: np.ndarray) -> np.ndarray:
    """Numba compiles a kernel again for read-only arrays, so inputs are always given as such."""
    view = array.view()
    view.flags.writeable = False
    return view


class WordTable:
    """Numbers words in the order in which they are first added."""

    def __init__(self, capacity: int = 1 << 16) -> None:
        self._allocate(capacity, 12 * capacity)

    def __len__(self) -> int:
        return self._count

    def add(self, words: WordList, picks: np.ndarray | None = None) -> np.ndarray:
        """The int32 number of each word, or of those at `picks`. New words get the next ones."""
        starts, ends = words.offsets[:-1], words.offsets[1:]
        if picks is not None:
            starts, ends = starts[picks], ends[picks]
        numbers = np.empty(len(starts), np.int32)
        done = 0
        while True:
            done += self._run(words.letters, starts[done:], ends[done:], numbers[done:], True)
            if done == len(numbers):
                return numbers
            known = self.words()
            needed = len(known.letters) + int(ends[done] - starts[done])
            self._allocate(max(2 * len(known), len(self._keys)), 2 * needed)
            self.add(known)

    def find(self, words: WordList) -> np.ndarray:
        """The int32 number of each word, or -1. Threads may call this at once."""
        numbers = np.empty(len(words), np.int32)
        self._run(words.letters, words.offsets[:-1], words.offsets[1:], numbers, False)
        return numbers

    def words(self) -> WordList:
        offsets = self._offsets[: self._count + 1].copy()
        return WordList(self._letters[: offsets[-1]].copy(), offsets)

    def _allocate(self, capacity: int, letters: int) -> None:
        if capacity > MOST_WORDS:
            raise InputError(f"more than {MOST_WORDS // 2:,} distinct words; raise --min-count")
        self._count = 0
        self._slots = np.full(2 << capacity.bit_length(), -1, np.int32)
        self._keys = np.empty(capacity, np.uint64)
        self._offsets = np.zeros(capacity + 1, np.int64)
        self._letters = np.empty(letters, np.uint8)

    def _run(
        self, text: np.ndarray, starts: np.ndarray, ends: np.ndarray, out: np.ndarray, add: bool
    ) -> int:
        table = self._slots, self._keys, self._letters, self._offsets, self._count
        done, self._count = _look_up(*table, *map(read_only, (text, starts, ends)), out, add)
        return done


@kernel
def _head(text: np.ndarray, start: int, length: int) -> int:
    """The first seven bytes, or fewer, of `text[start:start + length]` as one number."""
    length = min(length, 7)
    if start + 8 <= len(text):
        return load_eight_bytes(text, start) & ((uint64(1) << uint64(8 * length)) - uint64(1))
    head = uint64(0)
    for place in range(length):
        head |= uint64(text[start + place]) << uint64(8 * place)
    return head


@kernel
def _look_up(
    slots: np.ndarray,
    keys: np.ndarray,
    letters: np.ndarray,
    offsets: np.ndarray,
    count: int,
    text: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    numbers: np.ndarray,
    add: bool,
) -> tuple[int, int]:
    """Fill `numbers` until the table is full. Returns how many, and the table's new count.

    A word of up to seven bytes is its own key, so most look-ups compare no letters.
    """
    last_slot = uint64(len(slots) - 1)
    for word in range(len(starts)):
        start = starts[word]
        length = ends[word] - start
        key = _head(text, start, length) | uint64(length) << uint64(56)
        if length > 7:
            for place in range(7, length, 7):
                key *= _MIXER
                key ^= (key >> uint64(29)) ^ _head(text, start + place, length - place)
            key |= _LONG
        slot = ((key ^ key >> uint64(32)) * _MIXER) >> uint64(32)
        while True:
            slot &= last_slot
            number = slots[slot]
            if number < 0:
                break
            if keys[uint64(number)] == key:
                if length <= 7:
                    break
                known = offsets[number]
                if offsets[number + 1] - known == length:
                    differ = load_eight_bytes(text, start + length - 8) ^ load_eight_bytes(
                        letters, known + length - 8
                    )
                    for place in range(0, length - 8, 8):
                        ours = load_eight_bytes(letters, known + place)
                        differ |= ours ^ load_eight_bytes(text, start + place)
                    if not differ:
                        break
            slot += uint64(1)
        if number < 0 and add:
            end = offsets[count]
            if count == len(keys) or end + length > len(letters):
                return word, count
            for place in range(length):
                letters[uint64(end + place)] = text[uint64(start + place)]
            slots[slot], keys[count], offsets[count + 1] = count, key, end + length
            number = count
            count += 1
        numbers[word] = number
    return len(starts), count
