"""Calls the service over HTTP as one agent."""

import json


class Client:
    def __init__(self, http, name, key, scope):
        self.http, self.name, self.key, self.scope = http, name, key, scope

    def within(self, scope):
        return Client(self.http, self.name, self.key, scope)

    def narrowed(self, agent, scope):
        """Issues a key, as an admin, and returns a client that holds it."""
        return Client(self.http, agent.name, self.call("issue_key", agent=agent.name, scope=scope)["key"], scope)

    def post(self, operation, body):
        content = body if isinstance(body, bytes) else json.dumps(body)
        return self.http.post(f"/v1/{operation}", content=content, headers={"Authorization": f"Bearer {self.key}"})

    def send(self, operation, **arguments):
        scoped = {} if arguments.keys() & {"id", "ids"} else {"scope": self.scope}
        return self.post(operation, {**scoped, **arguments})

    def call(self, operation, **arguments):
        response = self.send(operation, **arguments)
        assert response.status_code == 200, response.text
        return response.json()

    def refused(self, status, operation, **arguments):
        response = self.send(operation, **arguments)
        assert (response.status_code, response.json()["ok"]) == (status, False), response.text
        return response.json()

    def entry(self, statement, **arguments):
        return self.call("remember", statement=statement, **arguments)

    def fact(self, subject, predicate, value, **arguments):
        return self.call("remember", subject=subject, predicate=predicate, object=value, **arguments)

    def note(self, path, markdown, **arguments):
        return self.call("save_note", path=path, markdown=markdown, **arguments)

    def chat(self, path, *lines, at="2026-03-14T10:00:00Z", **arguments):
        """Each line is "Speaker: words"."""
        turns = [dict(zip(("speaker", "text"), line.split(": ", 1), strict=True), at=at) for line in lines]
        return self.call("save_conversation", path=path, turns=turns, **arguments)

    def search(self, query, **arguments):
        return self.call("search_memory", query=query, **arguments)

    def hits(self, query, **arguments):
        return self.search(query, **arguments)["hits"]

    def word_hits(self, query, **arguments):
        return self.call("search_text", query=query, **arguments)["hits"]


def ids(things):
    return [thing["id"] for thing in things]


def texts(hits):
    return [hit["text"] for hit in hits]
