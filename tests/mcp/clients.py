"""The SDK's own client, on either transport."""

import json
import os
import sys
from contextlib import asynccontextmanager
from urllib.parse import urlencode

import httpx2
from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from tests.support.deployment import PGRECALL

INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 0,
    "method": "initialize",
    "params": {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}},
}


class Session:
    def __init__(self, client):
        self.client, self._schemas = client, {}

    async def tools(self):
        tools = {tool.name: tool for tool in (await self.client.list_tools()).tools}
        self._schemas |= {name: tool.output_schema for name, tool in tools.items()}
        return tools

    async def call(self, tool, **arguments):
        """Checks what holds for every result, refusals included, and returns the reply."""
        if not self._schemas:
            await self.tools()
        self.result = await self.client.call_tool(tool, arguments)
        reply = self.result.structured_content
        (block,) = self.result.content
        in_text = reply["ok"] and arguments.get("format") == "text"
        assert reply == ({"ok": True, "text": block.text} if in_text else json.loads(block.text))
        assert self.result.is_error is not reply["ok"]
        if schema := self._schemas.get(tool):
            Draft202012Validator(schema).validate(reply)
        return reply

    async def text(self, tool, **arguments):
        """Calls a lean tool, whose answer is only text."""
        result = await self.client.call_tool(tool, arguments)
        (block,) = result.content
        assert (result.is_error, result.structured_content) == (False, None), block.text
        return block.text


@asynccontextmanager
async def over_http(service, key, mode="auto", **query):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=300, trust_env=False) as http,
        Client(
            streamable_http_client(f"{service.address}/mcp?{urlencode(query)}", http_client=http), mode=mode
        ) as client,
    ):
        yield Session(client)


def stdio_environment(deployment, **settings):
    return deployment.environment(**{"data_dir": os.environ["XDG_STATE_HOME"]} | settings)


@asynccontextmanager
async def over_stdio(deployment, *flags, mode="auto", **settings):
    program, *arguments = *PGRECALL, "mcp", *flags
    command = StdioServerParameters(command=program, args=arguments, env=stdio_environment(deployment, **settings))
    async with Client(stdio_client(command, errlog=sys.__stderr__), mode=mode) as client:
        yield Session(client)
