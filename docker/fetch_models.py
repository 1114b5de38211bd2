"""Downloads and converts the image's models: those that are on by default, and any that the arguments name."""

import sys

from pgrecall.errors import ModelUnavailable
from pgrecall.models.cross_encoder import CrossEncoder
from pgrecall.models.local import LocalEmbedder
from pgrecall.models.pair_model import PairModel
from pgrecall.models.spec import DEFAULT_MODELS
from pgrecall.settings import PAIR_MODEL

embedding_models, rerankers = (names.split() for names in sys.argv[1:])
try:
    # Guessing what is lasting needs the default, whichever model is live.
    for name in (DEFAULT_MODELS["local"], *embedding_models):
        LocalEmbedder(name)
    PairModel(PAIR_MODEL)
    for name in rerankers:
        CrossEncoder(name)
except ModelUnavailable as error:
    sys.exit(error.message)
