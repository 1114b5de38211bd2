"""The tables, for Alembic to compare with a database. The revisions say why each is as it is."""

from typing import Any

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import (
    REAL,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Enum,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    PrimaryKeyConstraint,
    SmallInteger,
    Table,
    Text,
    UniqueConstraint,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, DATEMULTIRANGE, JSONB

SCHEMA = "memory_private"
metadata = MetaData(schema=SCHEMA)
Voice = Enum("asks", "reports", name="voice", schema=SCHEMA)

Instant = DateTime(timezone=True)
Bytewise = Text(collation="C")
Kind = Enum("fact", "entry", "document", "conversation", "turn", name="kind", schema=SCHEMA)
Partition = Enum("notes", "facts", "history", name="index_partition", schema=SCHEMA)


def _required(**types: Any) -> list[Column[Any]]:
    return [Column(name, type_, nullable=False) for name, type_ in types.items()]


def _optional(**types: Any) -> list[Column[Any]]:
    return [Column(name, type_) for name, type_ in types.items()]


def _scope() -> Column[int]:
    return Column("scope_id", Integer, ForeignKey("scopes.id", ondelete="CASCADE"), nullable=False)


def _agent(name: str) -> Column[int]:
    return Column(name, Integer, ForeignKey("agents.id"), nullable=False)


def _names_memory(column: str) -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["scope_id", column], ["memories.scope_id", "memories.id"], ondelete="CASCADE")


def _of_memory(name: str, key: str, *items: Any) -> Table:
    """A table with at most one row for a memory."""
    columns = _required(scope_id=Integer, **{key: BigInteger})
    return Table(name, metadata, *columns, PrimaryKeyConstraint("scope_id", key), _names_memory(key), *items)


def _of_passage_and_model(name: str, *items: Any) -> Table:
    key = ["scope_id", "group_id", "position"]
    return Table(
        name,
        metadata,
        *_required(scope_id=Integer, group_id=BigInteger, position=Integer, model_id=Integer),
        PrimaryKeyConstraint(*key, "model_id"),
        ForeignKeyConstraint(key, [f"passages.{column}" for column in key], ondelete="CASCADE"),
        *items,
    )


installed_sql = Table(
    "installed_sql",
    metadata,
    Column("checksum", Text, primary_key=True),
    *_required(release=Text, definitions=LargeBinary),
)

agents = Table(
    "agents",
    metadata,
    *_required(id=Integer, name=Text, is_admin=Boolean, may_erase=Boolean, created_at=Instant),
    *_optional(revoked_at=Instant, only_scope=Text),
    PrimaryKeyConstraint("id"),
    UniqueConstraint("name"),
)
agent_keys = Table(
    "agent_keys",
    metadata,
    Column("id", Bytewise, primary_key=True),
    _agent("agent_id"),
    *_required(key_hash=LargeBinary, created_at=Instant),
    *_optional(scope=Text, expires_at=Instant),
    UniqueConstraint("key_hash"),
    Index("agent_keys_by_agent", "agent_id", "id"),
    Index("agent_keys_by_scope", "scope"),
    Index("agent_keys_by_expiry", "expires_at"),
)
sign_ins = Table(
    "sign_ins",
    metadata,
    Column("key_id", Bytewise, ForeignKey("agent_keys.id", ondelete="CASCADE"), nullable=False),
    *_required(token_hash=LargeBinary, is_link=Boolean, expires_at=Instant),
    PrimaryKeyConstraint("token_hash"),
    Index("sign_ins_by_key", "key_id"),
    Index("sign_ins_by_expiry", "expires_at"),
)
grants = Table(
    "grants",
    metadata,
    _agent("agent_id"),
    *_required(pattern=Text, may_write=Boolean),
    PrimaryKeyConstraint("agent_id", "pattern"),
)
analysts = Table("analysts", metadata, Column("role_name", Bytewise, primary_key=True), _agent("agent_id"))
scopes = Table(
    "scopes",
    metadata,
    *_required(id=Integer, name=Text, last_change=BigInteger, passage_count=BigInteger, term_count=BigInteger),
    *_required(history_count=BigInteger, language=Text, earlier_languages=ARRAY(Text), alias=Text, distil=Boolean),
    PrimaryKeyConstraint("id"),
    UniqueConstraint("name"),
)

