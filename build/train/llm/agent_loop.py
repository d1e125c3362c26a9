"""The MARAG-R1 paper's two stages: train an LLM agent by SFT and then RLOO, and measure each.

The defaults suit one CPU core. On a GPU, raise them and pass --clip 0.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import torch

from serve import serving

HERE = Path(__file__).parent
HEADER = "| Stage | Exact % | Document F1 | Mean reward | Tool calls | Fell back |"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", help="the corpus")
    parser.add_argument("--toolsift", required=True, help="the command")
    parser.add_argument("--examples", type=Path, required=True, help="to train on")
    parser.add_argument("--queries", type=Path, required=True, help="to measure on")
    parser.add_argument("--first", type=int, help="measure on only so many of the queries")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--clip", type=int, default=32, help="see chat.jinja; 0 shows everything")
    parser.add_argument("--max-turns", type=int, default=4)
    parser.add_argument("--max-tokens", type=int, default=128, help="of one turn")
    parser.add_argument("--batch", type=int, default=1, help="questions a step")
    parser.add_argument("--sft-epochs", type=float, default=1)
    parser.add_argument("--sft-learning-rate", type=float, default=5e-4)
    parser.add_argument("--rloo-steps", type=int, default=4)
    parser.add_argument("--rloo-learning-rate", type=float, default=1e-5)
    parser.add_argument("--rollouts", type=int, default=4, help="episodes a question")
    parser.add_argument("--beta", type=float, default=0, help="the weight of RLOO's KL term")
    parser.add_argument("--seed", type=int, default=1)
    return parser.parse_args()


def flags(**values: object) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]


def main() -> None:
    args = parse()
    args.out.mkdir(parents=True, exist_ok=True)
    queries, trajectories = args.out / "queries.jsonl", args.out / "trajectories.jsonl"
    template, tuned, reinforced = args.out / "chat.jinja", args.out / "sft", args.out / "rloo"
    queries.write_bytes(b"\n".join(args.queries.read_bytes().splitlines()[: args.first]))
    chat = f"{{%- set clip = {args.clip} -%}}\n" + (HERE / "chat.jinja").read_text(encoding="utf-8")
    template.write_text(chat, encoding="utf-8")
    limits = {"max_turns": args.max_turns, "max_tokens": args.max_tokens}

    def toolsift(command: str, **values: object) -> bytes:
        line = [args.toolsift, command, *args.sources, *flags(**values)]
        return subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout

    def train(script: str, *sources: str, **values: object) -> None:
        line = [*sources, *flags(batch=args.batch, seed=args.seed, **values)]
        subprocess.run([sys.executable, HERE / script, *line], check=True, stdout=sys.stderr)

    def measure(stage: str, **values: object) -> str:
        result = json.loads(toolsift("eval", queries=queries, json="true", **values))
        figures = "{exact:.1f} | {documentF1:.1f} | {reward:.2f} | {calls:.1f}"
        row = (
            f"| {stage} | {figures.format(**result['answers'][0])} | {result.get('fallbacks', 0)} |"
        )
        print(row, file=sys.stderr)
        return row

    def measure_llm(stage: str, model: str | Path) -> str:
        dtype = torch.bfloat16 if torch.cuda.is_available() else torch.float32
        with serving(str(model), args.seed, template=chat, dtype=dtype, **limits) as url:
            row = measure(stage, llm=url, llm_timeout="5m")
        torch.cuda.empty_cache()  # the trainers are other processes
        return row

    rows = [measure("the built-in policy, no LLM"), measure_llm("the LLM as it comes", args.model)]
    made = toolsift("trajectories", examples=args.examples, seed=args.seed)
    trajectories.write_bytes(made)
    train(
        "sft.py",
        model=args.model,
        trajectories=trajectories,
        template=template,
        out=tuned,
        epochs=args.sft_epochs,
        learning_rate=args.sft_learning_rate,
    )
    rows.append(measure_llm(f"after SFT on {len(made.splitlines())} trajectories", tuned))
    train(
        "rloo.py",
        *args.sources,
        toolsift=args.toolsift,
        model=tuned,
        examples=args.examples,
        out=reinforced,
        steps=args.rloo_steps,
        learning_rate=args.rloo_learning_rate,
        rollouts=args.rollouts,
        beta=args.beta,
        **limits,
    )
    episodes = args.rloo_steps * args.batch * args.rollouts
    rows.append(measure_llm(f"after RLOO on {episodes} episodes", reinforced))
    print(HEADER, "|---" * 6 + "|", *rows, sep="\n")


if __name__ == "__main__":
    main()
