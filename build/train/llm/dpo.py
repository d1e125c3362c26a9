"""Trains a rewriter on the output of `toolsift pairs`. Use accelerate launch for several GPUs."""

import argparse

import torch
from datasets import load_dataset
from trl import DPOConfig, DPOTrainer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, help="a hub name or a folder")
    parser.add_argument("--pairs", required=True)
    parser.add_argument("--out", required=True)
    parser.add_argument("--epochs", type=float, default=2)
    parser.add_argument("--learning-rate", type=float, default=1e-5)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    on_gpu = torch.cuda.is_available()
    config = DPOConfig(
        output_dir=args.out,
        beta=0.1,
        num_train_epochs=args.epochs,
        learning_rate=args.learning_rate,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=4,
        precompute_ref_log_probs=True,
        gradient_checkpointing=on_gpu,
        bf16=on_gpu,
        use_cpu=not on_gpu,
        seed=args.seed,
        logging_steps=4,
        save_strategy="no",
        report_to=[],
    )
    pairs = load_dataset("json", data_files=args.pairs, split="train")
    trainer = DPOTrainer(model=args.model, args=config, train_dataset=pairs)
    trainer.train()
    trainer.save_model(args.out)


if __name__ == "__main__":
    main()
