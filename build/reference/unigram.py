"""Writes a tiny made-up Unigram tokenizer, for tests that can't wait for a real model."""

import argparse
import base64
import itertools
import json
import struct
from pathlib import Path

SPECIALS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
# The first pieces are the likeliest. Taking the longest piece first would split "cats" wrongly.
PIECES = "▁ s ▁cat ▁ca at ▁de ▁fi é a c e f i n o r t u l m , ▁re fund ▁factura 東京 東 京 が ▁cats"
RULES = {
    **{"ﬁ": "fi", "ｆ": "f", "e\u0301": "é", "か\u3099": "が", "…": "...", "ª": "a"},
    **{"\u00a0": " ", "\u200b": " ", "\u200d": " ", "\x07": ""},
}


def char_map(rules: dict[str, str]) -> bytes:
    """SentencePiece's precompiled normaliser: a double-array trie, then the replacements."""
    replacements, values = b"", {}
    for old, new in rules.items():
        values[old.encode()] = len(replacements)
        replacements += new.encode() + b"\0"
    units, bases = {0: 0}, set[int]()

    def place(prefix: bytes, at: int) -> None:
        labels = sorted({(key + b"\0")[len(prefix)] for key in values if key.startswith(prefix)})
        free = (b for b in itertools.count(1) if all(b ^ label not in units for label in labels))
        base = next(b for b in free if b not in bases)
        bases.add(base)
        units[at] |= (at ^ base) << 10 | (prefix in values) << 8
        units.update({base ^ label: label or 1 << 31 | values[prefix] for label in labels})
        for label in filter(None, labels):
            place(prefix + bytes([label]), base ^ label)

    place(b"", 0)
    size = (max(units) | 255) + 1
    trie = [units.get(at, 1 << 31) for at in range(size)]
    return struct.pack(f"<{size + 1}I", 4 * size, *trie) + replacements


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    pieces = [[piece, -1.0 - at / 4] for at, piece in enumerate(PIECES.split())]
    marker = {"type": "Metaspace", "replacement": "▁", "add_prefix_space": True}
    encoded = base64.b64encode(char_map(RULES)).decode()
    vocabulary = [[token, 0.0] for token in SPECIALS] + pieces
    tokenizer = {
        "added_tokens": [
            {"id": at, "content": token, "special": True, **flags}
            for at, token in enumerate(SPECIALS)
        ],
        "normalizer": {"type": "Precompiled", "precompiled_charsmap": encoded},
        "pre_tokenizer": {
            "type": "Sequence",
            "pretokenizers": [{"type": "WhitespaceSplit"}, marker],
        },
        "model": {"type": "Unigram", "unk_id": 3, "vocab": vocabulary},
    }
    text = json.dumps(tokenizer, ensure_ascii=False)
    parser.parse_args().output.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
