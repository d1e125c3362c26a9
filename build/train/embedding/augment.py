"""Puts written requests into frames that people add, so that a model learns what those do."""

import random
import re
from dataclasses import replace

from dataset import Request
from distil_phrasing import OPENERS

SMALL_TALK_SHARE = 0.15
REFUSAL_SHARE = 0.06
FOLLOW_UP_REFUSAL_SHARE = 0.3
PRONOUN_SHARE = 0.35
DETERMINERS = ("the", "this", "that", "my", "our", "all")
QUESTION_WORDS = ("what's", "where's", "who's", "how's", "is", "are", "does", "did", "has", "was")
# The id of a tool that deals with several things.
MANY = re.compile(r"s$|list|search", re.IGNORECASE)
REFUSALS = ("don't {}, just {}", "don't {}, {}", "do not {}, only {}", "no need to {}, {}")


def with_small_talk(request: Request, rng: random.Random) -> Request:
    """The written requests are terse, so some get a polite opening."""
    if request.style in ("everyday", "agent") and rng.random() < SMALL_TALK_SHARE:
        return replace(request, query=rng.choice(OPENERS).format(request.query))
    return request


def with_pronoun(request: Request, neighbours: list[Request], rng: random.Random) -> Request:
    """Names the thing with another verb that is ruled out, and then asks with "it" or "them"."""
    if not is_command(request) or rng.random() > PRONOUN_SHARE:
        return request
    verb, *thing = request.query.split()
    others = [r for r in nearby(request, neighbours) if r.gold != request.gold and is_command(r)]
    other_verb = rng.choice(others).query.split()[0] if others else verb
    if other_verb == verb:
        return request
    pronoun = "them" if MANY.search(request.gold[0]) else "it"
    query = rng.choice(REFUSALS).format(" ".join([other_verb, *thing]), f"{verb} {pronoun}")
    return Request(query, request.gold, "negation")


def is_command(request: Request) -> bool:
    """Tells a short request of a verb and its object."""
    words = request.query.split()
    return 3 <= len(words) <= 6 and words[1] in DETERMINERS and words[0] not in QUESTION_WORDS


def nearby(request: Request, neighbours: list[Request]) -> list[Request]:
    at = neighbours.index(request)
    return neighbours[max(0, at - 20) : at + 20]


def with_refusal(request: Request, neighbours: list[Request], rng: random.Random) -> Request:
    """Rules out another action first: that of the earlier turn, or of a nearby tool's request."""
    if request.style == "follow-up" and rng.random() < FOLLOW_UP_REFUSAL_SHARE:
        refused = request.context
    elif request.style in ("everyday", "agent") and rng.random() < REFUSAL_SHARE:
        close = nearby(request, neighbours)
        others = [r.query for r in close if r.style == "agent" and r.gold != request.gold]
        refused = rng.choice(others or ["do anything else"])
    else:
        return request
    return Request(rng.choice(REFUSALS).format(refused, request.query), request.gold, "negation")
