"""The tools and the written requests that the embedding models learn from."""

import json
import random
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

REQUESTS = Path(__file__).parent.parent / "requests"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
# How many of the last tokens of earlier turns are read. The engine has the same limit.
CONTEXT_TOKENS = 24
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\x00-\x7f]+")


@dataclass
class Request:
    query: str
    gold: list[str]
    style: str
    context: str = ""


@dataclass
class Tool:
    """A tool in the parts that the engine's embed.Passage has."""

    id: str
    app: str
    name: str
    route: str
    category: str
    text: str
    params: str
    details: str
    outputs: str
    requests: list[Request] = field(default_factory=list)


def read_lines(path: Path) -> list[Json]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def spell(identifier: str) -> str:
    return " ".join(WORD.findall(identifier)).lower()


def split_of(app: str) -> str:
    """Holds out whole publishers: some to validate on, and some for the ranker to learn on.

    The fast model is quick to train again, so the ranker's copy of it holds out the spare ones too.
    """
    publisher = app.split("/")[0]
    splits = {0: "validation", 1: "ranker", 2: "spare", 3: "spare", 4: "spare"}
    return splits.get(zlib.crc32(publisher.encode()) % 14, "train")


def tool_of(record: Json) -> Tool:
    properties = (record.get("inputSchema") or {}).get("properties") or {}
    described = [p for p in properties.values() if isinstance(p, dict)]
    return Tool(
        id=record["id"],
        app=record.get("group", ""),
        name=spell(record["name"]),
        route=spell(f"{record.get('method', '')} {record.get('path', '')}"),
        category=spell(record.get("category") or ""),
        text=record.get("description") or "",
        params=" ".join(map(spell, properties)),
        details=" ".join(str(p.get("description", "")) for p in described),
        outputs=" ".join(map(spell, record.get("returns", []))),
    )


def load_apps(data: Path, pool: Path) -> dict[str, list[Tool]]:
    """Returns each app's tools. A request is listed under the first tool that it needs."""
    tools = {record["id"]: tool_of(record) for record in read_lines(pool)}
    for path in [data / "tools/pool/train.jsonl", *sorted(REQUESTS.glob("*.jsonl"))]:
        for line in read_lines(path):
            if line["gold"]:
                request = Request(
                    line["query"], line["gold"], line["style"], *line.get("context", [])
                )
                tools[request.gold[0]].requests.append(request)
    apps: dict[str, list[Tool]] = defaultdict(list)
    for tool in tools.values():
        apps[tool.app].append(tool)
    return {app: own for app, own in apps.items() if any(tool.requests for tool in own)}


def batches(
    apps: list[list[Tool]], size: int, run: int, rng: random.Random
) -> Iterator[list[Tool]]:
    """Yields batches of runs of one app's tools, so that a tool's siblings are its negatives."""
    runs = []
    for tools in apps:
        cut = rng.randrange(len(tools))
        turned = tools[cut:] + tools[:cut]
        runs += [turned[at : at + run] for at in range(0, len(turned), run)]
    rng.shuffle(runs)
    batch: list[Tool] = []
    for tools in runs:
        batch += tools
        if len(batch) >= size:
            yield batch
            batch = []


def catalogs(apps: list[list[Tool]], size: int = 160) -> Iterator[list[Tool]]:
    """Merges small apps into catalogs of a usual size, to validate on."""
    catalog: list[Tool] = []
    for tools in sorted(apps, key=lambda tools: zlib.crc32(tools[0].app[::-1].encode())):
        catalog += tools
        if len(catalog) >= size:
            yield catalog
            catalog = []


def score(ranks: list[int]) -> str:
    """Formats the shares of requests whose tool is first, and in the top 5."""
    first, top = (100 * sum(rank < k for rank in ranks) / len(ranks) for k in (1, 5))
    return f"{first:.1f} / {top:.1f}"
