from . import analysis as analysis
from . import corpus as corpus
from . import embed as embed
from . import evaluate as evaluate
from .embed.embedding import Embedding as Embedding
from .embed.ensemble.ensemble import Ensemble as Ensemble
from .embed.loading import export as export
from .embed.loading import load as load
from .embed.resampling.drift import drift as drift
from .embed.resampling.stability import stability as stability
from .embed.training import train as train
from .embed.vectorizer import TextVectorizer as TextVectorizer
from .embed.word_map import plot as plot
from .runtime.errors import InputError as InputError
from .runtime.errors import MissingExtraError as MissingExtraError
from .runtime.errors import UnknownWordError as UnknownWordError
from .runtime.progress import report_progress as report_progress
from .runtime.progress import show_progress as show_progress

__version__: str
