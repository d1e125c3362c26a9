"""Makes TRL's RLOOTrainer, which samples one reply to a prompt, play whole episodes.

It overrides private methods, so check it when TRL's version changes.
"""

import json
from dataclasses import dataclass, field
from typing import Any

import torch
from trl import RLOOTrainer

from environment import Environment
from serve import OUT_OF_TURNS


@dataclass
class Episode:
    tokens: list[int] = field(default_factory=list)
    sampled: list[bool] = field(default_factory=list)
    reply: str | None = None

    def add(self, tokens: list[int], *, sampled: bool) -> None:
        self.tokens += tokens
        self.sampled += [sampled] * len(tokens)


class EpisodeTrainer(RLOOTrainer):
    """Each row of the data set has a "prompt", and an "example" as JSON text."""

    def __init__(self, environment: Environment, max_turns: int, **options: object) -> None:
        super().__init__(reward_funcs=self.reward, **options)
        self.environment, self.max_turns = environment, max_turns
        self.examples: list[dict[str, Any]] = []
        self.episodes: list[Episode] = []

    def reward(self, **_: object) -> list[float]:
        return [
            self.environment.reward(
                i, self.examples[i], OUT_OF_TURNS if e.reply is None else e.reply
            )
            for i, e in enumerate(self.episodes)
        ]

    def _generate_and_score_completions(self, inputs: list[dict[str, Any]]) -> object:
        self.examples = [json.loads(row["example"]) for row in inputs]
        return super()._generate_and_score_completions(inputs)

    def _generate_single_turn(self, prompts: list[list[int]], *rest: object) -> list[list[int]]:
        """Returns all that follows each prompt: the model's turns, and the results between them."""
        self.episodes = [Episode() for _ in prompts]
        for i, prompt in enumerate(prompts):
            self.environment.start(i, self.examples[i]["query"])
            self.episodes[i].add(prompt, sampled=False)
        for _ in range(self.max_turns):
            playing = {i: e.tokens for i, e in enumerate(self.episodes) if e.reply is None}
            if not playing:
                break
            turns = super()._generate_single_turn(list(playing.values()), *rest)
            for i, turn in zip(playing, turns, strict=True):
                self._play(i, turn)
        return [e.tokens[len(prompt) :] for e, prompt in zip(self.episodes, prompts, strict=True)]

    def _play(self, i: int, turn: list[int]) -> None:
        episode, tokenizer = self.episodes[i], self.processing_class
        episode.add(turn, sampled=True)
        text, *calls = tokenizer.decode(turn, skip_special_tokens=True).split("<tool_call>")
        if not calls:
            episode.reply = text
            return
        results = [self.environment.call(i, call.partition("</tool_call>")[0]) for call in calls]
        shown = tokenizer.apply_chat_template(
            [{"role": "tool", "content": result} for result in results],
            add_generation_prompt=True,
            tokenize=False,
        )
        # Appended as tokens, since the sampled ones might not survive being encoded again.
        ending = "\n" if turn[-1] in self.eos_token_ids else tokenizer.eos_token + "\n"
        episode.add(tokenizer.encode(ending + shown, add_special_tokens=False), sampled=False)

    def _get_per_token_logps_and_entropies(
        self,
        model: torch.nn.Module,
        tokens: torch.Tensor,
        attended: torch.Tensor,
        *rest: object,
        **options: object,
    ) -> tuple[object, ...]:
        """Leaves the tools' results out of the loss and the KL term.

        TRL's completion mask can't, because it is the attention mask too.
        """
        logps, *others = super()._get_per_token_logps_and_entropies(
            model, tokens, attended, *rest, **options
        )
        # TRL has shuffled and padded the rows by now, so each is found by its tokens.
        sampled = {tuple(episode.tokens): episode.sampled for episode in self.episodes}
        mask = torch.zeros_like(tokens, dtype=torch.bool)
        for row, real in enumerate(attended.bool()):
            mask[row, real] = mask.new_tensor(sampled[tuple(tokens[row, real].tolist())])
        return logps * mask[:, -logps.size(1) :], *others
