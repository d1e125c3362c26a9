"""The text that the fast model is fitted on. It holds nothing of the labelled tool sets."""

import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from dataset import read_lines
from distil_phrasing import as_request

WORDNET = Path("/usr/share/wordnet")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")


def words_of(identifier: str) -> str:
    spaced = re.sub(r"([a-z0-9])([A-Z])", r"\1 \2", identifier)
    return " ".join(re.findall(r"[A-Za-z0-9]+", spaced)).lower()


def tool_texts(data: Path) -> tuple[list[str], list[str]]:
    """Returns views of each tool, and the short phrases that say what the tools do."""
    texts: list[str] = []
    actions: list[str] = []
    for name in ("mcp-toucan", "mcp-github"):
        for tool in read_lines(data / "tools" / name / "tools.jsonl"):
            title = words_of(tool["name"])
            about = " ".join((tool.get("description") or "").split())[:400]
            first = SENTENCE_END.split(about)[0]
            properties = (tool.get("inputSchema") or {}).get("properties") or {}
            texts += [title, about, f"{title}: {first}"]
            texts.append(f"{title}: {first} {', '.join(map(words_of, properties))}")
            for key, schema in properties.items():
                if isinstance(schema, dict) and isinstance(schema.get("description"), str):
                    texts.append(f"{words_of(key)}: {schema['description'][:200]}")
            if 10 < len(first) < 140:
                actions.append(first)
    return texts, actions


def wikipedia_texts(data: Path) -> Iterator[str]:
    for name in ("hotpotqa", "2wiki", "movies"):
        for document in read_lines(data / "docs" / name / "corpus.jsonl"):
            sentences = SENTENCE_END.split(document["text"])
            yield document["title"]
            yield from sentences[: 2 if name == "movies" else 4]
        yield from (row["query"] for row in read_lines(data / "docs" / name / "train.jsonl"))


def wordnet_texts() -> tuple[list[str], list[str]]:
    """Returns definitions and examples, and the nouns that requests can be about."""
    texts: list[str] = []
    nouns: list[str] = []
    for part in ("noun", "verb", "adj", "adv"):
        for line in (WORDNET / f"data.{part}").read_text(encoding="latin-1").splitlines():
            if line.startswith(" "):
                continue
            head, gloss = line.split("|", 1)
            cells = head.split()
            lemmas = [
                re.sub(r"\(.*", "", cells[4 + 2 * i]).replace("_", " ")
                for i in range(int(cells[3], 16))
            ]
            definition = gloss.split('; "')[0].strip()
            texts.append(f"{', '.join(lemmas[:3])}: {definition}")
            texts += re.findall(r'"([^"]{15,})"', gloss)
    # Senses that occur in running text are the ones that people ask about.
    for line in (WORDNET / "cntlist.rev").read_text(encoding="latin-1").splitlines():
        lemma, sense = line.split()[0].split("%")
        if sense.startswith("1"):
            nouns.append(lemma.replace("_", " "))
    return texts, nouns


def debian_texts() -> Iterator[str]:
    def run(*command: str) -> str:
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    listed = run(
        "apt-get", "indextargets", "-o", "Acquire::Languages=en",
        "--format", "$(FILENAME)", "Created-By: Translations",
    ).split()  # fmt: skip
    if not listed:
        raise SystemExit("no package descriptions: run apt-get update -o Acquire::Languages=en")
    for entry in run("/usr/lib/apt/apt-helper", "cat-file", *sorted(listed)).split("\n\n"):
        summary, _, body = entry.partition("Description-en: ")[2].partition("\n")
        yield re.sub(r"\s*(\(.*\)| - .*)$", "", summary)
        yield SENTENCE_END.split(" ".join(body.split("\n .\n")[0].split()))[0]


def collect(data: Path, seed: int, requests: int = 110_000) -> list[str]:
    rng = random.Random(seed)
    tools, actions = tool_texts(data)
    wordnet, nouns = wordnet_texts()
    titles = [row["title"] for row in read_lines(data / "docs" / "hotpotqa" / "corpus.jsonl")]
    names = [title for title in titles if len(title) < 24 and "(" not in title]
    asked = [as_request(rng, actions, nouns, names) for _ in range(requests)]
    everything = [*tools, *wikipedia_texts(data), *wordnet, *debian_texts(), *asked]
    return sorted({text.strip() for text in everything if len(text.strip()) > 2})
