"""Reads and writes the model files of docs/file-format.md."""

import struct
from itertools import accumulate, pairwise
from pathlib import Path

import torch
import xxhash
from torch import Tensor

MAGIC = b"\x89SIFM\r\n\x1a"
VERSION = 1
CASING = {"lowercase": True, "stripAccents": True}
HEADER_BYTES = 24
ENTRY = struct.Struct("<4sII")


def write_sections(sections: dict[str, bytes]) -> bytes:
    start = HEADER_BYTES + ENTRY.size * len(sections)
    entries = body = b""
    for tag, content in sections.items():
        body += bytes(-(start + len(body)) % 16)
        entries += ENTRY.pack(tag.encode(), start + len(body), len(content))
        body += content
    header = MAGIC + struct.pack("<IIQ", VERSION, len(sections), start + len(body) + 8)
    data = header + entries + body
    return data + struct.pack("<Q", xxhash.xxh64_intdigest(data))


def read_sections(path: Path) -> dict[str, bytes]:
    data = path.read_bytes()
    (count,) = struct.unpack_from("<I", data, len(MAGIC) + 4)
    entries = ENTRY.iter_unpack(data[HEADER_BYTES : HEADER_BYTES + ENTRY.size * count])
    return {tag.decode(): data[start : start + size] for tag, start, size in entries}


def float_bytes(tensors: list[Tensor]) -> bytes:
    return bytes(torch.cat([t.detach().flatten() for t in tensors]).numpy().astype("<f4").tobytes())


def vocabulary_section(vocabulary: list[str]) -> bytes:
    tokens = [token.encode() for token in vocabulary]
    offsets = [0, *accumulate(map(len, tokens))]
    return struct.pack(f"<{len(offsets) + 1}I", len(tokens), *offsets) + b"".join(tokens)


def read_vocabulary(section: bytes) -> list[str]:
    (count,) = struct.unpack_from("<I", section)
    text = section[4 * (count + 2) :]
    offsets = struct.unpack_from(f"<{count + 1}I", section, 4)
    return [text[start:end].decode() for start, end in pairwise(offsets)]


def quantise_table(table: Tensor, count: int = 16) -> tuple[Tensor, Tensor, Tensor]:
    """Returns int8 levels, each value's place among them, and a scale for each row."""
    values = table / table.square().mean(1, keepdim=True).sqrt().clamp_min(1e-12)
    levels = torch.linspace(-2.5, 2.5, count)
    sample = values.flatten()[::7].contiguous()
    for _ in range(40):  # Lloyd's algorithm
        nearest = torch.bucketize(sample, (levels[1:] + levels[:-1]) / 2)
        levels = torch.bincount(nearest, sample) / torch.bincount(nearest)
    codes = torch.bucketize(values, (levels[1:] + levels[:-1]) / 2)
    levels = (levels / levels.abs().max() * 127).round()
    scales = (table * levels[codes]).sum(1) / levels[codes].square().sum(1)
    return levels.to(torch.int8), codes.to(torch.uint8), scales


def pack_codes(codes: Tensor) -> bytes:
    """Each 16 bytes hold 32 codes: the low halves the first 16, and the high halves the rest."""
    halves = codes.view(len(codes), -1, 2, 16)
    return bytes((halves[:, :, 0] | halves[:, :, 1] << 4).numpy().tobytes())


def static_sections(table: Tensor, vocabulary: list[str]) -> tuple[dict[str, bytes], Tensor]:
    """Returns a table's sections, and the usual length of a row's levels. Tokens come first."""
    levels, codes, scales = quantise_table(table)
    weights = (scales / scales.max() * 32767).short()
    weights[: len(vocabulary)][
        [token.startswith("[") and len(token) > 1 for token in vocabulary]
    ] = 0
    sections = {
        "VOCB": vocabulary_section(vocabulary),
        "LEVL": levels.numpy().tobytes(),
        "WGHT": weights.numpy().astype("<i2").tobytes(),
        "CODE": pack_codes(codes),
    }
    return sections, levels.float()[codes.long()].norm(dim=1).mean()


def read_table(path: Path) -> tuple[list[str], Tensor]:
    """Returns the vocabulary and the token vectors of a static model."""
    sections = read_sections(path)
    vocabulary = read_vocabulary(sections["VOCB"])
    levels = torch.frombuffer(bytearray(sections["LEVL"]), dtype=torch.int8).float()
    weights = torch.frombuffer(bytearray(sections["WGHT"]), dtype=torch.int16).float()
    pairs = torch.frombuffer(bytearray(sections["CODE"]), dtype=torch.uint8).long()
    pairs = pairs.view(len(vocabulary), -1, 16)
    codes = torch.stack([pairs & 15, pairs >> 4], dim=2).flatten(1)
    return vocabulary, levels[codes] * weights[:, None]
