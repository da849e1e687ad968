"""Raw text to vectors."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Corpus
from gibbsvec.corpus.sharding import Tokenizer
from gibbsvec.corpus.vocabulary import Vocabulary, build_vocabulary
from gibbsvec.embed.embedding import Embedding
from gibbsvec.embed.ensemble.paper import PAPER_SUBSAMPLE, paper_vectors
from gibbsvec.embed.ensemble.prepare import prepare
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.footprint import READING_BYTES, check_footprint, paper_footprint
from gibbsvec.embed.recipe import fit_recipe
from gibbsvec.embed.resuming import counting_stages, open_stages, text_stage
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.runtime.executor import Executor
from gibbsvec.runtime.resources import ResumableSettings, open_executor
from gibbsvec.runtime.settings import split_options


def train(
    corpus: Any, *, tokenizer: Tokenizer | None = None, metadata: Any = None, **options: Any
) -> Embedding:
    """Train word vectors.

    `corpus` is a path or several, or any iterable of texts or of token lists. `tokenizer` turns a
    text into tokens in place of ours. `metadata` is a table with a row for each file or text.
    `options` are the fields of `TrainSettings`, `TextSettings`, `EnsembleSettings` and
    `ResumableSettings`, which are also the options of `gibbsvec train`.
    """
    settings, text, ensemble, run = split_options(
        options, TrainSettings, TextSettings, EnsembleSettings, ResumableSettings
    )
    is_default = settings.preset == "default"
    if not is_default:
        ensemble = ensemble.for_paper()
    with open_executor(run) as executor, open_stages(run.work_folder, executor) as stage:
        executor.reserve(READING_BYTES)
        reading = {"tokenizer": tokenizer, "columns": ensemble.columns, "metadata": metadata}
        encode = partial(encode_corpus, corpus, text, executor, **reading)
        encoded = text_stage(
            stage, [corpus, metadata, tokenizer], [asdict(text), ensemble.columns], encode
        )
        encoded = prepare(encoded, ensemble, executor)
        vocabulary = build_vocabulary(encoded, settings.min_count, executor)
        if is_default:
            stage = counting_stages(stage, encoded, settings, executor)
            embedding = fit_recipe(
                encoded, vocabulary, settings, ensemble.boundary, executor, stage=stage
            ).embedding
        else:
            vectors = _paper_vectors(encoded, vocabulary, settings, ensemble.boundary, executor)
            embedding = Embedding(
                vocabulary.words.strings(), vectors, vocabulary.counts, encoded.text
            )
    made_by = {**asdict(settings), **ensemble.describe(), "tokens": sum(encoded.sizes)}
    return replace(embedding, settings=made_by | embedding.settings)


def _paper_vectors(
    corpus: Corpus,
    vocabulary: Vocabulary,
    settings: TrainSettings,
    boundary: int,
    executor: Executor,
) -> np.ndarray:
    footprint = paper_footprint(len(vocabulary), settings.dim)
    check_footprint(footprint, len(vocabulary), settings.dim, executor)
    executor.reserve(footprint.projecting, footprint.projecting_task)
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
