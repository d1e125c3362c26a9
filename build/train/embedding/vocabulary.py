"""Extends BERT's vocabulary with the words of software that it splits, such as "webhook"."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise

import torch
from tokenizers import BertWordPieceTokenizer
from torch import Tensor

from dataset import Tool

# Together, as many as keep the model file under 2.5 MB.
ADDED_WORDS, ADDED_PAIRS = 800, 1700


def tokenizer_of(vocabulary: list[str]) -> BertWordPieceTokenizer:
    return BertWordPieceTokenizer({token: at for at, token in enumerate(vocabulary)})


def extend(vocabulary: list[str], table: Tensor, tools: list[Tool]) -> tuple[list[str], Tensor]:
    """Adds the words that the most apps use. Each starts as the sum of the pieces that it had."""
    words_by_app: dict[str, set[str]] = defaultdict(set)
    for tool in tools:
        # A typo must stay unknown, or the engine wouldn't correct it.
        queries = [request.query for request in tool.requests if request.style != "typo"]
        text = " ".join([tool.name, tool.text[:200], *queries])
        words_by_app[tool.app].update(re.findall(r"\b[a-z]{2,20}\b", text.lower()))
    known = set(vocabulary)
    apps = Counter(word for words in words_by_app.values() for word in sorted(words - known))
    added = [word for word, _ in apps.most_common(ADDED_WORDS)]
    pieces = tokenizer_of(vocabulary).encode_batch(added, add_special_tokens=False)
    rows = torch.stack([table[encoding.ids].sum(0) for encoding in pieces])
    kept = [at for at, token in enumerate(vocabulary) if not token.startswith("[unused")]
    return [vocabulary[at] for at in kept] + added, torch.cat([table[kept], rows])


def common_pairs(
    tools: list[Tool], tokens: Callable[[str], list[int]], start: int
) -> list[tuple[int, int]]:
    """Returns the pairs of tokens that the most apps' requests have. Each begins with start."""
    pairs_by_app: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for tool in tools:
        for request in tool.requests:
            pairs_by_app[tool.app].update(pairwise([start, *tokens(request.query)]))
    apps = Counter(pair for pairs in pairs_by_app.values() for pair in sorted(pairs))
    return sorted(pair for pair, _ in apps.most_common(ADDED_PAIRS))
