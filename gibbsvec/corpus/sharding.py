"""Raw text to one shard of token ids."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from gibbsvec.corpus.read.shard_texts import ShardText
from gibbsvec.corpus.read.wrapping import find_wrapped
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Break, Doubts, Shard, Spans, WordList
from gibbsvec.corpus.text.custom import Tokenizer, tokenize_lines
from gibbsvec.corpus.text.renumbering import renumber
from gibbsvec.corpus.text.scanner import LONGEST_TOKEN, Tokens, scan
from gibbsvec.corpus.text.spelling import respell_all
from gibbsvec.corpus.text.splitting import GIVEN, SPACES, Splitting, corpus_splitting
from gibbsvec.corpus.text.utf8 import ALPHABET
from gibbsvec.corpus.word_table import distinct
from gibbsvec.io.files import wrong_encoding
from gibbsvec.runtime.errors import InputError


def encode_shard(
    raw: ShardText, settings: TextSettings, tokenizer: Tokenizer | None = None
) -> Shard:
    """The shard of some raw text, which may have no tokens."""
    if tokenizer is not None and settings.split_compounds:
        raise InputError("a tokenizer's words are not split further; drop --split-compounds")
    splitting = corpus_splitting(settings)
    found, found_wrapped = scan_text(raw, splitting, settings.unwrap, tokenizer)
    written, numbers = distinct(found.spans)
    spelt, in_doubt = written.spans, np.zeros(len(written), bool)
    if not settings.ids:
        spelt, in_doubt = respell_all(spelt, settings.keep_case)
    words, word_of = distinct(spelt)
    tokens, counts, _ = renumber(numbers, word_of, len(words))
    documents = np.flatnonzero(np.diff(found.document_ends, prepend=0))
    return Shard(
        words,
        counts=counts,
        tokens=tokens,
        starts=found.starts,
        breaks=found.breaks,
        metadata=None if raw.metadata is None else raw.metadata.take(documents),
        documents=documents - raw.continued,
        documents_begun=len(raw) - raw.continued,
        skipped=found.skipped,
        found_wrapped=found_wrapped,
        pauses=found.pauses,
        doubts=_doubts(written, numbers, in_doubt),
    )


def scan_text(
    raw: ShardText,
    splitting: Splitting,
    unwrap: bool | None,
    tokenizer: Tokenizer | None = None,
    longest: int = LONGEST_TOKEN,
) -> tuple[Tokens, bool]:
    """The tokens of some raw text, and whether lines were joined without being asked for.

    `splitting` applies unless the caller has split the text, or gives a `tokenizer`.
    """
    check_text(raw)
    if tokenizer is not None and not raw.tokenized:
        raw = _apply(tokenizer, raw)
        check_text(replace(raw, files=None))
    is_judged = unwrap is None and not raw.tokenized and splitting is not SPACES
    wrapped = find_wrapped(raw) if is_judged else np.full(len(raw), bool(unwrap))
    documents = Spans(np.frombuffer(raw.text, np.uint8), raw.bounds[:-1], raw.bounds[1:])
    opening = Break.NONE if raw.continued else Break.DOCUMENT
    splitting = GIVEN if raw.tokenized else splitting
    found = scan(documents, splitting, wrapped, raw.keep, opening, longest)
    return found, is_judged and bool(wrapped.any())


def check_text(raw: ShardText) -> None:
    """Kernels trust a character's first byte for its length, so each document must be valid."""
    text = np.frombuffer(raw.text, np.uint8)
    firsts = text[raw.bounds[raw.bounds < len(text)]]
    is_valid = ALPHABET.admit(text) and not np.any(firsts & 0xC0 == 0x80)
    if is_valid and (raw.files is None or b"\0" not in raw.text):
        return
    for file, (start, end) in zip(raw.files or (), pairwise(raw.bounds), strict=False):
        try:
            raw.text[start:end].decode()
        except UnicodeDecodeError:
            raise wrong_encoding(file) from None
        # UTF-16 with no byte order mark passes for UTF-8 with a NUL after each letter.
        if 16 * raw.text.count(0, start, end) > end - start:
            raise wrong_encoding(file)
    if not is_valid:
        raise InputError("a text is not valid UTF-8")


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


def _doubts(written: WordList, numbers: np.ndarray, in_doubt: np.ndarray) -> Doubts | None:
    if not in_doubt.any():
        return None
    picks, places = np.flatnonzero(in_doubt), np.flatnonzero(in_doubt.take(numbers))
    renumbered = in_doubt.cumsum(dtype=np.int32)[numbers[places]] - 1
    return Doubts(written.take(picks), places.astype(np.int32), renumbered)
