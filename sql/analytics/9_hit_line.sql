CALL comment_on_columns('memory.hit_line', $$
    hit              The place of the line's hit in the reply, from 1. NULL for the closest fact, if top_k left it no seat.
    hit_score        The hit's score, which is its best line's.
    seat             The order in which lines earned their place. To shorten a reply, drop the highest first.
    kind             fact, entry, document or conversation.
    scope            The scope that holds it.
    note_path        The note's path. NULL for a fact.
    note_id          A conversation's id.
    title            A document's or conversation's title.
    session_date     The calendar day where it was said.
    id               The id of the fact, entry, document version or turn.
    source           The agent that saved it.
    speaker          Who said a turn.
    ref              The writer's own id for a turn. Only with explain.
    context          The headings above a document's passage, then a comment's opening mark if it begins inside an HTML comment.
    text             The passage, or the statement of an entry or fact.
    dates            Its time phrases, each with the first and last day that it means.
    position         Orders the lines of one hit. A skipped number is a skipped passage.
    is_first         Whether it begins its memory's text.
    is_last          Whether it ends its memory's text.
    subject          A fact's subject.
    predicate        A fact's predicate.
    object           A fact's value.
    writer_conflict  A warning that the fact's value replaced another agent's.
    historical       Whether it has been superseded.
    replaced_by      The id of its newest correction.
    replaced_at      That correction's time.
    replaced_source  The agent that saved that correction.
    score            How well the line matches; higher is closer. NULL if session expansion added it.
    reason           How it was found, such as keyword or semantic.
    similarity       The cosine between its vector and the query's, where that was needed.
    score_parts      What its score is made of. Only with explain, and any release may change the keys.
    relevant         Whether it is the closest match, or corrects it, and that match reaches the relevance bar.
$$);
