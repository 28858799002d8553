"""The SDK's input items and tools, to and from the controller's."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from agents import FunctionTool, ItemHelpers, Tool
from openai.types.responses import ResponseFunctionToolCall

from .._relay import Relay, Rewording, attachments_of, text_of, with_text
from ..types import CallChange, OutputChange, OwnTool

Item = dict[str, Any]


class Items(Relay[Item]):
    answered = False
    """Whether any request has had a response."""

    def read(self, item: Item) -> Mapping[str, object]:
        kind, id = item.get("type", "message"), item.get("call_id")
        if kind == "message":
            role = item["role"] if item["role"] in ("user", "assistant") else "system"
            attachments = None if role == "assistant" else attachments_of(item["content"])
            return {"role": role, "text": text_of(item["content"]), "attachments": attachments}
        if kind == "function_call":
            call = {"id": id, "tool": item["name"], "input": _arguments(item["arguments"])}
            return {"role": "assistant", "calls": [call]}
        if kind == "function_call_output":
            text, attachments = text_of(item["output"]), attachments_of(item["output"])
            return {"role": "tool", "call_id": id, "text": text, "attachments": attachments}
        if kind == "reasoning":
            thinking = bool((item.get("provider_data") or {}).get("thinking_blocks"))
            return {"role": "assistant", "thinking": thinking}
        # The SDK's built-in and hosted tools have shapes of their own, and pass through.
        body = {key: value for key, value in item.items() if key not in ("id", "status", "call_id")}
        if kind.endswith("_call"):
            calls = [{"id": id, "tool": kind, "input": body}] if id else []
            return {"role": "assistant", "calls": calls}
        if kind.endswith("_output") and id:
            return {"role": "tool", "call_id": id, "attachments": repr(body), "verbatim": True}
        return {"role": "system", "attachments": repr(body)}

    def change(self, item: Item, change: Rewording) -> Item | None:
        if isinstance(change, OutputChange):
            return item | {"output": with_text(item["output"], change.text, "input_text")}
        if isinstance(change, CallChange):
            return item | {"name": change.tool, "arguments": json.dumps(change.input)}
        return None

    def define(self, tool: FunctionTool) -> object:
        schema = tool.params_json_schema
        return {"name": tool.name, "description": tool.description, "parameters": schema}

    def owns(self, tool: Tool) -> bool:
        return any(own.name == tool.name for own in self.edits.own_tools)

    def own_tools(self) -> list[FunctionTool]:
        return list(map(self._function, self.edits.own_tools))

    def taken(self, output: list[Any], usage: object) -> None:
        """Records a response, and turns its calls through the loader into real ones."""
        self.answered = True
        self.session.response(usage, "".join(ItemHelpers.extract_text(o) or "" for o in output))
        for at, item in enumerate(output):
            if isinstance(item, ResponseFunctionToolCall):
                routed = self.session.route(item.name, _arguments(item.arguments))
                if routed.tool != item.name:
                    real = {"name": routed.tool, "arguments": json.dumps(routed.input)}
                    output[at] = item.model_copy(update=real)

    def _function(self, tool: OwnTool) -> FunctionTool:
        async def reply(_: object, arguments: str) -> str:
            return self.session.route(tool.name, _arguments(arguments)).reply or ""

        schema = tool.parameters
        return FunctionTool(tool.name, tool.description, schema, reply, strict_json_schema=False)


def can_mask(tool: Tool) -> bool:
    """Hosted, deferred and namespaced tools are the provider's to load."""
    own = isinstance(tool, FunctionTool) and tool.qualified_name == tool.name
    return own and not getattr(tool, "defer_loading", False)


def place_for_marker(items: list[Item]) -> int:
    """The last message that LiteLLM can mark. A result of one text part is made such a message."""
    match items:
        case [*_, {"type": "function_call_output", "output": [{"text": text}]}]:
            items[-1] = items[-1] | {"output": text}
        case [*_, {"type": "function_call_output", "output": [*_]}]:
            return -2  # For Claude, the SDK puts each call right before its result.
    return -1


def _arguments(text: str) -> object:
    with suppress(ValueError):
        return json.loads(text)
    return text
