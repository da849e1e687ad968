"""Where a model's weights go."""

from typing import Any

import torch

from gibbsvec.execution.memory import format_size, total_memory
from gibbsvec.runtime.errors import InputError
from gibbsvec.transformer.failures import LESS_MEMORY

_WEIGHTS_SHARE_OF_GPU = 0.8


def weight_bytes(model: Any) -> int:
    return sum(weight.nbytes for weight in model.parameters())


def exceeds_gpu(size: int, device: torch.device) -> bool:
    """Whether `size` bytes must be spread. A GPU that the user named is used alone."""
    if device.type != "cuda" or device.index is not None:
        return False
    return size > _WEIGHTS_SHARE_OF_GPU * torch.cuda.mem_get_info()[0]


def check_main_memory(size: int, location: str) -> None:
    """Refuse weights for which the system would kill the process, with no message."""
    if size > (total := total_memory()):
        raise InputError(
            f"{location} needs {format_size(size)} of main memory, and there is "
            f"{format_size(total)}; {LESS_MEMORY}"
        )


def move(model: Any, device: torch.device) -> Any:
    """Move a model from main memory to `device`, spreading it if one GPU cannot hold it."""
    if not exceeds_gpu(weight_bytes(model), device):
        return model.to(device)
    from accelerate import dispatch_model, infer_auto_device_map

    whole = list(getattr(model, "_no_split_modules", None) or ())
    return dispatch_model(model, infer_auto_device_map(model, no_split_module_classes=whole))
