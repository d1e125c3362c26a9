"""The QTA paper's whole loop: sample pairs from an LLM, train it by DPO, and measure it."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from serve import serving


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--toolsift", required=True, help="the command")
    parser.add_argument("--set", type=Path, required=True, help="has tools, train and test.jsonl")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--tries", default="6")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    pairs, trained = args.out / "pairs.jsonl", args.out / "model"

    def toolsift(command: str, *flags: str | Path) -> str:
        line = [args.toolsift, command, args.set / "tools.jsonl", "--llm-timeout", "5m", *flags]
        return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout

    def measure(name: str, *flags: str) -> str:
        result = json.loads(
            toolsift("eval", "--queries", args.set / "test.jsonl", "--json", *flags)
        )
        at5, at10 = result["metrics"]
        figures = f"{at5['sufficiency']:.1f} | {at10['sufficiency']:.1f} | {at5['ndcg']:.1f}"
        return f"| {name} | {figures} | {result.get('fallbacks', 0)} |"

    rows = [measure("none")]
    with serving(args.model, args.seed) as url:
        examples = args.set / "train.jsonl"
        made = toolsift("pairs", "--examples", examples, "--tries", args.tries, "--llm", url)
        pairs.write_text(made, encoding="utf-8")
        rows.append(measure("the LLM as it comes", "--llm", url))
    training = ["--model", args.model, "--pairs", pairs, "--out", trained, "--seed", str(args.seed)]
    script = Path(__file__).with_name("dpo.py")
    subprocess.run([sys.executable, script, *training], check=True, stdout=sys.stderr)
    with serving(str(trained), args.seed) as url:
        rows.append(measure(f"after DPO on {len(made.splitlines())} pairs", "--llm", url))
    print("| Rewriter | S@5 | S@10 | nDCG@5 | Fell back |\n|---|---|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main()
