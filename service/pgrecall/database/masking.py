"""Whether a scope masks secrets. It is asked only once one has been found."""

from pgrecall.database.calls import private_call
from pgrecall.database.engine import Statements

_BY_NAME = private_call("SELECT memory_private.settings_of(:scope) -> 'mask'")
_BY_ID = private_call(
    "SELECT (SELECT memory_private.settings_of(name) -> 'mask' FROM memory_private.scopes WHERE id = :scope)"
)


async def masks(database: Statements, scope: str | int) -> bool:
    return await database.value(_BY_NAME if isinstance(scope, str) else _BY_ID, scope=scope) is not False
