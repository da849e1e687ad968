"""How kernels are compiled, and the processor instructions that they need and Numba lacks."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic, register_jitable


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile `function` at its first call, to run without the GIL, and cache the result.

    Kernels run on our own thread pools: `parallel=True` can abort a process in which two Python
    threads use it at once.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # with nowhere to write a cache, each process compiles
        compiled._cache = _Cache(function)  # what `enable_caching` does, with our own class
    return compiled


def summing_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `kernel` that may add floats in whatever order suits the processor's vectors."""
    return kernel(function, fastmath={"reassoc"})


class _Cache(FunctionCache):
    """Numba's cache, which goes stale when any source that a kernel may draw on changes.

    Numba's own looks only at the kernel's file, though callees and constants from other files are
    compiled into the kernel.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._cache_file._source_stamp
        self._cache_file._source_stamp = stamp, _sources_digest(function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler and SciPy, for a quarter of a second. Compiled
        # code needs only the runtime, and a kernel that must be compiled does the rest itself.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


@cache
def _sources_digest(module: str) -> int:
    """A checksum of one of our modules and of all those that it imports, however indirectly."""
    found, waiting = {}, [module]
    while waiting:
        if (name := waiting.pop()) not in found:
            found[name], imported = _source(name)
            waiting += imported
    return zlib.crc32(repr(sorted(found.items())).encode())


@cache
def _source(module: str) -> tuple[int, list[str]]:
    """A module's checksum, and the names that may be modules imported at its top."""
    file = Path(__file__).parents[2].joinpath(*module.split(".")).with_suffix(".py")
    text = file.read_text("utf-8") if file.is_file() else ""
    imports = re.findall(r"^from (gibbsvec\S*) import (\([^)]*|.*)", text, re.MULTILINE)
    inside = [f"{parent}.{name}" for parent, rest in imports for name in re.findall(r"\w+", rest)]
    return zlib.crc32(text.encode()), [parent for parent, _ in imports] + inside


def kernel_part(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function` only inside the kernels that call it. It cannot make arrays.

    It counts no references to its arrays, which in a small helper takes longer than its work.
    """
    return register_jitable(error_model="numpy", _nrt=False)(function)


def emit_prefetch(builder: Any, address: Any) -> None:
    """Ask for the cache line at `address`, which need not be valid."""
    word = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(call, [builder.bitcast(address, cgutils.voidptr_t), word(0), word(3), word(1)])


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start bringing `array[index]` into cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        emit_prefetch(builder, builder.gep(data, [arguments[1]]))

    return types.void(array, types.int64), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest set bit of a uint64."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.uint64(types.uint64), generate


@intrinsic
def load_eight_bytes(_: Any, array: Any, index: Any) -> Any:
    """`array[index:index + 8]` as a little-endian uint64, with no check of bounds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(64).as_pointer())
        return builder.load(address, align=1)

    return types.uint64(array, index), generate
