from .loading import export as export
from .loading import load as load
from .pooling import mean_vectors as mean_vectors
from .vectorizer import TextVectorizer as TextVectorizer
from .word_map import plot as plot
