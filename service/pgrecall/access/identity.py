"""How an agent says who it is: by a name or by a key. `pgrecall mcp` needs this before it has loaded any library."""

import hashlib
import re
from typing import NamedTuple

from pgrecall.errors import InvalidArgument

OPERATOR = "operator"


class Key(NamedTuple):
    secret: str

    def __repr__(self) -> str:
        return "Key()"


def hash_key(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()


def agent_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._@-]{0,63}", name):
        raise InvalidArgument("An agent's name is 1-64 letters, digits and . _ @ -, starting with a letter or digit.")
    return name
