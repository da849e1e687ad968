"""Amounts of memory: as users type them, as the machine has them, and as a run divides them."""

import re
import sys
import threading
from contextlib import suppress
from pathlib import Path

from gibbsvec.runtime.errors import InputError

MB = 10**6
INTERPRETER_BYTES = 190 * MB  # Python, NumPy, SciPy and Numba with its kernels
TASK_BYTES = 60 * MB  # what most tasks work in, with what its thread's allocator holds back

_MACHINE_SHARE = 0.5  # other programs need the rest
_CONTAINER_SHARE = 0.85
_M_ARENA_MAX = -8  # from glibc's malloc.h


def parse_size(size: str | int) -> int:
    """Bytes in "2GB", "1.5 g" or "512MiB". An integer is a number of bytes."""
    if isinstance(size, int):
        return size
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) *([kmgt])(i?)b?", str(size).strip().lower())
    if not match:
        raise InputError(f"--memory must be an amount such as 2GB or 600MB, not {size!r}")
    number, prefix, is_binary = match.groups()
    return int(float(number) * (1024 if is_binary else 1000) ** ("kmgt".index(prefix) + 1))


def format_size(size: int) -> str:
    """`size` as `--memory` takes it, rounded up."""
    return f"{-(-size // MB)}MB" if size <= 1000 * MB else f"{-(-size // (100 * MB)) / 10:g}GB"


def default_budget() -> int:
    """Half of the machine's memory, or most of the container's if that is less."""
    limits = [_CONTAINER_SHARE * limit for limit in container_limits()]
    return int(min([_MACHINE_SHARE * _machine_memory(), *limits]))


def total_memory() -> int:
    """The machine's memory, or the container's if that is less."""
    return min([_machine_memory(), *container_limits()])


def _machine_memory() -> int:
    import psutil

    return psutil.virtual_memory().total


def container_limits(root: Path = Path("/")) -> list[int]:
    """The memory limits of this process's control groups and their ancestors, version 1 or 2."""
    try:
        lines = (root / "proc/self/cgroup").read_text(encoding="utf-8").splitlines()
    except OSError:
        return []
    limits = []
    for line in lines:
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        relative = Path(group.lstrip("/"))
        for level in (relative, *relative.parents):
            with suppress(OSError, ValueError):  # not mounted here, or "max"
                file = root / "sys/fs/cgroup" / controllers / level / name
                limits.append(int(file.read_text(encoding="utf-8")))
    return limits


def check_budget(budget: int, size: int, purpose: str, remedy: str = "") -> None:
    """Refuse a budget that cannot hold the interpreter and `size` more bytes."""
    if (needed := INTERPRETER_BYTES + size) > budget:
        raise InputError(
            f"{purpose} needs --memory {format_size(needed)} or more, and this run may use "
            f"{format_size(budget)}" + (f"; allow more, or {remedy}" if remedy else "")
        )


def release_freed_memory(wait: bool = True) -> None:
    """Hand freed memory back to the system. Unlike other allocators, glibc's has to be asked."""
    if not wait:
        threading.Thread(target=release_freed_memory).start()
    else:
        _call_glibc("malloc_trim", 0)


def share_one_heap() -> None:
    """Let each thread reuse what the others free. It holds for the whole process, for good."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):
            getattr(ctypes.CDLL(None), name)(*arguments)
