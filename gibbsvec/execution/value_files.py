"""Values made of arrays, as files that can be mapped.

A file holds a count of buffers, their sizes, and the buffers: a pickle of the value's structure,
then each array's bytes as they lie in memory.
"""

import mmap
import pickle
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

_ALIGNMENT = 64
_SMALLEST_MAPPED = 1 << 20  # a map holds a descriptor, and a task may have many small values open


def split_value(value: Any) -> list[memoryview]:
    """The buffers of `value`. Its arrays are not copied."""
    arrays: list[pickle.PickleBuffer] = []
    structure = pickle.dumps(value, protocol=5, buffer_callback=arrays.append)
    return [memoryview(structure), *(array.raw() for array in arrays)]


def size_of(value: Any) -> int:
    """About how many bytes `value` takes."""
    return sum(map(len, split_value(value)))


def write_value(value: Any, path: Path) -> None:
    buffers = split_value(value)
    with path.open("wb") as file:
        file.write(struct.pack(f"<{len(buffers) + 1}Q", len(buffers), *map(len, buffers)))
        for buffer in buffers:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            file.write(buffer)


def map_value(path: Path) -> Any:
    """The value in a file that this process wrote. Only the pages that are used become resident."""
    if path.stat().st_size < _SMALLEST_MAPPED:
        return parse_value(bytearray(path.read_bytes()))
    with path.open("rb") as file:
        # Writable, because Numba would compile each kernel again for read-only arrays.
        return parse_value(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))


def parse_value(data: bytearray | mmap.mmap, loads: Callable[..., Any] = pickle.loads) -> Any:
    """The value in a file's bytes. Its arrays are views of `data`."""
    (count,) = struct.unpack_from("<Q", data)
    view, place, buffers = memoryview(data), 8 * (count + 1), []
    for size in struct.unpack_from(f"<{count}Q", data, 8):
        place += -place % _ALIGNMENT
        buffers.append(view[place : place + size])
        place += size
    return loads(buffers[0], buffers=buffers[1:])
