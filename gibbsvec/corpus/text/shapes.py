"""The kernels that find where one word ends: compounds, numbers, addresses and emoji.

Each reads valid UTF-8 `text` no further than `end`. A character's kind is `roles[kinds[code]]`.
"""

import numpy as np
from numba import uint64

from gibbsvec.corpus.text import characters as kind
from gibbsvec.corpus.text.splitting import COMPOUNDS, NOTHING
from gibbsvec.corpus.text.utf8 import decode
from gibbsvec.runtime.kernels import kernel_part

LONGEST_COMPOUND = 128  # bytes; past them a chain of words is ended, lest all of it be skipped
LONGEST_MAILBOX = 64  # bytes before an address's @

_CR, _LF, _DOT, _COMMA, _COLON, _SLASH, _PLUS, _HASH, _AT, _AND, _W = b"\r\n.,:/+#@&w"
_IN_MAILBOX, _IN_DOMAIN = tuple(b"._-+%"), tuple(b".-")
_OPENING, _CLOSING, _NOT_IN_URL = tuple(b"(["), tuple(b")]"), tuple(b'<>"`|\\^{}')
_JOINER = ord(kind.EMOJI_JOINER)
_LIGHTEST_SKIN, _DARKEST_SKIN = 0x1F3FB, 0x1F3FF


@kernel_part
def _byte(text: np.ndarray, at: int, end: int) -> int:
    return text[uint64(at)] if at < end else 0


@kernel_part
def peek(
    text: np.ndarray, at: int, end: int, kinds: np.ndarray, roles: np.ndarray
) -> tuple[int, int, int]:
    """The kind and the code of the character at `at`, and where the next begins."""
    if at >= end:
        return kind.NUL, 0, at
    code, after = decode(text, at)
    return roles[kinds[uint64(code)]], code, after


@kernel_part
def _run(
    text: np.ndarray, at: int, end: int, kinds: np.ndarray, roles: np.ndarray, digits: bool
) -> tuple[int, int]:
    """How many digits, or else letters that have case, begin at `at`, and where they end."""
    count = 0
    while True:
        this, _, after = peek(text, at, end, kinds, roles)
        if (this == kind.DIGIT) if digits else (this <= kind.UPPER):
            count += 1
        elif this != kind.MARK or not count:
            return count, at
        at = after


@kernel_part
def is_initial(
    text: np.ndarray, begin: int, end: int, kinds: np.ndarray, roles: np.ndarray
) -> bool:
    """Whether `text[begin:end]` is like "J" or "Dr", whose dot ends no sentence."""
    at, length = begin, 0
    while at < end:
        this, _, at = peek(text, at, end, kinds, roles)
        if this not in (kind.MARK, kind.IGNORED, kind.SOFT_HYPHEN):
            if length == 2 or this != (kind.LOWER if length else kind.UPPER):
                return False
            length += 1
    return True


@kernel_part
def word_end(
    text: np.ndarray,
    begin: int,
    end: int,
    kinds: np.ndarray,
    roles: np.ndarray,
    joins: int,
    unwrap: bool,
    follows_comma: bool,
) -> int:
    """Where the word ends whose first letter or digit is at `begin`."""
    address = 0 if joins == NOTHING else _address_end(text, begin, end, kinds, roles)
    if address:
        return address
    at = part = begin  # a part is a run of letters and digits
    last, follows_initial = kind.NUL, False
    while True:
        this, code, after = peek(text, at, end, kinds, roles)
        if this <= kind.DIGIT or this in (kind.MARK, kind.IGNORED):
            last, at = this if this <= kind.DIGIT else last, after
            continue
        if unwrap and this in (kind.HYPHEN, kind.SOFT_HYPHEN):
            resumed = _after_wrap(text, after, end, kinds, roles)
            coming = peek(text, resumed, end, kinds, roles)[0]
            is_mended = last <= kind.LETTER and coming in (kind.LOWER, kind.LETTER)
            is_own = this == kind.HYPHEN and coming in (kind.UPPER, kind.DIGIT)  # "Anglo-Saxon"
            if is_mended or (is_own and joins == COMPOUNDS):
                at = part = resumed
                follows_initial = False
                continue
        if this == kind.SOFT_HYPHEN:
            at = after
            continue
        while this == kind.UNDERSCORE and _byte(text, after, end) == code:
            after += 1
        coming = peek(text, after, end, kinds, roles)[0]
        in_letters, is_short = last <= kind.LETTER and coming <= kind.LETTER, False
        if this == kind.APOSTROPHE:
            is_joined = in_letters
        elif this == kind.UNDERSCORE:
            is_joined = coming <= kind.DIGIT
        elif joins == NOTHING or at - begin >= LONGEST_COMPOUND:
            return at
        elif last == coming == kind.DIGIT and code in (_DOT, _COLON, _SLASH):
            is_joined = True
        elif last == coming == kind.DIGIT and code == _COMMA:
            # Thousands, or the one comma of a decimal; not a list such as 1,2,3.
            digits, further = _run(text, after, end, kinds, roles, True)
            _, sign, further = peek(text, further, end, kinds, roles)
            goes_on = sign == _COMMA and peek(text, further, end, kinds, roles)[0] == kind.DIGIT
            is_joined, follows_comma = digits == 3 or not (follows_comma or goes_on), True
        elif joins != COMPOUNDS:
            return at
        elif code in (_PLUS, _HASH):
            return _sign_end(text, at, end, last, coming)
        elif code == _DOT:
            letters, further = _run(text, part, end, kinds, roles, False)
            is_short = further == at and letters <= 2
            letters = _run(text, after, end, kinds, roles, False)[0]
            if is_short and follows_initial and not 0 < letters <= 2:
                return after  # as in "U.S.", which keeps its last dot
            # A capital after a longer word begins a sentence whose space was left out.
            is_joined = in_letters and (is_short or last != kind.LOWER or coming != kind.UPPER)
        else:
            is_joined = coming <= kind.DIGIT if this == kind.HYPHEN else code == _AND and in_letters
        if not is_joined or (joins != NOTHING and _is_scheme(text, after, end)):
            return at
        at = part = after
        follows_initial = is_short


