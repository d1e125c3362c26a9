"""Trains the precise model. An epoch takes about 25 minutes on one core. A run can resume."""

import argparse
import random
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from contrast import contrastive_loss, gold_mask, sample_requests, validate
from dataset import CONTEXT_TOKENS, MINILM, Request, Tool, batches, catalogs, load_apps, split_of
from modelfile import quantise_table
from precise_file import pack

BATCH_TOOLS = 64
SIBLINGS = 32
REQUESTS_PER_TOOL = 5
LEARNING_RATE = 1.2e-4
WARM_UP_STEPS = 20
SCALE = 20
# Moving back toward the original restores much of what it knew of other subjects.
KEPT_CHANGE = 0.8
BUCKET_TOKENS = 768
SAVE_EVERY = 25
# The most tokens that are read of each part of a tool. The engine has the same limits.
PART_TOKENS = {"name": 16, "route": 16, "text": 56, "params": 12, "outputs": 20}
# Each part ends with its own mark, which tells the model what it has read.
MARKS = {"name": ":", "route": "/", "text": "|", "params": ";", "outputs": "="}


class Encoder:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.tokenizer = AutoTokenizer.from_pretrained(MINILM)
        # Dropout stays off: it costs a third of the time on a CPU, and a short run needs none.
        self.bert = AutoModel.from_pretrained(MINILM, add_pooling_layer=False).eval()
        # The word vectors are frozen as the file holds them, so the layers adapt to the rounding.
        words = self.bert.embeddings.word_embeddings.weight.requires_grad_(False)
        self.words = levels, codes, scales = quantise_table(words)
        words.copy_(levels.float()[codes.long()] * scales[:, None])

    def tokens(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer(text[:600], add_special_tokens=False)["input_ids"]
        return ids

    def tool_tokens(self, tool: Tool) -> list[int]:
        """In training, parts are cut or left out at random, as catalogs leave them out."""
        limits = PART_TOKENS
        if torch.is_grad_enabled():
            limits = {part: most * (self.rng.random() < 0.4) for part, most in limits.items()}
            limits |= {"name": 16, "text": self.rng.choice([20, 28, 56])}
        ids: list[int] = []
        for part, most in limits.items():
            if tokens := self.tokens(getattr(tool, part))[:most]:
                ids += [*tokens, self.tokenizer.convert_tokens_to_ids(MARKS[part])]
        return ids

    def request_tokens(self, request: Request) -> list[int]:
        ids = self.tokens(request.query)
        if request.context:
            earlier = self.tokens(request.context)[-CONTEXT_TOKENS:]
            return [*earlier, self.tokenizer.sep_token_id, *ids]
        return ids

    def encode(self, texts: list[list[int]]) -> Tensor:
        """Runs texts of like lengths together, which wastes little on padding."""
        buckets: list[list[int]] = [[]]
        for at in sorted(range(len(texts)), key=lambda at: len(texts[at])):
            if (len(buckets[-1]) + 1) * (len(texts[at]) + 2) > BUCKET_TOKENS:
                buckets.append([])
            buckets[-1].append(at)
        first, last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        pooled = []
        for bucket in buckets:
            rows = [torch.tensor([first, *texts[at], last]) for at in bucket]
            ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
            states = self.bert(ids, attention_mask=ids > 0).last_hidden_state
            pooled.append((states * (ids > 0)[:, :, None]).sum(1))
        order = torch.tensor([at for bucket in buckets for at in bucket])
        return functional.normalize(torch.cat(pooled)[order.argsort()])

    def embed(self, tools: list[Tool], requests: list[Request]) -> tuple[Tensor, Tensor]:
        tool_vectors = self.encode([self.tool_tokens(tool) for tool in tools])
        return tool_vectors, self.encode([self.request_tokens(request) for request in requests])


def train(encoder: Encoder, args: argparse.Namespace) -> None:
    """The rate stays level until the last epoch, so a run can be given more epochs later."""
    trained = [p for p in encoder.bert.parameters() if p.requires_grad]
    optimizer = torch.optim.AdamW(trained, lr=LEARNING_RATE, fused=True)
    reached = (0, 0)
    if args.checkpoint.exists():
        saved = torch.load(args.checkpoint)
        encoder.bert.load_state_dict(saved["bert"])
        optimizer.load_state_dict(saved["optimizer"])
        reached = saved["reached"]

    def save(epoch: int, step: int) -> None:
        state = {"bert": encoder.bert.state_dict(), "optimizer": optimizer.state_dict()}
        partial = args.checkpoint.with_suffix(".partial")
        torch.save(state | {"reached": (epoch, step)}, partial)
        partial.replace(args.checkpoint)

    for epoch in range(reached[0], args.epochs):
        apps = load_apps(args.data, args.pool)
        own = [
            [t for t in ts if t.requests]
            for app, ts in apps.items()
            if split_of(app) in ("train", "spare")
        ]
        steps = list(batches(own, BATCH_TOOLS, SIBLINGS, random.Random(epoch)))
        for step in tqdm(range(len(steps)), desc=f"epoch {epoch + 1}", mininterval=60):
            if (epoch, step) < reached:
                continue
            warmth = min(1, (step + 1) / WARM_UP_STEPS) if epoch == 0 else 1
            decay = 1 - step / len(steps) if epoch == args.epochs - 1 else 1
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * warmth * decay
            requests = sample_requests(steps[step], REQUESTS_PER_TOOL, encoder.rng)
            tool_vectors, request_vectors = encoder.embed(steps[step], requests)
            logits = SCALE * request_vectors @ tool_vectors.T
            optimizer.zero_grad()
            torch.autograd.backward(contrastive_loss(logits, gold_mask(steps[step], requests)))
            torch.nn.utils.clip_grad_norm_(trained, 1)
            optimizer.step()
            if step % SAVE_EVERY == SAVE_EVERY - 1:
                save(epoch, step + 1)
        save(epoch + 1, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the benchmark data folder")
    parser.add_argument("--pool", type=Path, required=True, help="what pool.py wrote")
    parser.add_argument("--checkpoint", type=Path, required=True)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()

    encoder = Encoder(random.Random(1))
    original = {name: values.clone() for name, values in encoder.bert.state_dict().items()}
    train(encoder, args)
    for name, values in encoder.bert.state_dict().items():
        values.lerp_(original[name], 1 - KEPT_CHANGE)
    size = args.out.write_bytes(pack(encoder.bert, encoder.tokenizer, encoder.words))
    print(f"{args.out}: {size:,} bytes")
    apps = load_apps(args.data, args.pool)
    held_out = [tools for app, tools in apps.items() if split_of(app) == "validation"]
    print(validate(encoder.embed, list(catalogs(held_out))))


if __name__ == "__main__":
    main()
