"""The fast model as it is trained: a token table, a weight for each part of a tool, and a gate."""

import random
from itertools import accumulate, pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from dataset import CONTEXT_TOKENS, Request, Tool, read_lines
from modelfile import read_table
from vocabulary import common_pairs, extend, tokenizer_of

DIMS = 128
BLOCKS = DIMS // 32
STATE, HIDDEN = 16, 32
LEAD_TOKENS = 20
MAX_REQUEST_TOKENS = 64
PART_DROPOUT = 0.2
# Lengths and the context's bias are scaled, so that they learn faster than directions do.
LENGTH_RATE, CONTEXT_RATE = 5, 10
# The name, route, group, lead, rest, parameters, details and outputs, in the engine's order.
PART_WEIGHTS = (1, 0.7, 0.5, 1, 0.5, 0.4, 0.2, 0.3)
NAME, LEAD = 0, 3


def flatten(texts: list[list[int]]) -> tuple[Tensor, Tensor]:
    """Returns all the tokens, and where each text starts."""
    starts = [0, *accumulate(map(len, texts))][:-1]
    ids = torch.tensor([token for text in texts for token in text], dtype=torch.long)
    return ids, torch.tensor(starts)


def principal_axes(base: Tensor, texts: list[list[int]]) -> Tensor:
    """Keeps the directions in which texts differ most, turned to spread every value alike."""
    ids, starts = flatten(texts)
    vectors = functional.normalize(functional.embedding_bag(ids, base, starts, mode="sum"))
    axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -DIMS:]
    return axes @ torch.linalg.qr(torch.randn(DIMS, DIMS)).Q


def scan(keep: Tensor, values: Tensor, first: Tensor) -> Tensor:
    """Runs state = keep * state + (1 - keep) * value over joined texts, in doubling strides."""
    states, keep = (1 - keep) * values, keep * ~first[:, None]
    stride = 1
    while stride < min(MAX_REQUEST_TOKENS, len(states)):
        states = states + keep * functional.pad(states[:-stride], (0, 0, stride, 0))
        keep = keep * functional.pad(keep[:-stride], (0, 0, stride, 0))
        stride *= 2
    return states


