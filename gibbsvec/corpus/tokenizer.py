"""Queries, benchmarks and utterances, read as a corpus is."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from gibbsvec.corpus.known.words import KnownWords
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.text.characters import respell

if TYPE_CHECKING:
    from gibbsvec.corpus.known.matching import Matcher


def normalize(word: str, settings: TextSettings) -> str:
    """The spelling under which a corpus read with `settings` usually keeps `word`.

    >>> normalize("Don’t", TextSettings())
    "don't"
    """
    return respell(word, settings.keep_case)


def tokenize(
    texts: Iterable[str], settings: TextSettings, known: Iterable[str] = ()
) -> list[list[str]]:
    """The words of each text.

    >>> tokenize(["Don’t re-read the ﬁle on C++."], TextSettings())
    [["don't", 're-read', 'the', 'file', 'on', 'c++']]

    Given the `known` words, a compound that is not among them is cut into the longest that are.

    >>> tokenize(["COVID-19-related"], TextSettings(), {"covid-19"})
    [['covid-19', 'related']]

    Where someone else split the corpus, its words are all that is left of their rule. A text is
    then split at white space, and what is unknown into the longest known words.

    >>> tokenize(["C++, 我爱北京"], TextSettings(pretokenized=True), {"c++", ",", "北京"})
    [['c++', ',', '我', '爱', '北京']]
    """
    # Imported here, so that looking up a word does not wait for Numba.
    from gibbsvec.corpus.known.texts import split_texts

    words = sorted(known) if isinstance(known, set | frozenset) else known
    return split_texts(texts, _matcher(tuple(words), settings))


@lru_cache(maxsize=1)
def _matcher(words: tuple[str, ...], settings: TextSettings) -> "Matcher":
    from gibbsvec.corpus.known.matching import Matcher

    return Matcher(KnownWords(words, settings))
