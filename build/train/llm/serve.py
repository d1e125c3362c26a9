"""Serves a small model on loopback, as just enough of an OpenAI-compatible endpoint."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed

# A small model rambles, and each token takes long on a CPU.
MAX_TOKENS = 48
# Not empty, because an empty reply is the right answer to a question that has none.
OUT_OF_TURNS = "out of turns"


@contextmanager
def serving(
    name: str,
    seed: int,
    *,
    template: str | None = None,
    dtype: torch.dtype = torch.bfloat16,
    max_tokens: int = MAX_TOKENS,
    max_turns: int = sys.maxsize,
) -> Iterator[str]:
    """Yields the endpoint's URL. Tool calls are left in the text."""
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name, dtype=dtype, device_map="auto")
    set_seed(seed)

    def complete(request: dict[str, Any]) -> str:
        messages, tools = request["messages"], request.get("tools")
        if tools and sum(message["role"] == "assistant" for message in messages) >= max_turns:
            return OUT_OF_TURNS
        prompt = tokenizer.apply_chat_template(
            messages,
            tools=tools,
            chat_template=template,
            add_generation_prompt=True,
            return_tensors="pt",
            return_dict=True,
        ).to(model.device)
        temperature = request["temperature"]
        tokens = model.generate(
            **prompt,
            max_new_tokens=min(request["max_tokens"], max_tokens),
            do_sample=bool(temperature),
            **({"temperature": temperature} if temperature else {}),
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
