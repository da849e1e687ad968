"""Many texts, read on several threads as the words of a given vocabulary."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from gibbsvec.corpus.known.matching import Matched, Matcher
from gibbsvec.corpus.read.shard_texts import ShardText, pack
from gibbsvec.corpus.shard import WordList
from gibbsvec.corpus.text.custom import Tokenizer
from gibbsvec.corpus.word_table import WordTable
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.threads import available_cores, run_ahead

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Texts = Iterable[str] | Iterable[Sequence[str]]
"""Strings, or else lists of tokens, which are respelt but not split further."""


@dataclass(frozen=True)
class WordCounts:
    """How often each word occurs in each text, as float32 with sorted indices."""

    known: csr_array  # a row for each text, and a column for each word of the vocabulary
    unknown: csr_array  # a column for each of `unknown_words`
    unknown_words: list[str]  # normalised

    @property
    def without_known_words(self) -> int:
        """How many texts have none."""
        return int(np.count_nonzero(np.diff(self.known.indptr) == 0))


@dataclass(frozen=True)
class TextTokens:
    """The tokens of some texts, in order. Text i has those from `starts[i]` to `starts[i + 1]`."""

    columns: np.ndarray  # int32: a row, or the number of rows plus an index into `unknown_words`
    starts: np.ndarray  # int64
    unknown_words: list[str]  # normalised
    spans: np.ndarray | None  # int64 pairs: a token is written as `text[start:end]` of its text


def count_words(
    texts: Texts, matcher: Matcher, tokenizer: Tokenizer | None = None, threads: int | None = None
) -> WordCounts:
    """Count the words of each text.

    >>> from gibbsvec.corpus.known.words import KnownWords
    >>> matcher = Matcher(KnownWords(["我们", "e-mail"]))
    >>> counts = count_words(["E-mail, or e-mail?", "我们"], matcher)
    >>> counts.known.toarray().tolist(), counts.unknown_words
    ([[0.0, 2.0], [1.0, 0.0]], ['or'])
    """
    from scipy.sparse import csr_array

    n_rows = len(matcher.known.words)

    def count(raw: ShardText) -> tuple[WordList, list[tuple[np.ndarray, ...]]]:
        found = matcher.match(raw, tokenizer)
        lengths = np.diff(found.document_ends, prepend=0)
        cells = np.repeat(np.arange(len(raw)) << 32, lengths) | found.columns
        cells.sort()
        firsts = np.flatnonzero(np.diff(cells, prepend=-1))
        cells, counts = cells[firsts], np.diff(firsts, append=len(cells)).astype(np.float32)
        documents, columns = cells >> 32, cells.astype(np.int32)
        return found.unknown, [
            (np.bincount(documents[own], minlength=len(raw)), columns[own], counts[own])
            for own in (columns < n_rows, columns >= n_rows)
        ]

    table, known, unknown, n_texts = WordTable(1 << 10), _Cells(), _Cells(), 0
    counted = _each_shard(count, texts, matcher, threads)
    for first, (words, (ours, (lengths, columns, counts))) in counted:
        known.add(first, *ours)
        unknown.add(first, lengths, table.add(words)[columns - n_rows], counts)
        n_texts = first + len(lengths)
    matrices = []
    for cells, width in (known, n_rows), (unknown, len(table)):
        columns, counts = cells.joined(np.int32, np.float32)
        matrices.append(csr_array((counts, columns, cells.starts()), shape=(n_texts, width)))
        matrices[-1].sum_duplicates()  # of texts that span shards
    return WordCounts(matrices[0], matrices[1], table.words().strings())


def find_tokens(
    texts: Texts,
    matcher: Matcher,
    tokenizer: Tokenizer | None = None,
    threads: int | None = None,
    locate: bool = False,
) -> TextTokens:
    """The tokens of each text, and with `locate` their `spans`, by which they can be quoted.

    >>> from gibbsvec.corpus.known.words import KnownWords
    >>> found = find_tokens(["Un café-crème"], Matcher(KnownWords(["crème"])), locate=True)
    >>> found.columns.tolist(), found.unknown_words, found.spans.tolist()
    ([1, 2, 0], ['un', 'café'], [[0, 2], [3, 7], [8, 13]])
    """
    n_rows = len(matcher.known.words)

    def find(raw: ShardText) -> tuple[Matched, int]:
        if locate and (tokenizer or raw.tokenized):
            raise InputError("tokens can be located only in texts that gibbsvec splits")
        return _in_characters(matcher.match(raw, tokenizer, locate), raw)

    table, cells = WordTable(1 << 10), _Cells()
    last = passed = 0  # the last text, and its characters in earlier shards
    for first, (found, characters) in _each_shard(find, texts, matcher, threads):
        columns, lacking = found.columns, found.columns >= n_rows
        columns[lacking] = n_rows + table.add(found.unknown)[columns[lacking] - n_rows]
        passed = passed if first == last else 0
        spans = np.zeros(0, np.int64) if found.spans is None else found.spans.ravel() + passed
        cells.add(first, np.diff(found.document_ends, prepend=0), columns, spans)
        last, passed = first, passed + characters
    columns, spans = cells.joined(np.int32, np.int64)
    located = spans.reshape(-1, 2) if locate else None
    return TextTokens(columns, cells.starts(), table.words().strings(), located)


def split_texts(
    texts: Iterable[str], matcher: Matcher, tokenizer: Tokenizer | None = None
) -> list[list[str]]:
    """The words of each text: the known ones as the vocabulary spells them."""
    found, known = find_tokens(texts, matcher, tokenizer), matcher.known.words
    is_used = np.zeros(len(known) + len(found.unknown_words), bool)
    is_used[found.columns] = True
    names = [known[row] for row in np.flatnonzero(is_used[: len(known)]).tolist()]
    places = np.empty(len(is_used), np.int32)
    places[is_used] = np.arange(len(names) + len(found.unknown_words))
    words = np.array(names + found.unknown_words, object)[places[found.columns]].tolist()
    return [words[start:end] for start, end in pairwise(found.starts.tolist())]


class _Cells:
    """Two arrays with entries for each text, gathered shard by shard."""

    def __init__(self) -> None:
        self._lengths: list[np.ndarray] = []
        self._arrays: list[tuple[np.ndarray, np.ndarray]] = []
        self._count = 0

    def add(self, first: int, lengths: np.ndarray, one: np.ndarray, other: np.ndarray) -> None:
        if first < self._count:  # a long text goes on
            self._lengths[-1][-1] += lengths[0]
        else:
            self._lengths.append(lengths.astype(np.int64))
        self._arrays.append((one, other))
        self._count = first + len(lengths)

    def starts(self) -> np.ndarray:
        return np.concatenate([[0], *self._lengths]).cumsum()

    def joined(self, *kinds: type) -> list[np.ndarray]:
        return [
            np.concatenate([np.zeros(0, kind), *(pair[at] for pair in self._arrays)])
            for at, kind in enumerate(kinds)
        ]


def _in_characters(found: Matched, raw: ShardText) -> tuple[Matched, int]:
    """Spans counted in characters from each text's first in the shard, and the shard's length."""
    if found.spans is None:
        return found, 0
    continuing = np.flatnonzero(np.frombuffer(raw.text, np.uint8) & 0xC0 == 0x80)
    bounds, spans = raw.bounds.clip(*raw.keep), found.spans
    bounds, spans = (places - continuing.searchsorted(places) for places in (bounds, spans))
    origins = np.repeat(bounds[:-1], np.diff(found.document_ends, prepend=0))
    return replace(found, spans=spans - origins[:, None]), int(bounds[-1] - bounds[0])


def _each_shard(
    function: Callable[[ShardText], Any], texts: Texts, matcher: Matcher, threads: int | None
) -> Iterator[tuple[int, Any]]:
    """Each shard's first text's index, and what `function` makes of the shard."""
    if isinstance(texts, str):
        raise InputError("expected several texts, not one string; put it in a list")
    items: Iterator[Any] = iter(texts)
    head = list(islice(items, 1))
    are_split = bool(head) and isinstance(head[0], list | tuple)
    join = partial(_joined_utf8, are_ids=matcher.known.are_ids)
    encoded = map(join if are_split else _utf8, chain(head, items))
    shards = ((replace(raw, tokenized=are_split),) for raw in pack(encoded))
    first_two = list(islice(shards, 2))
    threads = (threads or available_cores()) if len(first_two) > 1 else 1
    return run_ahead(lambda raw: (raw.first, function(raw)), chain(first_two, shards), threads)


def _utf8(text: Any) -> bytes:
    if not isinstance(text, str):
        raise InputError(f"a text must be a string, not {type(text).__name__}")
    return text.encode(errors="replace")


def _joined_utf8(tokens: Any, are_ids: bool) -> bytes:
    try:
        if not isinstance(tokens, str):
            return "\0".join(tokens if are_ids else map(str.strip, tokens)).encode(errors="replace")
    except TypeError:
        pass
    raise InputError(f"expected a list of strings, like the first text, not {tokens!r:.60}")
