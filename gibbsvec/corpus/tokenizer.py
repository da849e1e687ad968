"""Queries, benchmarks and utterances, read as a corpus is."""

from collections.abc import Iterable
from itertools import pairwise

from gibbsvec.corpus.characters import respell
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.runtime.errors import InputError


def normalize(word: str, settings: TextSettings) -> str:
    """The spelling under which a corpus read with `settings` keeps `word`."""
    return respell(word, settings.keep_case)


def tokenize(texts: Iterable[str], settings: TextSettings) -> list[list[str]]:
    """The words of each text.

    >>> tokenize(["Don’t re-read the ﬁle."], TextSettings())
    [["don't", 're', 'read', 'the', 'file']]
    """
    # Imported here, so that looking up a word does not wait for Numba.
    import numpy as np

    from gibbsvec.corpus.blocks import pack
    from gibbsvec.corpus.shard import Break
    from gibbsvec.corpus.sharding import encode_block

    if isinstance(texts, str):
        raise InputError("tokenize takes a list of texts; put the one text in a list")
    results: list[list[str]] = []
    for block in pack(map(_utf8, texts)):
        shard = encode_block(block, settings)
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
