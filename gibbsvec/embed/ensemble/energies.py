"""An energy for each microstate."""

from typing import Any

import numpy as np

from gibbsvec.corpus.shard import Break, Corpus, Shard
from gibbsvec.embed.ensemble.microstates import Microstates, ShardMicrostates
from gibbsvec.embed.ensemble.potentials import CorpusWords
from gibbsvec.embed.ensemble.repeats import repeat_energies
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.execution.executor import Ref
from gibbsvec.runtime.errors import InputError


def microstate_energies(
    corpus_words: CorpusWords, uncut: Corpus, settings: EnsembleSettings
) -> list[Ref]:
    """Each microstate's energy. `uncut` has the same tokens, in the sentences that were written.

    An energy of +∞ makes a microstate absent.
    """
    microstates, name = corpus_words.microstates, settings.energy_name
    executor = microstates.executor
    if name == "constant":
        return executor.keep("Reading energies", np.zeros, [(size,) for size in microstates.sizes])
    if name == "length":
        return corpus_words.sums(corpus_words.scaled(np.ones(len(corpus_words.vocabulary))))
    if name == "surprisal":
        return corpus_words.sums(corpus_words.scaled(-np.log(corpus_words.frequencies)))
    if name == "repeats":
        return repeat_energies(microstates, Microstates(uncut, Break.SENTENCE, executor))
    if name:
        tasks = microstates.tasks(microstates.corpus.document_offsets, shared=(name,))
        return executor.keep("Reading energies", _column_energies, tasks)
    if callable(settings.energy):
        # Here rather than in tasks, so that the function need not be picklable or thread-safe.
        energies = _as_energies([settings.energy(words) for words in microstates.words()])
        return _share_microstate_energies(microstates, energies)
    return _array_energies(microstates, _as_energies(settings.energy))


def _as_energies(values: Any) -> np.ndarray:
    try:
        energies = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"energy must be a name, numbers or a function of words: {error}"
        ) from None
    if energies.ndim != 1:
        raise InputError(f"energy needs one number for each microstate, not shape {energies.shape}")
    return energies


def _refuse_undefined(energies: np.ndarray, source: str, numbers: np.ndarray | range) -> None:
    if len(bad := np.flatnonzero(~(energies > -np.inf))):
        value = "missing or NaN" if np.isnan(energies[bad[0]]) else "-inf"
        raise InputError(
            f"{source} {numbers[bad[0]]} is {value}; give it a number, or inf to leave it out"
        )


def _share_microstate_energies(microstates: Microstates, energies: np.ndarray) -> list[Ref]:
    _refuse_undefined(energies, "the energy of the microstate at index", range(len(energies)))
    return [microstates.executor.share(part) for part in microstates.split(energies)]


def _array_energies(microstates: Microstates, energies: np.ndarray) -> list[Ref]:
    corpus, executor = microstates.corpus, microstates.executor
    if len(energies) == corpus.document_count:
        tasks = microstates.tasks(corpus.document_offsets, shared=(executor.share(energies),))
        return executor.keep("Reading energies", _document_energies, tasks)
    if len(energies) == microstates.count:
        return _share_microstate_energies(microstates, energies)
    raise InputError(
        f"energy has {len(energies)} values, but the corpus has {corpus.document_count} documents "
        f"and {microstates.count} microstates; give a value for each of either"
    )


def _document_energies(
    shard: Shard, states: ShardMicrostates, offset: int, energies: np.ndarray
) -> np.ndarray:
    documents = offset + shard.documents[states.documents(shard)]
    _refuse_undefined(energies[documents], "the energy of the document at index", documents)
    return energies[documents]


def _column_energies(
    shard: Shard, states: ShardMicrostates, offset: int, column: str
) -> np.ndarray:
    from gibbsvec.io.tables.numbers import as_numbers

    assert shard.metadata is not None  # the reader refuses a corpus without the column
    energies = as_numbers(shard.metadata[column], column)
    _refuse_undefined(energies, f"--energy: column {column!r} in row", offset + shard.documents + 1)
    return energies[states.documents(shard)]
