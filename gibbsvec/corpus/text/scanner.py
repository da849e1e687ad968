"""The kernels that find words and sentences in valid UTF-8."""

import numpy as np
from numba import int64, uint64

from gibbsvec.corpus.shard import Break
from gibbsvec.corpus.text import characters as kind
from gibbsvec.runtime.kernels import kernel, load_eight_bytes

LONGEST_TOKEN = 255  # bytes

_NONE, _SENTENCE, _LINE, _PARAGRAPH = (int(level) for level in Break if level < Break.DOCUMENT)
_CR, _LF = b"\r\n"
_HIGH_BITS = np.uint64(0x8080808080808080)


@kernel
def _decode(text: np.ndarray, at: int) -> tuple[int, int]:
    """The code point at `at`, and where the next begins."""
    code = int64(text[uint64(at)])
    if code < 0x80:
        return code, at + 1
    width = 2 + (code >= 0xE0) + (code >= 0xF0)
    code &= 0x7F >> width
    for place in range(1, width):
        code = code << 6 | text[uint64(at + place)] & 0x3F
    return code, at + width


@kernel
def find_unclassified(text: np.ndarray, kinds: np.ndarray, found: np.ndarray) -> int:
    """Put the code points of `text` that have no kind yet into `found`, and return how many."""
    at = count = 0
    while at < len(text):
        if at + 8 <= len(text) and not load_eight_bytes(text, at) & _HIGH_BITS:
            at += 8
            continue
        code, at = _decode(text, at)
        if kinds[code] == kind.UNKNOWN:
            found[count] = code
            count += 1
    return count


@kernel
def _after_wrap(text: np.ndarray, at: int, end: int, kinds: np.ndarray) -> int:
    """Where a word hyphenated just before `at` goes on, on the next line; else -1."""
    line_ends = 0
    while at < end:
        code, after = _decode(text, at)
        if kinds[code] == kind.LINE_END:
            line_ends += not (code == _LF and text[at - 1] == _CR)
        elif kinds[code] != kind.SPACE:
            return at if line_ends == 1 and kinds[code] in (kind.LOWER, kind.LETTER) else -1
        at = after
    return -1


@kernel
def scan(
    text: np.ndarray,
    bounds: np.ndarray,
    keep_from: int,
    keep_to: int,
    opening: int,
    kinds: np.ndarray,
    ascii_letters: np.ndarray,
    wrapped: np.ndarray,
    letters: np.ndarray,
    offsets: np.ndarray,
    breaks: np.ndarray,
    document_ends: np.ndarray,
) -> int:
    """Copy the tokens that begin in `text[keep_from:keep_to]` to `letters` and `offsets`.

    Documents lie between `bounds`, and each begins with the break `opening`. `ascii_letters` maps
    each byte that is a whole letter or digit to its spelling, and other bytes to 0. Lines are
    joined in the documents that are `wrapped`. `breaks` gets the break before each token, and
    `document_ends` the tokens so far after each document. Returns the number of tokens skipped for
    their length.
    """
    tokens = skipped = size = offsets[0] = 0
    for document in range(len(bounds) - 1):
        at, end = bounds[document], bounds[document + 1]
        before, unwrap = opening, wrapped[document]
        line_ends, abbreviation_end = 0, -1
        stop = spaced_stop = has_capital = False
        while at < end:
            code, after = _decode(text, at)
            first = kinds[uint64(code)]
            if first > kind.SINGLE:
                if first == kind.SPACE:
                    spaced_stop |= stop
                elif first == kind.LINE_END:
                    spaced_stop |= stop
                    line_ends += not (code == _LF and at > 0 and text[at - 1] == _CR)
                elif first == kind.HARD_STOP:
                    before = max(before, _SENTENCE)
                elif first == kind.SOFT_STOP or (first == kind.DOT and at != abbreviation_end):
                    stop = True
                at = after
                continue
            if at >= keep_to:
                break

            if line_ends > 1:
                before = max(before, _PARAGRAPH)
            elif line_ends == 1 and not unwrap:
                before = max(before, _LINE)
            elif spaced_stop and not (first == kind.LOWER and has_capital):
                before = max(before, _SENTENCE)
            has_capital = (first == kind.UPPER) | (has_capital & (before == _NONE))

            begin, word = at, size
            last, length = first, 0
            while at < end:
                if first != kind.SINGLE:
                    run = at
                    while at < end and ascii_letters[text[uint64(at)]]:
                        letters[uint64(size)] = ascii_letters[text[uint64(at)]]
                        size += 1
                        at += 1
                    if at > run:
                        last, length = kinds[text[uint64(at - 1)]], length + at - run
                    if at == end:
                        break
                code, after = _decode(text, at)
                this = kinds[uint64(code)]
                if this >= kind.SPACE:
                    break
                in_letters = first != kind.SINGLE and last <= kind.LETTER
                if unwrap and in_letters and this in (kind.HYPHEN, kind.SOFT_HYPHEN):
                    resumed = _after_wrap(text, after, end, kinds)
                    if resumed >= 0:
                        at = resumed
                        continue
                if at == begin or (this <= kind.DIGIT and first != kind.SINGLE):
                    last, length = this, length + 1
                elif this in (kind.IGNORED, kind.SOFT_HYPHEN):
                    at = after
                    continue
                elif this == kind.JOINER and in_letters and after < end:
                    if kinds[_decode(text, after)[0]] > kind.LETTER:
                        break
                elif this != kind.MARK:
                    break
                while at < after:
                    letters[uint64(size)] = text[uint64(at)]
                    size += 1
                    at += 1

            # "J." and "Dr." end no sentence.
            is_short = (length == 1) | ((length == 2) & (last == kind.LOWER))
            abbreviation_end = at if (first == kind.UPPER) & is_short else -1
            line_ends = 0
            stop = spaced_stop = False
            if size - word > LONGEST_TOKEN:
                skipped += begin >= keep_from
                size = word
                continue
            if begin < keep_from:
                size = word
            else:
                breaks[uint64(tokens)] = before
                tokens += 1
                offsets[uint64(tokens)] = size
            before = _NONE
        document_ends[document] = tokens
    return skipped
