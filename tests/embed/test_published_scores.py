"""The scores of docs/benchmarks.md, on the real corpora."""

import pytest

import gibbsvec
from benchmarks.quality import SIMILARITIES, corpus_path, invented_share, mean_of, scores_of

