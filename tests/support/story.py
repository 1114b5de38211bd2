"""A little of everything that a scope can hold, so that every published view has rows."""


def tell_story(first, second, word="heron"):
    """Two agents of one scope write it. `word` is in every text. Returns the ids by name."""
    chat = first.chat(f"chats/{word}", f"Mira: I bought the {word} kayak yesterday.", f"Sam: Is the {word} one red?")
    first.chat(f"chats/{word}", f"Mira: The {word} paddle cracked.", at="2026-03-20T10:00:00Z")
    saved = {
        "chat": chat,
        "turn": first.call("read_memory", id=chat["id"])["turns"][1],
        "shed": first.fact("Mira", "kayak_storage", f"{word} shed", at="2026-03-01"),
        "garage": second.fact("Mira", "kayak_storage", f"{word} garage", at="2026-04-02"),
        "lessons": first.fact("Mira", "lessons", f"{word} club", at="2026-02-01"),
        "ending": first.call("remember", subject="Mira", predicate="lessons", ended=True, at="2026-03-01"),
        "draft": first.note(f"trips/{word}.md", f"# Trip {word}\n\nWe camp on the beach.", session_date="2026-03-05"),
        "plan": second.note(f"trips/{word}.md", f"# Trip {word}\n\nWe sleep at the inn.", session_date="2026-03-05"),
        "monday": first.entry(f"The {word} ferry leaves on Monday.", at="2026-03-06"),
        "puppy": first.entry(f"Our puppy chewed the {word} sofa.", at="2026-03-08"),
        "dog": first.entry("A young dog can ruin furniture.", at="2026-03-09"),
        "retired": first.entry(f"The {word} zeppelin is late."),
        "erased": first.entry(f"The {word} password is swordfish."),
    }
    ids = {name: thing["id"] for name, thing in saved.items()}
    ids["friday"] = second.entry(f"The {word} ferry leaves on Friday.", replaces=ids["monday"], at="2026-03-07")["id"]
    ids["blue"] = second.entry(f"The {word} boat is blue.", replaces=ids["turn"], at="2026-03-15")["id"]
    second.call("relate_memories", id=ids["dog"], other=ids["puppy"], relation="coexists")
    second.call("pin_memory", id=ids["plan"])
    first.call("retire_memory", id=ids["retired"])
    first.call("erase_memory", id=ids["erased"])
    return ids


def as_if_distilled(deployment, ids):
    """Gives an entry a source, as only a chat model otherwise does."""
    deployment.sql(
        "INSERT INTO memory_private.distilled_from SELECT entry.scope_id, entry.id, turn.id"
        " FROM memory_private.memories AS entry, memory_private.memories AS turn"
        " WHERE entry.public_id = %(puppy)s AND turn.public_id = %(turn)s",
        ids,
    )
    return ids


def story_agents(service, scope, prefix=""):
    return [service.agent(scope, f"{prefix}{name}", writes=[scope], erase=True) for name in ("ada", "bob")]


def questions(ids):
    """Reads that between them touch all of it."""
    return [
        ("search_memory", {"query": "pup gnawed couch", "ranked_by": "score", "top_k": 1}),
        ("search_memory", {"query": "Where does Mira keep the kayak?", "include_history": True}),
        ("search_text", {"query": "ferry", "include_history": True}),
        ("get_context", {}),
        ("retrieve_memory", {"subject": "mira", "include_history": True}),
        ("retrieve_memory", {"subject": "mira", "as_of": "2026-03-20"}),
        *(("read_memory", {"id": ids[name]}) for name in ("chat", "plan", "monday", "garage")),
        ("list_memories", {"include_history": True}),
        ("list_memories", {"retired": True}),
        ("whats_new", {}),
    ]
