"""Switches off one signal at a time."""

from benchmarks.conversations import Haystack
from benchmarks.deployment import Client, Deployment
from benchmarks.recall import conversations
from benchmarks.weights import changed_weights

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
        with changed_weights(deployment.url, changes):
            for name, haystacks in sets.items():
                overall = conversations.rows(name, system, haystacks, by_category=False)[0]
                row |= {f"{name} {measure}": overall[measure] for measure in _SHOWN}
        table.append(row)
    return table
