"""Queries, benchmarks and utterances, read as a corpus is."""

from collections.abc import Container, Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise

from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.text.characters import DIGIT, MARK, SINGLE, Splitting, classify, respell
from gibbsvec.runtime.errors import InputError


def normalize(word: str, settings: TextSettings) -> str:
    """The spelling under which a corpus read with `settings` keeps `word`."""
    return respell(word, settings.keep_case)


def tokenize(
    texts: Iterable[str], settings: TextSettings, known: Container[str] = ()
) -> list[list[str]]:
    """The words of each text.

    >>> tokenize(["Don’t re-read the ﬁle."], TextSettings())
    [["don't", 're', 'read', 'the', 'file']]

    Where someone else split the corpus, the `known` words are all that is left of their rule. A
    text is then split at white space, and what is unknown into the longest known words.

    >>> tokenize(["C++, in the U.S."], TextSettings(pretokenized=True), {"c++", "u.s."})
    [['c++', 'in', 'the', 'u.s.']]
    """
    if isinstance(texts, str):
        raise InputError("tokenize takes a list of texts; put the one text in a list")
    if not known or not (settings.pretokenized or settings.given_tokens):
        return _scan(texts, settings)
    pieces = cache(partial(_longest_words, known=known))
    spaced = _scan(texts, replace(settings, pretokenized=True))
    return [[word for chunk in chunks for word in pieces(chunk)] for chunks in spaced]


def join_known_pairs(words: Iterable[str], known: Container[str]) -> list[str]:
    """`words`, with neighbours joined from the left wherever a phrase like new_york is `known`."""
    joined: list[str] = []
    for word in words:
        if joined and f"{joined[-1]}_{word}" in known:
            joined[-1] += f"_{word}"
        else:
            joined.append(word)
    return joined


def _longest_words(chunk: str, known: Container[str]) -> list[str]:
    """Cut between words and punctuation, or characters of an unspaced script, but nowhere else."""
    if chunk in known:
        return [chunk]
    kinds = [_kind(character) for character in chunk]
    inside = [
        kind == MARK or (kind <= DIGIT and (before <= DIGIT or before == MARK))
        for before, kind in pairwise(kinds)
    ]
    cuts = [0, *(at for at, joined in enumerate(inside, 1) if not joined), len(chunk)]
    words, start = [], 0
    while start < len(cuts) - 1:
        ends = range(len(cuts) - 1, start, -1)
        end = next((end for end in ends if chunk[cuts[start] : cuts[end]] in known), start + 1)
        word = chunk[cuts[start] : cuts[end]]
        if word in known or kinds[cuts[start]] <= SINGLE:
            words.append(word)
        start = end
    return words


@cache
def _kind(character: str) -> int:
    return classify(character, Splitting.TEXT)


def _scan(texts: Iterable[str], settings: TextSettings) -> list[list[str]]:
    # Imported here, so that looking up a word does not wait for Numba.
    import numpy as np

    from gibbsvec.corpus.read.shard_texts import pack
    from gibbsvec.corpus.shard import Break
    from gibbsvec.corpus.sharding import encode_shard

    results: list[list[str]] = []
    for raw in pack(map(_utf8, texts)):
        shard = encode_shard(raw, settings)
        begun = len(results)
        results.extend([] for _ in range(shard.documents_begun))
        if len(shard.tokens):
            tokens = np.array(shard.words.strings(), object)[shard.tokens].tolist()
            starts = shard.starts[1:-1][shard.breaks[1:] == Break.DOCUMENT].tolist()
            spans = pairwise([0, *starts, len(tokens)])
            for document, (start, end) in zip(shard.documents.tolist(), spans, strict=True):
                results[begun + document] += tokens[start:end]
    return results


def _utf8(text: str) -> bytes:
    if not isinstance(text, str):
        raise InputError(f"a text must be a string, not {type(text).__name__}")
    return text.encode(errors="replace")
