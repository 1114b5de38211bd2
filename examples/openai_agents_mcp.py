"""An agent of the OpenAI Agents SDK that saves and recalls for one user, through MCP.

Needs pgrecall-client and openai-agents, and the variables that docs/applications.md sets. PGRECALL_KEY should be
narrowed to this user's scope: the model chooses the tools' arguments, and can name any scope that the key allows.

    python examples/openai_agents_mcp.py mira "Remember that I am vegetarian."
"""

import asyncio
import os
import sys
from urllib.parse import urlencode

from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner
from agents.mcp import MCPServerStreamableHttp
from openai import AsyncOpenAI

from pgrecall_client import user_scope


async def main(user: str, message: str) -> None:
    connection = {
        "url": f"{os.environ['PGRECALL_URL']}/mcp?{urlencode({'scope': user_scope(user), 'lean': 'true'})}",
        "headers": {"Authorization": f"Bearer {os.environ['PGRECALL_KEY']}"},
        "timeout": 60,
    }
    async with (
        MCPServerStreamableHttp(connection, client_session_timeout_seconds=60) as memory,
        AsyncOpenAI() as openai,
    ):
        agent = Agent(
            name="assistant",
            instructions="Search your memory before you answer, and remember what the user says about themselves.",
            model=OpenAIChatCompletionsModel(os.environ["MODEL"], openai),
            mcp_servers=[memory],
        )
        # Traces would send what was recalled to OpenAI, whichever model answers.
        result = await Runner.run(agent, message, run_config=RunConfig(tracing_disabled=True))
        print(result.final_output)


asyncio.run(main(*sys.argv[1:]))
