"""Puts written requests into frames that people add, so that a model learns what those do."""

import random
from dataclasses import replace

from dataset import Request
from distil_phrasing import OPENERS

SMALL_TALK_SHARE = 0.15
REFUSAL_SHARE = 0.06
FOLLOW_UP_REFUSAL_SHARE = 0.3
REFUSALS = ("don't {}, just {}", "don't {}, {}", "do not {}, only {}", "no need to {}, {}")


def with_small_talk(request: Request, rng: random.Random) -> Request:
    """The written requests are terse, so some get a polite opening."""
    if request.style in ("everyday", "agent") and rng.random() < SMALL_TALK_SHARE:
        return replace(request, query=rng.choice(OPENERS).format(request.query))
    return request


def with_refusal(request: Request, neighbours: list[Request], rng: random.Random) -> Request:
    """Rules out another action first: that of the earlier turn, or of a nearby tool's request."""
    if request.style == "follow-up" and rng.random() < FOLLOW_UP_REFUSAL_SHARE:
        refused = request.context
    elif request.style in ("everyday", "agent") and rng.random() < REFUSAL_SHARE:
        at = neighbours.index(request)
        nearby = neighbours[max(0, at - 20) : at + 20]
        others = [r.query for r in nearby if r.style == "agent" and r.gold != request.gold]
        refused = rng.choice(others or ["do anything else"])
    else:
        return request
    return Request(rng.choice(REFUSALS).format(refused, request.query), request.gold, "negation")
