"""Prints the reference tokenizer's ids, as JSON Lines, for the Go tokenizer's test."""

import argparse
import json
from pathlib import Path

from transformers import AutoTokenizer, PreTrainedTokenizerFast

from varied import AWKWARD, FOREIGN, from_data, scrambled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="also take 50,000 texts from the benchmark data")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--file", help="a tokenizer.json to use in place of the model's")
    parser.add_argument(
        "--scrambled", type=int, help="add foreign texts, and this many random ones"
    )
    args = parser.parse_args()
    texts = AWKWARD + (from_data(args.data, 50_000) if args.data else [])
    if args.scrambled is not None:
        texts += FOREIGN + scrambled(args.scrambled)
    if args.file:
        tokenizer = PreTrainedTokenizerFast(tokenizer_file=args.file)
    else:
        tokenizer = AutoTokenizer.from_pretrained(args.model)
    rows = tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
    for text, ids in zip(texts, rows, strict=True):
        print(json.dumps({"text": text, "ids": ids}, separators=(",", ":")))


if __name__ == "__main__":
    main()
