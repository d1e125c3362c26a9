"""Fits teaching's prior to the traces that the ranker command wrote with -prior."""

import argparse
from pathlib import Path

import torch
from torch import Tensor, nn

INPUTS, HIDDEN, HEADER = 33, 32, 4
BATCH = 256
LEARNING_RATE = 0.01
# A needed tool that wasn't taught counts this many times, since teaching must not cost it.
UNTAUGHT_WEIGHT = 4.0
# What each logit of lift costs, so that the prior leaves a tool alone unless it has a reason.
LIFT_PENALTY = 0.002


class Prior(nn.Module):
    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        self.mean, self.spread = sample.mean(0), sample.std(0).clamp_min(0.1)
        self.first = nn.Linear(INPUTS, HIDDEN)
        self.last = nn.Linear(HIDDEN, 2)
        nn.init.constant_(self.last.bias, -3)

    def forward(self, inputs: Tensor, gap: Tensor) -> Tensor:
        outputs = self.last(self.first((inputs - self.mean) / self.spread).relu())
        return nn.functional.softplus(outputs[:, 0]) + gap * outputs[:, 1].sigmoid()

    def floats(self) -> Tensor:
        """Returns each unit's weights and then its bias, with the inputs' scaling folded in."""
        weights = self.first.weight / self.spread
        layers = [
            (weights, self.first.bias - weights @ self.mean),
            (self.last.weight, self.last.bias),
        ]
        return torch.cat(
            [torch.cat([weight, bias[:, None]], 1).flatten() for weight, bias in layers]
        )


def loss_of(prior: Prior, rows: Tensor, untaught_weight: float) -> Tensor:
    """Each needed tool should beat all the tools that aren't needed, in a softmax."""
    starts, needed, taught, gap = rows[:, :HEADER].unbind(1)
    query = starts.cumsum(0).long() - 1
    lift = prior(rows[:, HEADER:], gap) * taught
    logits = (lift - gap).clamp_max(30)
    zeros = torch.zeros(BATCH)
    rivals = zeros.index_add(0, query, logits.exp() * (1 - needed))[query]
    count = zeros.index_add(0, query, needed)[query]
    # A task with several tools has little room in its first hits, so its untaught tools count more.
    weights = needed * (taught / count + (1 - taught) * untaught_weight * count.clamp_max(2))
    losses = nn.functional.softplus(rivals.log() - logits) * weights
    return (losses.sum() + LIFT_PENALTY * lift.sum()) / BATCH


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--untaught-weight", type=float, default=UNTAUGHT_WEIGHT)
    args = parser.parse_args()

    torch.manual_seed(1)
    torch.set_flush_denormal(True)
    rows = torch.frombuffer(bytearray(args.traces.read_bytes()), dtype=torch.float32).view(
        -1, HEADER + INPUTS
    )
    queries = rows.tensor_split(rows[:, 0].nonzero()[1:, 0])
    order = torch.randperm(len(queries)).split(BATCH)
    batches = [torch.cat([queries[i] for i in part.tolist()]) for part in order]
    prior = Prior(rows[rows[:, 2] > 0, HEADER:])
    optimizer = torch.optim.AdamW(prior.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, args.epochs * len(batches), pct_start=0.1
    )
    for _ in range(args.epochs):
        total = 0.0
        for at in torch.randperm(len(batches)).tolist():
            loss = loss_of(prior, batches[at], args.untaught_weight)
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
            schedule.step()
            total += loss.item() / len(batches)
    print(f"loss {total:.3f}, on {len(queries)} queries")
    args.out.write_bytes(prior.floats().detach().numpy().astype("<f4").tobytes())


if __name__ == "__main__":
    main()
