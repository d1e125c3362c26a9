"""The contrastive loss that both models learn by, and their validation."""

import random
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from dataset import Request, Tool, score

STRAY_CONTEXT_SHARE = 0.05

# Returns unit vectors for some tools and some requests.
Embed = Callable[[list[Tool], list[Request]], tuple[Tensor, Tensor]]


def sample_requests(tools: list[Tool], most: int, rng: random.Random) -> list[Request]:
    """Some requests get an unrelated earlier turn, which teaches that people change the subject."""
    requests = [r for t in tools for r in rng.sample(t.requests, min(most, len(t.requests)))]
    return [
        Request(request.query, request.gold, request.style, rng.choice(requests).query)
        if not request.context and rng.random() < STRAY_CONTEXT_SHARE
        else request
        for request in requests
    ]


def gold_mask(tools: list[Tool], requests: list[Request]) -> Tensor:
    places = {tool.id: at for at, tool in enumerate(tools)}
    mask = torch.zeros(len(requests), len(tools))
    pairs = [(row, places[id]) for row, r in enumerate(requests) for id in r.gold if id in places]
    mask[tuple(torch.tensor(pairs).T)] = 1
    return mask


def contrastive_loss(logits: Tensor, gold: Tensor) -> Tensor:
    return functional.cross_entropy(logits, gold / gold.sum(1, keepdim=True))


def validate(embed: Embed, catalogs: list[list[Tool]]) -> str:
    ranks: list[int] = []
    for tools in catalogs:
        requests = [request for tool in tools for request in tool.requests]
        with torch.no_grad():
            tool_vectors, request_vectors = embed(tools, requests)
        cosines = request_vectors @ tool_vectors.T
        best_gold = (cosines + 2 * gold_mask(tools, requests)).amax(1, keepdim=True) - 2
        ranks += (cosines > best_gold + 1e-5).sum(1).tolist()
    return f"first / top 5: {score(ranks)}, on {len(ranks):,} requests"
