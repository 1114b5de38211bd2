"""What a scope's language buys on XQuAD, by words alone.

Usage: python -m benchmarks.languages FOLDER [CODE ...]
"""

import sys
from pathlib import Path
from statistics import fmean

from benchmarks.deployment import Client, Deployment
from benchmarks.documents import Collection, xquad
from benchmarks.tables import print_table


def found_first(client: Client, collection: Collection, scopes: str) -> float:
    """The paragraphs of every language have the same paths, so a translation counts too."""
    firsts = (
        (query, client.call("search_text", scope=scopes, query=query.text.replace('"', " "), top_k=1)["hits"])
        for query in collection.queries
    )
    return fmean(100.0 * any(hit["notePath"] in query.answers for hit in hits) for query, hits in firsts)


def main(folder: str, *codes: str) -> None:
    collections, rows = xquad(Path(folder)), []
    english = collections["en"]
    with Deployment("languages") as deployment, deployment.serve(embedding="none") as client:
        english.save(client)
        for code in codes or ("de", "ru", "ar"):
            collection = collections[code]
            collection.save(client)
            row: dict[str, object] = {"": code}
            for name, language in (("as english", "english"), ("in its language", code)):
                deployment.run("configure", "--scope", collection.scope, "--language", language, embedding="none")
                row[name] = found_first(client, collection, collection.scope)
            row["beside an English scope"] = found_first(client, collection, f"{collection.scope},{english.scope}")
            rows.append(row)
    print_table("XQuAD: the right paragraph is first", rows)


main(*sys.argv[1:])
