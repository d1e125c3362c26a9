"""Distils the table that fast.py tunes.

It needs Debian with wordnet-base, and about 20 minutes on two cores.
"""

import argparse
import json
from pathlib import Path

import torch

from distil_fit import fit
from distil_teacher import Lessons, teach
from distil_texts import collect
from modelfile import CASING, static_sections, write_sections

DIMS = 256


def pack(table: torch.Tensor, vocabulary: list[str]) -> bytes:
    # A random rotation changes no cosine, and gives every value the spread that the levels assume.
    noise = torch.randn(DIMS, DIMS, generator=torch.Generator().manual_seed(0))
    sections, _ = static_sections(table @ torch.linalg.qr(noise).Q, vocabulary)
    meta = {"kind": "static", "dims": DIMS, "casing": CASING, "floor": 0}
    return write_sections({"NAME": b"distilled", "META": json.dumps(meta).encode(), **sections})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the benchmark data folder")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True, help="keeps the teacher's outputs")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    cached = args.cache / f"lessons-{args.seed}.pt"
    if not cached.exists():
        args.cache.mkdir(parents=True, exist_ok=True)
        torch.save(teach(collect(args.data, args.seed)), cached)
    with torch.serialization.safe_globals([Lessons]):
        lessons: Lessons = torch.load(cached)
    table = fit(lessons, DIMS, args.seed)
    size = args.out.write_bytes(pack(table, lessons.vocabulary))
    print(f"{args.out}: {size:,} bytes, from {len(lessons.texts):,} texts")


if __name__ == "__main__":
    main()
