"""The passages of a corpus that are nearest a query, found exactly.

Vectors find a passage that uses other words, and the words themselves find names and rare terms. So
a passage gets both its cosine to the query and its BM25, as a share of the query's total IDF. The
best few passages are then blended into a second query, which is scored in both ways too (Rocchio's
feedback). The score is the mean of the four.
"""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
import pyarrow as pa
from scipy import sparse

from gibbsvec.corpus.known.texts import WordCounts, count_words
from gibbsvec.corpus.text.custom import Tokenizer
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.progress import track
from gibbsvec.vectors.loading import Vectors, load
from gibbsvec.vectors.pooling import fit_pooler
from gibbsvec.vectors.query.ranking import check_top, highest
from gibbsvec.vectors.query.terms import listed_texts
from gibbsvec.vectors.texts.passages import open_corpus, read_passages

logger = logging.getLogger(__name__)

_SATURATION, _LENGTH_SHARE = 1.2, 0.75  # BM25's usual k₁ and b
_FEEDBACK_PASSAGES = 5


@dataclass(frozen=True)
class Hit:
    """A passage that was found."""

    score: float
    text: str  # as written
    document: int  # counted from 0 through the corpus: a text of a list, a table's row or a file
    line: int  # the passage's first in that document, counted from 1
    metadata: dict[str, str | None]  # the document's columns


class SearchIndex:
    """A corpus in memory, ready for any number of queries.

    >>> vectors = (["cat", "kitten", "car"], [[1, 0], [1, 0.1], [0, 1]])
    >>> index = SearchIndex(vectors, ["A red car.", "My Kitten sleeps."])
    >>> [(hit.document, hit.text) for hit in index.search("cat", top=1)]
    [(1, 'My Kitten sleeps.')]
    """

    def __init__(
        self,
        vectors: Vectors,
        corpus: Any,
        *,
        unit: str = "passage",
        tokenizer: Tokenizer | None = None,
        metadata: Any = None,
        text_column: str | None = None,
        encoding: str = "utf-8",
        trust_pickle: bool = False,
    ) -> None:
        self._embedding, self._tokenizer = load(vectors, trust_pickle=trust_pickle), tokenizer
        inputs = open_corpus(corpus, metadata, encoding, text_column, self._embedding.text)
        batches = list(track(read_passages(inputs, unit), "Reading text"))
        if not batches:
            raise InputError("the corpus is empty: it holds no texts")
        if len({batch.are_split for batch in batches}) > 1:
            raise InputError(
                "the corpus mixes texts and lists of tokens; search one kind at a time"
            )
        self._are_split = batches[0].are_split
        self._texts = [text for batch in batches for text in batch.texts]
        self._documents = np.concatenate([batch.documents for batch in batches])
        self._lines = np.concatenate([batch.lines for batch in batches])
        self._columns = pa.concat_tables([it.columns for it in batches], promote_options="default")

        counts = self._count(text for batch in batches for text in batch.for_counting())
        self._pooler = fit_pooler(self._embedding, counts.known)
        self._units = self._pooler.pool(counts)
        self._has_vector = np.diff(counts.known.indptr) > 0
        words, first = counts.unknown_words, len(self._embedding)
        self._unknown = dict(zip(words, range(first, first + len(words)), strict=True))
        self._terms, self._idf = _bm25(sparse.hstack([counts.known, counts.unknown], format="csr"))
        self._term_lengths = np.sqrt(self._terms.power(2).sum(axis=1)).clip(1e-9)
        logger.info("Searching %s %ss", f"{len(self):,}", unit)
        if lacking := counts.without_known_words:
            logger.warning(
                "%s of them have no word that the vectors know, so only their own words find them",
                f"{lacking:,}",
            )

    def __len__(self) -> int:
        return len(self._texts)

    @overload
    def search(self, query: str, top: int = 10) -> list[Hit]: ...
    @overload
    def search(self, query: Iterable[Any], top: int = 10) -> list[list[Hit]]: ...
    def search(self, query: Any, top: int = 10) -> Any:
        """The `top` passages for a query, best first, or such a list for each of several."""
        check_top(top)
        counts = self._count(listed_texts(query))
        columns = np.array([self._unknown.get(word, -1) for word in counts.unknown_words], np.int64)
        found = []
        for at, unit in enumerate(self._pooler.pool(counts)):
            known, unknown = counts.known[[at]], counts.unknown[[at]]
            terms = np.zeros(len(self._idf), np.float32)  # the last is for words found nowhere
            terms[known.indices] = known.data
            np.add.at(terms, columns[unknown.indices], unknown.data)
            found.append(self._hits(terms, unit, top))
        if unanswered := sum(not hits for hits in found):
            logger.warning(
                "%s of %s queries have no word that the vectors or the corpus have",
                f"{unanswered:,}",
                f"{len(found):,}",
            )
        return found[0] if isinstance(query, str) else found

    def _count(self, texts: Iterable[Any]) -> WordCounts:
        return count_words(texts, self._embedding.matcher, self._tokenizer)

    def _hits(self, terms: np.ndarray, unit: np.ndarray, top: int) -> list[Hit]:
        matches = self._terms @ terms[:-1] / max(terms @ self._idf, 1e-9)
        is_eligible = (matches > 0) | (self._has_vector & unit.any())
        if not is_eligible.any():
            return []
        scores = np.where(is_eligible, matches + self._units @ unit, -np.inf)
        scores += self._feedback(scores)
        rows = [row for row in highest(scores, top).tolist() if is_eligible[row]]
        return [
            Hit(
                float(scores[row]) / 4,
                self._texts[row].replace("\0", " ") if self._are_split else self._texts[row],
                int(self._documents[row]),
                int(self._lines[row]),
                self._columns.slice(row, 1).to_pylist()[0],
            )
            for row in rows
        ]

    def _feedback(self, scores: np.ndarray) -> np.ndarray:
        """Each passage's likeness to the best few, which weigh by their lead over the next one."""
        best = highest(scores, _FEEDBACK_PASSAGES + 1)
        best = best[np.isfinite(scores[best])]
        leads = scores[best] - scores[best[-1]]
        leads = (leads / leads.sum() if leads.any() else leads + 1 / len(best)).astype(np.float32)
        terms = leads / self._term_lengths[best] @ self._terms[best]
        matches = self._terms @ terms / self._term_lengths
        return matches / max(matches.max(), 1e-9) + self._units @ (leads @ self._units[best])


def _bm25(counts: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """What each word adds to each passage's BM25, and its IDF. A last IDF is for absent words."""
    found_in = np.bincount(counts.indices, minlength=counts.shape[1] + 1)
    idf = np.log1p((counts.shape[0] - found_in + 0.5) / (found_in + 0.5)).astype(np.float32)
    lengths = counts.sum(axis=1)
    halves = _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * lengths / (lengths.mean() or 1))
    counts.data /= counts.data + np.repeat(halves, np.diff(counts.indptr))
    counts.data *= (1 + _SATURATION) * idf[counts.indices]
    return counts, idf


def search(vectors: Vectors, corpus: Any, query: Any, top: int = 10, **options: Any) -> Any:
    """`SearchIndex(vectors, corpus, **options).search(query, top)`."""
    check_top(top)
    return SearchIndex(vectors, corpus, **options).search(query, top)
