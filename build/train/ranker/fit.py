"""Fits the ranker's network to the traces that the ranker command wrote."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

INPUTS, HIDDEN, PICK_FEATURES, PICKS, PROFILES = 64, 32, 6, 4, 6
OUTPUTS = 16  # the engine's kernels write this many at a time
HEADER = 6
BATCH = 128
EPOCHS = 20
LEARNING_RATE = 0.006
# How much each profile counts: keywords, fast, precise, other vectors, and the two for documents.
PROFILE_WEIGHTS = torch.tensor([0.4, 1.5, 1.2, 0.9, 0.8, 1.2])
PICK_WEIGHTS = torch.tensor([1.0, 0.7, 0.5, 0.4])
# The shares of requests that a tool serves which may be called weak, and called no match at all.
FALSE_ALARMS = (0.045, 0.003)
ABSENT = -1e4


@dataclass
class Batch:
    weight: Tensor
    profile: Tensor
    sets_cutoffs: Tensor
    served: Tensor  # whether the query has gold records, even outside its pool
    inputs: Tensor  # query, candidate, input
    gold: Tensor  # query, candidate
    open: Tensor  # query, candidate, pick: whether it can still be picked
    pick_features: Tensor  # query, candidate, later pick, feature


def read_query(values: Tensor, at: int) -> tuple[list[Tensor], int]:
    """Returns a query's header, inputs, gold, open and pick features, and where it ends."""
    header = values[at : at + HEADER]
    n, picks = int(header[4]), int(header[5])
    sizes = [n * INPUTS, n, picks, (picks - 1) * n * PICK_FEATURES]
    end = at + HEADER + sum(sizes)
    inputs, gold, picked, features = values[at + HEADER : end].split(sizes)
    is_open = torch.ones(n, PICKS, dtype=torch.bool)
    for step, candidate in enumerate(picked.tolist()):
        is_open[int(candidate), step + 1 :] = False
    later = torch.zeros(n, PICKS - 1, PICK_FEATURES)
    later[:, : picks - 1] = features.view(picks - 1, n, PICK_FEATURES).transpose(0, 1)
    return [header, inputs.view(n, INPUTS), gold, is_open, later], end


def read_batches(path: Path) -> list[Batch]:
    values = torch.frombuffer(bytearray(path.read_bytes()), dtype=torch.float32)
    queries, at = [], 0
    while at < len(values):
        query, at = read_query(values, at)
        queries.append(query)
    order = torch.randperm(len(queries)).tolist()
    batches = []
    for start in range(0, len(order), BATCH):
        chosen = [queries[i] for i in order[start : start + BATCH]]
        headers, *parts = (
            pad_sequence(list(part), batch_first=True) for part in zip(*chosen, strict=True)
        )
        profile = headers[:, 1].long()
        weight = headers[:, 0] * PROFILE_WEIGHTS[profile]
        batches.append(Batch(weight, profile, headers[:, 2] > 0, headers[:, 3] > 0, *parts))
    return batches


class Network(nn.Module):
    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        self.mean, self.spread = sample.mean(0), sample.std(0).clamp_min(0.1)
        self.first = nn.Linear(INPUTS, HIDDEN)
        self.second = nn.Linear(HIDDEN, HIDDEN)
        self.last = nn.Linear(HIDDEN, OUTPUTS)

    def forward(self, batch: Batch) -> Tensor:
        """Returns a logit for each query, candidate and pick."""
        hidden = nn.functional.gelu(self.first((batch.inputs - self.mean) / self.spread))
        outputs = self.last(nn.functional.gelu(self.second(hidden)))
        later = outputs[:, :, 1:2] + (
            batch.pick_features * outputs[:, :, None, 2 : 2 + PICK_FEATURES]
        ).sum(3)
        return torch.cat([outputs[:, :, :1], later], 2).masked_fill(~batch.open, ABSENT)

    def floats(self) -> list[Tensor]:
        """The first layer takes over the scaling of the inputs."""
        weights = self.first.weight / self.spread
        rest = [*self.second.parameters(), *self.last.parameters()]
        return [weights, self.first.bias - weights @ self.mean, *rest]


def loss_of(logits: Tensor, batch: Batch) -> Tensor:
    """Each pick should be a gold record that is still open, or else none, whose logit is 0."""
    total = nn.functional.softplus(logits.logsumexp(1))
    gold = batch.gold[:, :, None] * batch.open
    count = gold.sum(1)
    losses = total - (logits * gold).sum(1) / count.clamp_min(1)
    # A gold record that the pool lacks says nothing about the others, nor that nothing serves.
    judged = (batch.gold.sum(1) > 0) | ~batch.served
    return (losses @ PICK_WEIGHTS * batch.weight * judged).sum()


def cutoffs_of(network: Network, batches: list[Batch]) -> Tensor:
    odds = torch.cat([network(batch)[:, :, 0].logsumexp(1).exp() for batch in batches])
    counted = torch.cat([batch.sets_cutoffs & batch.served for batch in batches])
    profiles = torch.cat([batch.profile for batch in batches])
    cutoffs = torch.zeros(PROFILES, len(FALSE_ALARMS))
    for profile in profiles.unique():
        own = odds[counted & (profiles == profile)]
        cutoffs[profile] = own.quantile(torch.tensor(FALSE_ALARMS))
    return cutoffs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    args = parser.parse_args()

    torch.manual_seed(1)
    # The network is too small to gain from threads, and subnormal gradients slow it down.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    batches = read_batches(args.traces)
    network = Network(torch.cat([batch.inputs[batch.open[:, :, 0]] for batch in batches[:30]]))
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    steps = args.epochs * len(batches)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, steps, pct_start=0.1)
    usual_weight = sum(batch.weight.sum() for batch in batches) / len(batches)
    for _ in range(args.epochs):
        total = 0.0
        for at in torch.randperm(len(batches)).tolist():
            loss = loss_of(network(batches[at]), batches[at]) / usual_weight
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(network.parameters(), 2)
            optimizer.step()
            schedule.step()
            total += loss.item() / len(batches)
    print(f"loss {total:.3f}, on {len(batches)} batches of {BATCH} queries")
    with torch.no_grad():
        floats = [*network.floats(), cutoffs_of(network, batches)]
        flat = torch.cat([tensor.flatten() for tensor in floats])
    args.out.write_bytes(flat.numpy().astype("<f4").tobytes())


if __name__ == "__main__":
    main()
