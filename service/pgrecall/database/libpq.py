"""One query through the libpq that psycopg ships, for a caller that cannot wait for psycopg to be imported."""

import ctypes
import re
from contextlib import ExitStack
from ctypes import c_char_p, c_void_p
from importlib.util import find_spec
from pathlib import Path

from pgrecall.errors import DatabaseUnavailable

_CONNECTION_OK, _PGRES_TUPLES_OK, _PG_DIAG_SQLSTATE = 0, 2, ord("C")


class QueryFailed(DatabaseUnavailable):
    def __init__(self, sqlstate: str) -> None:
        super().__init__(f"Postgres reported {sqlstate}.")
        self.sqlstate = sqlstate


def without_driver(url: str) -> str:
    """SQLAlchemy's URLs name one, which libpq refuses."""
    return re.sub(r"^(postgres(?:ql)?)\+\w+://", r"\1://", url)


def value(url: str, query: str, *parameters: str | None) -> str:
    """The first value of the first row, as text. It may wait for ever, but does not hold the GIL meanwhile."""
    libpq = _load()
    with ExitStack() as stack:
        connection = c_void_p(libpq.PQconnectdb(without_driver(url).encode(errors="replace")))
        stack.callback(libpq.PQfinish, connection)
        if libpq.PQstatus(connection) != _CONNECTION_OK:
            raise DatabaseUnavailable("The database cannot be reached.")
        texts = (c_char_p * len(parameters))(*(None if text is None else text.encode() for text in parameters))
        result = c_void_p(libpq.PQexecParams(connection, query.encode(), len(texts), None, texts, None, None, 0))
        stack.callback(libpq.PQclear, result)
        if libpq.PQresultStatus(result) != _PGRES_TUPLES_OK:
            raise QueryFailed((libpq.PQresultErrorField(result, _PG_DIAG_SQLSTATE) or b"").decode())
        return str((libpq.PQgetvalue(result, 0, 0) or b"").decode())


def _load() -> ctypes.CDLL:
    """A symbol is also looked for in the libraries that an extension module links to."""
    package = find_spec("psycopg_binary")
    modules = list(Path(package.origin).parent.glob("pq.*.so")) if package and package.origin else []
    if not modules:
        raise DatabaseUnavailable("psycopg[binary] is not installed.")
    libpq = ctypes.CDLL(str(modules[0]))
    libpq.PQconnectdb.restype = libpq.PQexecParams.restype = c_void_p
    libpq.PQgetvalue.restype = libpq.PQresultErrorField.restype = c_char_p
    return libpq
