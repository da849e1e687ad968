"""Word vectors from a grand-canonical ensemble, their evaluation, and ceilings on meaning."""

import lazy_loader

__version__ = "0.4.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
