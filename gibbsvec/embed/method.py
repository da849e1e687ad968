"""The method of the default preset, from top to bottom.

Each step has a folder of its own. When and where the work runs is in `schedule.py`.
"""

from dataclasses import asdict, dataclass, replace

from gibbsvec.corpus.compounds import split_rare_compounds
from gibbsvec.corpus.shard import Corpus
from gibbsvec.corpus.vocabulary import choose_vocabulary
from gibbsvec.embed.count.matrix import AssociationMatrix, associate
from gibbsvec.embed.count.moments import SecondMoments
from gibbsvec.embed.count.species import Species, plan_species
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.ensemble.weights import WeighedCorpus, weigh_microstates
from gibbsvec.embed.ensemble.word_weights import drop_negligible_words
from gibbsvec.embed.letters.blending import blend_relatives
from gibbsvec.embed.project.projection import Basis, fitted_rows, project
from gibbsvec.embed.recipe import RECIPE, Recipe
from gibbsvec.embed.schedule import Schedule
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.execution.executor import Executor
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.spelling import LookAlikes


@dataclass(frozen=True)
class Fit:
    """Vectors, and all that it takes to put a reweighting of their corpus in the same space."""

    embedding: Embedding
    species: list[Species]  # what was counted, and how counts became cells
    basis: Basis | None  # maps cells to vectors, as they are before letters are shared
    matrix: AssociationMatrix | None  # the cells themselves


def weigh(
    corpus: Corpus, ensemble: EnsembleSettings, min_count: int, executor: Executor
) -> WeighedCorpus:
    """Step 1, which every preset shares.

    Cut the text into microstates, and give microstate s the weight

        w_s = exp(β (Σ_k μ_k N_sk − E_s))

    where N_sk counts word k in it, μ_k is that word's potential and E_s is its energy.
    """
    corpus = split_rare_compounds(corpus, min_count, executor)
    corpus = weigh_microstates(corpus, ensemble, executor, min_count)
    vocabulary = choose_vocabulary(corpus, min_count, executor)
    vocabulary = drop_negligible_words(corpus, vocabulary, min_count, executor)
    return WeighedCorpus(corpus, vocabulary, ensemble.boundary)


def fit(
    weighed: WeighedCorpus, settings: TrainSettings, schedule: Schedule, recipe: Recipe = RECIPE
) -> Fit:
    """Steps 2 to 5: weighted microstates to a vector for each word."""
    words, counts = weighed.vocabulary.words.strings(), weighed.vocabulary.counts
    dim = settings.dimensions(len(words))
    species = plan_species(counts, settings, recipe)
    schedule.plan(weighed, words, species, settings, recipe)

    # 2. Count the second moments ⟨N_j N_k⟩: how much each word j occurs near each context k.
    moments = SecondMoments(weighed, species, settings.seed, *schedule.counting())

    # 3. Normalise them to pair correlations g = ⟨N_j N_k⟩ / ⟨N_j⟩⟨N_k⟩, and take logarithms.
    rows = fitted_rows(counts, dim, recipe)
    matrix = associate(moments, ends=rows)
    kept_matrix = replace(matrix, blocks=[*matrix.blocks]) if schedule.keeps_matrix else None

    # 4. Project each row on a random basis that has been turned towards the matrix's main axes.
    basis, vectors = project(matrix, rows, dim, settings.seed, recipe, schedule.projecting())
    kept_basis = basis if schedule.will_reweight else None
    del basis

    # 5. Share letters: words with a common stem, such as "sad" and "sadness", pool their evidence.
    letters = None
    if "letters" in settings.species:
        vectors = blend_relatives(vectors, counts, *schedule.sharing_letters(), recipe)
        letters = LookAlikes(words, vectors, counts)

    made_by = {"recipe": asdict(recipe)}
    embedding = Embedding(words, vectors, counts, weighed.corpus.text, letters, made_by)
    return Fit(embedding, species, kept_basis, kept_matrix)
