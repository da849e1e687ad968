from . import analysis as analysis
from . import corpus as corpus
from . import embed as embed
from . import evaluate as evaluate
from .embed.ensemble.ensemble import Ensemble as Ensemble
from .embed.studies.drift.ranking import drift as drift
from .embed.studies.slices import slices as slices
from .embed.studies.stability.neighbours import stability as stability
from .embed.studies.trace.following import trace as trace
from .embed.training import train as train
from .embed.vectorizer import TextVectorizer as TextVectorizer
from .runtime.errors import InputError as InputError
from .runtime.errors import MissingExtraError as MissingExtraError
from .runtime.errors import UnknownWordError as UnknownWordError
from .runtime.progress import report_progress as report_progress
from .runtime.progress import show_progress as show_progress
from .vectors.embedding import Embedding as Embedding
from .vectors.exporting import export as export
from .vectors.loading import load as load
from .vectors.query.guessing import Guess as Guess
from .vectors.texts.searching import Hit as Hit
from .vectors.texts.searching import SearchIndex as SearchIndex
from .vectors.texts.searching import search as search
from .vectors.texts.writing import embed_corpus as embed_corpus
from .vectors.word_map import plot as plot

__version__: str
