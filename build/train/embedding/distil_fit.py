"""Fits one vector a token, so that the sum over a text points where the teacher's vector does."""

import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from distil_teacher import Lessons

BATCH = 1024
EPOCHS = 4
LEARNING_RATE = 0.002
TEMPERATURE = 0.07
NEIGHBOUR_WEIGHT = 1.0
COMMON_TOKEN_SHARE = 1e-3


def principal_axes(targets: Tensor, dims: int) -> tuple[Tensor, Tensor]:
    """Returns the teacher's mean, and the directions in which its vectors differ most."""
    sample = targets[:: max(1, len(targets) // 100_000)].double()
    mean = sample.mean(0)
    _, axes = torch.linalg.eigh(torch.cov(sample.T))
    return mean.float(), axes.flip(1)[:, :dims].float()


def per_token_table(lessons: Lessons, dims: int) -> Tensor:
    """The teacher's output for each token alone, with common tokens made short."""
    _, axes = principal_axes(lessons.targets, dims)
    counts = torch.bincount(
        torch.tensor([token for text in lessons.texts for token in text]),
        minlength=len(lessons.vocabulary),
    )
    weights = COMMON_TOKEN_SHARE / (COMMON_TOKEN_SHARE + counts / counts.sum())
    vectors = lessons.token_vectors.float()
    return functional.normalize((vectors - vectors.mean(0)) @ axes) * weights[:, None]


def pool(table: Tensor, texts: list[list[int]]) -> Tensor:
    tokens = torch.tensor([token for text in texts for token in text])
    starts = torch.tensor([0] + [len(text) for text in texts[:-1]]).cumsum(0)
    return functional.normalize(functional.embedding_bag(tokens, table, starts, mode="sum"))


def fit(lessons: Lessons, dims: int, seed: int) -> Tensor:
    generator = torch.Generator().manual_seed(seed)
    mean, axes = principal_axes(lessons.targets, dims)
    targets = functional.normalize((lessons.targets.float() - mean) @ axes)
    directions = per_token_table(lessons, dims)
    # A token's length is learned apart from its direction, so that it can change quickly.
    log_lengths = directions.norm(dim=1, keepdim=True).log().requires_grad_()
    directions = functional.normalize(directions).requires_grad_()

    steps = EPOCHS * (len(targets) // BATCH)
    optimizer = torch.optim.Adam(
        [{"params": [directions]}, {"params": [log_lengths], "lr": 3 * LEARNING_RATE}],
        lr=LEARNING_RATE,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.02, steps)
    order = torch.cat([torch.randperm(len(targets), generator=generator) for _ in range(EPOCHS)])
    for batch in tqdm(order[: steps * BATCH].view(steps, BATCH), desc="fit", mininterval=10):
        pooled = pool(directions * log_lengths.exp(), [lessons.texts[i] for i in batch.tolist()])
        wanted = targets[batch]
        distance = 1 - (pooled * wanted).sum(1).mean()
        # Search needs each text to keep the teacher's neighbours, not only to be near its target.
        neighbours = functional.cross_entropy(
            pooled @ wanted.T / TEMPERATURE, (wanted @ wanted.T / TEMPERATURE).softmax(1)
        )
        optimizer.zero_grad()
        torch.autograd.backward(distance + NEIGHBOUR_WEIGHT * neighbours)
        optimizer.step()
        schedule.step()
    return (directions * log_lengths.exp()).detach()
