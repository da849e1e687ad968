"""gibbsvec drift"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gibbsvec.cli.encode import CorpusArgument, MetadataOption
from gibbsvec.cli.resampling import (
    AsJson,
    print_json,
    print_passages,
    with_study_settings,
)
from gibbsvec.embed.studies.settings import DriftSettings
from gibbsvec.io.files import Location

if TYPE_CHECKING:
    from gibbsvec.embed.studies.drift import Drift


@with_study_settings(DriftSettings)
def drift(
    corpus: CorpusArgument,
    by: Annotated[str, typer.Option(help="The column to slice by, such as a year or a party.")],
    metadata: MetadataOption = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the result: PNG, SVG or PDF.")] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Rank the words whose use differs between slices of a corpus by more than chance.

    \b
    gibbsvec drift speeches.parquet --by year --cuts 1900 --plot drift.png
    gibbsvec drift novels/ --metadata novels.csv --by genre --block author --passages 1
    """
    from gibbsvec.embed.studies.drift import drift
    from gibbsvec.io.figures import check_figure_path

    if plot:
        check_figure_path(plot)
    result = drift(list(map(Location, corpus)), by, metadata=metadata, **options)
    if as_json:
        print_json(result.to_dict())
    else:
        _print_changes(result, "blocks" if options["block"] else "documents")
    if plot:
        result.plot(plot)


def _print_changes(result: "Drift", permuted: str) -> None:
    for name, size in result.slices.items():
        print(f"{result.column} {name}: {size:,} words")
    print(
        f"{len(result.changed):,} of {len(result.words):,} words tested changed by more than "
        f"permutations of {result.blocks:,} {permuted} give (false-discovery rate {result.fdr:g})."
    )
    width = max(map(len, result.slices))
    for one in filter(lambda change: change.uses, result.changed):
        print(
            f"\n{one.word}: distance {one.change:.2f}, expected {one.expected:.2f}, "
            f"z {one.z:.1f}, q {one.q:.2g}"
        )
        for use in one.uses:
            near = ", ".join(use.neighbours) or "(too rare to compare)"
            print(f"  {use.slice:<{width}} {use.count:>7,}  {near}")
            print_passages(use.passages, 4)
