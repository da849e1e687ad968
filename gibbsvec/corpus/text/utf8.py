"""UTF-8 inside kernels: checking it, decoding it, and tables of what its characters are."""

import threading
import unicodedata

import numpy as np
from numba import int64, uint8, uint64

from gibbsvec.corpus.text import characters as kind
from gibbsvec.corpus.text.characters import classify, respell
from gibbsvec.corpus.text.readings import DOUBTFUL, DOUBTFUL_IN_PAIRS
from gibbsvec.corpus.word_table import read_only
from gibbsvec.runtime.kernels import kernel, kernel_part, load_eight_bytes

HIGH_BITS = np.uint64(0x8080808080808080)
IN_CONTEXT, IN_DOUBT, IN_DOUBT_IF_PAIRED = 1, 2, 4  # bits of `Alphabet.cautions`

_CODE_POINTS = 0x110000
_TWO_BYTE_CODES = range(0x80, 0x800)
_HANGUL_JAMO = range(0x1100, 0x1200)  # letters that compose with the one before, as marks do


class Alphabet:
    """Tables by code point, filled in as characters are met. Untouched pages take no memory."""

    def __init__(self) -> None:
        self.kinds = np.zeros(_CODE_POINTS, np.uint8)
        self.cautions = np.zeros(_CODE_POINTS, np.uint8)
        # Each character's spelling, in lower case and with its case kept.
        self.spellings = np.zeros((2, _CODE_POINTS), np.int32)
        self._lock = threading.Lock()
        self._learn(range(0x80))

    def admit(self, text: np.ndarray) -> bool:
        """Learn the characters of `text`. Kernels must not be given it if this returns False."""
        codes = np.empty(len(text) // 3 + 1, np.int32)
        highest, n_new = _survey(read_only(text), self.kinds, codes)
        if n_new < 0:
            return False
        with self._lock:
            # To learn all of these takes less time than to find which of them occur.
            if highest >= 0x80 and not self.kinds[_TWO_BYTE_CODES[-1]]:
                self._learn(_TWO_BYTE_CODES)
            self._learn(set(codes[:n_new].tolist()))
        return True

    def _learn(self, codes: range | set[int]) -> None:
        for code in codes:
            character = chr(code)
            lower, cased = respell(character, False), respell(character, True)
            caution = IN_DOUBT * (character in DOUBTFUL)
            caution |= IN_DOUBT_IF_PAIRED * (character in DOUBTFUL_IN_PAIRS)
            if len(lower) == len(cased) == 1 and not _depends_on_neighbours(cased):
                self.spellings[:, code] = ord(lower), ord(cased)
            else:
                self.spellings[:, code] = ord("?")
                caution |= IN_CONTEXT
            self.cautions[code] = caution
            self.kinds[code] = classify(character)  # last, since other threads go by it


def _depends_on_neighbours(character: str) -> bool:
    is_mark = unicodedata.category(character)[0] == "M"
    return is_mark or character in "Σ" + kind.LINE_ENDS or ord(character) in _HANGUL_JAMO


# Made at import: if made at first use, two threads could each fill a table of their own.
ALPHABET = Alphabet()


@kernel_part
def decode(text: np.ndarray, at: int) -> tuple[int, int]:
    """The code point at `at`, and where the next begins."""
    code = int64(text[uint64(at)])
    if code < 0x80:
        return code, at + 1
    low = int64(text[uint64(at + 1)] & 0x3F)
    if code < 0xE0:
        return (code & 0x1F) << 6 | low, at + 2
    low = low << 6 | text[uint64(at + 2)] & 0x3F
    if code < 0xF0:
        return (code & 0x0F) << 12 | low, at + 3
    return (code & 0x07) << 18 | low << 6 | text[uint64(at + 3)] & 0x3F, at + 4


@kernel
def _survey(text: np.ndarray, kinds: np.ndarray, found: np.ndarray) -> tuple[int, int]:
    """Put the code points of three bytes or more that have no kind yet into `found`.

    Returns the highest byte, and how many were found, or -1 if `text` is not UTF-8.
    """
    size, highest, is_wrong = len(text), uint8(0), False
    # A byte continues a character exactly if one of the three before it calls for that.
    for at in range(size - 3):
        byte = text[at + 3]
        is_due = (text[at + 2] >= 0xC0) | (text[at + 1] >= 0xE0) | (text[at] >= 0xF0)
        is_wrong |= (is_due != (uint8(byte & 0xC0) == 0x80)) | (uint8(byte & 0xFE) == 0xC0)
        highest = max(highest, byte)
    for step in range(6):  # the same for the first three bytes, and the three past the end
        at, is_due = step if step < 3 else size + step - 3, False
        for back in range(1, 4):
            is_due |= 0 <= at - back < size and text[at - back] >= 0x100 - (0x80 >> back)
        byte = text[at] if at < size else uint8(0)
        is_wrong |= (is_due != (byte & 0xC0 == 0x80)) | (byte & 0xFE == 0xC0)
        highest = max(highest, byte)
    if is_wrong:
        return highest, -1

    at = count = 0
    while at < size and highest >= 0xE0:
        if at + 8 <= size:
            eight = load_eight_bytes(text, at)
            if not eight & eight << uint64(1) & eight << uint64(2) & HIGH_BITS:
                at += 8
                continue
        while at < size and text[uint64(at)] < 0xE0:
            at += 1
        if at < size:
            first = text[uint64(at)]
            code, at = decode(text, at)
            least = 0x10000 if first >= 0xF0 else 0x800
            if first > 0xF4 or not least <= code < _CODE_POINTS or 0xD800 <= code < 0xE000:
                return highest, -1
            if kinds[uint64(code)] == kind.UNKNOWN:
                found[count] = code
                count += 1
    return highest, count