class Gate(nn.Module):
    """Weighs each token of a request, in each block of the vector, by the tokens around it."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(DIMS, 6 * STATE)
        self.context_bias = nn.Parameter(torch.zeros(6 * STATE))
        self.hidden = nn.Linear(4 * STATE, HIDDEN)
        self.last = nn.Linear(HIDDEN, BLOCKS)
        nn.init.zeros_(self.last.weight)
        nn.init.zeros_(self.last.bias)

    def forward(self, directions: Tensor, in_context: Tensor, first: Tensor) -> Tensor:
        row = (
            self.first(directions * DIMS**0.5)
            + in_context[:, None] * self.context_bias * CONTEXT_RATE
        )
        keep_forward, keep_backward, ahead, behind, *own = row.split(STATE, dim=1)
        forward = scan(keep_forward.sigmoid(), ahead, first)
        backward = scan(keep_backward.sigmoid().flip(0), behind.flip(0), first.roll(-1).flip(0))
        mixed = functional.dropout(
            torch.cat([forward, backward.flip(0), *own], 1), 0.1, self.training
        )
        return 1 + self.last(functional.gelu(self.hidden(mixed)))


class Table(nn.Module):
    def __init__(self, base_file: Path, data: Path, tools: list[Tool], rng: random.Random) -> None:
        super().__init__()
        self.rng = rng
        self.vocabulary, base = extend(*read_table(base_file), tools)
        self.tokenizer = tokenizer_of(self.vocabulary)
        self.tokenized: dict[str, list[int]] = {}
        lengths = base.norm(dim=1, keepdim=True)
        self.log_lengths = (lengths / lengths.median()).clamp_min(1e-3).log()
        prose = [row["text"][:160] for row in read_lines(data / "docs/hotpotqa/corpus.jsonl")]
        texts = [self.tokens(text) for text in prose + [tool.text[:200] for tool in tools[::2]]]
        self.directions = functional.normalize(base) @ principal_axes(base, texts)
        self.changes = nn.Embedding(len(base), 1 + DIMS, sparse=True)
        nn.init.zeros_(self.changes.weight)
        self.log_parts = nn.Parameter(torch.tensor(PART_WEIGHTS).log())
        self.gate = Gate()
        # A pair adds what its words don't say apart, as in "kick off".
        self.start = self.vocabulary.index("[CLS]")
        pairs = common_pairs(tools, self.tokens, self.start)
        self.pair_rows = {pair: row for row, pair in enumerate(pairs)}
        self.pairs = nn.EmbeddingBag(len(pairs), DIMS, mode="sum", sparse=True)
        nn.init.zeros_(self.pairs.weight)

    def tokens(self, text: str) -> list[int]:
        if text not in self.tokenized:
            self.tokenized[text] = self.tokenizer.encode(text[:700], add_special_tokens=False).ids
        return self.tokenized[text]

    def rows(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the directions and the lengths of some tokens."""
        length_change, turn = self.changes(ids).split([1, DIMS], dim=1)
        lengths = (self.log_lengths[ids] + LENGTH_RATE * length_change).exp()
        return functional.normalize(self.directions[ids] + turn), lengths

    def parts_of(self, tool: Tool) -> list[list[int]]:
        """In training, parts are left out at random, as catalogs leave them out."""
        text = self.tokens(tool.text)
        parts = [self.tokens(tool.name), self.tokens(tool.route), self.tokens(tool.category)]
        parts += [text[:LEAD_TOKENS], text[LEAD_TOKENS:]]
        parts += [self.tokens(words)[:64] for words in (tool.params, tool.details, tool.outputs)]
        dropout = PART_DROPOUT * self.training
        kept = [at in (NAME, LEAD) or self.rng.random() >= dropout for at in range(len(parts))]
        return [part if keep else [] for part, keep in zip(parts, kept, strict=True)]

    def embed_tools(self, tools: list[Tool]) -> Tensor:
        ids, starts = flatten([part for tool in tools for part in self.parts_of(tool)])
        distinct, places = ids.unique(return_inverse=True)
        directions, lengths = self.rows(distinct)
        sums = functional.embedding_bag(places, directions * lengths, starts, mode="sum")
        parts = sums.view(len(tools), -1, DIMS)
        scales = (
            self.log_parts.exp()[:, None] / (parts.square().sum(2, keepdim=True) + 1e-6) ** 0.25
        )
        return functional.normalize((parts * scales).sum(1))

    def embed_requests(self, requests: list[Request]) -> Tensor:
        pairs = [
            (self.tokens(r.context)[-CONTEXT_TOKENS:], self.tokens(r.query)[:40]) for r in requests
        ]
        ids, starts = flatten([context + query for context, query in pairs])
        in_context = torch.tensor([at < len(c) for c, q in pairs for at in range(len(c) + len(q))])
        first = torch.zeros(len(ids), dtype=torch.bool).index_fill(0, starts, True)
        distinct, places = ids.unique(return_inverse=True)
        directions, lengths = (functional.embedding(places, rows) for rows in self.rows(distinct))
        weights = lengths * self.gate(directions, in_context, first)
        weighted = (directions.view(len(ids), BLOCKS, -1) * weights[:, :, None]).flatten(1)
        owners = first.cumsum(0) - 1
        sums = self.pairs(*flatten([self.pairs_of(query) for _, query in pairs]))
        return functional.normalize(sums.index_add(0, owners, weighted))

    def pairs_of(self, query: list[int]) -> list[int]:
        found = (self.pair_rows.get(pair) for pair in pairwise([self.start, *query]))
        return [row for row in found if row is not None]

    def embed(self, tools: list[Tool], requests: list[Request]) -> tuple[Tensor, Tensor]:
        return self.embed_tools(tools), self.embed_requests(requests)
