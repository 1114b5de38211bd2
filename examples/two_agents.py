"""Two agents share a memory over REST, and one overwrites the other. With `pgrecall serve` running:

    export PLANNER_KEY=$(pgrecall agent add planner --write project:launch)
    export REVIEWER_KEY=$(pgrecall agent add reviewer --write project:launch)
    python examples/two_agents.py [http://127.0.0.1:8000]

It needs only the standard library.
"""

import json
import os
import sys
from dataclasses import dataclass
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen


@dataclass
class Agent:
    address: str
    key: str

    def call(self, operation: str, **arguments: object) -> Any:
        request = Request(
            f"{self.address}/v1/{operation}",
            data=json.dumps({"scope": "project:launch", **arguments}).encode(),
            headers={"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"},
        )
        try:
            with urlopen(request) as response:
                return json.load(response)
        except HTTPError as refusal:
            sys.exit(json.load(refusal)["message"])
        except URLError as error:
            sys.exit(f"Cannot reach {self.address}: {error.reason}")


def main(address: str = "http://127.0.0.1:8000") -> None:
    if not {"PLANNER_KEY", "REVIEWER_KEY"} <= os.environ.keys():
        sys.exit(__doc__)
    planner, reviewer = Agent(address, os.environ["PLANNER_KEY"]), Agent(address, os.environ["REVIEWER_KEY"])

    planner.call("remember", subject="launch", predicate="day", object="Friday")
    cursor = planner.call("whats_new", cursor="now")["nextCursor"]

    (hit,) = reviewer.call("search_text", query="Which day is the launch?", top_k=1)["hits"]
    print(f"The reviewer recalls: {hit['text']} (saved by {hit['source']})")
    # With if_current, this is refused if anyone has changed the day since it was read.
    reviewer.call("remember", subject="launch", predicate="day", object="Monday", if_current=hit["id"])

    for change in planner.call("whats_new", cursor=cursor)["changes"]:
        print(f"The planner sees a change: {change['action']} by {change['source']}")
    (fact,) = planner.call("retrieve_memory", subject="launch", predicate="day")["facts"]
    print(f"The launch is now on {fact['object']}. {fact['writerConflict']}")


if __name__ == "__main__":
    main(*sys.argv[1:])
