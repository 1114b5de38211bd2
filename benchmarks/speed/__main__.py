"""Measures speed through the HTTP API, beside the floor and mem0. README.md has the method."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from benchmarks.conversations import Haystack, locomo, longmemeval
from benchmarks.deployment import Client, Deployment, Mem0
from benchmarks.speed import corpus, interfaces, loading, measures, operations, reads
from benchmarks.speed.plot import write_plot
from benchmarks.speed.timing import latencies
from benchmarks.tables import print_table

PARTS = (
    *("sizes", "reads", "crowd", "facts", "vectors", "cap"),
    *("operations", "interfaces", "throughput", "import", "profile"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, required=True, help="locomo10.json")
    parser.add_argument("--longmemeval", type=Path, required=True, help="LongMemEval-S, as .json or .json.gz")
    parser.add_argument("--mem0-python", help="the interpreter of an environment with mem0")
    parser.add_argument("--million", action="store_true", help="also build a scope of a million passages (7 GB)")
    parser.add_argument("--small", action="store_true", help="only 1,000 passages: for `sizes` and `throughput`")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS, help="with no names, only build the data")
    parser.add_argument("--plot", type=Path, help="where to write the plot of latency against size")
    options = parser.parse_args()
    chats, long_chats = list(locomo(options.locomo)), list(longmemeval(options.longmemeval))
    # Every scope holds LoCoMo's first conversation, so its questions have answers in each.
    queries = [question.text for question in chats[0].questions + chats[1].questions]
    names = {size: corpus.subjects(size, chats) for size in corpus.FACTS}

    with Deployment("speed") as deployment, ExitStack() as stack:
        if options.small:
            build_small(deployment, chats)
        else:
            build(deployment, chats + long_chats, names, million=options.million)
        peer = stack.enter_context(Mem0(options.mem0_python, deployment)) if options.mem0_python else None
        # Before there is a service, whose indexer would help.
        imported = loading.alone(deployment, chats, peer) if "import" in options.only else []
        with deployment.serve() as client:
            corpus.wait_for_jobs(deployment)
            if "sizes" in options.only:
                by_size(client, deployment, queries, peer, chats, options.plot)
            if "reads" in options.only:
                timed_reads = reads.of_chat(client, deployment, chats[0], queries[::4])
                print_table("Reads, median milliseconds", timed_reads)
            if "crowd" in options.only:
                in_a_crowd(client, queries, chats)
            if "facts" in options.only:
                with_facts(client, names)
            if "cap" in options.only:
                print_table("Recall among 100,000 passages", measures.cost_of_the_cap(client, deployment, chats[:5]))
            if "operations" in options.only:
                sentences = [turn["text"] for turn in chats[-1].turns()]
                print_table("Each operation, median milliseconds", operations.rows(client, queries[::20], sentences))
            if "interfaces" in options.only:
                timed_ways = interfaces.rows(client, deployment, queries[::6])
                print_table("Each way in, median milliseconds among 1,000 / 100,000", timed_ways)
            if "import" in options.only:
                searched = measures.search(client.another(), corpus.SIZES[1_000])
                print_table("Import", [*imported, loading.while_searched(deployment, chats, searched, queries)])
                print_table("The service's peak resident memory", loading.peak_memory(client, long_chats))
        if "throughput" in options.only:
            with deployment.serve("--workers", "2") as client:
                print_table(
                    "16 clients", measures.throughput(client, deployment, corpus.SIZES[1_000], queries, chats[2])
                )
        if "vectors" in options.only:
            vector_step(deployment, queries[::8], names[100_000][::70])
        if "profile" in options.only:
            scopes = corpus.sized_scopes(deployment)
            timed = {size: measures.time_in_sql(deployment, scope, queries[::3]) for size, scope in scopes.items()}
            print_table("Milliseconds in SQL", [{"passages": size, **steps} for size, steps in timed.items()])


def build_small(deployment: Deployment, haystacks: list[Haystack]) -> None:
    with deployment.serve(embedding="none") as client:
        corpus.fill(client, deployment, corpus.SIZES[1_000], 1_000, haystacks)
    deployment.embed_pending()
    deployment.sql.execute("VACUUM ANALYZE")


def build(deployment: Deployment, haystacks: list[Haystack], names: dict[int, list[str]], *, million: bool) -> None:
    with deployment.serve(embedding="none") as client:
        for size, scope in {200: corpus.SMALL, **corpus.SIZES}.items():
            corpus.fill(client, deployment, scope, size, haystacks)
        first_time = not deployment.scope_id(corpus.FACTS[1_000])
        deployment.embed_pending()
        corpus.link_vectors(deployment)
        if first_time:
            print_table("Bytes on disk for each passage", measures.disk(deployment))
        corpus.fill_neighbours(client, deployment, haystacks)
    deployment.embed_pending()
    for size, scope in corpus.FACTS.items():
        corpus.fill_facts(deployment, scope, names[size])
    if million:
        corpus.fill_million(deployment)
    deployment.drop_comparisons(except_in=corpus.SIZES[1_000])
    corpus.build_graphs(deployment)


def by_size(
    client: Client,
    deployment: Deployment,
    queries: list[str],
    peer: Mem0 | None,
    chats: list[Haystack],
    plot: Path | None,
) -> None:
    scopes = corpus.sized_scopes(deployment)
    calls = {f"{size}": measures.search(client, scope) for size, scope in scopes.items()}
    calls["in text"] = measures.search(client, scopes[1_000], format="text", max_tokens=2000)
    calls |= {f"floor {size}": measures.floor(deployment, scope) for size, scope in scopes.items()}
    if peer:
        turns = [{key: turn[key] for key in ("ref", "speaker", "text")} for chat in chats for turn in chat.turns()]
        peer.ask("add", scope="1k", turns=turns[peer.ask("count", scope="1k")["count"] : 1000])
        calls["mem0"] = lambda query: peer.ask("search", scope="1k", query=query, top_k=50)
    taken = latencies(calls, queries)
    lines = {
        "p95": {size: taken[f"{size}"].p95 for size in scopes},
        "p50": {size: taken[f"{size}"].p50 for size in scopes},
        "floor p50": {size: taken[f"floor {size}"].p50 for size in scopes},
    }
    rows: list[dict[str, object]] = [
        {"passages": size, **{name: line[size] for name, line in lines.items()}} for size in scopes
    ]
    rows[0]["in text within 2,000 tokens, p50"] = taken["in text"].p50
    if peer:
        rows[0]["mem0 p50"] = taken["mem0"].p50
    print_table("Search, in milliseconds", rows)
    if plot:
        write_plot(plot, lines)


def in_a_crowd(client: Client, queries: list[str], chats: list[Haystack]) -> None:
    with Deployment("alone") as lonely:
        with lonely.serve(embedding="none") as loader:
            corpus.fill(loader, lonely, corpus.SMALL, 200, chats)
        lonely.embed_pending()
        lonely.sql.execute("VACUUM ANALYZE")
        with lonely.serve() as alone:
            clients = {"alone": alone, f"among {corpus.NEIGHBOURS:,} scopes": client}
            taken = latencies({name: measures.search(own, corpus.SMALL) for name, own in clients.items()}, queries)

            def answer(own: Client, query: str) -> list[object]:
                return [
                    (hit["text"], hit["score"])
                    for hit in own.call("search_memory", query=query, scope=corpus.SMALL)["hits"]
                ]

            same = sum(answer(alone, query) == answer(client, query) for query in queries)
    rows = [{"": name, **times._asdict(), "same answers": f"{same} of {len(queries)}"} for name, times in taken.items()]
    print_table("A scope of 200 passages, in milliseconds", rows)


def with_facts(client: Client, names: dict[int, list[str]]) -> None:
    subjects = names[1_000]  # The larger set begins with the same ones.
    questions = [f"What is the {predicate} of {name}?" for name in subjects for predicate in corpus.PREDICATES]
    rows = reads.of_facts(client, questions[::2])
    writes = latencies({scope: measures.remember(client, scope) for scope in corpus.FACTS.values()}, subjects * 3)
    small, large = (taken.p50 for taken in writes.values())
    rows.append({"": "`remember`", "1,000": small, "100,000": large, "ratio": large / small})
    print_table("Facts, median milliseconds", rows)


def vector_step(deployment: Deployment, queries: list[str], subjects: list[str]) -> None:
    notes, facts = corpus.SIZES[100_000], corpus.FACTS[100_000]
    tenth = deployment.value(
        "SELECT percentile_disc(0.9) WITHIN GROUP (ORDER BY session_date)::text FROM passages WHERE scope_id = %s",
        deployment.scope_id(notes),
    )
    questions = [f"Who owns {subject}?" for subject in subjects]
    shares = {
        "100,000 passages": measures.vector_recall(deployment, queries, notes, "notes"),
        "with `since` passing a tenth": measures.vector_recall(deployment, queries, notes, "notes", since=tenth),
        "facts, nine in ten superseded": measures.vector_recall(deployment, questions, facts, "facts"),
        "the same, `as_of` an earlier month": measures.vector_recall(
            deployment, questions, facts, "history", as_of="2025-04-15"
        ),
    }
    if deployment.scope_id(corpus.MILLION):
        shares["1,000,000 passages"] = measures.vector_recall(deployment, queries, corpus.MILLION, "notes")
    print_table(
        "The vector step against an exact scan",
        [{"": name, "recall@50": f"{share:.3f}"} for name, share in shares.items()],
    )


main()
