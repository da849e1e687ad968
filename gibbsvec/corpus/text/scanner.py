"""Finding the words and sentences of valid UTF-8."""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from gibbsvec.corpus.shard import Break, Spans
from gibbsvec.corpus.text import characters as kind
from gibbsvec.corpus.text.shapes import is_initial, peek, symbol_end, word_end
from gibbsvec.corpus.text.splitting import COMPOUNDS, Splitting
from gibbsvec.corpus.text.utf8 import ALPHABET, HIGH_BITS, decode
from gibbsvec.corpus.word_table import read_only
from gibbsvec.runtime.kernels import kernel, kernel_part, load_eight_bytes, lowest_bit

LONGEST_TOKEN = 255  # bytes

_NONE, _SENTENCE, _LINE, _PARAGRAPH = (int(level) for level in Break if level < Break.DOCUMENT)
_CR, _LF, _SPACE, _COMMA, _DOT, _HASH, _AT, _AND, _UNDERSCORE = b"\r\n ,.#@&_"
_CLOSERS = tuple(b',.;:!?)"')  # before white space, each of these ends a plain word
_EACH_BYTE = 0x0101010101010101
# Added to a byte under 0x80, each of these sets its high bit from that character on.
_FROM_A, _PAST_Z, _FROM_0, _PAST_9 = (np.uint64((0x80 - byte) * _EACH_BYTE) for byte in b"a{0:")
_SMALL = np.uint64(0x20 * _EACH_BYTE)


class Tokens(NamedTuple):
    """The tokens of some documents, as they are written."""

    spans: Spans
    starts: np.ndarray  # int32, each sentence's first token, then the number of tokens
    breaks: np.ndarray  # uint8 `Break` before each sentence
    pauses: np.ndarray  # int32, the tokens after other punctuation, where compounds are kept
    document_ends: np.ndarray  # int64, the tokens so far after each document
    skipped: int  # tokens left out for their length


def scan(
    documents: Spans,
    splitting: Splitting,
    wrapped: np.ndarray | bool = True,
    keep: tuple[int, int] | None = None,
    opening: Break = Break.DOCUMENT,
    longest: int = LONGEST_TOKEN,
) -> Tokens:
    """The tokens that begin in the range `keep` of a text that the `alphabet` has admitted.

    Each document begins with the break `opening`. Lines are joined in those that are `wrapped`.
    """
    size = int((documents.ends - documents.starts).sum())
    # Two tokens of one byte each are never neighbours, unless punctuation is a token too.
    most = size if splitting.roles[kind.OTHER] == kind.SINGLE else size // 2 + len(documents)
    # In one piece, which the allocator keeps for the next shard. Several it would return to the
    # system, and their pages would be cleared again each time.
    starts, ends, rest = np.empty((3, most + 1), np.int64)
    sentences, pauses = rest.view(np.int32).reshape(2, -1)
    breaks, document_ends = np.empty(most, np.uint8), np.empty(len(documents), np.int64)
    count, n_sentences, n_pauses, skipped = _scan(
        *map(read_only, (documents.letters, documents.starts, documents.ends)),
        np.full(len(documents), wrapped),
        *(keep or (0, len(documents.letters))),
        int(opening),
        longest,
        ALPHABET.kinds,
        *splitting,
        *(starts, ends, sentences, breaks, pauses, document_ends),
    )
    sentences[n_sentences] = count
    return Tokens(
        Spans(documents.letters, starts[:count], ends[:count]),
        sentences[: n_sentences + 1].copy(),
        breaks[:n_sentences].copy(),
        pauses[:n_pauses].copy(),
        document_ends,
        skipped,
    )


@kernel_part
def _ascii_run(eight: int) -> int:
    """How many of eight bytes, from the first on, are ASCII letters or digits."""
    low = eight & ~HIGH_BITS
    letters = ((low | _SMALL) + _FROM_A) & ~((low | _SMALL) + _PAST_Z)
    digits = (low + _FROM_0) & ~(low + _PAST_9)
    return int64(lowest_bit((~(letters | digits) | eight) & HIGH_BITS) >> uint64(3))


@kernel_part
def _letters_end(
    text: np.ndarray, at: int, end: int, space: int, kinds: np.ndarray, roles: np.ndarray
) -> int:
    """Where the run of letters and digits that begins at `at` ends."""
    if text[uint64(at)] < 0x80 and at + 16 <= end:
        run = _ascii_run(load_eight_bytes(text, at))
        at += run + (_ascii_run(load_eight_bytes(text, at + 8)) & -(run >> 3))
    while at < end and text[uint64(at)] != space:
        code, after = decode(text, at)
        if roles[kinds[uint64(code)]] > kind.DIGIT:
            break
        at = after
    return at


@kernel_part
def _needs_rules(text: np.ndarray, at: int, end: int, space: int) -> bool:
    """Whether a word might go on past a run of letters that ends at `at`. Few do."""
    if at == end or text[uint64(at)] in (space, _LF):
        return False
    return not (text[uint64(at)] in _CLOSERS and at + 1 < end and text[uint64(at + 1)] <= _SPACE)


