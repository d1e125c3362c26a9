"""Quantises a token table to 4 bits and writes the model file of docs/file-format.md."""

import json
import struct
from itertools import accumulate

import torch
import xxhash
from torch import Tensor

from teacher import NAME

MAGIC = b"\x89SIFM\r\n\x1a"
ATTRIBUTION = f"Distilled from {NAME} (Apache-2.0), with the vocabulary of BERT (Apache-2.0)."


def quantise(table: Tensor, count: int = 16) -> tuple[Tensor, Tensor, Tensor]:
    """Returns int8 levels, each value's place among them, and an int16 weight for each token."""
    values = table / table.square().mean(1, keepdim=True).sqrt().clamp_min(1e-12)
    levels = torch.linspace(-2.5, 2.5, count)
    sample = values.flatten()[::7].contiguous()
    for _ in range(40):  # Lloyd's algorithm
        nearest = torch.bucketize(sample, (levels[1:] + levels[:-1]) / 2)
        levels = torch.bincount(nearest, sample) / torch.bincount(nearest)
    codes = torch.bucketize(values, (levels[1:] + levels[:-1]) / 2)
    levels = (levels / levels.abs().max() * 127).round()
    weights = (table * levels[codes]).sum(1) / levels[codes].square().sum(1)
    return levels.to(torch.int8), codes.to(torch.uint8), (weights / weights.max() * 32767).short()


def container(sections: dict[str, bytes]) -> bytes:
    start = 24 + 12 * len(sections)
    entries = body = b""
    for tag, content in sections.items():
        body += bytes(-(start + len(body)) % 16)
        entries += struct.pack("<4sII", tag.encode(), start + len(body), len(content))
        body += content
    data = MAGIC + struct.pack("<IIQ", 1, len(sections), start + len(body) + 8) + entries + body
    return data + struct.pack("<Q", xxhash.xxh64_intdigest(data))


def pack(table: Tensor, vocabulary: list[str]) -> bytes:
    # A random rotation changes no cosine, and gives every value the spread that the levels assume.
    noise = torch.randn(table.shape[1], table.shape[1], generator=torch.Generator().manual_seed(0))
    levels, codes, weights = quantise(table @ torch.linalg.qr(noise).Q)
    weights[[token.startswith("[") and len(token) > 1 for token in vocabulary]] = 0
    halves = codes.view(len(vocabulary), -1, 2, 16)
    tokens = [token.encode() for token in vocabulary]
    offsets = [0, *accumulate(map(len, tokens))]
    meta = {
        "kind": "static",
        "dims": table.shape[1],
        "casing": {"lowercase": True, "stripAccents": True},
        "floor": 0,
        "attribution": ATTRIBUTION,
    }
    return container(
        {
            "NAME": b"fast",
            "META": json.dumps(meta).encode(),
            "VOCB": struct.pack(f"<{len(offsets) + 1}I", len(tokens), *offsets) + b"".join(tokens),
            "LEVL": levels.numpy().tobytes(),
            "WGHT": weights.numpy().astype("<i2").tobytes(),
            "CODE": (halves[:, :, 0] | halves[:, :, 1] << 4).numpy().tobytes(),
        }
    )
