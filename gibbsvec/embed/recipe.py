"""The default recipe: count, weight, project, and share letters."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace

from gibbsvec.corpus.shard import Corpus
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.cells import build_cells
from gibbsvec.embed.embedding import Embedding
from gibbsvec.embed.footprint import check_footprint, recipe_footprint
from gibbsvec.embed.letters import blend_relatives
from gibbsvec.embed.merging import merge_blocks
from gibbsvec.embed.projection import Basis, project_cells
from gibbsvec.embed.relatives import find_relatives
from gibbsvec.embed.resuming import Stage, unsaved
from gibbsvec.embed.settings import RECIPE, Recipe, TrainSettings
from gibbsvec.embed.species import Species, plan_species
from gibbsvec.embed.spelling import LookAlikes
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.executor import Executor
from gibbsvec.runtime.resources import available_cores


@dataclass(frozen=True)
class Fit:
    """Vectors, and what it takes to put a reweighting of their corpus in the same space."""

    embedding: Embedding
    species: list[Species]
    basis: Basis | None  # gives the vectors as they are before letters are shared


def fit_recipe(
    corpus: Corpus,
    vocabulary: Vocabulary,
    settings: TrainSettings,
    boundary: int,
    executor: Executor,
    recipe: Recipe = RECIPE,
    *,
    stage: Stage = unsaved,
    keep_basis: bool = False,
) -> Fit:
    """Train on a prepared corpus, whose microstates start at breaks of level `boundary`."""
    n_words, counts, seed = len(vocabulary), vocabulary.counts, settings.seed
    if settings.dim > n_words:
        raise InputError(
            f"{settings.dim} dimensions need at least as many words, and only {n_words} "
            f"occur {settings.min_count} times or more; lower --dim or --min-count"
        )
    recipe = recipe.for_corpus(sum(corpus.sizes), settings.dim)
    species = plan_species(counts, settings, recipe)
    footprint = recipe_footprint(n_words, species, settings, recipe)
    check_footprint(footprint, n_words, settings.dim, executor)
    words, has_letters = vocabulary.words.strings(), "letters" in settings.species
    # Relatives need only the words, so with threads and memory to spare they are found meanwhile.
    is_early = has_letters and executor.threads > 1 and executor.budget > 20 * footprint.relatives
    with ThreadPoolExecutor(1) as background:
        relatives = background.submit(find_relatives, words) if is_early else None
        meanwhile = footprint.relatives if is_early else 0
        executor.reserve(footprint.counting + meanwhile)
        cells = build_cells(
            corpus,
            vocabulary,
            species,
            executor,
            boundary=boundary,
            seed=seed,
            recipe=recipe,
            stage=stage,
        )
        executor.reserve(footprint.projecting + meanwhile, footprint.projecting_task)
        cells = merge_blocks(cells, recipe.core_rows, executor)
        if has_letters:  # their offsets keep a word's forms apart
            recipe = replace(recipe, form_stretch=1)
        basis, vectors = project_cells(cells, settings.dim, seed, recipe, executor)
    kept = basis if keep_basis else None
    del cells, basis
    letters = None
    if has_letters:
        executor.reserve(footprint.letters)
        found = relatives.result() if relatives else find_relatives(words)
        threads = min(executor.threads, available_cores())
        vectors = blend_relatives(vectors, counts, found, threads, recipe)
        letters = LookAlikes(words, vectors, counts)
    embedding = Embedding(words, vectors, counts, corpus.text, letters, {"recipe": asdict(recipe)})
    return Fit(embedding, species, kept)
