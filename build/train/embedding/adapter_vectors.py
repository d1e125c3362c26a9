"""Embeds tools and requests with the frozen multilingual encoder, as the engine does."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from dataset import Tool, spell

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The engine reads 128 tokens, but the first ones decide most of a vector.
MAX_TOKENS = 48
NAME_WEIGHT = 0.55
BATCH = 64


def tool_texts(tool: Tool) -> tuple[str, str]:
    name = f"{tool.name} {spell(tool.app)} {tool.category}".strip()
    return name, f"{tool.text} {tool.params}".strip() or name


def encode(texts: list[str]) -> dict[str, Tensor]:
    tokenizer = AutoTokenizer.from_pretrained(MULTILINGUAL)
    bert = AutoModel.from_pretrained(MULTILINGUAL, dtype=torch.bfloat16).requires_grad_(False)
    ids = tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
    order = sorted(range(len(texts)), key=lambda at: len(ids[at]))
    vectors: dict[str, Tensor] = {}
    for start in range(0, len(order), BATCH):
        places = order[start : start + BATCH]
        batch = tokenizer.pad({"input_ids": [ids[at] for at in places]}, return_tensors="pt")
        states = bert(**batch).last_hidden_state.float() * batch["attention_mask"][..., None]
        units = functional.normalize(states.sum(1))
        vectors.update(zip([texts[at] for at in places], units, strict=True))
    return vectors


class Vectors:
    """The unit vectors of texts. Only those that the cache file lacks are computed."""

    def __init__(self, cache: Path, tools: list[Tool], queries: list[str]) -> None:
        self.known: dict[str, Tensor] = {}
        if cache.exists():
            self.known = dict(zip(*torch.load(cache), strict=True))
        wanted = {*queries, *(text for tool in tools for text in tool_texts(tool))}
        if missing := sorted(wanted - self.known.keys()):
            self.known |= encode(missing)
            torch.save((list(self.known), self.of(list(self.known))), cache)

    def of(self, texts: list[str]) -> Tensor:
        return torch.stack([self.known[text] for text in texts])

    def of_tools(self, tools: list[Tool]) -> Tensor:
        names, abouts = zip(*map(tool_texts, tools), strict=True)
        return functional.normalize(self.of(list(abouts)) + NAME_WEIGHT * self.of(list(names)))
