"""Where torch computes."""

import torch

from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.threads import available_cores


def choose_device(name: str = "auto") -> torch.device:
    """The named device, or for "auto" CUDA, else Apple's MPS, else the CPU."""
    # torch starts a thread for each of the host's cores, whatever a container's quota.
    torch.set_num_threads(min(torch.get_num_threads(), available_cores()))
    found = {
        "cuda": torch.cuda.device_count(),
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    present = [kind for kind, count in found.items() if count]
    kind, _, index = (present[0] if name == "auto" else name.lower()).partition(":")
    if kind not in present or (index and not (index.isdecimal() and int(index) < found[kind])):
        raise InputError(f"there is no device {name!r} here; choose auto, {', '.join(present)}")
    return torch.device(kind, int(index) if index else None)
