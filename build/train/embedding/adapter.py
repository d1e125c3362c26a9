"""Trains the multilingual model's query adapter: the identity plus a change of low rank.

It learns from English requests only, and carries over because the model aligns languages.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from adapter_file import pack
from adapter_vectors import Vectors
from contrast import contrastive_loss, gold_mask, validate
from dataset import REQUESTS, Request, Tool, batches, catalogs, load_apps, read_lines, split_of

TOOLS_AN_APP, REQUESTS_A_TOOL, MAX_QUERY_LENGTH = 10, 3, 80
DIMS, RANK = 384, 64
EPOCHS, BATCH, LEARNING_RATE, SHARPNESS = 12, 384, 1e-2, 25
# The pull towards a request's own vector, which keeps cosines in the range that the ranker knows.
ANCHOR = 1.0
FALSE_ALARMS = 0.05


class Adapter:
    def __init__(self) -> None:
        self.down, self.up = nn.Linear(DIMS, RANK), nn.Linear(RANK, DIMS)
        nn.init.zeros_(self.up.weight)
        nn.init.zeros_(self.up.bias)

    def __call__(self, requests: Tensor) -> Tensor:
        return functional.normalize(requests + self.up(self.down(requests)))


def is_everyday(tools: list[Tool]) -> bool:
    return tools[0].app.startswith("invented-")


def with_short_requests(tool: Tool, most: int, rng: random.Random) -> Tool:
    short = [r for r in tool.requests if not r.context and len(r.query) <= MAX_QUERY_LENGTH]
    single = [request for request in short if len(request.gold) == 1]
    return replace(tool, requests=rng.sample(single, min(most, len(single))))


def sample_apps(apps: dict[str, list[Tool]]) -> tuple[list[list[Tool]], list[list[Tool]]]:
    """Returns the apps to learn on and to validate on, cut to what one core embeds in minutes."""
    rng = random.Random(0)
    train, validation = [], []
    for app, tools in apps.items():
        if split_of(app) == "validation":
            validation.append([with_short_requests(tool, 1, rng) for tool in tools])
        elif is_everyday(tools):
            train.append([with_short_requests(tool, 4 * REQUESTS_A_TOOL, rng) for tool in tools])
        else:
            asked = [tool for tool in tools if tool.requests][:TOOLS_AN_APP]
            train.append([with_short_requests(tool, REQUESTS_A_TOOL, rng) for tool in asked])
    return train, validation


def fit(adapter: Adapter, apps: list[list[Tool]], vectors: Vectors) -> None:
    rng = random.Random(0)
    steps = [batch for _ in range(EPOCHS) for batch in batches(apps, BATCH, 40, rng)]
    weights = [*adapter.down.parameters(), *adapter.up.parameters()]
    optimiser = torch.optim.AdamW(weights, LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, len(steps))
    for tools in steps:
        requests = [request for tool in tools for request in tool.requests]
        plain = vectors.of([request.query for request in requests])
        adapted = adapter(plain)
        logits = SHARPNESS * adapted @ vectors.of_tools(tools).T
        drift = 1 - (adapted * plain).sum(1).mean()
        loss = contrastive_loss(logits, gold_mask(tools, requests)) + ANCHOR * drift
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()


def asked_only(held_out: list[list[Tool]], requests: list[Request]) -> list[list[Tool]]:
    """Returns the catalogs with these requests in place of their own."""
    asked = [
        [replace(t, requests=[r for r in requests if r.gold[:1] == [t.id]]) for t in tools]
        for tools in held_out
    ]
    return [tools for tools in asked if any(tool.requests for tool in tools)]


def report(
    adapter: Adapter, vectors: Vectors, held_out: list[list[Tool]], translated: list[Request]
) -> float:
    """Prints the scores, and returns the cosine under which a match is weak."""

    def embed(tools: list[Tool], requests: list[Request]) -> tuple[Tensor, Tensor]:
        return vectors.of_tools(tools), adapter(vectors.of([r.query for r in requests]))

    def best_cosines(tools: list[Tool], requests: list[Request]) -> Tensor:
        tool_vectors, request_vectors = embed(tools, requests)
        return (request_vectors @ tool_vectors.T).amax(1)

    foreign, off_topic = asked_only(held_out, translated), [r for r in translated if not r.gold]
    served = [best_cosines(tools, [r for t in tools for r in t.requests]) for tools in foreign]
    weak: float = torch.cat(served).quantile(FALSE_ALARMS).item()
    caught = torch.cat([best_cosines(tools, off_topic) for tools in foreign]) < weak
    print("  English,", validate(embed, held_out))
    print("  translated,", validate(embed, foreign))
    print(f"  weak under {weak:.3f}, as {caught.float().mean():.0%} of off-topic requests are")
    return weak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--data", "--pool", "--cache", "--out"):
        parser.add_argument(name, type=Path, required=True)
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)

    train, validation = sample_apps(load_apps(args.data, args.pool))
    lines = read_lines(REQUESTS / "translated/validation.jsonl")
    translated = [Request(line["query"], line["gold"], line["language"]) for line in lines]
    tools = [tool for app in train + validation for tool in app]
    requests = translated + [request for tool in tools for request in tool.requests]
    vectors = Vectors(args.cache, tools, [request.query for request in requests])

    adapter, held_out = Adapter(), list(catalogs(validation, 80))
    print("Without the adapter:")
    report(adapter, vectors, held_out, translated)
    fit(adapter, train, vectors)
    print("With it:")
    weak = report(adapter, vectors, held_out, translated)
    args.out.write_bytes(pack([adapter.down, adapter.up], weak))


if __name__ == "__main__":
    main()
