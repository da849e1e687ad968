"""Raw text to vectors."""

import logging
from dataclasses import asdict, replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.text.custom import Tokenizer
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.ensemble.weights import WeighedCorpus
from gibbsvec.embed.extending.base import open_base
from gibbsvec.embed.extending.method import extend
from gibbsvec.embed.extending.words import weigh_with_base
from gibbsvec.embed.footprint import READING_BYTES, check_footprint, paper_footprint
from gibbsvec.embed.items import choose_recipe, prepare_items
from gibbsvec.embed.method import fit, weigh
from gibbsvec.embed.paper import PAPER_SUBSAMPLE, paper_vectors
from gibbsvec.embed.resuming import open_stages, text_stage
from gibbsvec.embed.schedule import Schedule
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.execution.executor import Executor
from gibbsvec.execution.settings import ResumableSettings, open_executor
from gibbsvec.runtime.settings import split_options
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.files.trust import takes_trust_pickle
from gibbsvec.vectors.loading import Vectors
from gibbsvec.vectors.spelling import LookAlikes

logger = logging.getLogger(__name__)


@takes_trust_pickle
def train(
    corpus: Any,
    *,
    base: Vectors = None,
    tokenizer: Tokenizer | None = None,
    metadata: Any = None,
    **options: Any,
) -> Embedding:
    """Train word vectors.

    `corpus` is a path or several, or any iterable of texts or of token lists. `tokenizer` turns a
    text into tokens in place of ours. `metadata` is a table with a row for each file or text.
    `options` are the fields of `TrainSettings`, `TextSettings`, `EnsembleSettings` and
    `ResumableSettings`, which are also the options of `gibbsvec train`.

    With `preset="items"` the tokens are ids, which may be integers and may come in sets.

    >>> songs = train([[17, 4, 250], [4, 250, "A-1"]], preset="items")
    >>> songs.words, songs[250].shape
    (['250', '4', '17', 'A-1'], (4,))

    With `base`, which is anything that `gibbsvec.load` takes, the text is added to those vectors.
    Their words keep their rows, and those that the text lacks keep their vectors too.

    >>> text = ["the cat sat on a mat", "one dog lay by my door"] * 5
    >>> model = train(text)
    >>> more = train(["the kitten sat on a mat", "one dog lay by my door"] * 5, base=model)
    >>> more.words[len(model) :], bool((more["cat"] == model["cat"]).all())
    (['kitten'], True)
    """
    if base is not None:
        base, options = open_base(base, options)
    settings, text, ensemble, run = split_options(
        options, TrainSettings, TextSettings, EnsembleSettings, ResumableSettings
    )
    text = replace(text, ids=settings.preset == "items")
    if settings.is_paper:
        ensemble = ensemble.for_paper()
    with open_executor(run) as executor, open_stages(run.work_folder, executor) as stage:
        executor.reserve(READING_BYTES)
        reading = {"tokenizer": tokenizer, "columns": ensemble.columns, "metadata": metadata}
        encode = partial(encode_corpus, corpus, text, executor, **reading)
        encoded = text_stage(
            stage, [corpus, metadata, tokenizer], [asdict(text), ensemble.columns], encode
        )
        if text.ids:
            encoded, settings = prepare_items(encoded, settings, ensemble, executor)
        if base is None:
            weighed = weigh(encoded, ensemble, settings.min_count, executor)
        else:
            weighed = weigh_with_base(encoded, base, ensemble, settings.min_count, executor)
        del encoded
        if base is not None:
            embedding = extend(weighed, base, settings, executor, stage).embedding
        elif settings.is_paper:
            embedding = _paper_embedding(weighed, settings, executor)
        else:
            schedule = Schedule(executor, stage)
            embedding = fit(weighed, settings, schedule, choose_recipe(settings)).embedding
    made_by = {**asdict(settings), **ensemble.describe(), "tokens": sum(weighed.corpus.sizes)}
    made_by |= {"dim": embedding.dim, **embedding.settings}
    return replace(_without_lone_words(embedding) if base is None else embedding, settings=made_by)


def _without_lone_words(embedding: Embedding) -> Embedding:
    """A word with no contexts has a zero vector, by which other tools would divide."""
    has_vector = np.einsum("ij,ij->i", embedding.vectors, embedding.vectors) > 0
    if has_vector.all():
        return embedding
    assert embedding.counts is not None
    words, counts = list(compress(embedding.words, has_vector)), embedding.counts[has_vector]
    first, vectors = int(has_vector.argmin()), embedding.vectors
    logger.info(
        "Words left out for never standing near a common word: %d, such as %r",
        *(len(embedding) - len(words), embedding.words[first]),
    )
    for row, source in enumerate(np.flatnonzero(has_vector)[first:].tolist(), first):
        vectors[row] = vectors[source]  # in place, since the vectors set the run's peak memory
    vectors = vectors[: len(words)]
    letters = embedding.letters and LookAlikes(words, vectors, counts)
    return replace(embedding, words=words, vectors=vectors, counts=counts, letters=letters)


def _paper_embedding(
    weighed: WeighedCorpus, settings: TrainSettings, executor: Executor
) -> Embedding:
    corpus, vocabulary, boundary = weighed
    dim = settings.dimensions(len(vocabulary))
    footprint = paper_footprint(len(vocabulary), dim)
    check_footprint(footprint, len(vocabulary), dim, executor)
    executor.reserve(footprint.projecting, footprint.projecting_task)
    vectors = paper_vectors(
        corpus,
        vocabulary,
        executor,
        boundary=boundary,
        dim=dim,
        subsample=PAPER_SUBSAMPLE if settings.subsample is None else settings.subsample,
        seed=settings.seed,
        plain=settings.preset == "paper-plain",
    )
    return Embedding(vocabulary.words.strings(), vectors, vocabulary.counts, corpus.text)
