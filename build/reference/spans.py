"""Prints transformers' start and end logits for each word of some passages, as JSON Lines."""

import argparse
import json
from pathlib import Path

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from varied import AWKWARD


def pairs(data: Path, count: int) -> list[tuple[str, str]]:
    folder = data / "docs" / "hotpotqa"
    with (folder / "corpus.jsonl").open() as corpus, (folder / "train.jsonl").open() as train:
        texts = {row["id"]: row["text"] for row in map(json.loads, corpus)}
        drawn = [(row["query"], texts[row["gold"][0]][:1200]) for row in map(json.loads, train)]
    # The engine reads a special token that is written in a passage as plain text.
    return drawn[:count] + [
        ("What is it?", text[:300]) for text in AWKWARD if text.strip() and "[" not in text
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--count", type=int, default=40)
    args = parser.parse_args()
    tokenizer = AutoTokenizer.from_pretrained(args.model)
    model = AutoModelForQuestionAnswering.from_pretrained(args.model).eval()
    for question, passage in pairs(args.data, args.count):
        encoded = tokenizer(question, passage, return_tensors="pt")
        with torch.no_grad():
            output = model(**encoded)
        starts: dict[int, float] = {}
        ends: dict[int, float] = {}
        for token, (segment, word) in enumerate(
            zip(encoded.sequence_ids(), encoded.word_ids(), strict=True)
        ):
            if segment == 1:
                starts.setdefault(word, output.start_logits[0, token].item())
                ends[word] = output.end_logits[0, token].item()
        print(
            json.dumps(
                {
                    "question": question,
                    "passage": passage,
                    "starts": [*starts.values()],
                    "ends": [*ends.values()],
                }
            )
        )


if __name__ == "__main__":
    main()
