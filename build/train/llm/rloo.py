"""Trains the output of sft.py by RLOO, on episodes that it plays in `toolsift environment`."""

import argparse
import json
from pathlib import Path
from subprocess import PIPE, Popen

import torch
from datasets import Dataset
from trl import RLOOConfig

from environment import Environment
from rollout import EpisodeTrainer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", help="the corpus")
    parser.add_argument("--toolsift", required=True, help="the command")
    parser.add_argument("--model", required=True, help="a folder that sft.py wrote")
    parser.add_argument("--examples", type=Path, required=True)
    parser.add_argument("--out", required=True)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--learning-rate", type=float, required=True)
    parser.add_argument("--batch", type=int, default=1, help="questions a step")
    parser.add_argument("--rollouts", type=int, required=True, help="episodes a question")
    parser.add_argument("--max-turns", type=int, required=True)
    parser.add_argument("--max-tokens", type=int, required=True, help="of one turn")
    parser.add_argument("--beta", type=float, default=0, help="the weight of the KL term")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    command = [args.toolsift, "environment", *args.sources]
    with Popen(command, stdin=PIPE, stdout=PIPE, encoding="utf-8") as process:
        environment = Environment(process)
        with args.examples.open(encoding="utf-8") as lines:
            examples = [line for line in lines if line.strip()]
        starts = [environment.start(0, json.loads(line)["query"]) for line in examples]
        # As text, because an answer may be a number, a string or a list.
        rows = {"prompt": [start["messages"] for start in starts], "example": examples}
        on_gpu = torch.cuda.is_available()
        config = RLOOConfig(
            output_dir=args.out,
            model_init_kwargs={"dtype": torch.float32},
            chat_template_kwargs={"tools": starts[0]["tools"]},
            num_generations=args.rollouts,
            max_completion_length=args.max_tokens,
            temperature=0.7,  # at 1, a small model seldom writes a whole call right
            beta=args.beta,
            max_steps=args.steps,
            learning_rate=args.learning_rate,
            per_device_train_batch_size=1,
            gradient_accumulation_steps=args.batch * args.rollouts,
            gradient_checkpointing=on_gpu,
            bf16=on_gpu,
            use_cpu=not on_gpu,
            seed=args.seed,
            logging_steps=1,
            save_strategy="no",
            report_to=[],
        )
        trainer = EpisodeTrainer(
            environment,
            args.max_turns,
            model=args.model,
            args=config,
            train_dataset=Dataset.from_dict(rows),
        )
        trainer.train()
        trainer.save_model(args.out)


if __name__ == "__main__":
    main()
