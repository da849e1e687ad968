"""Finished stages on disk, so that a killed run can go on from them.

A stage is the files NAME.0, NAME.1 and so on, and NAME.json, which is written last and holds their
checksums and the key of what they were made from.
"""

import dataclasses
import io
import json
import logging
import pickle
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from gibbsvec.execution.executor import Executor, Ref
from gibbsvec.execution.scratch import naming_disk_errors
from gibbsvec.execution.value_files import parse_value, write_value
from gibbsvec.io.digests import digest
from gibbsvec.io.outputs import StrPath, as_path
from gibbsvec.io.ownership import is_own, mark_as_ours, our_files
from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)

Facts = TypeVar("Facts")

FORMAT_VERSION = 4  # raise it whenever a stage's content changes
_SUBFOLDER = "gibbsvec-stages"
_OPTION = "--work-folder"
_ARRAY_PARTS = {"_frombuffer", "_reconstruct", "dtype", "ndarray", "scalar"}
_TABLE_PARTS = {
    *("_reconstruct_table", "_restore_array", "chunked_array", "py_buffer"),
    *("schema", "field", "type_for_alias", "dictionary"),
}


@contextmanager
def open_work_folder(path: StrPath, executor: Executor) -> Iterator["WorkFolder"]:
    """Take the work folder at `path` for one run. Only our own subfolder is touched."""
    folder = as_path(path).resolve() / _SUBFOLDER
    with naming_disk_errors(folder.parent, _OPTION):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if is_own(folder) and not any(folder.iterdir()):
            mark_as_ours(folder, "stages")
        if not (is_own(folder) and our_files(folder, "stages")):
            raise InputError(f"{folder} was not made by your runs; choose another {_OPTION}")
        lock = FileLock(folder / "lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"another run is using {path}; choose another {_OPTION}") from None
    try:
        yield WorkFolder(folder, executor)
    finally:
        lock.release()


@dataclasses.dataclass(frozen=True)
class WorkFolder:
    folder: Path
    executor: Executor

    def stage(
        self, name: str, made_from: Any, make: Callable[[], tuple[list[Ref], Facts]]
    ) -> tuple[list[Ref], Facts]:
        """The kept values and the few facts that `make` returns, read back if they are here.

        `made_from` is a JSON value that changes whenever the result would.
        """
        key = digest(FORMAT_VERSION, version("gibbsvec"), made_from)
        if found := self._load(name, key):
            return found
        self.remove(re.escape(name))
        refs, facts = make()
        self._save(name, key, refs, facts)
        return refs, facts

    def remove(self, names: str) -> None:
        """Remove the stages whose names match this regular expression."""
        for file in self.folder.iterdir():
            if re.fullmatch(rf"({names})\.(json|\d+)", file.name):
                file.unlink()

    def _save(self, name: str, key: str, refs: list[Ref], facts: Any) -> None:
        tasks = [(ref, self.folder / f"{name}.{i}") for i, ref in enumerate(refs, 1)]
        checksums = [_write(facts, self.folder / f"{name}.0")]
        checksums += self.executor.collect("Saving a stage", _write, tasks)
        with naming_disk_errors(self.folder.parent, _OPTION):
            description = json.dumps({"key": key, "checksums": checksums})
            (self.folder / f"{name}.json").write_text(description, "utf-8")

    def _load(self, name: str, key: str) -> tuple[list[Ref], Any] | None:
        try:
            description = json.loads((self.folder / f"{name}.json").read_text("utf-8"))
            saved_key, checksums = description["key"], list(description["checksums"])
        except (OSError, ValueError, KeyError, TypeError):
            return None
        if saved_key != key:
            logger.info("The input or settings have changed: making the stage %r again", name)
            return None
        files = [(self.folder / f"{name}.{i}", checksum) for i, checksum in enumerate(checksums)]
        try:
            found = self.executor.keep("Resuming", _read, files[1:]), _read(*files[0])
        except pickle.UnpicklingError as error:
            logger.warning("Making the stage %r again: %s", name, error)
            return None
        logger.info("Resumed from the finished stage %r", name)
        return found


def _write(value: Any, path: Path) -> int:
    with naming_disk_errors(path.parents[1], _OPTION):
        write_value(value, path)
        return zlib.crc32(path.read_bytes())


def _read(path: Path, checksum: int) -> Any:
    try:
        data = bytearray(path.read_bytes())
    except OSError as error:
        raise pickle.UnpicklingError(f"cannot read {path}: {error.strerror}") from None
    if zlib.crc32(data) != checksum:
        raise pickle.UnpicklingError(f"{path} is damaged")
    return parse_value(data, lambda text, **more: _DataUnpickler(io.BytesIO(text), **more).load())


class _DataUnpickler(pickle.Unpickler):
    """Builds arrays, tables and our own records, and calls nothing else."""

    def find_class(self, module: str, name: str) -> Any:
        package = module.partition(".")[0]
        if name in {"numpy": _ARRAY_PARTS, "pyarrow": _TABLE_PARTS}.get(package, ()):
            return super().find_class(module, name)
        if module.startswith(("gibbsvec.corpus.", "gibbsvec.embed.")) and name.isidentifier():
            found = super().find_class(module, name)
            is_record = dataclasses.is_dataclass(found) or isinstance(found, type(Enum))
            if is_record and isinstance(found, type):
                return found
        raise pickle.UnpicklingError(f"it names {module}.{name}, which is not data")
