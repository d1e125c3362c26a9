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

FOREIGN = [
    "¿Puedes reembolsar la factura de la señora Muñoz?",
    "Größere Änderungen müssen geprüft werden",
    "Déplace la réunion à jeudi, s\u2019il te plaît",
    "把这张发票退款，然后通知客户。",
    "明日の会議をキャンセルしてください ｶﾞｷﾞ か\u3099",
    "내일 회의를 취소해 줘 \u1112\u1161\u11ab",
    "Перенеси завтрашний созвон, ещё раз и\u0306",
    "أرسل رسالةً إلى الفريق ﷺ ﻻ",
    "कल की बैठक रद्द कर दो क\u093c \u0958",
    "ยกเลิกการประชุม น้ำ ทำ ຄຳ",
    "Hủy cuộc họp ngày mai, Vie\u0323\u0302t",
    "Yarınki toplantıyı iptal et, IŞIK",
    "می\u200cخواهم ස්\u200dර 🇪🇸 👍🏽 1\ufe0f\u20e3",
    "<s>cats</s> cat <mask> <unk>ß<pad> ▁▁cat▁ a▁cat <S> ＜s＞",
    "cats cat, caat refund facturas de\u0301 ª\u0301 ﬁ\u0301n 東京京東 r\x07e ßßcß",
]


def scrambled(count: int) -> list[str]:
    """Short runs of characters, from the texts above and from anywhere in Unicode."""
    rng, known = random.Random(1), "".join(AWKWARD[:-2] + FOREIGN)
    ranges = [(0, 0x370), (0x300, 0x370), (0x370, 0x3400), (0xF900, 0x10000), (0x10000, 0x20000)]

    def part() -> str:
        if rng.random() < 0.5:
            return chr(rng.randrange(*rng.choice(ranges)))
        return known[rng.randrange(len(known)) :][: rng.randint(1, 6)]

    return ["".join(part() for _ in range(rng.randint(1, 12))) for _ in range(count)]


def from_data(data: Path, count: int) -> list[str]:
    """Descriptions, passages and train queries of every set, in equal shares."""
    rng = random.Random(1)
    files = [path for path in sorted(data.glob("*/*/*.jsonl")) if path.name != "test.jsonl"]
    pools = [path.read_text(encoding="utf-8").strip().split("\n") for path in files]
    rows = [json.loads(rng.choice(pools[i % len(pools)])) for i in range(count)]
    texts = (r.get("query") or r.get("text") or r.get("description") or r.get("name") for r in rows)
    return [text for text in texts if text]
