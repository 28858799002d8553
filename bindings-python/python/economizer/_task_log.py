"""Writes a run as one line of a task log: what was really sent, and what it was billed."""

import json
import os
from typing import Any

from ._plain import plain
from .types import Tool, Usage


class TaskLog:
    def __init__(self, line: dict[str, Any]) -> None:
        self._line = line
        self._next_turn: dict[str, object] = {}

    @classmethod
    def load(cls, saved: str) -> "TaskLog":
        return cls(json.loads(saved))

    def save(self) -> str:
        return json.dumps(self._line, default=plain)

    def before_next_turn(self, **fields: object) -> None:
        self._next_turn |= fields

    def turn(self, at: float, text: str, usage: object) -> None:
        billed = None if usage is None else Usage.from_provider(usage)
        turn = {"at": at, **self._next_turn, "text": text, "usage": billed, "calls": []}
        self._line["turns"].append(turn)
        self._next_turn = {}

    def call(
        self, tool: str, input: object, output: str, exit_code: int | None, is_error: bool
    ) -> None:
        result = {"output": output, "exit_code": exit_code, "is_error": is_error}
        for turn in self._line["turns"][-1:]:
            turn["calls"].append({"tool": tool, "input": input, **result})

    def append_to(self, path: str | os.PathLike[str], outcome: str, tools: list[object]) -> None:
        """Writes the turns that are not yet written, so that a resumed run bills each once."""
        if not self._line["turns"]:
            return
        self._line["prompt"] = self._line["turns"][0].pop("prompt", self._line["prompt"])
        sizes = [tool for definition in tools for tool in Tool.from_definition(definition)]
        self._line["tools"] = [{"name": t.name, "schema_chars": t.schema_chars} for t in sizes]
        self._line["outcome"] = outcome
        # One unbuffered write, so that the lines of several processes don't mix.
        with open(path, "ab", buffering=0, opener=_private) as log:
            log.write(f"{self.save()}\n".encode())
        self._line["turns"] = []


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
