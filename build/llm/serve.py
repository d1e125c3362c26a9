"""Serves a small model on loopback, as just enough of an OpenAI-compatible endpoint."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed

# A small model rambles, and each token takes long on a CPU.
MAX_TOKENS = 48


@contextmanager
def serving(name: str, seed: int) -> Iterator[str]:
    """Yields the endpoint's URL."""
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16, device_map="auto")
    set_seed(seed)

    def complete(request: dict[str, Any]) -> str:
        prompt = tokenizer.apply_chat_template(
            request["messages"], add_generation_prompt=True, return_tensors="pt", return_dict=True
        ).to(model.device)
        temperature = request["temperature"]
        tokens = model.generate(
            **prompt,
            max_new_tokens=min(request["max_tokens"], MAX_TOKENS),
            **({"do_sample": True, "temperature": temperature} if temperature else {}),
        )
        reply = tokens[0, prompt["input_ids"].shape[1] :]
        return str(tokenizer.decode(reply, skip_special_tokens=True))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            content = complete(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
