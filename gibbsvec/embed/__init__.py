"""Training: an encoded corpus to word vectors. `method.py` has the method on one page."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    "gibbsvec", submod_attrs={"vectors.texts.means": ["mean_vectors"]}
)
