"""A compiled hash table that numbers distinct words."""

import numpy as np
from numba import int64, uint64

from gibbsvec.corpus.hashing import scramble
from gibbsvec.corpus.shard import Spans, WordList
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.kernels import kernel, kernel_part, load_eight_bytes, prefetch

MOST_WORDS = 2**30

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LONG = np.uint64(1 << 63)
# For each length up to 16, the bytes of a word that lie in its first eight, and in its next eight.
_LOW_BYTES = np.array([(1 << 8 * min(length, 8)) - 1 for length in range(17)], np.uint64)
_HIGH_BYTES = np.append(np.zeros(8, np.uint64), _LOW_BYTES[:9])
_BATCH = 64  # words whose slots are fetched from memory together


def read_only(array: np.ndarray) -> np.ndarray:
    """Numba compiles a kernel again for read-only arrays, so inputs are always given as such."""
    view = array.view()
    view.flags.writeable = False
    return view


class WordTable:
    """Numbers words in the order in which they are first added."""

    def __init__(self, capacity: int = 1 << 16, letters: int | None = None) -> None:
        self._allocate(capacity, 24 * capacity if letters is None else letters)

    @classmethod
    def of(cls, words: WordList) -> "WordTable":
        table = cls(len(words), len(words.letters))
        table.add(words)
        return table

    def __len__(self) -> int:
        return self._count

    def add(self, words: WordList | Spans) -> np.ndarray:
        """The int32 number of each word. New words get the next ones."""
        spans = words.spans if isinstance(words, WordList) else words
        numbers = np.empty(len(spans), np.int32)
        done = 0
        while (done := self._run(spans, done, numbers, True)) < len(numbers):
            known = self.words()
            needed = len(known.letters) + int(spans.ends[done] - spans.starts[done])
            self._allocate(max(2 * len(known), len(self._offsets)), 2 * needed)
            self.add(known)
        return numbers

    def find(self, words: WordList | Spans) -> np.ndarray:
        """The int32 number of each word, or -1. Threads may call this at once."""
        numbers = np.empty(len(words), np.int32)
        self._run(words.spans if isinstance(words, WordList) else words, 0, numbers, False)
        return numbers

    def words(self) -> WordList:
        offsets = self._offsets[: self._count + 1].copy()
        return WordList(self._letters[: offsets[-1]].copy(), offsets)

    def hashes(self) -> np.ndarray:
        """A uint32 for each word that is the same in every table."""
        low, high = self._keys[: 2 * self._count].reshape(-1, 2).T
        return scramble(low ^ scramble(high)).astype(np.uint32)

    def _allocate(self, capacity: int, letters: int) -> None:
        if capacity > MOST_WORDS:
            raise InputError(f"more than {MOST_WORDS // 2:,} distinct words; raise --min-count")
        self._count = 0
        self._slots = np.full(2 << capacity.bit_length(), -1, np.int32)
        self._keys = np.empty(2 * capacity, np.uint64)
        self._offsets = np.zeros(capacity + 1, np.int64)
        self._letters = np.empty(letters + 16, np.uint8)

    def _run(self, spans: Spans, first: int, numbers: np.ndarray, add: bool) -> int:
        table = self._slots, self._keys, self._letters, self._offsets, self._count
        words = map(read_only, (spans.letters, spans.starts, spans.ends))
        done, self._count = _look_up(*table, *words, first, numbers, add)
        return done


def distinct(words: WordList | Spans) -> tuple[WordList, np.ndarray]:
    """The distinct words, in the order in which they first occur, and each word's index there."""
    table = WordTable(min(len(words), 1 << 16))
    numbers = table.add(words)
    return table.words(), numbers


@kernel_part
def _short_key(text: np.ndarray, start: int, length: int) -> tuple[int, int]:
    """A word of up to 15 bytes is its own key, so most look-ups compare no letters."""
    low = load_eight_bytes(text, start) & _LOW_BYTES[uint64(length)]
    high = load_eight_bytes(text, start + 8) & _HIGH_BYTES[uint64(length)]
    return low, high | uint64(length) << uint64(56)


