"""Tunes a distilled token table on the written requests, into the fast model."""

import argparse
import random
from pathlib import Path

import torch
from tqdm import tqdm

from augment import with_pronoun, with_refusal, with_small_talk
from contrast import contrastive_loss, gold_mask, sample_requests, validate
from dataset import Tool, batches, catalogs, load_apps, split_of
from fast_file import pack
from fast_network import Table

EPOCHS = 5
BATCH_TOOLS = 192
SIBLINGS = 32
REQUESTS_PER_TOOL = 8
SCALE = 11
# The invented apps are of the kinds that people use most, so each epoch has them again.
EVERYDAY_REPEATS = 2
TABLE_RATE, PAIR_RATE, GATE_RATE, PART_RATE = 0.005, 0.002, 0.003, 0.01
# Moving the table back toward the distilled one restores much of what it knew of other subjects.
KEPT_CHANGE = 0.62


def train(table: Table, apps: list[list[Tool]], rng: random.Random) -> None:
    apps = (
        apps + [tools for tools in apps if tools[0].app.startswith("invented-")] * EVERYDAY_REPEATS
    )
    steps = [batch for _ in range(EPOCHS) for batch in batches(apps, BATCH_TOOLS, SIBLINGS, rng)]
    groups = [{"params": table.gate.parameters()}, {"params": [table.log_parts], "lr": PART_RATE}]
    optimizers = [
        torch.optim.SparseAdam([table.changes.weight], TABLE_RATE),
        torch.optim.SparseAdam([table.pairs.weight], PAIR_RATE),
        torch.optim.AdamW(groups, GATE_RATE, weight_decay=0.05),
    ]
    schedules = [torch.optim.lr_scheduler.LinearLR(o, 1, 0.03, len(steps)) for o in optimizers]
    for tools in tqdm(steps, desc="tune", mininterval=30):
        if not (requests := sample_requests(tools, REQUESTS_PER_TOOL, rng)):
            continue
        varied = [with_refusal(with_pronoun(r, requests, rng), requests, rng) for r in requests]
        varied = [with_small_talk(request, rng) for request in varied]
        tool_vectors, request_vectors = table.embed(tools, varied)
        loss = contrastive_loss(
            SCALE * request_vectors @ tool_vectors.T, gold_mask(tools, requests)
        )
        table.zero_grad()
        torch.autograd.backward(loss)
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            schedule.step()
    table.changes.weight.data *= KEPT_CHANGE
    table.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the benchmark data folder")
    parser.add_argument("--pool", type=Path, required=True, help="what pool.py wrote")
    parser.add_argument("--base", type=Path, required=True, help="what distil.py wrote")
    parser.add_argument("--all-apps", action="store_true", help="hold no app out")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()

    torch.manual_seed(1)
    rng = random.Random(1)
    apps = load_apps(args.data, args.pool)
    own = [tools for app, tools in apps.items() if args.all_apps or split_of(app) == "train"]
    table = Table(args.base, args.data, [tool for tools in own for tool in tools], rng)
    train(table, own, rng)
    size = args.out.write_bytes(pack(table))
    print(f"{args.out}: {size:,} bytes")
    if not args.all_apps:
        held_out = [tools for app, tools in apps.items() if split_of(app) == "validation"]
        print(validate(table.embed, list(catalogs(held_out))))


if __name__ == "__main__":
    main()
