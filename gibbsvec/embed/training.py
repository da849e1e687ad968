"""Raw text to vectors."""

from dataclasses import asdict
from typing import Any

import numpy as np

from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Corpus
from gibbsvec.corpus.sharding import Tokenizer
from gibbsvec.corpus.vocabulary import Vocabulary, build_vocabulary
from gibbsvec.embed.cells import build_cells
from gibbsvec.embed.embedding import Embedding
from gibbsvec.embed.ensemble.paper import PAPER_SUBSAMPLE, paper_vectors
from gibbsvec.embed.ensemble.prepare import prepare
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.letters import blend_relatives
from gibbsvec.embed.projection import project_cells
from gibbsvec.embed.relatives import find_relatives
from gibbsvec.embed.settings import RECIPE, TrainSettings
from gibbsvec.embed.species import plan_species
from gibbsvec.embed.spelling import LookAlikes
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.executor import Executor
from gibbsvec.runtime.resources import RunSettings, open_executor
from gibbsvec.runtime.settings import split_options


def train(corpus: Any, *, tokenizer: Tokenizer | None = None, **options: Any) -> Embedding:
    """Train word vectors.

    `corpus` is a path or several, or any iterable of texts or of token lists. `tokenizer` turns a
    text into tokens in place of ours. `options` are the fields of `TrainSettings`, `TextSettings`,
    `EnsembleSettings` and `RunSettings`, which are also the options of `gibbsvec train`.
    """
    settings, text, ensemble, run = split_options(
        options, TrainSettings, TextSettings, EnsembleSettings, RunSettings
    )
    is_default = settings.preset == "default"
    if not is_default:
        ensemble = ensemble.for_paper()
    with open_executor(run) as executor:
        encoded = encode_corpus(
            corpus, text, executor, tokenizer=tokenizer, columns=ensemble.columns
        )
        encoded = prepare(encoded, ensemble, executor)
        vocabulary = build_vocabulary(encoded, settings.min_count, executor)
        words, counts = vocabulary.words.strings(), vocabulary.counts
        make_vectors = _default_vectors if is_default else _paper_vectors
        vectors = make_vectors(encoded, vocabulary, settings, ensemble.boundary, executor)
        letters = None
        if is_default and "letters" in settings.species:
            vectors = blend_relatives(vectors, counts, find_relatives(words), executor.threads)
            letters = LookAlikes(words, vectors, counts)
    made_by = {**asdict(settings), **ensemble.describe(), "tokens": sum(encoded.sizes)}
    if is_default:
        made_by["recipe"] = asdict(RECIPE)
    return Embedding(words, vectors, counts, encoded.text, letters, made_by)


def _default_vectors(
    corpus: Corpus,
    vocabulary: Vocabulary,
    settings: TrainSettings,
    boundary: int,
    executor: Executor,
) -> np.ndarray:
    if settings.dim > len(vocabulary):
        raise InputError(
            f"{settings.dim} dimensions need at least as many words, and only {len(vocabulary)} "
            f"occur {settings.min_count} times or more; lower --dim or --min-count"
        )
    species = plan_species(vocabulary.counts, settings, RECIPE)
    cells = build_cells(
        corpus, vocabulary, species, executor, boundary=boundary, seed=settings.seed, recipe=RECIPE
    )
    return project_cells(cells, settings.dim, settings.seed, RECIPE, executor)[1]


def _paper_vectors(
    corpus: Corpus,
    vocabulary: Vocabulary,
    settings: TrainSettings,
    boundary: int,
    executor: Executor,
) -> np.ndarray:
    return paper_vectors(
        corpus,
        vocabulary,
        executor,
        boundary=boundary,
        dim=settings.dim,
        subsample=PAPER_SUBSAMPLE if settings.subsample is None else settings.subsample,
        seed=settings.seed,
        plain=settings.preset == "paper-plain",
    )