memories = Table(
    "memories",
    metadata,
    _scope(),
    _agent("writer_id"),
    *_required(id=BigInteger, public_id=Bytewise, kind=Kind, series_id=BigInteger, at=Instant, saved_at=Instant),
    *_optional(session_date=Date, retired_at=Instant, erased_at=Instant, undated=Boolean, expires_at=Instant),
    PrimaryKeyConstraint("scope_id", "id"),
    UniqueConstraint("public_id"),
    Index("memories_by_time", "scope_id", "series_id", "at", "id", postgresql_where=text("kind = 'fact'")),
    Index(
        "memories_by_date", "scope_id", "kind", "session_date", "id", postgresql_where=text("kind IN ('fact', 'entry')")
    ),
    Index(
        "memories_dated",
        "scope_id",
        "series_id",
        "id",
        postgresql_include=["at"],
        postgresql_where=text("kind IN ('entry', 'document') AND at <> saved_at"),
    ),
    Index("memories_by_series", "scope_id", "series_id", "id"),
    Index(
        "memories_by_day",
        "scope_id",
        "series_id",
        "session_date",
        "id",
        postgresql_where=text("kind = 'turn'"),
    ),
)
facts = _of_memory(
    "facts",
    "id",
    *_required(subject=Text, predicate=Text, subject_key=LargeBinary, predicate_key=LargeBinary),
    *_optional(object=Text, statement=Text, via=Text),
    Index("facts_by_key", "scope_id", "subject_key", "predicate_key", text("md5(COALESCE(object, ''::text))")),
)
entries = _of_memory(
    "entries",
    "id",
    *_required(statement=Text, repeat_key=LargeBinary),
    Index("entries_by_repeat_key", "scope_id", "repeat_key", "id"),
    *_optional(via=Text),
    Index("entries_by_words", "scope_id", text("md5(statement)")),
)
paths = _of_memory(
    "paths",
    "series_id",
    *_required(path=Text, kind=Kind),
    *_optional(title=Text),
    UniqueConstraint("scope_id", "path"),
    Index("paths_by_normal_form", "scope_id", text("NORMALIZE(path)")),
)
memory_metadata = _of_memory(
    "metadata",
    "id",
    *_required(fields=JSONB),
    Index(
        "metadata_by_value",
        "fields",
        postgresql_using="gin",
        postgresql_ops={"fields": "jsonb_path_ops"},
        postgresql_with={"fastupdate": "off"},
    ),
)
documents = _of_memory("documents", "id", *_required(title=Text, markdown=Text))
turns = _of_memory(
    "turns",
    "id",
    *_required(conversation_id=BigInteger, speaker=Text, text=Text),
    *_optional(ref=Text, digest=LargeBinary, captured=Boolean, prompt_id=Text),
    Index("turns_by_prompt", "scope_id", "prompt_id", postgresql_where=text("captured")),
    Index(
        "turns_by_ref",
        "scope_id",
        "conversation_id",
        "ref",
        unique=True,
        postgresql_where=text("ref IS NOT NULL"),
    ),
    Index(
        "turns_by_digest",
        "scope_id",
        "digest",
        "conversation_id",
        postgresql_where=text("digest IS NOT NULL"),
    ),
)
corrections = _of_memory(
    "corrections",
    "series_id",
    *_required(corrected_id=BigInteger),
    _names_memory("corrected_id"),
    Index("corrections_by_target", "scope_id", "corrected_id"),
)
conflicts = _of_memory(
    "conflicts",
    "fact_id",
    *_required(series_id=BigInteger, replaced_id=BigInteger),
    *_optional(settled_at=Instant),
    Index("conflicts_by_series", "scope_id", "series_id", "settled_at"),
)
rulings = Table(
    "rulings",
    metadata,
    _agent("writer_id"),
    *_required(
        scope_id=Integer, memory_id=BigInteger, other_id=BigInteger, relation=Text, at=Instant, saved_at=Instant
    ),
    PrimaryKeyConstraint("scope_id", "memory_id", "other_id", "saved_at"),
    _names_memory("memory_id"),
    _names_memory("other_id"),
    Index("rulings_by_other", "scope_id", "other_id", "memory_id"),
)
pins = Table(
    "pins",
    metadata,
    _agent("writer_id"),
    *_required(scope_id=Integer, series_id=BigInteger, pinned=Boolean, at=Instant, saved_at=Instant),
    PrimaryKeyConstraint("scope_id", "series_id", "saved_at"),
    _names_memory("series_id"),
    Index("pins_by_time", "scope_id", "saved_at", postgresql_where=text("pinned")),
)
imported = Table(
    "imported",
    metadata,
    *_required(scope_id=Integer, id=BigInteger, origin=LargeBinary, pruned=Boolean),
    PrimaryKeyConstraint("scope_id", "id", "origin"),
    _names_memory("id"),
    Index("imported_by_origin", "scope_id", "origin"),
)
changes = Table(
    "changes",
    metadata,
    _scope(),
    _agent("agent_id"),
    *_required(number=BigInteger, public_id=Text, kind=Kind, action=Text, at=Instant),
    PrimaryKeyConstraint("scope_id", "number"),
)
daily_changes = Table(
    "daily_changes",
    metadata,
    _scope(),
    _agent("agent_id"),
    *_required(day=Date, made=BigInteger),
    PrimaryKeyConstraint("scope_id", "day", "agent_id"),
)
current_periods = Table(
    "current_periods",
    metadata,
    *_required(scope_id=Integer, kind=Kind, id=BigInteger, since=Instant, until=Instant, counted=Boolean),
    *_optional(session_date=Date),
    PrimaryKeyConstraint("scope_id", "id"),
    Index(
        "current_periods_by_date",
        *("scope_id", "kind", "session_date", "id"),
        postgresql_where=text("kind IN ('fact', 'entry')"),
    ),
    Index("current_periods_by_end", "scope_id", "until", postgresql_where=text("until < 'infinity'")),
)
count_steps = Table(
    "count_steps",
    metadata,
    _scope(),
    *_required(kind=Kind, at=Instant, step=BigInteger),
    PrimaryKeyConstraint("scope_id", "at", "kind"),
)
feed_positions = Table(
    "feed_positions",
    metadata,
    _agent("agent_id"),
    *_required(id=Text, digest=LargeBinary, seen=JSONB, used_at=Instant),
    PrimaryKeyConstraint("id"),
    UniqueConstraint("agent_id", "digest"),
)
reads = Table(
    "reads",
    metadata,
    _scope(),
    _agent("agent_id"),
    *_required(at=Instant, nonce=Integer, operation=Text, memory_ids=ARRAY(BigInteger)),
    PrimaryKeyConstraint("at", "nonce", "scope_id"),
    Index("reads_by_scope", "scope_id", "at"),
    Index("reads_by_agent", "agent_id", "at"),
    Index("reads_by_memory", "memory_ids", postgresql_using="gin", postgresql_with={"gin_pending_list_limit": 256}),
)
requests = Table(
    "requests",
    metadata,
    _scope(),
    *_required(digest=LargeBinary, outcome=JSONB, saved_at=Instant),
    *_optional(content=LargeBinary),
    Index("requests_by_age", "scope_id", "saved_at"),
    PrimaryKeyConstraint("scope_id", "digest"),
)

