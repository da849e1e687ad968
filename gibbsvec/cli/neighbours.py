"""What `similar` and `analogy` share."""

from pathlib import Path
from typing import Annotated

import typer

Vectors = Annotated[Path, typer.Argument(help="A model folder or a vector file.")]
Top = Annotated[int, typer.Option(help="How many words to list.")]


def print_neighbours(neighbours: list[tuple[str, float]]) -> None:
    for word, cosine in neighbours:
        print(f"{word}\t{cosine:.3f}")
