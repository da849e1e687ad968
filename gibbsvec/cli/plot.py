"""gibbsvec plot"""

import logging
from pathlib import Path
from typing import Annotated

import typer

logger = logging.getLogger(__name__)


def plot(
    vectors: Annotated[Path, typer.Argument(help="A model folder or a vector file.")],
    words: Annotated[list[str], typer.Argument(help="The words to map.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The PNG, SVG or PDF file to write.")
    ] = Path("gibbsvec-plot.png"),
    top: Annotated[int, typer.Option(help="Neighbours of each word.")] = 10,
) -> None:
    """Draw a map of words and their neighbours.

    \b
    gibbsvec plot model river music france -o map.png
    """
    from gibbsvec.vectors import word_map

    word_map.plot(vectors, words, output, top=top)
    logger.info("Wrote %s", output)
