"""Every operation, in the order that the docs list them."""

from typing import Any

from pgrecall.operations.change_memories import change_memories
from pgrecall.operations.configure_scope import configure_scope
from pgrecall.operations.contract.operation import Operation
from pgrecall.operations.count_reviews import count_reviews
from pgrecall.operations.dismiss_pairs import dismiss_pairs
from pgrecall.operations.erase_memory import erase_memory, erase_scope
from pgrecall.operations.forget_topic import forget_topic
from pgrecall.operations.get_context import get_context
from pgrecall.operations.get_overview import get_overview
from pgrecall.operations.import_records import import_records, prune_imported
from pgrecall.operations.import_snapshot import import_snapshot
from pgrecall.operations.inspect_memory import inspect_memory
from pgrecall.operations.list_memories import list_memories
from pgrecall.operations.list_reads import list_reads
from pgrecall.operations.list_reviews import list_reviews
from pgrecall.operations.list_rules import list_rules
from pgrecall.operations.manage_agents import add_agent, grant_agent, list_agents, revoke_agent
from pgrecall.operations.manage_keys import issue_key, list_keys, revoke_key
from pgrecall.operations.mark_lasting import mark_lasting
from pgrecall.operations.mask_memories import mask_memories
from pgrecall.operations.match_folder import match_folder
from pgrecall.operations.memory_status import memory_status
from pgrecall.operations.pin_memory import pin_memory
from pgrecall.operations.read_memory import read_memory
from pgrecall.operations.recall_for_files import recall_for_files
from pgrecall.operations.recall_unasked import recall_unasked
from pgrecall.operations.relate_memories import relate_memories
from pgrecall.operations.remember import remember
from pgrecall.operations.remember_many import remember_many
from pgrecall.operations.retire_memory import restore_memory, retire_memory
from pgrecall.operations.retrieve_memory import retrieve_memory
from pgrecall.operations.save_conversation import save_conversation
from pgrecall.operations.save_note import save_note
from pgrecall.operations.search_memory import search_memory
from pgrecall.operations.search_text import search_text
from pgrecall.operations.settle_conflict import settle_conflict
from pgrecall.operations.undo_review import undo_review
from pgrecall.operations.whats_new import whats_new

OPERATIONS: tuple[Operation[Any, Any], ...] = (
    search_memory,
    search_text,
    get_context,
    retrieve_memory,
    read_memory,
    list_memories,
    list_reviews,
    whats_new,
    memory_status,
    remember,
    remember_many,
    save_note,
    save_conversation,
    relate_memories,
    settle_conflict,
    pin_memory,
    configure_scope,
    retire_memory,
    restore_memory,
    erase_memory,
    erase_scope,
    forget_topic,
)

# What `pgrecall import` calls. They are served over HTTP, and not offered to agents as tools.
IMPORTS: tuple[Operation[Any, Any], ...] = (import_records, match_folder, prune_imported, import_snapshot)

# What `pgrecall hook` calls.
HOOKS: tuple[Operation[Any, Any], ...] = (recall_unasked, recall_for_files)

# What the console and the commands call, for a person.
CONSOLE: tuple[Operation[Any, Any], ...] = (
    change_memories,
    get_overview,
    inspect_memory,
    list_rules,
    undo_review,
    count_reviews,
    dismiss_pairs,
    mark_lasting,
)

# Nor are these tools: a key must never pass through a model.
ADMIN: tuple[Operation[Any, Any], ...] = (
    add_agent,
    list_agents,
    grant_agent,
    revoke_agent,
    issue_key,
    list_keys,
    revoke_key,
    list_reads,
    mask_memories,
)

OVER_HTTP = OPERATIONS + IMPORTS + HOOKS + CONSOLE + ADMIN
