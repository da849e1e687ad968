"""The default recipe: count, weight, project, and share letters."""

from dataclasses import asdict, dataclass

from gibbsvec.corpus.shard import Corpus
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.cells import build_cells
from gibbsvec.embed.embedding import Embedding
from gibbsvec.embed.letters import blend_relatives
from gibbsvec.embed.projection import Basis, project_cells
from gibbsvec.embed.relatives import find_relatives
from gibbsvec.embed.settings import RECIPE, Recipe, TrainSettings
from gibbsvec.embed.species import Species, plan_species
from gibbsvec.embed.spelling import LookAlikes
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.executor import Executor


@dataclass(frozen=True)
class Fit:
    """Vectors, and what it takes to put a reweighting of their corpus in the same space."""

    embedding: Embedding
    species: list[Species]
    basis: Basis  # gives the vectors as they are before letters are shared


def fit_recipe(
    corpus: Corpus,
    vocabulary: Vocabulary,
    settings: TrainSettings,
    boundary: int,
    executor: Executor,
    recipe: Recipe = RECIPE,
) -> Fit:
    """Train on a prepared corpus, whose microstates start at breaks of level `boundary`."""
    words, counts, seed = vocabulary.words.strings(), vocabulary.counts, settings.seed
    if settings.dim > len(words):
        raise InputError(
            f"{settings.dim} dimensions need at least as many words, and only {len(words)} "
            f"occur {settings.min_count} times or more; lower --dim or --min-count"
        )
    species = plan_species(counts, settings, recipe)
    cells = build_cells(
        corpus, vocabulary, species, executor, boundary=boundary, seed=seed, recipe=recipe
    )
    basis, vectors = project_cells(cells, settings.dim, seed, recipe, executor)
    del cells
    letters = None
    if "letters" in settings.species:
        vectors = blend_relatives(vectors, counts, find_relatives(words), executor.threads)
        letters = LookAlikes(words, vectors, counts)
    embedding = Embedding(words, vectors, counts, corpus.text, letters, {"recipe": asdict(recipe)})
    return Fit(embedding, species, basis)
