"""How vectors are scored."""

from dataclasses import dataclass

from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import ThreadSettings, check_range, setting

BENCHMARKS = ("bats", "google", "simlex-999", "wordsim-353", "men", "rare-words")
OTHER_LANGUAGES = ("mats-de", "mats-es")  # benchmarks that run only when they are named
METHODS = ("3cosadd", "3cosmul", "3cosavg", "lrcos", "pairdistance", "neighbour", "3cosadd-open")

_GENSIM_MAX_WORDS = 300_000


@dataclass(frozen=True)
class EvaluationSettings(ThreadSettings):
    """The rules of one evaluation, the same for every set of vectors in it."""

    common_vocabulary: bool = setting(False, "Use only the words that all the vectors have.")
    max_words: int | None = setting(None, "Use only the first so many words. By default, all.")
    letters: bool = setting(False, "Build vectors for unknown question words from their letters.")
    match_case: bool = setting(False, "Treat spellings that differ in case as different words.")
    gensim_rules: bool = setting(
        False, "Score as gensim does: skip unknown words, fold to upper case, use 300,000 words."
    )
    resamples: int = setting(1000, "Resamples behind each 95% interval; 0 for no intervals.")
    seed: int = setting(0, "Seed of the resamples and of LRCos.")

    def __post_init__(self) -> None:
        check_range(self, "resamples", 0, 100_000)
        check_range(self, "seed", 0)
        if self.max_words is not None:
            check_range(self, "max_words", 1)
        super().__post_init__()
        if self.gensim_rules and self.letters:
            raise InputError("gensim's rules skip unknown words; drop --letters or --gensim-rules")

    @property
    def word_limit(self) -> int | None:
        return self.max_words or (_GENSIM_MAX_WORDS if self.gensim_rules else None)
