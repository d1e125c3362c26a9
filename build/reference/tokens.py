"""Prints the reference tokenizer's ids, as JSON Lines, for the Go tokenizer's test."""

import argparse
import json
from pathlib import Path

from transformers import AutoTokenizer

from varied import AWKWARD, from_data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="also take 50,000 texts from the benchmark data")
    args = parser.parse_args()
    texts = AWKWARD + (from_data(args.data, 50_000) if args.data else [])
    tokenizer = AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    rows = tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
    for text, ids in zip(texts, rows, strict=True):
        print(json.dumps({"text": text, "ids": ids}, separators=(",", ":")))


if __name__ == "__main__":
    main()
