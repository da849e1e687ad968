"""A table that is kept as a folder of files, as Dask, Spark and Arrow write large ones."""

from pathlib import Path

from gibbsvec.io.files import is_url, local_path, partition_of
from gibbsvec.io.kinds import TABLES, Kind, is_clutter, kind_of
from gibbsvec.runtime.errors import InputError


def table_files(name: str) -> list[tuple[str, dict[str, str | None]]]:
    """The files that hold a table's rows, in order, each with the columns that its path holds."""
    folder = Path(local_path(name))
    if is_url(name) or not name or not folder.is_dir():
        return [(name, {})]
    inside = sorted(file.relative_to(folder) for file in folder.rglob("*"))
    visible = [
        it for it in inside if not any(map(is_clutter, it.parts)) and (folder / it).is_file()
    ]
    # Other tables side by side need not be parts of one.
    parts = [it for it in visible if kind_of(it.name) is Kind.PARQUET] or [
        it for it in visible if it.name.startswith("part") and kind_of(it.name) in TABLES
    ]
    if not parts:
        raise InputError(f"{name} is a folder with no Parquet files; name one table in it")
    return [(str(folder / part), partition_of(part)) for part in parts]
