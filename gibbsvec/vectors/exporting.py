"""Vectors out to other tools' files and folders."""

import os
import re
from functools import partial
from pathlib import Path

from gibbsvec.io.files import suffixes
from gibbsvec.io.outputs import StrPath, as_path, check_file, writing_file, writing_folder
from gibbsvec.runtime.errors import InputError, require_extra
from gibbsvec.vectors.files.formats import Format, choose_writer, export_format, is_whole
from gibbsvec.vectors.files.trust import trusting_pickles
from gibbsvec.vectors.loading import Vectors, load

_ENDS_A_WORD = re.compile(r"[ \t\n\r\v\f]|\A\Z")


def export(
    vectors: Vectors, path: StrPath, *, format: str | None = None, trust_pickle: bool = False
) -> None:
    """Write vectors in the format that the extension names: .bin, .vec, .kv or .parquet.

    The first three may be followed by .gz, .bz2, .xz or .zst. With `format`, "projector" or
    "model2vec", `path` is a folder. Only a whole earlier export of the same format is replaced.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     export((["cat", "dog"], [[1, 0], [0.5, 1]]), Path(folder, "pets.vec"))
    ...     Path(folder, "pets.vec").read_text().splitlines()
    ['2 2', 'cat 1 0', 'dog 0.5 1']
    """
    with trusting_pickles(trust_pickle):
        if format is None:
            _export_file(vectors, as_path(path))
        else:
            _export_folder(vectors, path, format.lower())


def _export_file(vectors: Vectors, path: Path) -> None:
    import smart_open

    format = export_format(path)
    source = as_path(vectors) if isinstance(vectors, str | os.PathLike) else None
    if source and source.exists() and path.exists() and path.samefile(source):
        raise InputError(f"{path} is the file being exported; choose another name")
    check_file(path, format.value, partial(is_whole, format))
    embedding = load(vectors)
    if format in (Format.BINARY, Format.TEXT):
        for word in filter(_ENDS_A_WORD.search, embedding.words):
            raise InputError(
                f"word2vec's formats cannot hold the word {word!r}, since they end a word at a "
                "space; export to .parquet or .kv"
            )
    with (
        writing_file(path) as draft,
        smart_open.open(draft, "wb", compression=suffixes(str(path))[1] or "disable") as stream,
    ):
        choose_writer(format)(embedding, stream)


def _export_folder(vectors: Vectors, path: StrPath, format: str) -> None:
    if format == "projector":
        from gibbsvec.vectors.files.projector import write_projector as write
    elif format == "model2vec":
        require_extra("model2vec", "--format model2vec")
        from gibbsvec.vectors.files.model2vec import write_model2vec as write
    else:
        raise InputError(
            f"--format takes projector or model2vec, not {format!r}; a file's format is told by "
            "its extension"
        )
    with writing_folder(path, f"{format} export") as draft:
        write(load(vectors), draft)
