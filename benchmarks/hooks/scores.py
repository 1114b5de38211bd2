"""What a hook gives, and how often it is silent."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.currency.histories import History, Question
from benchmarks.hooks.saved import Recall, Saved
from pgrecall.text.tokens import count_tokens

OFF_TOPIC = Path(__file__).with_name("off_topic.txt").read_text().splitlines()
FOLLOW_UPS = Path(__file__).with_name("follow_ups.txt").read_text(encoding="utf-8").splitlines()
IN_A_TASK = "I'm tidying up the notes in docs/ this afternoon. {} Keep the diff small and don't commit yet."

_NEEDING_NOTHING = ("none", "follow-up")


def of_scenarios(scenarios: Sequence[Saved]) -> dict[str, object]:
    answerable = [(saved, q) for saved in scenarios for q in saved.history.questions if q.current]
    others = [(saved, q) for saved in scenarios for q in saved.history.questions if not q.current]
    return {
        "a question gets its answer": _share(_holds(s.history, q, s.recalled(q.query)) for s, q in answerable),
        "inside a longer prompt": _share(
            _holds(s.history, q, s.recalled(IN_A_TASK.format(q.query))) for s, q in answerable
        ),
        "silent, with no answer on file": _share(not s.recalled(q.query).text for s, q in others),
        "silent, off topic": _share(not s.recalled(prompt).text for s in scenarios for prompt in OFF_TOPIC),
        "and inside a longer prompt": _share(
            not s.recalled(IN_A_TASK.format(prompt)).text for s in scenarios for prompt in OFF_TOPIC
        ),
        "search_memory: nothing matches, rightly": _share(not s.is_relevant(q.query) for s, q in others),
        "search_memory: nothing matches, wrongly": _share(not s.is_relevant(q.query) for s, q in answerable),
    }


def of_repositories(repositories: Sequence[Saved]) -> dict[str, object]:
    """Each question opens a new session: the briefing, and then the prompt."""
    held: list[tuple[str, bool]] = []
    briefed, silent, tokens, follow_ups = [], [], [], []
    for saved in repositories:
        briefing = saved.briefing()
        follow_ups += [not saved.recalled(prompt, briefing.passages).text for prompt in FOLLOW_UPS]
        for question in saved.history.questions:
            recall = saved.recalled(question.query, briefing.passages)
            tokens.append(count_tokens(recall.text))
            if question.type in _NEEDING_NOTHING:
                silent.append(not recall.text)
            else:
                briefed.append(_holds(saved.history, question, briefing))
                held.append((question.type, briefed[-1] or _holds(saved.history, question, recall)))
    return {
        "what was needed is there": _share(holds for _, holds in held),
        **{f"for a {each}": _share(holds for of, holds in held if of == each) for each in ("task", "question")},
        "for a pasted error": _share(holds for of, holds in held if of == "error"),
        "in the briefing alone": _share(briefed),
        "silent, when nothing is needed": _share(silent),
        "silent, at other short prompts": _share(follow_ups),
        "tokens at a prompt": round(fmean(tokens)),
    }


def _holds(history: History, question: Question, recall: Recall) -> bool:
    """If the memory has the label's answer word for word, so must the text, since an excerpt may lack it."""
    texts = {write.key: write.text for write in history.writes}
    texts |= {chat.key: " ".join(turn["text"] for turn in chat.turns) for chat in history.chats}
    answer = question.answer or ""
    if not question.current:
        return bool(answer) and answer in recall.text
    return any(answer in recall.text or answer not in texts[key] for key in question.current if key in recall.keys)


def _share(outcomes: Iterable[bool]) -> str:
    counted = list(outcomes)
    return f"{sum(counted)} of {len(counted)}"
