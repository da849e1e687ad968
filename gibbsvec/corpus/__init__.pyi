from gibbsvec.io.files import Location as Location
from gibbsvec.io.tables.reader import read_table as read_table

from .settings import TextSettings as TextSettings
from .storing import encode as encode
from .tokenizer import normalize as normalize
from .tokenizer import tokenize as tokenize
