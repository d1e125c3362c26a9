"""Writes the catalogs and labelled queries that the ranker learns on, and is validated on.

The pool's apps here are those that the embedding models never saw, so that the ranker learns how
far to trust them on a new catalog. Of the public sets it takes train splits only.
"""

import argparse
import codecs
import json
import random
import re
from collections import defaultdict
from dataclasses import asdict, dataclass
from itertools import cycle
from pathlib import Path

from augment import with_refusal
from dataset import REQUESTS, Json, Request, Tool, load_apps, read_lines, split_of

SAMPLES = Path(__file__).resolve().parents[3] / "catalogs"
CATALOG_SIZES = (40, 4, 120, 8, 60, 4, 300, 12, 25, 4, 180, 6)
MAX_QUERIES = 1500
JOINERS = (" and ", ", then ", " and then ", ". Also ", ", and ")
NAMED_SHARE = 0.06
JOINED_SHARE = 0.05
OFF_TOPIC_SHARE = 0.03
LEAST_OFF_TOPIC = 8
ECHO_SHARE = 0.03
STRAY_CONTEXT_SHARE = 0.04
SCRAMBLED_SHARE = 0.15
# Each set's share of the loss. Encoders are slow, so they get few sets.
POOL_SHARES = {"ranker": 0.35, "spare": 0.65, "validation": 0}
TOOL_SETS = {
    "metatool-single": 0.25,
    "metatool-multi": 0.08,
    "toolbench": 0.14,
    "toollens": 0.1,
    "seal-tools": 0.1,
    "bfcl-live": 0.12,
    "mtrb-restbench": 0.01,
}
DOCUMENT_SETS = {"scifact": 0.08, "hotpotqa": 0.06, "2wiki": 0.04}
ENCODED_SETS = ("metatool-single", "metatool-multi", "toollens", "bfcl-live", "mtrb-restbench")


@dataclass
class Trial:
    family: str
    share: float  # of the loss, for the whole family; 0 to validate on it
    sources: list[str]
    queries: list[Json]
    encoded: bool = True  # whether encoders run on it too


def write_lines(path: Path, rows: list[Json]) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return str(path)


def scramble(query: str) -> str:
    """Hides every word but the names, as another language hides them from the keyword index."""
    return re.sub(r"\b[a-z]+", lambda word: codecs.encode(word[0], "rot13"), query)


def pool_queries(tools: list[Tool], unserved: list[Request], strangers: list[str]) -> list[Json]:
    rng = random.Random(len(tools))
    own = [request for tool in tools for request in tool.requests]
    plain = [request for request in own if request.style == "everyday"] or own
    added = [
        Request(query, [], "off-topic")
        for query in rng.sample(strangers, k=LEAST_OFF_TOPIC + share(own, OFF_TOPIC_SHARE))
    ]
    for _ in range(share(own, JOINED_SHARE)):
        first, second = rng.choice(plain), rng.choice(plain)
        query = first.query.rstrip(".?!") + rng.choice(JOINERS) + second.query
        added.append(Request(query, sorted({*first.gold, *second.gold}), "two-step"))
    # Agents often search with the very words of a name, which the written requests avoid.
    for tool in rng.sample(tools, k=min(len(tools), share(own, NAMED_SHARE))):
        added.append(
            Request(tool.name.replace(" ", rng.choice([" ", " a ", " the "]), 1), [tool.id], "name")
        )
    for tool in rng.sample(tools, k=min(len(tools), share(own, ECHO_SHARE))):
        summary = " ".join(tool.text.split(".")[0].lower().split()[:6])
        added.append(Request(summary or tool.name, [tool.id], "name"))
    varied = [with_refusal(request, own, rng) for request in own]
    rows = [asdict(request) for request in varied + unserved + added]
    for row in rows:
        if not row["context"] and rng.random() < STRAY_CONTEXT_SHARE:
            row["context"] = rng.choice(own).query
        elif not row["context"] and rng.random() < SCRAMBLED_SHARE:
            row["scrambled"] = scramble(row["query"])
    rng.shuffle(rows)
    return rows


def share(items: list[Request], part: float) -> int:
    return round(len(items) * part)


