"""gibbsvec drift"""

from typing import TYPE_CHECKING, Any

import typer

from gibbsvec.cli.encode import CorpusArgument, MetadataOption
from gibbsvec.cli.resampling import (
    AsJson,
    ByOption,
    PlotOption,
    print_json,
    print_line,
    print_passages,
    with_study_settings,
)
from gibbsvec.cli.train import BaseOption, chosen_options
from gibbsvec.embed.studies.settings import DriftSettings
from gibbsvec.io.files import Location

if TYPE_CHECKING:
    from gibbsvec.embed.studies.drift.ranking import Drift


@with_study_settings(DriftSettings)
def drift(
    context: typer.Context,
    corpus: CorpusArgument,
    by: ByOption,
    base: BaseOption = None,
    metadata: MetadataOption = None,
    plot: PlotOption = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Rank the words whose use differs most between slices of a corpus.

    \b
    gibbsvec drift speeches.parquet --by year --cuts 1900 --plot drift.png
    gibbsvec drift novels/ --metadata novels.csv --by genre --passages 1
    """
    from gibbsvec.embed.studies.drift.ranking import drift
    from gibbsvec.io.figures import check_figure_path

    if plot:
        check_figure_path(plot)
    result = drift(
        list(map(Location, corpus)),
        by,
        base=base,
        metadata=metadata,
        **chosen_options(context, options),
    )
    if as_json:
        print_json(result.to_dict())
    else:
        _print_changes(result)
    if plot:
        result.plot(plot)


def _print_changes(result: "Drift") -> None:
    for name, size in result.slices.items():
        print_line(f"{result.column} {name}: {size:,} words")
    print_line(f"{result.blocks:,} {result.unit} count as independent.")
    print(f"Three words in four change by {result.words[0].expected:.2f} or less.")
    print(
        f"{len(result.changed):,} of {len(result.words):,} words tested changed by more than that, "
        f"and more than chance (false-discovery rate {result.fdr:g})."
    )
    width = max(map(len, result.slices))
    for one in filter(lambda change: change.uses, result.changed):
        print()
        print_line(f"{one.word}: change {one.change:.2f}, at least {one.low:.2f}, q {one.q:.2g}")
        for use in one.uses:
            near = ", ".join(use.neighbours) or "(too rare)"
            print_line(f"  {use.slice:<{width}} {use.count:>7,}  {near}")
            print_passages(use.passages, 4)
