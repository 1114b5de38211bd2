"""Why a hit is among the results, in plain words."""

from pgrecall.operations.search.hits import Hit
from pgrecall.operations.search.rows import best_of

# These hits have the place and the score of another memory.
_IN_PLACE_OF = {
    "correction": "It corrects or replaces a memory that {}, and is ranked in that one's place.",
    "newer": "It is newer than a memory that {}, and has probably outdated it.",
}


def reasons_for(hit: Hit, own_words: list[str]) -> list[str]:
    """Only what is true of this hit itself. `own_words` are those in it that match the query's."""
    best, parts = best_of(hit.rows), hit.score_parts or {}
    # A search by words gives no parts, and finds only what matches.
    is_close = not parts or best.relevant or parts["closeness"] >= parts["bar"]
    if best.reason in _IN_PLACE_OF:
        return [_IN_PLACE_OF[best.reason].format("matches" if is_close else "was found but is not a close match")]
    reasons = []
    if own_words:
        quoted = ", ".join(f"“{word}”" for word in own_words)
        reasons.append(f"Its words {quoted} match yours." if own_words[1:] else f"Its word {quoted} matches yours.")
    elif parts.get("words") or not parts:
        reasons.append("It matches by words, which may be in its headings, its path or another wording of it.")
    # The verdict takes it as close, and its meaning alone reaches the verdict's bar.
    if parts and is_close and parts["closenessByMeaning"] >= parts["bar"]:
        reasons.append("It is close in meaning.")
    if parts.get("dates"):
        reasons.append("It is from or about the dates that you asked for, or from the days just after.")
    if not reasons and is_close:
        reasons.append("It has none of your words, but the search takes it as a close match.")
    elif not reasons:
        reasons.append("It has none of your words, and is not close in meaning.")
        if best.reason == "semantic" and not parts["neighbours"]:
            reasons.append("It is only among the nearest there are.")
    if parts.get("neighbours"):
        reasons.append("It takes part of its score from the question before it or the reply after it.")
    elif best.reason == "neighbour" and hit.kind in ("document", "conversation"):
        reasons.append("It is next to another passage that was found.")
    if parts.get("timesSpeaker", 1) < 1:
        why = "was not said by" if hit.kind == "conversation" else "does not mention"
        reasons.append(f"It ranks lower because it {why} the person that you named.")
    if parts.get("rerank"):
        reasons.append("The reranker added to its score.")
    if hit.score and best.score and hit.score > max(row.score or 0 for row in hit.rows) + 0.001:
        reasons.append("It ranks higher because it corrects a memory with a better score.")
    return reasons
