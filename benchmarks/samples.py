"""Labelled corpora for the checks of `stability`, `drift` and `trace`, and changes made to them."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa

from gibbsvec.io.files import open_bytes
from gibbsvec.io.tables.reader import read_table


def read_documents(path):
    """A table with a `text` column, or else a text file with a blank line between documents."""
    if {".parquet", ".tsv"} & set(Path(path).suffixes):
        return read_table(path).drop_null()
    with open_bytes(path) as stream:
        return pa.table({"text": stream.read().decode().split("\n\n")})


def disjoint_samples(table, n_samples, random, together=None):
    """Samples of about equal text. The documents that share a value of `together` stay together."""
    blocks = np.arange(len(table))
    if together:
        blocks = np.unique(table[together].to_pylist(), return_inverse=True)[1]
    sizes = np.bincount(blocks, [len(text) for text in table["text"].to_pylist()]).astype(int)
    order, parts = random.permutation(len(sizes)), np.empty_like(sizes)
    parts[order] = (sizes[order].cumsum() - 1) * n_samples // sizes.sum()
    return [table.filter(parts[blocks] == part) for part in range(n_samples)]


def rewritten(texts, chosen, replace):
    """`texts`, with each word of the `chosen` ones put through `replace`."""

    def word(found):
        new = replace(old := found[0].lower())
        return found[0] if new == old else new.title() if found[0].istitle() else new

    pairs = zip(texts, chosen, strict=True)
    return [re.sub(r"[A-Za-z]+", word, text) if wanted else text for text, wanted in pairs]


def thinned(words, random, kept=0.15):
    """Makes `words` rarer, but leaves their use alone: the other occurrences get a new spelling."""
    words = set(words)
    return lambda word: word + "qx" * (word in words and random.random() > kept)


def replaced(pairs):
    """The first word of each pair loses its uses to a new spelling, and gets the second's."""
    spellings = {word: word + "qx" for word, _ in pairs} | {other: word for word, other in pairs}
    return lambda word: spellings.get(word, word)


def joined(pairs):
    """The first word of each pair keeps its uses, and gets the second's too."""
    spellings = {other: word for word, other in pairs}
    return lambda word: spellings.get(word, word)


def plain_words(model, fewest, most, random):
    """The words of letters alone that occur so often, in random order."""
    rows = np.flatnonzero((fewest <= model.counts) & (model.counts <= most))
    words = (model.words[row] for row in random.permutation(rows))
    return [word for word in words if word.isascii() and word.isalpha()]
