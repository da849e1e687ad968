"""gibbsvec encode"""

from pathlib import Path
from typing import Annotated, Any

import typer

from gibbsvec.cli.options import with_settings
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.execution.settings import RunSettings
from gibbsvec.io.files import Location

CorpusArgument = Annotated[
    list[str],
    typer.Argument(help="Files, folders, globs, URLs or encoded corpora; - for standard input."),
]
MetadataOption = Annotated[
    str | None, typer.Option(help="A table that describes the files, named in its column 'file'.")
]


@with_settings(TextSettings, RunSettings)
def encode(
    corpus: CorpusArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")],
    preset: Annotated[str, typer.Option(help="default, or items to read ids.")] = "default",
    metadata: MetadataOption = None,
    **options: Any,
) -> None:
    """Tokenise a corpus once, for train, stability and drift to read many times.

    \b
    gibbsvec encode novels/ --metadata novels.csv -o novels.arrow
    """
    from gibbsvec.corpus import storing

    files = map(Location, corpus)
    encoded = storing.encode(files, output, preset=preset, metadata=metadata, **options)
    print(f"Wrote {encoded.tokens:,} tokens of {encoded.documents:,} documents to {output}")
