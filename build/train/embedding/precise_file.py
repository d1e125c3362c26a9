"""Packs a trained MiniLM into a model file: 4 bits for a word's values, and 6 for a layer's."""

import json

import torch
from torch import Tensor
from transformers import BertModel, PreTrainedTokenizerBase

from dataset import MINILM
from modelfile import CASING, float_bytes, pack_codes, vocabulary_section, write_sections

ATTRIBUTION = f"Fine-tuned from {MINILM} (Apache-2.0), with the vocabulary of BERT (Apache-2.0)."
MAX_TOKENS = 160
LARGEST_LEVEL = 31
PANEL = 8


def quantise_layer(weights: Tensor) -> tuple[Tensor, Tensor]:
    """Returns 6-bit levels in the order of the engine's kernels, and a scale for each output."""
    peaks = weights.abs().amax(1, keepdim=True) / LARGEST_LEVEL
    # Clipping a row's few largest weights often costs less than coarser steps for all the others.
    tried = torch.stack([peaks * share for share in (1, 0.95, 0.9, 0.85, 0.8)])
    levels = (weights / tried).round().clamp(-LARGEST_LEVEL, LARGEST_LEVEL)
    best = (levels * tried - weights).square().sum(2).argmin(0)
    rows = torch.arange(len(weights))
    panels = levels[best, rows].view(len(weights) // PANEL, PANEL, -1, 2).permute(0, 2, 1, 3)
    return panels.flatten(), tried[best, rows].flatten()


def pack_levels(levels: Tensor) -> bytes:
    """Three bytes hold three levels in their high bits, and a fourth in their low bits."""
    fours = (levels.long() & 63).view(-1, 4)
    low = fours[:, 3:] >> torch.tensor([4, 2, 0]) & 3
    return bytes((fours[:, :3] << 2 | low).to(torch.uint8).numpy().tobytes())


@torch.no_grad()
def pack(
    bert: BertModel, tokenizer: PreTrainedTokenizerBase, words: tuple[Tensor, Tensor, Tensor]
) -> bytes:
    word_levels, word_codes, word_scales = words
    embeddings = bert.embeddings
    positions = embeddings.position_embeddings.weight[:MAX_TOKENS]
    floats = [word_scales, positions + embeddings.token_type_embeddings.weight[0]]
    levels: list[Tensor] = []

    def add_norm(norm: torch.nn.LayerNorm) -> None:
        floats.extend([norm.weight, norm.bias])

    def add_linear(*joined: torch.nn.Linear) -> None:
        own, scales = quantise_layer(torch.cat([linear.weight for linear in joined]))
        levels.append(own)
        floats.extend([scales, *(linear.bias for linear in joined)])

    add_norm(embeddings.LayerNorm)
    for layer in bert.encoder.layer:
        add_linear(layer.attention.self.query, layer.attention.self.key, layer.attention.self.value)
        add_linear(layer.attention.output.dense)
        add_norm(layer.attention.output.LayerNorm)
        add_linear(layer.intermediate.dense)
        add_linear(layer.output.dense)
        add_norm(layer.output.LayerNorm)

    config = bert.config
    meta = {
        "kind": "encoder",
        "dims": config.hidden_size,
        "casing": CASING,
        "floor": 0,
        "tuned": True,
        "encoder": {
            "layers": config.num_hidden_layers,
            "heads": config.num_attention_heads,
            "inner": config.intermediate_size,
            "maxTokens": MAX_TOKENS,
            "epsilon": config.layer_norm_eps,
            "pooling": "mean",
        },
        "attribution": ATTRIBUTION,
    }
    vocabulary = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    return write_sections(
        {
            "NAME": b"precise",
            "META": json.dumps(meta).encode(),
            "VOCB": vocabulary_section(vocabulary),
            "LEVL": word_levels.numpy().tobytes(),
            "CODE": pack_codes(word_codes),
            "ESIX": pack_levels(torch.cat(levels)),
            "EFLT": float_bytes(floats),
        }
    )
