"""Many words at once, brought from how they are written to the spelling that is kept."""

from itertools import chain

import numpy as np
from numba import uint64

from gibbsvec.corpus.shard import Spans, WordList
from gibbsvec.corpus.text.characters import respell
from gibbsvec.corpus.text.readings import forms_of
from gibbsvec.corpus.text.utf8 import (
    ALPHABET,
    IN_CONTEXT,
    IN_DOUBT,
    IN_DOUBT_IF_PAIRED,
    decode,
)
from gibbsvec.corpus.word_table import read_only
from gibbsvec.runtime.kernels import kernel


def respell_all(written: Spans, keep_case: bool) -> tuple[Spans, np.ndarray]:
    """`respell` for each word of an admitted text, and which words may have other `readings`.

    A table does the work, except for the words with a character whose spelling is not its own
    affair, such as a combining accent.
    """
    letters = np.empty(2 * int((written.ends - written.starts).sum()), np.uint8)
    offsets, cautions = np.zeros(len(written) + 1, np.int64), np.empty(len(written), np.uint8)
    _respell(
        *map(read_only, (written.letters, written.starts, written.ends)),
        *(ALPHABET.spellings[int(bool(keep_case))], ALPHABET.cautions),
        *(letters, offsets, cautions),
    )
    spelt = WordList(letters[: offsets[-1]], offsets).spans
    if len(hard := np.flatnonzero(cautions & IN_CONTEXT)):
        text = written.select(hard).gather().joined().decode()
        redone = WordList.split(respell(text, keep_case).encode())
        starts, ends = spelt.starts.copy(), spelt.ends.copy()
        starts[hard], ends[hard] = offsets[-1] + [redone.offsets[:-1], redone.offsets[1:]]
        spelt = Spans(np.concatenate([spelt.letters, redone.letters]), starts, ends)
    return spelt, (cautions & IN_DOUBT).astype(bool)


def all_readings(written: WordList, keep_case: bool) -> tuple[Spans, np.ndarray]:
    """The `readings` of each word, and where each word's begin."""
    forms = [forms_of(spelling, keep_case) for spelling in written.strings()]
    listed = WordList.split("\0".join(chain(*forms, [""])).encode())
    ALPHABET.admit(listed.letters)
    return respell_all(listed.spans, keep_case)[0], np.cumsum([0, *map(len, forms)])[:-1]


@kernel
def _respell(
    text: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    spellings: np.ndarray,
    character_cautions: np.ndarray,
    letters: np.ndarray,
    offsets: np.ndarray,
    cautions: np.ndarray,
) -> None:
    size = 0
    for word in range(len(starts)):
        at, end = starts[word], ends[word]
        seen = paired = last = 0
        while at < end:
            code, at = decode(text, at)
            caution = character_cautions[uint64(code)]
            seen, paired, last = seen | caution, paired | caution & last, caution
            code = spellings[uint64(code)]
            if code < 0x80:
                letters[uint64(size)] = code
                size += 1
                continue
            width = 2 + (code >= 0x800) + (code >= 0x10000)
            for place in range(width - 1, 0, -1):
                letters[uint64(size + place)] = 0x80 | code & 0x3F
                code >>= 6
            letters[uint64(size)] = 0xF00 >> width | code
            size += width
        offsets[word + 1] = size
        cautions[word] = seen | IN_DOUBT * (paired & IN_DOUBT_IF_PAIRED > 0)
