from .loading import export as export
from .loading import load as load
from .pooling import mean_vectors as mean_vectors
