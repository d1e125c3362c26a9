"""Trains an agent on the output of `toolsift trajectories`."""

import argparse

import torch
from datasets import load_dataset
from trl import SFTConfig, SFTTrainer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, help="a hub name or a folder")
    parser.add_argument("--trajectories", required=True)
    parser.add_argument("--template", required=True, help="a .jinja file, saved with the model")
    parser.add_argument("--out", required=True)
    parser.add_argument("--epochs", type=float, required=True)
    parser.add_argument("--learning-rate", type=float, required=True)
    parser.add_argument("--batch", type=int, default=1, help="episodes a step")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    on_gpu = torch.cuda.is_available()
    config = SFTConfig(
        output_dir=args.out,
        model_init_kwargs={"dtype": torch.float32},
        chat_template_path=args.template,
        assistant_only_loss=True,
        max_length=None,  # truncation would cut off the answer
        num_train_epochs=args.epochs,
        learning_rate=args.learning_rate,
        warmup_steps=3,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=args.batch,
        gradient_checkpointing=on_gpu,
        bf16=on_gpu,
        use_cpu=not on_gpu,
        seed=args.seed,
        logging_steps=4,
        save_strategy="no",
        report_to=[],
    )
    episodes = load_dataset("json", data_files=args.trajectories, split="train")
    trainer = SFTTrainer(model=args.model, args=config, train_dataset=episodes)
    trainer.train()
    trainer.save_model(args.out)


if __name__ == "__main__":
    main()
