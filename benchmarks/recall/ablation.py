"""Switches off one signal at a time, by replacing the view that holds the weights."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from psycopg import sql

from benchmarks.conversations import Haystack
from benchmarks.deployment import Client, Deployment
from benchmarks.recall import conversations

_WITHOUT: dict[str, dict[str, float]] = {
    "nothing": {},
    "`words`": {"words_weight": 0},
    "`meaning`": {"meaning_weight": 0},
    "`neighbours`": {"answer_share": 0},
    "`session`": {"session_weight": 0},
    "`coverage`": {"coverage_weight": 0},
    "`dates`": {"dates_weight": 0},
    "`speaker_factor`": {"other_speaker_factor": 1},
    "`turn_factor`: opens its day": {"opening_turn_factor": 1},
    "`turn_factor`: asks": {"asking_turn_factor": 1},
    "`turn_factor`: reports": {"reporting_turn_factor": 1},
    "`turn_factor`: wrong kind": {"wrong_kind_factor": 1},
    "`turn_factor`: the assistant's": {"assistant_about_me_factor": 1},
    "spreading over turns": {"same_turn_factor": 1},
    "spreading over sessions": {"same_session_factor": 1},
}
_SHOWN = ("turn@5", "turn@10")


def rows(deployment: Deployment, client: Client, sets: dict[str, list[Haystack]]) -> list[dict[str, object]]:
    system, table = conversations.pgrecall(client, replies=False), []
    for signal, changes in _WITHOUT.items():
        row: dict[str, object] = {"without": signal}
        with changed_weights(deployment, changes):
            for name, haystacks in sets.items():
                overall = conversations.rows(name, system, haystacks, by_category=False)[0]
                row |= {f"{name} {measure}": overall[measure] for measure in _SHOWN}
        table.append(row)
    return table


@contextmanager
def changed_weights(deployment: Deployment, changes: Mapping[str, float]) -> Iterator[None]:
    cursor = deployment.sql.execute("SELECT * FROM weights")
    types = {column.name: sql.Identifier(column.type_display) for column in cursor.description or ()}
    usual = dict(zip(types, cursor.fetchall()[0], strict=True))

    def install(weights: Mapping[str, float]) -> None:
        columns = (
            sql.SQL("({})::{} AS {}").format(value, types[name], sql.Identifier(name))
            for name, value in weights.items()
        )
        deployment.sql.execute(sql.SQL("CREATE OR REPLACE VIEW weights AS SELECT ") + sql.SQL(", ").join(columns))

    # If this run is killed, the next one's migration restores the view.
    install(usual | dict(changes))
    yield
    install(usual)
