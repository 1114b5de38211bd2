"""Measures recall and the relevance verdict through the HTTP API. README.md has the method."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from benchmarks.conversations import beam, locomo, longmemeval, realtalk, save_missing
from benchmarks.deployment import Deployment, Mem0
from benchmarks.documents import scifact, xquad
from benchmarks.recall import ablation, conversations, documents, notes, rerank
from benchmarks.tables import print_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, help="locomo10.json")
    parser.add_argument("--longmemeval", type=Path, help="LongMemEval-S questions, as .json or .json.gz")
    parser.add_argument("--realtalk", type=Path, help="a folder of REALTALK's Chat_*.json")
    parser.add_argument("--beam", type=Path, help="a folder of BEAM's numbered chats")
    parser.add_argument("--vault", type=Path, help="the folder that holds the vault's content/")
    parser.add_argument("--xquad", type=Path, help="a folder of xquad.<language>.json")
    parser.add_argument("--scifact", type=Path, help="a zip of SciFact's CSV files")
    parser.add_argument("--model", help="a local model that needs no prefixes, for XQuAD and SciFact")
    parser.add_argument(
        "--every", type=int, default=1, metavar="N", help="ask one in N questions, there and with --rerank"
    )
    parser.add_argument("--mem0-python", help="the interpreter of an environment with mem0, to run it on LoCoMo")
    parser.add_argument("--tuning", action="store_true", help="only pgrecall's ranking, and only on the tuning half")
    parser.add_argument("--ablate", action="store_true", help="what each signal is worth, on the tuning half")
    parser.add_argument("--rerank", metavar="MODEL", help="what this reranker adds, on the held-out or --tuning half")
    options = parser.parse_args()
    if options.xquad or options.scifact:
        on_documents(options)
    if (
        options.locomo
        or options.realtalk
        or options.longmemeval
        or options.beam
        or options.vault
        or not (options.xquad or options.scifact)
    ):
        on_conversations_and_notes(options)


def on_documents(options: argparse.Namespace) -> None:
    by_language = xquad(options.xquad) if options.xquad else {}
    abstracts = [scifact(options.scifact)] if options.scifact else []
    halves = [collection.with_half_left_out() for collection in by_language.values()]
    with Deployment("documents", options.model) as deployment:
        with deployment.serve(embedding="none") as client:
            documents.save(deployment, client, [*by_language.values(), *halves, *abstracts])
        deployment.embed_pending()
        deployment.sql.execute("VACUUM ANALYZE")
        with deployment.serve() as client:
            asker = documents.Asker(deployment, client, held_out=not options.tuning, every=options.every)
            if by_language:
                print_table("XQuAD: the right paragraph is first", asker.xquad_rows(by_language))
            for collection in abstracts:
                print_table("SciFact: nDCG@10", [asker.compared(collection, documents.ndcg_at_10)])


def on_conversations_and_notes(options: argparse.Namespace) -> None:
    sets = {
        name: [haystack for haystack in read(file) if not (haystack.held_out and (options.tuning or options.ablate))]
        for name, read, file in (
            ("LoCoMo", locomo, options.locomo),
            ("REALTALK", realtalk, options.realtalk),
            ("LongMemEval", longmemeval, options.longmemeval),
            ("BEAM", beam, options.beam),
        )
        if file
    }

    with Deployment("recall") as deployment, ExitStack() as stack:
        # Saved with no model, so that the vectors kept from the last run can be used.
        with deployment.serve(embedding="none") as client:
            for haystacks in sets.values():
                save_missing(deployment, client, haystacks)
            deployment.drop_comparisons()  # No guess changes a search of chat alone.
            asked = notes.save_memories(client) | (
                {"vault": notes.save_vault(client, options.vault)} if options.vault else {}
            )
        deployment.embed_pending()
        deployment.sql.execute("VACUUM ANALYZE")

        if options.rerank:
            with deployment.serve(rerank_model=options.rerank, rerank_timeout="60") as client:
                for name, haystacks in sets.items():
                    half = [haystack for haystack in haystacks if haystack.held_out != options.tuning]
                    print_table(f"{name}: the reranker", rerank.rows(client, half, options.every))
                for name, questions in asked.items():
                    print_table(f"{name}, reranked", notes.rows(name, questions, client, deployment))
            return
        client = stack.enter_context(deployment.serve())
        if options.ablate:
            print_table("What each signal is worth", ablation.rows(deployment, client, sets))
            return
        for name, haystacks in sets.items():
            ours = conversations.pgrecall(client, replies=not options.tuning)
            rows = conversations.rows("pgrecall", ours, haystacks, by_category=not options.tuning)
            others = {} if options.tuning else conversations.baselines(deployment)
            if options.mem0_python and name == "LoCoMo":
                others["mem0"] = conversations.mem0(
                    stack.enter_context(Mem0(options.mem0_python, deployment)), haystacks
                )
            for other, system in others.items():
                rows += conversations.rows(other, system, haystacks, by_category=False)
            print_table(name, rows)
            print_table(f"{name}: unanswerable questions", conversations.verdict_rows(client, haystacks))
        rows = [row for name, questions in asked.items() for row in notes.rows(name, questions, client, deployment)]
        print_table("Documents, facts and entries", rows)


main()
