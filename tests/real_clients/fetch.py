"""Downloads Postgres and the embedding model, which cannot be had from inside the namespace."""

from pgrecall.database.local import programs
from pgrecall.models.local import LocalEmbedder
from pgrecall.models.spec import DEFAULT_MODELS

if __name__ == "__main__":
    programs.program("postgres")
    LocalEmbedder(DEFAULT_MODELS["local"])
