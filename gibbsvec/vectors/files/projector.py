"""A folder that TensorBoard's projector opens, and whose two tables its web page takes."""

import re
from pathlib import Path

from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.files.text import write_lines

_BREAKS_A_LINE = re.compile(r"[\t\n\r]|\A[\s\ufeff]*\Z")
_CONFIG = """embeddings {
  tensor_name: "words"
  tensor_path: "vectors.tsv"
  metadata_path: "metadata.tsv"
}
"""


def write_projector(embedding: Embedding, folder: Path) -> None:
    labels = list(map(_label, embedding.words))
    if embedding.counts is not None:  # the projector wants a header only over several columns
        counted = zip(labels, embedding.counts.tolist(), strict=True)
        labels = ["word\tcount", *(f"{label}\t{count}" for label, count in counted)]
    (folder / "metadata.tsv").write_bytes("".join(f"{label}\n" for label in labels).encode())
    with (folder / "vectors.tsv").open("wb") as stream:
        write_lines(stream, embedding.vectors, "\t")
    (folder / "projector_config.pbtxt").write_text(_CONFIG, encoding="utf-8")


def _label(word: str) -> str:
    """A blank word, or one with a tab or a line break, would shift every later label."""
    return repr(word) if _BREAKS_A_LINE.search(word) else word
