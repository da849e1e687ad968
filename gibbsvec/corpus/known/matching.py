"""One shard of new text, read as the words of a given vocabulary."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from gibbsvec.corpus.known.words import KnownWords
from gibbsvec.corpus.read.shard_texts import ShardText
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Spans, WordList
from gibbsvec.corpus.sharding import scan_text
from gibbsvec.corpus.text.custom import Tokenizer
from gibbsvec.corpus.text.cutting import cut_words
from gibbsvec.corpus.text.joining import Phrases
from gibbsvec.corpus.text.readings import stop_spellings
from gibbsvec.corpus.text.renumbering import renumber
from gibbsvec.corpus.text.scanner import LONGEST_TOKEN, scan
from gibbsvec.corpus.text.spelling import all_readings, respell_all
from gibbsvec.corpus.text.splitting import PARTS, PIECES, TEXT, Splitting, new_text_splittings
from gibbsvec.corpus.text.utf8 import ALPHABET
from gibbsvec.corpus.word_table import WordTable, distinct

_ABSENT = np.iinfo(np.int32).max  # above every entry, so that the least of some is the commonest


@dataclass(frozen=True)
class Matched:
    """The tokens of one `ShardText`."""

    columns: np.ndarray  # int32: a row, or the number of rows plus an index into `unknown`
    unknown: WordList  # distinct and normalised
    document_ends: np.ndarray  # the tokens so far after each document
    spans: np.ndarray | None  # for each token, its first byte in the shard's text, and its end


class Matcher:
    """A vocabulary as kernels search it. Threads may share it.

    Its entries are the vocabulary's words, then the stop words and the parts of phrases. Those have
    no rows, but must be recognised too, lest they be cut.
    """

    def __init__(self, known: KnownWords) -> None:
        self.known, self._text = known, known.text or TextSettings()
        phrases, stop_words = known.phrases(), stop_spellings(self._text)
        others = dict.fromkeys(chain(stop_words, *phrases))
        listed = [word.replace("\0", "\ufffd") for word in chain(known.words, others)]
        entries = WordList.split("\0".join([*listed, ""]).encode(errors="replace"))
        ALPHABET.admit(entries.letters)

        # Each entry is found as it is spelt, and once it is normalised.
        self._table = WordTable(len(entries))
        exact = self._table.add(entries)
        normal = self._table.add(respell_all(entries.spans, known.keep_case)[0])
        self._exact, self._normal = np.full((2, len(self._table) + 1), _ABSENT, np.int32)
        for entry_of, numbers in (self._exact, exact), (self._normal, normal):
            np.minimum.at(entry_of, numbers, np.arange(len(numbers), dtype=np.int32))

        entry = dict(zip(others, self._exact[exact[len(known.words) :]].tolist(), strict=True))
        self._stop_entries = [entry[word] for word in stop_words]
        self._phrases = Phrases([[entry[word] for word in phrase] for phrase in phrases])
        self._phrase_rows = np.array(list(phrases.values()), np.int32)

    def match(
        self, raw: ShardText, tokenizer: Tokenizer | None = None, locate: bool = False
    ) -> Matched:
        """The tokens of `raw`, and their `spans` if they are to be located."""
        splitting, cutting = new_text_splittings(self.known.text, len(self.known.words) > 0)
        cutting = None if raw.tokenized or tokenizer else cutting
        if cutting is PIECES:  # a line of Chinese may be longer than a margin
            raw = replace(raw, bounds=raw.bounds.clip(*raw.keep))
        longest = LONGEST_TOKEN if cutting is None or splitting is TEXT else len(raw.text)
        found, _ = scan_text(raw, splitting, self._text.unwrap, tokenizer, longest)
        written, numbers = distinct(found.spans)
        pieces, entries, sizes = self._pieces(written.spans, cutting)
        tokens, _, places = renumber(numbers, np.arange(len(pieces)), len(pieces), sizes)

        # A token is now a piece. Those that stay are `firsts`, and reach as far as `lasts`.
        firsts = lasts = np.arange(len(tokens))
        columns = entries.take(tokens)
        if len(self._phrase_rows):
            barred = places[np.concatenate([found.starts, found.pauses])]
            firsts, phrases = self._phrases.find(columns, barred)
            lasts = np.append(firsts, len(tokens))[1:] - 1
            columns = np.where(phrases < 0, columns[firsts], self._phrase_rows[phrases])
        if (is_dropped := self._are_dropped(pieces, entries, cutting)).any():
            stays = (firsts < lasts) | ~is_dropped.take(tokens[firsts])
            firsts, lasts, columns = firsts[stays], lasts[stays], columns[stays]

        lacking = np.flatnonzero(columns >= len(self.known.words))
        picks, which = np.unique(tokens[firsts[lacking]], return_inverse=True)
        spelt = pieces.select(picks)
        if not self.known.are_ids:
            spelt, _ = respell_all(spelt, self.known.keep_case)
        unknown, word_of = distinct(spelt)
        columns[lacking] = len(self.known.words) + word_of[which]

        spans = None
        if locate:
            shifts = np.repeat(found.spans.starts - written.offsets[numbers], np.diff(places))
            starts, ends = pieces.starts[tokens] + shifts, pieces.ends[tokens] + shifts
            spans = np.stack([starts[firsts], ends[lasts]], axis=1)
        return Matched(columns, unknown, firsts.searchsorted(places[found.document_ends]), spans)

    def rows(self, written: Spans) -> np.ndarray:
        """The row of each word of an admitted text, or -1."""
        entries = self._entries(written)
        return np.where(entries < len(self.known.words), entries, -1)

    def _pieces(
        self, words: Spans, cutting: Splitting | None
    ) -> tuple[Spans, np.ndarray, np.ndarray | None]:
        """`words` with the unknown ones cut, each piece's entry, and each word's pieces."""
        entries = self._entries(words)
        if cutting is None or not len(picks := np.flatnonzero(entries == _ABSENT)):
            return words, entries, None
        pieces, sizes = cut_words(words, picks, cutting, lambda it: self._entries(it) != _ABSENT)
        entries = np.repeat(entries, sizes)
        lengths = np.repeat(words.ends - words.starts, sizes)
        fresh = np.flatnonzero(pieces.ends - pieces.starts < lengths)
        entries[fresh] = self._entries(pieces.select(fresh))
        return pieces, entries, sizes

    def _entries(self, written: Spans) -> np.ndarray:
        """`KnownWords.row` for many words."""
        entries = self._exact[self._table.find(written)]
        if self.known.are_ids or not len(missed := np.flatnonzero(entries == _ABSENT)):
            return entries
        spelt, in_doubt = respell_all(written.select(missed), self.known.keep_case)
        entries[missed] = self._normal[self._table.find(spelt)]
        if len(doubtful := missed[in_doubt]):
            readings, firsts = all_readings(written.select(doubtful).gather(), self.known.keep_case)
            found = self._normal[self._table.find(readings)]
            entries[doubtful] = np.minimum.reduceat(found, firsts)
        return entries

    def _are_dropped(
        self, pieces: Spans, entries: np.ndarray, cutting: Splitting | None
    ) -> np.ndarray:
        """Stop words; and of the unknown pieces, those that are overlong or mere punctuation."""
        is_useless = pieces.ends - pieces.starts > LONGEST_TOKEN
        if cutting is PIECES:
            is_useless |= np.diff(scan(pieces, PARTS).document_ends, prepend=0) == 0
        return np.isin(entries, self._stop_entries) | (is_useless & (entries == _ABSENT))
