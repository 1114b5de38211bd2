"""Whether a scope masks secrets. It is asked only once one has been found."""

from pgrecall.database.calls import private_call
from pgrecall.database.engine import Statements

_MASKS = private_call("SELECT memory_private.settings_of(:scope) -> 'mask'")


async def masks(database: Statements, scope: str) -> bool:
    return bool(await database.value(_MASKS, scope=scope))
