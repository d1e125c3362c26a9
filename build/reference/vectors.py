"""Prints sentence-transformers' vectors of varied texts, as JSON Lines."""

import argparse
import json
from pathlib import Path

from sentence_transformers import SentenceTransformer

from varied import AWKWARD, from_data

# Each model, with the prefix that its card asks for before a query.
MODELS = {
    "sentence-transformers/all-MiniLM-L6-v2": "",
    "sentence-transformers/all-MiniLM-L12-v2": "",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "",
    "intfloat/e5-small-v2": "query: ",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the benchmark data, to draw more texts from")
    parser.add_argument("--count", type=int, default=3)
    args = parser.parse_args()
    drawn = from_data(args.data, args.count) if args.data else []
    texts = (AWKWARD[2:] + drawn)[: args.count]
    for name, prefix in MODELS.items():
        vectors = SentenceTransformer(name).encode([prefix + text for text in texts])
        for text, vector in zip(texts, vectors.tolist(), strict=True):
            row = {"model": name, "text": text, "vector": [round(x, 4) for x in vector]}
            print(json.dumps(row, separators=(",", ":")))


if __name__ == "__main__":
    main()
