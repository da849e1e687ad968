"""What callers give as a corpus, turned into sources."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from gibbsvec.corpus.blocks import pack
from gibbsvec.corpus.sources import InMemory, Source, TextFiles


def find_sources(corpus: Any) -> Iterator[Source]:
    if isinstance(corpus, str | os.PathLike):
        corpus = [corpus]
        yield TextFiles([os.fspath(path) for path in corpus])
        return
    for kind, items in groupby(
        corpus, lambda item: (isinstance(item, os.PathLike), isinstance(item, str))
    ):
        if kind[0]:
            yield TextFiles([os.fspath(path) for path in items])
        else:
            texts = items if kind[1] else map("\0".join, items)
            for block in pack(text.encode(errors="replace") for text in texts):
                yield InMemory(replace(block, tokenized=not kind[1]))
