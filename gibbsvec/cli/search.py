"""gibbsvec search"""

import json
import re
from dataclasses import asdict
from typing import Annotated, Any

import typer

from gibbsvec.cli.embed import with_reading_options
from gibbsvec.cli.encode import MetadataOption
from gibbsvec.cli.neighbours import Vectors
from gibbsvec.runtime.errors import InputError

_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")  # a terminal would obey them


@with_reading_options
def search(
    vectors: Vectors,
    corpus: Annotated[
        str, typer.Argument(help="A file, folder, glob or URL; - for standard input.")
    ],
    query: Annotated[str, typer.Argument(help="What to look for, in quotes.")],
    top: Annotated[int, typer.Option(help="How many passages to show.")] = 10,
    unit: Annotated[
        str, typer.Option(help="What is ranked: passage, line, paragraph or document.")
    ] = "passage",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    metadata: MetadataOption = None,
    **options: Any,
) -> None:
    """Quote the passages of a corpus that are nearest a query.

    \b
    gibbsvec search model novels/ "a storm at sea"
    gibbsvec search model reviews.csv "late delivery" --top 3 --json
    """
    from gibbsvec.vectors.texts import searching

    if not query.strip():
        raise InputError("the query is empty")
    hits = searching.search(vectors, corpus, query, top, unit=unit, metadata=metadata, **options)
    if not hits:
        raise InputError(f"nothing is near {query!r}; check its spelling, or try other words")
    if as_json:
        print(json.dumps(list(map(asdict, hits)), indent=2))
        return
    for hit in hits:
        columns = {**hit.metadata, "document": hit.document, "line": hit.line}
        cells = (
            f"{name}={_brief(str(cell))}" for name, cell in columns.items() if cell is not None
        )
        quoted = f"{hit.score:.3f}  {'  '.join(cells)}\n{hit.text}\n".replace("\r\n", "\n")
        print(_CONTROLS.sub("\ufffd", quoted))


def _brief(cell: str) -> str:
    line = " ".join(cell.split())
    return line if len(line) <= 120 else line[:119] + "…"