def pool_trials(data: Path, pool: Path, out: Path, split: str) -> list[Trial]:
    records = {record["id"]: record for record in read_lines(pool)}
    apps = load_apps(data, pool)
    unserved = defaultdict(list)
    for path in sorted(REQUESTS.glob("*.jsonl")):
        for line in read_lines(path):
            if not line["gold"]:
                unserved[line["group"]].append(Request(line["query"], [], "none"))
    others = [
        tools for app, tools in apps.items() if split_of(app) not in (split, "train", "spare")
    ]
    strangers = [r.query for tools in others for t in tools for r in t.requests if not r.context]

    names = sorted(app for app in apps if split_of(app) == split)
    random.Random(0).shuffle(names)
    trials = []
    for size in cycle(CATALOG_SIZES):
        tools: list[Tool] = []
        sources, near_misses = [], []
        while names and len(tools) < size:
            # A small catalog takes the smallest app that is left, and any other the next one.
            app = min(names, key=lambda name: len(apps[name])) if size < 20 else names[-1]
            names.remove(app)
            asked = [tool for tool in apps[app] if tool.requests]
            rows = [records[tool.id] | {"group": ""} for tool in asked]
            sources.append(write_lines(out / (re.sub(r"\W+", "-", app) + ".jsonl"), rows))
            tools += asked
            near_misses += unserved[app]
        if not tools:
            break
        queries = pool_queries(tools, near_misses, strangers)
        trials.append(
            Trial(f"pool {split}", POOL_SHARES[split], sources, queries, split != "spare")
        )
    return trials


def public_trials(data: Path, out: Path) -> list[Trial]:
    tested = {row["query"] for path in data.glob("*/*/test.jsonl") for row in read_lines(path)}

    def queries_of(folder: str) -> list[Json]:
        rows = [
            row for row in read_lines(data / folder / "train.jsonl") if row["query"] not in tested
        ]
        return random.Random(0).sample(rows, min(len(rows), MAX_QUERIES))

    def unserved(folder: str) -> list[Json]:
        return [row | {"gold": [], "style": "off-topic"} for row in queries_of(folder)[:40]]

    trials = []
    for name, weight in TOOL_SETS.items():
        queries, sources = queries_of(f"tools/{name}"), [str(data / "tools" / name / "tools.jsonl")]
        if len(queries) > 200:
            queries += unserved("docs/scifact")[:15]
        trials.append(Trial(name, weight, sources, queries, name in ENCODED_SETS))
    for name, weight in DOCUMENT_SETS.items():
        queries = queries_of(f"docs/{name}")
        queries += unserved("docs/hotpotqa" if name == "scifact" else "docs/scifact")
        queries += unserved("tools/bfcl-live")
        sources = [str(data / "docs" / name / "corpus.jsonl")]
        trials.append(Trial(name, weight, sources, queries, encoded=False))
    workplace = [str(path) for path in sorted((SAMPLES / "workplace").iterdir())]
    trials.append(Trial("workplace", 0, workplace, read_lines(SAMPLES / "workplace.queries.jsonl")))
    return [*trials, services_trial(data, out, queries_of("tools/toolbench"))]


def services_trial(data: Path, out: Path, queries: list[Json]) -> Trial:
    """Merges toolbench's tools by service, since no train split has long descriptions otherwise."""
    about: dict[str, str] = defaultdict(str)
    for tool in read_lines(data / "tools/toolbench/tools.jsonl"):
        about[tool["group"]] += f"{tool['name']}: {tool['description']}\n"
    services = [{"name": name, "description": text} for name, text in about.items()]
    merged = [row | {"gold": sorted({id.split("::")[0] for id in row["gold"]})} for row in queries]
    return Trial("services", 0.08, [write_lines(out / "services.jsonl", services)], merged, False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the benchmark data folder")
    parser.add_argument("--pool", type=Path, required=True, help="what pool.py wrote")
    parser.add_argument("--out", type=Path, required=True, help="a folder")
    args = parser.parse_args()

    out = args.out.resolve()
    trials = [
        *(
            trial
            for split in POOL_SHARES
            for trial in pool_trials(args.data, args.pool, out, split)
        ),
        *public_trials(args.data, out),
    ]
    write_lines(out / "trials.jsonl", [asdict(trial) for trial in trials])


if __name__ == "__main__":
    main()
