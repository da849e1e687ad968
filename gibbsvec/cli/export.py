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
) -> None:
    """Write vectors in another tool's format.

    \b
    gibbsvec export model vectors.bin
    gibbsvec export model vectors.vec.gz
    """
    from gibbsvec.vectors import loading

    loading.export(vectors, output)
    logger.info("Wrote %s", output)
