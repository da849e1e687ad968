"""gibbsvec train"""

from pathlib import Path
from typing import Annotated, Any

import typer

from gibbsvec.cli.encode import CorpusArgument, MetadataOption
from gibbsvec.cli.options import with_settings
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.execution.settings import ResumableSettings
from gibbsvec.io.files import Location
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import flag

BaseOption = Annotated[
    Path | None,
    typer.Option(
        "--base",
        metavar="VECTORS",
        help="Existing vectors, ours or anyone's, into whose space the text is put.",
    ),
]


def chosen_options(context: typer.Context, options: dict[str, Any]) -> dict[str, Any]:
    """The `options` that the user typed. A base decides some of the others."""
    sources = {name: context.get_parameter_source(name) for name in options}
    return {name: options[name] for name, it in sources.items() if it and it.name != "DEFAULT"}


@with_settings(TrainSettings, TextSettings, EnsembleSettings, ResumableSettings)
def train(
    context: typer.Context,
    corpus: CorpusArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    base: BaseOption = None,
    metadata: MetadataOption = None,
    **options: Any,
) -> None:
    """Train word vectors on raw text.

    \b
    gibbsvec train novels/ wikipedia.txt.xz -o model
    gibbsvec train reports/ --base model -o model-with-reports
    gibbsvec train playlists.txt --preset items -o songs
    """
    from gibbsvec.embed import training
    from gibbsvec.execution.memory import share_one_heap
    from gibbsvec.io.outputs import check_folder
    from gibbsvec.vectors import model_folder

    check_folder(output, model_folder.KIND)
    for name in ("scratch", "work_folder"):
        if options[name] and options[name].resolve().is_relative_to(output.resolve()):
            raise InputError(f"{flag(name)} must lie outside {output}, which is replaced whole")
    share_one_heap()
    options = chosen_options(context, options)
    embedding = training.train(list(map(Location, corpus)), base=base, metadata=metadata, **options)
    embedding.save(output)
    print(f"Wrote {len(embedding):,} words in {embedding.dim} dimensions to {output}")
