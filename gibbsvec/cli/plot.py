"""gibbsvec plot"""

import logging
from pathlib import Path
from typing import Annotated

import typer

from gibbsvec.cli.neighbours import MayGuess, Vectors, as_terms

logger = logging.getLogger(__name__)


def plot(
    vectors: Vectors,
    words: Annotated[list[str], typer.Argument(help="The words to map.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The PNG, SVG or PDF file to write.")
    ] = Path("gibbsvec-plot.png"),
    top: Annotated[int, typer.Option(help="Neighbours of each word.")] = 10,
    guess: MayGuess = False,
) -> None:
    """Draw a map of words and their neighbours.

    \b
    gibbsvec plot model river music france -o map.png
    """
    from gibbsvec.io.figures import check_figure_path
    from gibbsvec.vectors import word_map
    from gibbsvec.vectors.loading import load

    check_figure_path(output)
    embedding = load(vectors)
    word_map.plot(embedding, as_terms(embedding, words, guess), output, top=top)
    logger.info("Wrote %s", output)
