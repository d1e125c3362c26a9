"""Packs the tuned table and its gate into a model file."""

import json
import struct

import torch
from torch import Tensor
from torch.nn import functional

from dataset import MINILM
from fast_network import BLOCKS, CONTEXT_RATE, DIMS, Gate, Table
from modelfile import CASING, float_bytes, static_sections, write_sections

ATTRIBUTION = f"Distilled from {MINILM} (Apache-2.0), with the vocabulary of BERT (Apache-2.0)."
GATE_OUTPUTS = 16


def gate_floats(gate: Gate, level_length: Tensor) -> list[Tensor]:
    """The engine gives the gate a token's raw levels, so the first layer scales them."""
    unused = GATE_OUTPUTS - BLOCKS
    return [
        gate.first.weight * DIMS**0.5 / level_length,
        gate.first.bias,
        gate.hidden.weight,
        gate.hidden.bias,
        functional.pad(gate.last.weight, (0, 0, 0, unused)),
        functional.pad(gate.last.bias, (0, unused)),
        gate.context_bias * CONTEXT_RATE,
    ]


@torch.no_grad()
def pack(table: Table) -> bytes:
    directions, lengths = table.rows(torch.arange(len(table.vocabulary)))
    rows = torch.cat([directions * lengths, table.pairs.weight])
    sections, level_length = static_sections(rows, table.vocabulary)
    pairs = [first << 16 | second for first, second in table.pair_rows]
    meta = {"kind": "static", "dims": DIMS, "floor": 0, "tuned": True, "attribution": ATTRIBUTION}
    return write_sections(
        {
            "NAME": b"fast",
            "META": json.dumps(meta | {"casing": CASING}).encode(),
            **sections,
            "PAIR": struct.pack(f"<{len(pairs)}I", *pairs),
            "PART": float_bytes([table.log_parts.exp()]),
            "GATE": float_bytes(gate_floats(table.gate, level_length)),
        }
    )
