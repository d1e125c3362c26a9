"""Generated requests. They teach the table which words of a request carry no topic."""

import random

OPENERS = [
    "Can you {}?",
    "Could you please {}?",
    "Please {}.",
    "I need to {}.",
    "I want to {}.",
    "I'd like to {}.",
    "Help me {}.",
    "How do I {}?",
    "Is there a way to {}?",
    "I'm trying to {}.",
    "Would you be able to {}?",
    "Hey, {} for me.",
    "I was wondering if you could {}.",
    "Let's {}.",
    "Kindly {}, thanks!",
    "{}.",
    "What's the best way to {}?",
    "My team has to {}.",
    "It would be great if you could {}.",
    "Can you help me {}?",
    "I would appreciate it if you could {}.",
    "We should {} today.",
]

TOPICS = [
    "find {a}",
    "find the best {a} for my {b}",
    "get the latest {a} {b}",
    "show me {a} near {n}",
    "recommend some {a} for {b}",
    "tell me about the {a} of {n}",
    "look up the {a} for {n}",
    "give me a list of {a} {b}",
    "provide information on {a} and {b}",
    "check the current {a} in {n}",
    "create a new {a} for the {b}",
    "calculate the {a} of a {b}",
    "suggest a good {a}",
    "fetch the details of the {a} with ID {d}",
    "search for {a} related to {b}",
    "learn more about {a}",
    "update my {a} {b}",
    "compare {a} with {b}",
    "analyze the {a} data for {n}",
    "explain how {a} works",
    "retrieve all available {a}",
    "generate a {a} about {b}",
    "book a {a} in {n} for {d} people",
    "know the {a} for '{n}'",
    "convert this {a} to {b}",
    "track my {a}",
    "buy a {a}",
    "summarize the {a}",
]

SETTINGS = [
    "I'm planning a {a}.",
    "I'm working on a {a} project.",
    "My friend is interested in {a}.",
    "I'm a big fan of {n}.",
    "We are organizing a {a} next week.",
    "My company deals with {a}.",
    "I've been thinking about {a} lately.",
    "I'm curious about {a}.",
    "Hello!",
    "I have a problem.",
]

JOINERS = (" Also, ", " Additionally, ", " Then ", " After that, ", " And ", " Finally, ")


def as_request(rng: random.Random, actions: list[str], nouns: list[str], names: list[str]) -> str:
    def fill(template: str) -> str:
        return template.format(
            a=rng.choice(nouns), b=rng.choice(nouns), n=rng.choice(names), d=rng.randrange(2, 9999)
        )

    def intent() -> str:
        action = rng.choice(actions).rstrip(".") if rng.random() < 0.2 else fill(rng.choice(TOPICS))
        return rng.choice(OPENERS).format(action[0].lower() + action[1:])

    request = intent()
    if rng.random() < 0.15:
        request = f"{fill(rng.choice(SETTINGS))} {request}"
    if rng.random() < 0.15:
        request += rng.choice(JOINERS) + intent()
    return request
