"""From a token's place in a shard back to the text around it, as it was written.

Between the two, rare compounds were split, phrases joined and weightless sentences dropped. So the
document is read again as the vocabulary's words, and the token is found by its neighbours.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import PurePath

import numpy as np

from gibbsvec.corpus.document_columns import FILE
from gibbsvec.corpus.known.matching import Matched, Matcher
from gibbsvec.corpus.read.shard_texts import ShardText
from gibbsvec.corpus.shard import Break, Shard
from gibbsvec.corpus.text.custom import Tokenizer
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.ensemble.microstates import ShardMicrostates

_LONGEST = 45  # tokens
_LONGEST_VALUE = 40  # characters of metadata that are shown
_OPENING, _CLOSING = re.compile(r"[(\[“‘«„¿¡$£€#]*\Z|(?<!\S)[\"'(]+\Z"), re.compile(r"[^\w\s]{,4}")

Parts = tuple[str, str, str]
"""What stands before the word, the word, and what follows."""


@dataclass(frozen=True)
class Passage:
    """A word in its sentence, or in the part of a long one around it."""

    text: str
    start: int  # the word is `text[start:end]`
    end: int
    document: int  # its index in the input
    file: str | None
    metadata: dict[str, str]  # the document's other columns
    as_written: bool = True  # or else `text` is the tokens
    is_cut: tuple[bool, bool] = (False, False)  # whether the sentence goes on before, and after

    def __str__(self) -> str:
        """One line, with the word in brackets and then the source."""
        text, start, end = self.text, self.start, self.end
        source = [PurePath(self.file).name] if self.file else []
        source.append(f"document {self.document + 1}")
        source += [f"{name}: {_shortened(value)}" for name, value in self.metadata.items()]
        marked = f"{text[:start]}[{text[start:end]}]{text[end:]}"
        line = f"{'… ' * self.is_cut[0]}{marked}{' …' * self.is_cut[1]} ({', '.join(source)})"
        return " ".join(line.split())


def _shortened(value: str) -> str:
    return value if len(value) <= _LONGEST_VALUE else value[: _LONGEST_VALUE - 1] + "…"


def quote(
    shard: Shard,
    places: Sequence[int],
    offset: int,
    vocabulary: Vocabulary,
    matcher: Matcher,
    tokenizer: Tokenizer | None,
) -> list[Passage]:
    """The passage around each of `places`. `offset` is the shard's in `Corpus.document_offsets`."""
    documents, rows = ShardMicrostates(Break.DOCUMENT).numbers(shard), vocabulary.rows(shard.words)
    assert shard.metadata is not None  # a study that quotes asks for all columns

    @cache
    def written(document: int) -> bytes:
        texts = shard.written
        assert texts is not None
        at = shard.documents[document] + len(texts) - shard.documents_begun
        return texts.letters[texts.starts[at] : texts.ends[at]].tobytes()

    @cache
    def matched(document: int) -> Matched:
        text = written(document)
        raw = ShardText(
            text, np.array([0, len(text)]), (0, len(text)), tokenized=shard.given_tokens
        )
        return matcher.match(raw, locate=True)

    passages = []
    for place in places:
        sentence = shard.starts.searchsorted(place, "right") - 1
        start, end = shard.starts[sentence : sentence + 2].tolist()
        first = max(start, min(place - _LONGEST // 2, end - _LONGEST))
        tokens = shard.tokens[first : min(end, first + _LONGEST)]
        words, at, document = shard.words.take(tokens).strings(), place - first, documents[sentence]
        parts = None
        if shard.written is not None and tokenizer and not shard.given_tokens:
            parts = _find_spelt(written(document).decode(), words, at)
        elif shard.written is not None:
            parts = _find_matched(written(document), matched(document), rows[tokens], at, matcher)
        as_tokens = " ".join([*words[:at], ""]), words[at], " ".join(["", *words[at + 1 :]])
        before, word, after = parts or as_tokens
        [columns] = shard.metadata.slice(document, 1).to_pylist()
        passages.append(
            Passage(
                before + word + after,
                *(len(before), len(before + word), int(offset + shard.documents[document])),
                file=columns.pop(FILE),
                metadata={name: value for name, value in columns.items() if value is not None},
                as_written=parts is not None,
                is_cut=(first > start, first + len(tokens) < end),
            )
        )
    return passages


def _find_matched(
    text: bytes, found: Matched, rows: np.ndarray, at: int, matcher: Matcher
) -> Parts | None:
    """Where the tokens of `text` best agree with `rows`, of which number `at` is the word."""
    columns = np.where(found.columns < len(matcher.known.words), found.columns, -1)
    if not len(places := np.flatnonzero(columns == rows[at])):
        return None
    windows = (places[:, None] + np.arange(-at, len(rows) - at)).clip(0, len(columns) - 1)
    window = windows[(columns[windows] == rows).sum(axis=1).argmax()]
    assert found.spans is not None
    (first, _), (start, end), (_, last) = found.spans[window[[0, at, -1]]].tolist()
    edges = pairwise([max(first - 12, 0), first, start, end, last, last + 12])
    lead, before, word, after, trail = (
        text[slice(*span)].decode(errors="ignore").replace("\0", " ") for span in edges
    )
    return _with_signs(lead, (before, word, after), trail)


def _find_spelt(text: str, words: Sequence[str], at: int) -> Parts | None:
    """For a caller's tokenizer, which gives no places: the words in order and close together."""
    letters = [r"\W*".join(map(re.escape, re.findall(r"[^\W_]+", it) or [it])) for it in words]
    pattern = f"({letters[0]})" + "".join(f"(?>.{{,60}}?({it}))" for it in letters[1:])
    matches = list(re.finditer(f"(?={pattern})", text, re.IGNORECASE | re.DOTALL))
    if not matches:
        return None
    best = min(matches, key=lambda match: match.end(len(words)) - match.start())
    first, (start, end), last = best.start(), best.span(at + 1), best.end(len(words))
    parts = text[first:start], text[start:end], text[end:last]
    return _with_signs(text[max(first - 4, 0) : first], parts, text[last : last + 4])


def _with_signs(lead: str, parts: Parts, trail: str) -> Parts:
    """With the punctuation that opens and closes the passage."""
    opening, closing = _OPENING.search(lead), _CLOSING.match(trail)
    assert opening and closing  # both may be empty
    return opening[0] + parts[0], parts[1], parts[2] + closing[0]
