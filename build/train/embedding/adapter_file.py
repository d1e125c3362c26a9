"""Packs a query adapter into the sections that the converter adds to the model's file."""

import struct
from pathlib import Path

import torch
import xxhash
from huggingface_hub import hf_hub_download

from adapter_vectors import MULTILINGUAL
from modelfile import float_bytes, write_sections

PANEL = 8


def pack(layers: list[torch.nn.Linear], weak_cosine: float) -> bytes:
    levels, floats = [], []
    for layer in layers:
        scales = layer.weight.abs().amax(1, keepdim=True) / 127
        panels = (layer.weight / scales).round().view(len(scales) // PANEL, PANEL, -1, 2)
        levels.append(panels.permute(0, 2, 1, 3).flatten())
        floats += [scales, layer.bias]
    # The converter knows the model by its weights, whatever its name or folder.
    weights = Path(hf_hub_download(MULTILINGUAL, "model.safetensors")).read_bytes()
    sections = {
        "BASE": struct.pack("<Q", xxhash.xxh64_intdigest(weights)),
        "QINT": torch.cat(levels).to(torch.int8).numpy().tobytes(),
        "QFLT": float_bytes([*floats, torch.tensor([weak_cosine])]),
    }
    return write_sections(sections)
