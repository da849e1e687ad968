"""One block of text to one shard."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from gibbsvec.corpus.blocks import Block
from gibbsvec.corpus.characters import DIGIT, Splitting, classify, respell
from gibbsvec.corpus.files import wrong_encoding
from gibbsvec.corpus.scanner import find_unclassified, scan
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Break, Shard, WordList
from gibbsvec.corpus.tokenizer import Tokenizer, tokenize_lines
from gibbsvec.corpus.word_table import WordTable, read_only
from gibbsvec.corpus.wrapping import find_wrapped


def encode_block(block: Block, settings: TextSettings, tokenizer: Tokenizer | None = None) -> Shard:
    """The block's shard, which may have no tokens."""
    _check_utf8(block)
    if tokenizer is not None and not block.tokenized:
        block = _apply(tokenizer, block)
    splitting = Splitting.SPACES if settings.pretokenized else Splitting.TEXT
    if block.tokenized:
        splitting = Splitting.GIVEN
    is_judged = settings.unwrap is None and splitting is Splitting.TEXT
    wrapped = find_wrapped(block) if is_judged else np.full(len(block), bool(settings.unwrap))
    spellings, breaks, document_ends, skipped = _scan(block, splitting, settings.keep_case, wrapped)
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
        metadata=None if block.metadata is None else block.metadata.take(documents),
        documents=documents - block.continued,
        documents_begun=len(block) - block.continued,
        skipped=skipped,
        found_wrapped=is_judged and bool(wrapped.any()),
    )


def _check_utf8(block: Block) -> None:
    """Kernels trust a character's first byte for its length, so each file must be valid alone."""
    for file, (start, end) in zip(block.files or (), pairwise(block.bounds), strict=False):
        try:
            block.text[start:end].decode()
        except UnicodeDecodeError as error:
            raise wrong_encoding(file, error) from None
        # UTF-16 with no byte order mark passes for UTF-8 with a NUL after each letter.
        has_nul = block.text.find(0, start, end) >= 0
        if has_nul and 16 * block.text.count(0, start, end) > end - start:
            raise wrong_encoding(file)


def _apply(tokenizer: Tokenizer, block: Block) -> Block:
    """Rewrite each line as the caller's tokens."""

    def rewrite(start: int, end: int) -> bytes:
        lines = tokenize_lines(tokenizer, block.text[start:end].decode())
        return "\n".join(map("\0".join, lines)).encode(errors="replace") + b"\0"

    begin, end = block.keep
    margin = rewrite(0, begin)
    texts = [rewrite(*span) for span in pairwise(block.bounds.clip(begin, end))]
    whole = Block.of([margin + texts[0], *texts[1:]])
    keep = (len(margin), len(whole.text))
    return replace(block, text=whole.text, bounds=whole.bounds, keep=keep, tokenized=True)


def _scan(
    block: Block, splitting: Splitting, keep_case: bool, wrapped: np.ndarray
) -> tuple[WordList, np.ndarray, np.ndarray, int]:
    text = np.frombuffer(block.text, np.uint8)
    kinds = _kinds(splitting)
    most_tokens = len(text) // 2 + len(block)
    codes = np.empty(most_tokens, np.int32)
    for code in set(codes[: find_unclassified(text, kinds, codes)].tolist()):
        kinds[code] = classify(chr(code), splitting)

    letters = np.empty(len(text), np.uint8)
    offsets = np.empty(most_tokens + 1, np.int64)
    breaks = np.empty(most_tokens, np.uint8)
    document_ends = np.empty(len(block), np.int64)
    skipped = scan(
        text,
        read_only(block.bounds),
        *block.keep,
        int(Break.NONE if block.continued else Break.DOCUMENT),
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
