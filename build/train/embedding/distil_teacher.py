"""Runs the teacher over the training text and over its own vocabulary."""

from dataclasses import dataclass

import torch
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from dataset import MINILM

MAX_TOKENS = 72
BATCH_TOKENS = 2048


@dataclass
class Lessons:
    vocabulary: list[str]
    token_vectors: torch.Tensor  # the teacher's output for each token alone
    texts: list[list[int]]  # token ids, without [CLS] and [SEP]
    targets: torch.Tensor  # the teacher's unit vector for each text


def teach(texts: list[str]) -> Lessons:
    tokenizer = AutoTokenizer.from_pretrained(MINILM)
    model = AutoModel.from_pretrained(MINILM, dtype=torch.bfloat16).eval()
    ids = tokenizer(texts, add_special_tokens=False, truncation=True, max_length=MAX_TOKENS)
    rows: list[list[int]] = [row for row in ids["input_ids"] if row]
    vocabulary = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))

    def encode(batch_of: list[list[int]]) -> torch.Tensor:
        # Batches of one length need no padding and no mask.
        by_length: dict[int, list[int]] = {}
        for at, row in enumerate(batch_of):
            by_length.setdefault(len(row), []).append(at)
        batches = [
            places[start : start + BATCH_TOKENS // (length + 2)]
            for length, places in sorted(by_length.items())
            for start in range(0, len(places), BATCH_TOKENS // (length + 2))
        ]
        out = torch.empty(len(batch_of), model.config.hidden_size, dtype=torch.float16)
        for places in tqdm(batches, desc="teacher", mininterval=10):
            framed = [
                [tokenizer.cls_token_id, *batch_of[p], tokenizer.sep_token_id] for p in places
            ]
            with torch.no_grad():
                pooled = model(torch.tensor(framed)).last_hidden_state.float().mean(1)
            out[places] = torch.nn.functional.normalize(pooled).half()
        return out

    alone = encode([[token] for token in range(len(vocabulary))])
    return Lessons(list(vocabulary), alone, rows, encode(rows))
