from .files import Location as Location
from .settings import TextSettings as TextSettings
from .storing import encode as encode
from .tables import read_table as read_table
from .tokenizer import normalize as normalize
from .tokenizer import tokenize as tokenize
