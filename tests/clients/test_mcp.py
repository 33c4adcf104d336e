"""`forge mcp`, driven by the official SDK's client. `FORGE` names the binary."""

import asyncio
import json
import os
import subprocess
from pathlib import Path
from typing import Any

import jsonschema
import pytest
from mcp import Client, StdioServerParameters

MIDPOINT = "fn mid(a: u32, b: u32) -> u32 req a <= b ens result == (a + b) / 2 fx pure { (a + b) / 2 }"
ENDLESS = "fn spin() -> u64 req true ens true fx diverge { let mut n: u64 = 0; loop { n = n.wrapping_add(1); } }"

pytestmark = pytest.mark.asyncio


def connect(folder: Path, mode: str = "auto") -> Client:
    server = StdioServerParameters(command=os.environ["FORGE"], args=["mcp", "--no-cache"], cwd=folder)
    return Client(server, mode=mode)


async def call(client: Client, tool: str, **arguments: object) -> dict[str, Any]:
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


@pytest.mark.parametrize(("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
async def test_a_failure_is_explained_repaired_and_saved(tmp_path: Path, mode: str, revision: str) -> None:
    async with connect(tmp_path, mode) as client:
        assert client.protocol_version == revision
        defined = await call(client, "define", source=MIDPOINT)
        [failure] = defined["failures"]
        assert failure["address"] == "mid.overflow#1"
        assert failure["counterexample"]["call"] == "mid(1, 4294967295)"
        assert failure["next"] == "try `a + (b - a) / 2`"
        await call(client, "repair")
        assert (await call(client, "apply", base=defined["version"]))["ok"]
        await call(client, "save", path="mid.th")
    assert "b - a" in (tmp_path / "mid.th").read_text()


async def test_every_tool_has_a_valid_schema(tmp_path: Path) -> None:
    async with connect(tmp_path) as client:
        schemas = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        for schema in schemas.values():
            jsonschema.Draft202012Validator.check_schema(schema)
        assert {"define", "verify", "goals", "fill", "ask", "repair", "apply", "build", "audit"} <= schemas.keys()
        assert {"execute", "simplify", "implies", "get-model", "add-module"} <= schemas.keys()
        question = {"variables": {"x": "u8"}, "assume": ["x > 3"], "claim": "x > 4"}
        jsonschema.validate(question, schemas["implies"])
        assert (await call(client, "implies", **question))["counterexample"] == {"x": "4"}


async def test_a_refusal_is_a_result_with_a_next_move(tmp_path: Path) -> None:
    async with connect(tmp_path) as client:
        await call(client, "define", source=MIDPOINT)
        result = await client.call_tool("goals", {"name": "mod"})
        assert result.is_error
        assert result.structured_content["data"]["failures"][0]["next"] == "did you mean `mid`?"


async def test_a_cancelled_call_frees_the_server(tmp_path: Path) -> None:
    async with connect(tmp_path) as client:
        await call(client, "define", source=ENDLESS, wait="verdict")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(client.call_tool("evaluate", {"expression": "spin()"}), 0.2)
        assert (await call(client, "evaluate", expression="1 + 1"))["value"] == "2"


async def test_every_result_and_refusal_fits_its_output_schema(tmp_path: Path) -> None:
    (tmp_path / "a.th").write_text("fn cap(x: u8) -> u8 req true ens result <= 9 fx pure { if x > 9 { 9 } else { x } }")
    for line in ["init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm first"]:
        subprocess.run(["git", *line.split()], cwd=tmp_path, check=True)
    calls: dict[str, dict[str, object]] = {
        "load": {"paths": ["a.th"]},
        "add-module": {"name": "more", "source": "#[boundary(\"os::now\")] fn now() -> u64 req true ens true fx time;"},
        "define": {"source": f"{MIDPOINT}\nfn cap(x: u8) -> u8 req true ens result <= 10 fx pure {{ ?0 }}"},
        "state": {"line": 1},
        "goals": {},
        "trace": {},
        "ask": {"address": "mid", "fact": "a > 0"},
        "verify": {"full": True},
        "diff": {},
        "audit": {},
        "execute": {"function": "mid"},
        "repair": {"name": "mid"},
        "apply": {},
        "why": {"address": "mid.overflow#1"},
        "fill": {"hole": "?0", "code": "1"},
        "undo": {},
        "drop": {"name": "cap"},
        "settings": {"option": "budget", "value": "3"},
        "guide": {"topic": "data"},
        "show": {},
        "evaluate": {"expression": "mid(2, 4)"},
        "build": {"entry": "mid", "emit": "rust", "out": "mid.rs"},
        "save": {"path": "mid.th"},
        "simplify": {"expression": "1 + 1"},
        "implies": {"claim": "x > 4", "variables": {"x": "u8"}},
        "get-model": {"condition": ["x > 4"], "variables": {"x": "u8"}},
    }
    async with connect(tmp_path) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools.keys() == calls.keys()
        for name, arguments in calls.items():
            jsonschema.validate(arguments, tools[name].input_schema)
            result, schema = await call(client, name, **arguments), tools[name].output_schema
            jsonschema.validate(result, schema)
            assert result.keys() <= schema["properties"].keys(), name
            assert not jsonschema.Draft202012Validator(schema).is_valid({}), name
            jsonschema.validate((await client.call_tool(name, {"nonsense": 1})).structured_content, schema)
