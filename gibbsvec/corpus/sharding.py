"""Raw text to one shard of token ids."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from gibbsvec.corpus.read.shard_texts import ShardText
from gibbsvec.corpus.read.wrapping import find_wrapped
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Break, Shard, WordList
from gibbsvec.corpus.text.characters import DIGIT, Splitting, classify, respell
from gibbsvec.corpus.text.custom import Tokenizer, tokenize_lines
from gibbsvec.corpus.text.scanner import find_unclassified, scan
from gibbsvec.corpus.word_table import WordTable, read_only
from gibbsvec.io.files import wrong_encoding


def encode_shard(
    raw: ShardText, settings: TextSettings, tokenizer: Tokenizer | None = None
) -> Shard:
    """The shard of some raw text, which may have no tokens."""
    _check_utf8(raw)
    if tokenizer is not None and not raw.tokenized:
        raw = _apply(tokenizer, raw)
    splitting = Splitting.SPACES if settings.pretokenized else Splitting.TEXT
    if raw.tokenized:
        splitting = Splitting.GIVEN
    is_judged = settings.unwrap is None and splitting is Splitting.TEXT
    wrapped = find_wrapped(raw) if is_judged else np.full(len(raw), bool(settings.unwrap))
    spellings, breaks, document_ends, skipped = _scan(raw, splitting, settings.keep_case, wrapped)
    table = WordTable()
    numbers = table.add(spellings)
    words, word_of = _respell(table.words(), settings.keep_case)
    tokens = word_of.take(numbers)
    is_first = breaks != Break.NONE.value
    is_first[:1] = True
    starts = np.flatnonzero(is_first)
    documents = np.flatnonzero(np.diff(document_ends, prepend=0))
    return Shard(
        words,
        counts=np.bincount(tokens, minlength=len(words)),
        tokens=tokens,
        starts=np.append(starts, len(tokens)).astype(np.int32),
        breaks=breaks[starts],
        metadata=None if raw.metadata is None else raw.metadata.take(documents),
        documents=documents - raw.continued,
        documents_begun=len(raw) - raw.continued,
        skipped=skipped,
        found_wrapped=is_judged and bool(wrapped.any()),
    )


def _check_utf8(raw: ShardText) -> None:
    """Kernels trust a character's first byte for its length, so each file must be valid alone."""
    for file, (start, end) in zip(raw.files or (), pairwise(raw.bounds), strict=False):
        try:
            raw.text[start:end].decode()
        except UnicodeDecodeError as error:
            raise wrong_encoding(file, error) from None
        # UTF-16 with no byte order mark passes for UTF-8 with a NUL after each letter.
        has_nul = raw.text.find(0, start, end) >= 0
        if has_nul and 16 * raw.text.count(0, start, end) > end - start:
            raise wrong_encoding(file)


def _apply(tokenizer: Tokenizer, raw: ShardText) -> ShardText:
    """Rewrite each line as the caller's tokens."""

    def rewrite(start: int, end: int) -> bytes:
        lines = tokenize_lines(tokenizer, raw.text[start:end].decode())
        return "\n".join(map("\0".join, lines)).encode(errors="replace") + b"\0"

    begin, end = raw.keep
    margin = rewrite(0, begin)
    texts = [rewrite(*span) for span in pairwise(raw.bounds.clip(begin, end))]
    whole = ShardText.of([margin + texts[0], *texts[1:]])
    keep = (len(margin), len(whole.text))
    return replace(raw, text=whole.text, bounds=whole.bounds, keep=keep, tokenized=True)


def _scan(
    raw: ShardText, splitting: Splitting, keep_case: bool, wrapped: np.ndarray
) -> tuple[WordList, np.ndarray, np.ndarray, int]:
    text = np.frombuffer(raw.text, np.uint8)
    kinds = _kinds(splitting)
    most_tokens = len(text) // 2 + len(raw)
    codes = np.empty(most_tokens, np.int32)
    for code in set(codes[: find_unclassified(text, kinds, codes)].tolist()):
        kinds[code] = classify(chr(code), splitting)

    letters = np.empty(len(text), np.uint8)
    offsets = np.empty(most_tokens + 1, np.int64)
    breaks = np.empty(most_tokens, np.uint8)
    document_ends = np.empty(len(raw), np.int64)
    skipped = scan(
        text,
        read_only(raw.bounds),
        *raw.keep,
        int(Break.NONE if raw.continued else Break.DOCUMENT),
        kinds,
        _ascii_letters(splitting, keep_case),
        wrapped,
        letters,
        offsets,
        breaks,
        document_ends,
    )
    tokens = document_ends[-1]
    return WordList(letters, offsets[: tokens + 1]), breaks[:tokens], document_ends, skipped


@cache
def _kinds(splitting: Splitting) -> np.ndarray:
    """Each code point's kind, filled in as they are met. Racing threads write the same values."""
    kinds = np.zeros(0x110000, np.uint8)
    kinds[:128] = [classify(chr(code), splitting) for code in range(128)]
    return kinds


@cache
def _ascii_letters(splitting: Splitting, keep_case: bool) -> np.ndarray:
    spellings = np.zeros(256, np.uint8)
    for code in np.flatnonzero(_kinds(splitting)[:128] <= DIGIT):
        spellings[code] = ord(respell(chr(code), keep_case))
    return spellings


def _respell(spellings: WordList, keep_case: bool) -> tuple[WordList, np.ndarray]:
    """The distinct words among distinct spellings, and each spelling's word.

    The scanner has already dealt with ASCII.
    """
    is_ascii = np.maximum.reduceat(spellings.letters, spellings.offsets[:-1]) < 128
    text = spellings.take(np.flatnonzero(~is_ascii)).joined().decode()
    table = WordTable(len(spellings))
    word_of = np.empty(len(spellings), np.int32)
    word_of[is_ascii] = table.add(spellings, np.flatnonzero(is_ascii))
    word_of[~is_ascii] = table.add(WordList.split(respell(text, keep_case).encode()))
    return table.words(), word_of
