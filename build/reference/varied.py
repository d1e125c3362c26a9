"""Text that is hard for a tokenizer or an encoder, written for this project or drawn by a seed."""

import json
import random
from pathlib import Path

AWKWARD = [
    "",
    " \t\n",
    "Refund invoice #2958, please; it's O'Neill's (2nd) request!",
    "getHTTPResponse canvas_create_edge GET /v1/pets/{pet_id}?q=a+b&c=$d^2|~x",
    "Café crème, naïve façade, Ångström, İstanbul, Straße, ǅ, e\u0301",
    "ΟΔΟΣ Σίσυφος Привет, мир שָׁלוֹם مرحبا हिन्दी ภาษาไทย",
    "東京の天気を教えて。がぎぐ 한국어 날씨 \U00020000\U0002b820",
    "zero\u200bwidth soft\u00adhyphen nul\x00byte bell\x07 next\x85line \ufffd \ue000x",
    "no\u00a0break thin\u2009space line\u2028end wide\u3000space \x0b\x0c\x1c",
    "«quotes» “curly” — dash… ¿qué? € 5 ± 3° ™ ½ ｆｕｌｌ ﬁ",
    "emoji 😀 👩‍💻 in😀word ❤️",
    "[CLS] a[SEP]b [MASK] [mask] [UNK] [PAD] [unused5] ##ing",
    "pneumonoultramicroscopicsilicovolcanoconiosis " + "a" * 100 + " " + "b" * 101,
    "é" * 100 + " 3.14159 1,000,000 2026-01-02T03:04:05Z user@example.com",
]


def from_data(data: Path, count: int) -> list[str]:
    """Descriptions, passages and train queries of every set, in equal shares."""
    rng = random.Random(1)
    files = [path for path in sorted(data.glob("*/*/*.jsonl")) if path.name != "test.jsonl"]
    pools = [path.read_text(encoding="utf-8").strip().split("\n") for path in files]
    rows = [json.loads(rng.choice(pools[i % len(pools)])) for i in range(count)]
    return [r.get("query") or r.get("text") or r.get("description") or r["name"] for r in rows]
