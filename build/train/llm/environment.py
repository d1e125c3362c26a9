"""Talks to `toolsift environment`, which runs the agent's tools and scores its episodes."""

import json
import subprocess
from typing import Any


class Environment:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def start(self, episode: int, question: str) -> dict[str, Any]:
        """Returns the first messages and the tools, in the form that chat templates take."""
        start = self._require(episode, question=question)
        for tool in start["tools"]:
            tool["parameters"] = tool.pop("inputSchema")
        return start | {"tools": [{"type": "function", "function": t} for t in start["tools"]]}

    def call(self, episode: int, text: str) -> str:
        """Runs a call as the model wrote it. A bad one gets an error, as it does in `ask`."""
        try:
            call = json.loads(text)
            return self._send(episode, tool=str(call["name"]), arguments=call["arguments"])
        except (ValueError, KeyError, TypeError):
            return '{"error":"the call is not a JSON object with a name and arguments"}'

    def reward(self, episode: int, example: dict[str, Any], reply: str) -> float:
        return float(self._require(episode, example=example, reply=reply)["reward"])

    def _require(self, episode: int, **turn: object) -> dict[str, Any]:
        result: dict[str, Any] = json.loads(self._send(episode, **turn))
        if "error" in result:
            raise RuntimeError(f"toolsift environment: {result['error']}")
        return result

    def _send(self, episode: int, **turn: object) -> str:
        assert self.process.stdin and self.process.stdout
        line = json.dumps({"episode": str(episode), **turn}, separators=(",", ":"), allow_nan=False)
        print(line, file=self.process.stdin, flush=True)
        if not (result := self.process.stdout.readline()):
            raise RuntimeError("toolsift environment has stopped")
        return str(result).rstrip()
