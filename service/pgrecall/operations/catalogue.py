"""Every operation, in the order that the docs list them."""

from typing import Any

from pgrecall.operations.memory_status import memory_status
from pgrecall.operations.operation import Operation
from pgrecall.operations.remember import remember
from pgrecall.operations.save_conversation import save_conversation
from pgrecall.operations.save_note import save_note
from pgrecall.operations.search_memory import search_memory
from pgrecall.operations.search_text import search_text

OPERATIONS: tuple[Operation[Any, Any], ...] = (
    search_memory,
    search_text,
    memory_status,
    remember,
    save_note,
    save_conversation,
)
