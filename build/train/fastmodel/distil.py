"""Distils the fast model. It needs Debian with wordnet-base, and about 20 minutes on two cores."""

import argparse
from pathlib import Path

import torch

from fit import fit, per_token_table
from pack import pack
from teacher import Lessons, teach
from texts import collect

DIMS = 256


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the benchmark data folder")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True, help="keeps the teacher's outputs")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--unfitted", action="store_true", help="the per-token baseline")
    args = parser.parse_args()

    cached = args.cache / f"lessons-{args.seed}.pt"
    if not cached.exists():
        args.cache.mkdir(parents=True, exist_ok=True)
        torch.save(teach(collect(args.data, args.seed)), cached)
    with torch.serialization.safe_globals([Lessons]):
        lessons: Lessons = torch.load(cached)
    table = per_token_table(lessons, DIMS) if args.unfitted else fit(lessons, DIMS, args.seed)
    size = args.out.write_bytes(pack(table, lessons.vocabulary))
    print(f"{args.out}: {size:,} bytes, from {len(lessons.texts):,} texts")


if __name__ == "__main__":
    main()