@kernel_part
def _key(text: np.ndarray, start: int, length: int) -> tuple[int, int]:
    """The key of a long word, or of one too near the end of `text` to be read in one piece."""
    low = high = uint64(0)
    if length < 16:
        for place in range(length):
            byte = uint64(text[start + place]) << uint64(8 * place % 64)
            low, high = (low | byte, high) if place < 8 else (low, high | byte)
        return low, high | uint64(length) << uint64(56)
    place = 8
    while place < length:
        high *= _MIXER
        high ^= (high >> uint64(29)) ^ load_eight_bytes(text, start + min(place, length - 8))
        place += 8
    return load_eight_bytes(text, start), high | _LONG


@kernel_part
def _are_equal(
    text: np.ndarray, start: int, end: int, letters: np.ndarray, known: int, known_end: int
) -> bool:
    """Whether two long words, which begin with the same eight bytes, are the same."""
    if end - start != known_end - known:
        return False
    differ = load_eight_bytes(text, end - 8) ^ load_eight_bytes(letters, known_end - 8)
    place = 8
    while place < end - start - 8 and not differ:
        differ |= load_eight_bytes(text, start + place) ^ load_eight_bytes(letters, known + place)
        place += 8
    return not differ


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
    first: int,
    numbers: np.ndarray,
    add: bool,
) -> tuple[int, int]:
    """Fill `numbers` from `first` until the table is full. Returns how far, and the new count.

    Indices are unsigned, since those need no check for wrapping around.
    """
    last_slot, one, two = uint64(len(slots) - 1), uint64(1), uint64(2)
    batch = np.empty(3 * _BATCH, np.uint64)  # each word's key and slot
    for begin in range(first, len(starts), _BATCH):
        words = range(uint64(begin), uint64(min(begin + _BATCH, len(starts))))
        for word in words:
            start, length = starts[word], ends[word] - starts[word]
            if (length < 16) & (start + 16 <= len(text)):
                low, high = _short_key(text, start, length)
            else:
                low, high = _key(text, start, length)
            mixed = low * _MIXER ^ high
            slot = (mixed ^ mixed >> uint64(32)) * _MIXER >> uint64(32) & last_slot
            at = word % uint64(_BATCH) * uint64(3)
            batch[at], batch[at + one], batch[at + two] = low, high, slot
            prefetch(slots, slot)
        if count > 1 << 16:
            for at in range(len(words)):
                prefetch(keys, 2 * slots[batch[3 * at + 2]])
        for word in words:
            at = word % uint64(_BATCH) * uint64(3)
            low, high, slot = batch[at], batch[at + one], batch[at + two]
            while True:
                number = slots[slot]
                if number < 0:
                    break
                at = uint64(number)
                if not (keys[two * at] ^ low) | (keys[two * at + one] ^ high) and (
                    not high & _LONG
                    or _are_equal(
                        text, starts[word], ends[word], letters, offsets[at], offsets[at + one]
                    )
                ):
                    break
                slot = slot + one & last_slot
            if number < 0 and add:
                at, length = uint64(count), ends[word] - starts[word]
                end = offsets[at]
                if count + 1 == len(offsets) or end + length + 16 > len(letters):
                    return int64(word), count
                if high & _LONG:
                    for place in range(length):
                        letters[uint64(end + place)] = text[uint64(starts[word] + place)]
                else:  # without a loop of unforeseeable length
                    for place in range(8):
                        letters[uint64(end + place)] = low >> uint64(8 * place)
                    for place in range(8):
                        letters[uint64(end + 8 + place)] = high >> uint64(8 * place)
                keys[two * at], keys[two * at + one] = low, high
                slots[slot], offsets[at + one] = count, end + length
                number = count
                count += 1
            numbers[word] = number
    return len(starts), count
