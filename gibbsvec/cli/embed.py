"""gibbsvec embed"""

from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer

from gibbsvec.cli.encode import MetadataOption
from gibbsvec.cli.neighbours import Vectors
from gibbsvec.cli.options import with_settings
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.io.files import Location

# How text becomes words is the model's to say.
_WORD_RULES = {field.name for field in fields(TextSettings)} - {"encoding", "text_column"}
with_reading_options = with_settings(TextSettings, without=tuple(_WORD_RULES))


@with_reading_options
def embed(
    vectors: Vectors,
    corpus: Annotated[
        list[str], typer.Argument(help="Files, folders, globs or URLs; - for standard input.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The .parquet or .npy file to write.")
    ],
    unit: Annotated[
        str | None,
        typer.Option(
            help="What gets a vector: document, paragraph, line or passage. By default, each line "
            "of a lone text file, and otherwise each file or row."
        ),
    ] = None,
    pooling: Annotated[
        str,
        typer.Option(help="adapted to the corpus; fixed, to add texts later; or the plain mean."),
    ] = "adapted",
    normalize: Annotated[
        bool | None, typer.Option(help="Scale to length 1. By default, all but the mean.")
    ] = None,
    metadata: MetadataOption = None,
    **options: Any,
) -> None:
    """Write a vector for each text of a corpus, with its metadata.

    \b
    gibbsvec embed model reviews.csv -o reviews.parquet
    gibbsvec embed model sentences.txt -o sentences.npy
    """
    from gibbsvec.vectors.texts.writing import embed_corpus

    options |= {"unit": unit, "pooling": pooling, "normalize": normalize, "metadata": metadata}
    count = embed_corpus(vectors, list(map(Location, corpus)), output, **options)
    print(f"Wrote {count:,} vectors to {output}")