@kernel_part
def _tag_letters(
    text: np.ndarray, at: int, start: int, end: int, kinds: np.ndarray, roles: np.ndarray
) -> int:
    """Where the letters begin of a hashtag or @name whose sign is at `at`, or 0 if it is none."""
    if at > start and text[at - 1] in (int64(text[at]), _AND):  # "##Heading", "&#x27;"
        return 0
    at += 1
    while at < end and text[at] == _UNDERSCORE:
        at += 1
    return at if peek(text, at, end, kinds, roles)[0] <= kind.LETTER else 0


@kernel
def _scan(
    text: np.ndarray,
    document_starts: np.ndarray,
    document_stops: np.ndarray,
    wrapped: np.ndarray,
    keep_from: int,
    keep_to: int,
    opening: int,
    longest: int,
    kinds: np.ndarray,
    roles: np.ndarray,
    joins: int,
    keeps_runs: bool,
    starts: np.ndarray,
    ends: np.ndarray,
    sentences: np.ndarray,
    breaks: np.ndarray,
    pauses: np.ndarray,
    document_ends: np.ndarray,
) -> tuple[int, int, int, int]:
    """Fill the last six arrays. Returns how many tokens, sentences, pauses and skipped tokens."""
    count = n_sentences = n_pauses = skipped = 0
    space = _SPACE if roles[kind.SPACE] == kind.SPACE else 0  # what usually parts two tokens
    for document in range(len(wrapped)):
        at = start = document_starts[document]
        end = document_stops[document]
        before, unwrap = opening, wrapped[document]
        line_ends, begin, last_end = 0, -1, -1
        stop = spaced_stop = weak_stop = pause = has_capital = False
        while at < end:
            code, after = decode(text, at)
            first = roles[kinds[uint64(code)]]
            letters = at
            if code in (_HASH, _AT) and joins == COMPOUNDS and at != last_end:
                letters = _tag_letters(text, at, start, end, kinds, roles)
                first = kind.LETTER if letters else first
            if first > kind.FLAG:
                if first >= kind.IGNORED:
                    spaced_stop |= stop and first in (kind.SPACE, kind.LINE_END)
                    if first == kind.LINE_END:
                        line_ends += not (code == _LF and at > start and text[at - 1] == _CR)
                elif first == kind.HARD_STOP:
                    before = max(before, _SENTENCE)
                elif first != kind.DOT or at != last_end:
                    stop |= first in (kind.DOT, kind.SOFT_STOP)
                    pause = True
                elif not is_initial(text, begin, at, kinds, roles):
                    stop = pause = True
                at = after
                continue
            if at >= keep_to:
                break

            if line_ends > 1:
                before = max(before, _PARAGRAPH)
            elif line_ends == 1 and not unwrap:
                before = max(before, _LINE)
            elif (spaced_stop and not (first == kind.LOWER and has_capital)) or (
                weak_stop and first == kind.UPPER and at > last_end and not pause
            ):
                before = max(before, _SENTENCE)
            has_capital = (first == kind.UPPER) | (has_capital & (before == _NONE))

            begin, weak_stop = at, False
            if first > kind.DIGIT:
                at = symbol_end(text, at, end, kinds, roles, keeps_runs)
            else:
                at = _letters_end(text, letters, end, space, kinds, roles)
                if _needs_rules(text, at, end, space):
                    follows_comma = begin > start and text[begin - 1] == _COMMA
                    at = word_end(text, letters, end, kinds, roles, joins, unwrap, follows_comma)
                    # "p.m." ends a sentence before a capital, but "U.S." does not.
                    weak_stop = joins == COMPOUNDS and first == kind.LOWER and text[at - 1] == _DOT
            if at - begin > longest:
                skipped += begin >= keep_from
            else:
                if begin >= keep_from:
                    starts[uint64(count)], ends[uint64(count)] = begin, at
                    sentences[uint64(n_sentences)] = pauses[uint64(n_pauses)] = count
                    breaks[uint64(n_sentences)] = before
                    n_sentences += (before != _NONE) | (count == 0)
                    n_pauses += pause & (before == _NONE) & (joins == COMPOUNDS)
                    count += 1
                before = _NONE
            last_end, line_ends = at, 0
            stop = spaced_stop = pause = False

            # The usual case, in a loop of its own for speed: plain words, one space apart.
            limit = min(end, keep_to) if count and before == _NONE and not weak_stop else 0
            while at + 1 < limit and text[uint64(at)] == space:
                after = _letters_end(text, at + 1, end, space, kinds, roles)
                if not 0 < after - at - 1 <= longest or _needs_rules(text, after, end, space):
                    break
                begin, at, last_end = at + 1, after, after
                has_capital |= roles[kinds[uint64(decode(text, begin)[0])]] == kind.UPPER
                starts[uint64(count)], ends[uint64(count)] = begin, at
                count += 1
        document_ends[document] = count
    return count, n_sentences, n_pauses, skipped
