"""What the model is sent, where a framework owns the history.

The framework's history keeps whole outputs and real calls, so its approvals and guardrails see a
masked tool under its own name. Each request is made from that history and what is remembered here,
and so extends the last one exactly.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from uuid import uuid4
from zlib import crc32

from .session import Routed, Session

REMEMBERED_CONVERSATIONS = 64


class Result(NamedTuple):
    """A call's result in the framework's history."""

    id: str
    output: str
    exit_code: int | None = None
    is_error: bool = False


class View:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.asked: dict[str, Any] = {}
        """By call id: a call as the model wrote it, where the history holds another."""
        self.outputs: dict[str, str] = {}
        """By call id: the text to send, where it differs from the history's."""
        self.notes: dict[str, str] = {}
        """By call id: a message to send after the batch that this call's result ends."""
        self.open_calls: dict[str, Routed] = {}
        self.stale_thinking: set[str] = set()
        """The signatures of thinking from before this run, which is not sent.

        Claude binds its thinking to all that came before it, and refuses it after any change.
        """
        self._checksums: dict[str, int] = {}
        self._in_history: set[str] = set()

    def unique(self, id: str) -> str:
        """An id for a new call. Some servers number the calls of every response from zero."""
        taken = (self._in_history, self.open_calls, self.asked, self.notes)
        return f"{id}_{uuid4().hex[:8]}" if any(id in ids for ids in taken) else id

    def route(self, id: str, tool: str, input: Any) -> Routed:
        """Takes a call from the model's newest response."""
        self.open_calls[id] = self.session.route(tool, input)
        return self.open_calls[id]

    def read(self, results: Iterable[Result], whole: bool = True) -> None:
        """Takes the results in the next request, which holds the `whole` history or only news."""
        results = list(results)
        checksums = {id: crc32(output.encode(errors="replace")) for id, output, _, _ in results}
        self._in_history = set(checksums)
        if whole and (changed := self._checksums.items() - checksums.items()):
            self.session.compacted()
            for id, _ in changed:
                del self._checksums[id]
                self.outputs.pop(id, None)
        for id, output, exit_code, is_error in results:
            if call := self.open_calls.pop(id, None):
                self._checksums[id] = checksums[id]
                sent = self.session.observe(call, output, exit_code, is_error)
                if sent != output:
                    self.outputs[id] = sent

    def prepare(self, last_result: str | None) -> None:
        """Places what the controller has to say, if the request ends with a result."""
        if last_result and last_result not in self.notes and (note := self.session.prepare()):
            self.notes[last_result] = note

    def save(self) -> dict[str, Any]:
        return {
            "session": self.session.save(),
            "asked": dict(self.asked),
            "outputs": dict(self.outputs),
            "notes": dict(self.notes),
            "open_calls": {id: list(call) for id, call in self.open_calls.items()},
            "stale_thinking": sorted(self.stale_thinking),
            "checksums": dict(self._checksums),
        }

    def restore(self, saved: Mapping[str, Any]) -> None:
        self.session.restore(saved["session"])
        self.asked, self.outputs = dict(saved["asked"]), dict(saved["outputs"])
        self.notes, self._checksums = dict(saved["notes"]), dict(saved["checksums"])
        self.stale_thinking = set(saved["stale_thinking"])
        self.open_calls = {id: Routed(*call) for id, call in saved["open_calls"].items()}


def text_of(content: str | list[Any]) -> str:
    """The text of content that is a string or a list of parts."""
    if isinstance(content, str):
        return content
    return "\n".join(text for part in content if (text := _text(part)) is not None)


def with_text(content: str | list[Any], text: str, part_type: str) -> str | list[Any]:
    """Content with its text replaced, and its images and files kept."""
    others = [] if isinstance(content, str) else [part for part in content if _text(part) is None]
    return [{"type": part_type, "text": text}, *others] if others else text


def _text(part: str | Mapping[str, Any]) -> str | None:
    if isinstance(part, str):
        return part
    return part["text"] if part.get("type") in ("text", "input_text") else None
