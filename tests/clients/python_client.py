"""Drives saaga with the official Python client, and prints what it saw as JSON.

Usage: python_client.py BINARY CALLS, where CALLS is a JSON list of {"tool", "arguments"}.
"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters


async def call(client, step):
    progress = []

    async def on_progress(done, total, message):
        progress.append(done)

    result = await client.call_tool(step["tool"], step["arguments"], progress_callback=on_progress)
    return {"result": result.model_dump(mode="json", by_alias=True, exclude_none=True), "progress": progress}


async def main(binary, steps):
    async with Client(StdioServerParameters(command=binary, env=dict(os.environ))) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        print(json.dumps({"tools": tools, "calls": [await call(client, step) for step in steps]}))


asyncio.run(main(sys.argv[1], json.loads(sys.argv[2])))
