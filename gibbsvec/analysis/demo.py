"""Train, evaluate and compare on what gensim ships, with no download."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gensim.corpora.wikicorpus import extract_pages, filter_wiki
from gensim.test.utils import datapath
from smart_open import open as open_compressed

from gibbsvec.analysis.comparison.outcome import Comparison
from gibbsvec.analysis.comparison.run import compare
from gibbsvec.embed.training import train
from gibbsvec.evaluate.evaluation import evaluate
from gibbsvec.evaluate.results import Result
from gibbsvec.io.outputs import StrPath
from gibbsvec.runtime.errors import require_extra
from gibbsvec.vectors.embedding import Embedding

_WIKIPEDIA = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
_BENCHMARKS = ("google", "simlex-999", "wordsim-353")


@dataclass(frozen=True)
class Demo:
    embedding: Embedding
    scores: list[Result]
    comparison: Comparison


def run_demo(folder: StrPath) -> Demo:
    """Write a model of about a hundred Wikipedia articles, and a report, to `folder`."""
    require_extra("probe", "the demo")
    model = Path(folder, "model")
    embedding = train(_articles())
    embedding.save(model)
    scores = evaluate({"gibbsvec": embedding}, _BENCHMARKS)
    families = {"gibbsvec": embedding, "tfidf": "tfidf", "random": "random"}
    options = {"benchmark": "google", "folds": 5, "probes": "ridge"}
    comparison = compare("topics", families, Path(folder, "comparison"), **options)
    return Demo(embedding, scores, comparison)


def _articles() -> Iterator[str]:
    with open_compressed(datapath(_WIKIPEDIA), "rb") as dump:
        for _, markup, _ in extract_pages(dump, filter_namespaces=("0",)):
            yield filter_wiki(markup)
