"""What `similar`, `analogy` and `plot` share."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from gibbsvec.vectors.embedding import Embedding

Vectors = Annotated[Path, typer.Argument(help="A model folder or a vector file.")]
Top = Annotated[int, typer.Option(help="How many words to list.")]
MayGuess = Annotated[
    bool,
    typer.Option("--guess", help="Build a vector for an unknown word from its parts or spelling."),
]


def as_terms(embedding: Embedding, words: Iterable[str], guess: bool) -> list[Any]:
    return [embedding.guess(word) if guess and word not in embedding else word for word in words]


def print_neighbours(neighbours: list[tuple[str, float]]) -> None:
    for word, cosine in neighbours:
        print(f"{word}\t{cosine:.3f}")
