"""gibbsvec export"""

import logging
from pathlib import Path
from typing import Annotated

import typer

logger = logging.getLogger(__name__)


def export(
    vectors: Annotated[Path, typer.Argument(help="A model folder or a vector file.")],
    output: Annotated[
        Path, typer.Argument(help="Ends in .bin or .vec (word2vec), .kv (gensim) or .parquet.")
    ],
    format: Annotated[
        str | None,
        typer.Option(help="Write a folder instead: projector (TensorBoard) or model2vec."),
    ] = None,
) -> None:
    """Write vectors in another tool's format.

    \b
    gibbsvec export model vectors.bin
    gibbsvec export model vectors.vec.gz
    gibbsvec export model static --format model2vec
    """
    from gibbsvec.vectors import exporting

    exporting.export(vectors, output, format=format)
    logger.info("Wrote %s", output)