@kernel_part
def _sign_end(text: np.ndarray, at: int, end: int, last: int, coming: int) -> int:
    """Take in the signs of "c++", "cd4+" and "c#", but not those of "a+b" or "page#top"."""
    sign, length = text[uint64(at)], 1
    while length < 3 and _byte(text, at + length, end) == sign:
        length += 1
    if length == 1 and coming > kind.SINGLE and (sign == _PLUS or last <= kind.UPPER):
        return at + 1
    return at + 2 if length == 2 and sign == _PLUS else at


@kernel_part
def _after_wrap(text: np.ndarray, at: int, end: int, kinds: np.ndarray, roles: np.ndarray) -> int:
    """Where the next line's text begins, if only white space is left on this one; else `end`."""
    line_ends = 0
    while True:
        this, code, after = peek(text, at, end, kinds, roles)
        if this == kind.LINE_END:
            line_ends += not (code == _LF and text[at - 1] == _CR)
        elif this != kind.SPACE:
            return at if line_ends == 1 else end
        at = after


@kernel_part
def _is_scheme(text: np.ndarray, at: int, end: int) -> bool:
    """Whether something like "https://" begins at `at`."""
    begin = at
    while 0x61 <= _byte(text, at, end) | 0x20 <= 0x7A:
        at += 1
    slashes = _byte(text, at + 1, end) == _byte(text, at + 2, end) == _SLASH
    return at > begin and _byte(text, at, end) == _COLON and slashes


@kernel_part
def _address_end(
    text: np.ndarray, begin: int, end: int, kinds: np.ndarray, roles: np.ndarray
) -> int:
    """Where a URL or an e-mail address that begins at `begin` ends, or 0 if none does."""
    is_web = _byte(text, begin + 3, end) == _DOT
    for at in range(begin, begin + 3):
        is_web &= _byte(text, at, end) | 0x20 == _W
    is_web = is_web and peek(text, begin + 4, end, kinds, roles)[0] <= kind.DIGIT
    if is_web or _is_scheme(text, begin, end):
        return _url_end(text, begin, end, kinds, roles)

    at, dot, has_capital = begin, 0, False
    while at - begin <= LONGEST_MAILBOX:
        this, code, after = peek(text, at, end, kinds, roles)
        if this > kind.DIGIT and this != kind.MARK:
            is_doubled = code == _DOT and dot == at - 1
            if is_doubled or code not in _IN_MAILBOX:
                break
        dot = at if code == _DOT else dot
        has_capital |= this == kind.UPPER
        at = after
    if _byte(text, at, end) == _AT:
        return _domain_end(text, at + 1, end, kinds, roles)
    if _byte(text, at, end) == _SLASH and dot and not has_capital:  # as in "t.co/x"
        letters, further = _run(text, dot + 1, end, kinds, roles, False)
        if letters >= 2 and further == at:
            return _url_end(text, begin, end, kinds, roles)
    return 0


@kernel_part
def _domain_end(text: np.ndarray, at: int, end: int, kinds: np.ndarray, roles: np.ndarray) -> int:
    """Where a name such as "example.org" ends, or 0 if it has no dot."""
    begin, has_dot = at, False
    while True:
        this, code, after = peek(text, at, end, kinds, roles)
        if this > kind.DIGIT and this != kind.MARK:
            coming = peek(text, after, end, kinds, roles)[0]
            if at == begin or code not in _IN_DOMAIN or coming > kind.DIGIT:
                return at if has_dot else 0
            has_dot |= code == _DOT
        at = after


@kernel_part
def _url_end(text: np.ndarray, at: int, end: int, kinds: np.ndarray, roles: np.ndarray) -> int:
    """A URL leaves its last punctuation, and a bracket that it did not open, to the sentence."""
    kept = depth = 0
    while True:
        this, code, after = peek(text, at, end, kinds, roles)
        if this <= kind.DIGIT or this == kind.MARK or code == _SLASH:
            kept = after
        elif code in _OPENING:
            depth += 1
        elif code in _CLOSING and depth:
            kept, depth = after, depth - 1
        elif not 0x20 < code < 0x7F or code in _CLOSING or code in _NOT_IN_URL:
            return kept
        at = after


@kernel_part
def symbol_end(
    text: np.ndarray, at: int, end: int, kinds: np.ndarray, roles: np.ndarray, keeps_runs: bool
) -> int:
    """Where an emoji, a flag, or a character of an unspaced script ends."""
    first, _, at = peek(text, at, end, kinds, roles)
    this, code, after = peek(text, at, end, kinds, roles)
    if first == this == kind.FLAG:
        return after
    is_linked = False
    while True:
        if first == this == kind.EMOJI and (is_linked or _LIGHTEST_SKIN <= code <= _DARKEST_SKIN):
            is_linked = False
        elif this in (kind.IGNORED, kind.SOFT_HYPHEN):
            is_linked |= code == _JOINER
        elif first != kind.SINGLE or not (this == kind.MARK or (keeps_runs and this == first)):
            return at
        at = after
        this, code, after = peek(text, at, end, kinds, roles)