passages = Table(
    "passages",
    metadata,
    _scope(),
    *_required(group_id=BigInteger, position=Integer, memory_id=BigInteger, kind=Kind, writer_id=Integer),
    *_required(valid_from=Instant, valid_to=Instant, retired=Boolean, has_relations=Boolean),
    *_required(is_first=Boolean, is_last=Boolean, length=Integer, terms=ARRAY(Bytewise)),
    *_required(has_question=Boolean, frequencies=ARRAY(SmallInteger)),
    *_optional(text=Text, partition=Partition, original_group=BigInteger, original_position=Integer),
    *_optional(session_date=Date, speaker=Text, refers_to=DATEMULTIRANGE, dates=JSONB, context=Text),
    PrimaryKeyConstraint("scope_id", "group_id", "position"),
    Index(
        "passages_by_original",
        "scope_id",
        "original_group",
        "original_position",
        "valid_to",
        postgresql_where=text("original_group IS NOT NULL"),
    ),
    *_optional(voice=Voice, has_name=Boolean, expires_at=Instant),
    Index("passages_by_expiry", "scope_id", "expires_at", postgresql_where=text("expires_at IS NOT NULL")),
    Index(
        "passages_by_writer",
        *("scope_id", "kind", "writer_id"),
        postgresql_where=text("kind IS NOT NULL OR writer_id IS NOT NULL"),
    ),
    Index("passages_by_start", "scope_id", "valid_from", postgresql_where=text("valid_from IS NOT NULL")),
    Index("passages_by_memory", "scope_id", "memory_id", postgresql_where=text("memory_id IS NOT NULL")),
    Index(
        "passages_by_date",
        "scope_id",
        "session_date",
        "position",
        "group_id",
        postgresql_where=text("session_date IS NOT NULL"),
    ),
    Index(
        "passages_by_reference", "scope_id", text("lower(refers_to)"), postgresql_where=text("refers_to IS NOT NULL")
    ),
)
posting_blocks = Table(
    "posting_blocks",
    metadata,
    *_required(scope_id=Integer, partition=Partition, first_group=BigInteger, first_position=Integer, term=Bytewise),
    *_required(group_ids=ARRAY(BigInteger), positions=ARRAY(Integer), frequencies=ARRAY(SmallInteger)),
    *_required(lengths=ARRAY(SmallInteger), are_turns=ARRAY(Boolean)),
    PrimaryKeyConstraint("scope_id", "partition", "term", "first_group", "first_position"),
)
vocabulary = Table(
    "vocabulary",
    metadata,
    *_required(scope_id=Integer, term=Bytewise, document_frequency=Integer),
    PrimaryKeyConstraint("scope_id", "term"),
)
models = Table(
    "models",
    metadata,
    *_required(id=Integer, spec=JSONB, fingerprint=ARRAY(REAL), state=Text, state_since=Instant),
    *_required(unrelated_similarity=REAL, related_similarity=REAL),
    *_optional(relevance_bar=REAL),
    PrimaryKeyConstraint("id"),
    Index(
        "models_one_live",
        text("(state = 'live'::text)"),
        unique=True,
        postgresql_where=text("state <> 'replaced'"),
    ),
)
embeddings = _of_passage_and_model(
    "embeddings",
    *_required(partition=Partition, linked=Boolean, embedding=HALFVEC),
    Index("embeddings_by_scope", "model_id", "scope_id", "partition", "linked"),
)
graphs = Table(
    "graphs",
    metadata,
    *_required(scope_id=Integer, model_id=Integer, partition=Partition),
    PrimaryKeyConstraint("scope_id", "model_id", "partition"),
)
pending_embeddings = _of_passage_and_model(
    "pending_embeddings",
    *_required(id=BigInteger, queued_at=Instant, due_at=Instant, refusals=Integer),
    UniqueConstraint("id"),
    Index("pending_embeddings_by_turn", "model_id", "due_at"),
    Index("pending_embeddings_refused", "model_id", "scope_id", postgresql_where=text("refusals >= 3")),
)
queue_sizes = Table(
    "queue_sizes",
    metadata,
    *_required(scope_id=Integer, model_id=Integer, id=BigInteger, jobs=BigInteger),
    PrimaryKeyConstraint("scope_id", "model_id", "id"),
)
text_rebuilds = Table(
    "text_rebuilds",
    metadata,
    _scope(),
    *_required(done_through=BigInteger, last_id=BigInteger),
    PrimaryKeyConstraint("scope_id"),
    Index("text_rebuilds_unfinished", "scope_id", postgresql_where=text("done_through < last_id")),
)
similar_pairs = Table(
    "similar_pairs",
    metadata,
    *_required(scope_id=Integer, newer_id=BigInteger, older_id=BigInteger, likeness=REAL),
    *_required(judge_calls=Integer, bad_answers=Integer),
    *_optional(judge_at=Instant),
    PrimaryKeyConstraint("scope_id", "newer_id", "older_id"),
    _names_memory("newer_id"),
    _names_memory("older_id"),
    Index("similar_pairs_by_older", "scope_id", "older_id", "likeness"),
    Index("similar_pairs_to_judge", "scope_id", "judge_at", "newer_id", postgresql_where=text("judge_at IS NOT NULL")),
)
chat_workers = Table(
    "chat_workers",
    metadata,
    *_required(name=Text, day=Date, calls=Integer, failures=Integer, paused_until=Instant),
    PrimaryKeyConstraint("name"),
)
distillations = _of_memory(
    "distillations",
    "conversation_id",
    *_required(done_through=BigInteger, calls=Integer, bad_answers=Integer, given_up=Integer),
    *_optional(due_at=Instant),
    Index("distillations_due", "due_at", postgresql_where=text("due_at IS NOT NULL")),
    Index("distillations_unfinished", "scope_id", postgresql_where=text("due_at IS NOT NULL OR given_up > 0")),
)
distilled_from = Table(
    "distilled_from",
    metadata,
    *_required(scope_id=Integer, memory_id=BigInteger, turn_id=BigInteger),
    PrimaryKeyConstraint("scope_id", "memory_id", "turn_id"),
    _names_memory("memory_id"),
    _names_memory("turn_id"),
    Index("distilled_from_by_turn", "scope_id", "turn_id"),
)
pending_comparisons = _of_memory(
    "pending_comparisons",
    "memory_id",
    *_required(by_words=Boolean),
    Index("pending_comparisons_untried", "scope_id", "memory_id", postgresql_where=text("NOT by_words")),
)
