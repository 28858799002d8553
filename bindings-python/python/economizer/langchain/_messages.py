"""LangChain's messages and tools, to and from the controller's."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from .._relay import Relay, Rewording, attachments_of, cache_control, text_of, with_text
from ..session import with_prefix
from ..types import CallChange, OutputChange


class Messages(Relay[BaseMessage]):
    fields: Any = staticmethod(vars)
    has_cache_markers = False

    def read(self, item: BaseMessage) -> Mapping[str, object]:
        self.has_cache_markers |= is_marked(item)
        text = text_of(item.content)
        if isinstance(item, AIMessage):
            calls = [
                {"id": call["id"] or "", "tool": call["name"], "input": call["args"]}
                for call in item.tool_calls
            ]
            thinking = any(map(_is_bound_thinking, _parts(item)))
            return {"role": "assistant", "text": text, "calls": calls, "thinking": thinking}
        message = {"text": text, "attachments": attachments_of(item.content)}
        if not isinstance(item, ToolMessage):
            return {"role": "user" if isinstance(item, HumanMessage) else "system", **message}
        # LangChain's own shell tool keeps the exit code there.
        code = item.artifact.get("exit_code") if isinstance(item.artifact, dict) else None
        status = {
            "exit_code": code if type(code) is int else None,
            "is_error": item.status == "error",
        }
        return {"role": "tool", "call_id": item.tool_call_id, **message, **status}

    def change(self, item: BaseMessage, change: Rewording) -> BaseMessage | None:
        if isinstance(change, OutputChange):
            update: dict[str, Any] = {"content": with_text(item.content, change.text, "text")}
            # A sub-agent without the middleware fails a call to our tools, which it does not know.
            if any(tool.name == item.name for tool in self.edits.own_tools):
                update["status"] = "success"
            return item.model_copy(update=update)
        calls = list(getattr(item, "tool_calls", []))
        if isinstance(change, CallChange):
            calls[change.call] = {**calls[change.call], "name": change.tool, "args": change.input}
            return item.model_copy(update={"tool_calls": calls})
        kept = [part for part in _parts(item) if not _is_bound_thinking(part)]
        return item.model_copy(update={"content": kept}) if kept or calls else None

    def define(self, tool: BaseTool) -> object:
        deferred = {"defer_loading": True} if (tool.extras or {}).get("defer_loading") else {}
        return {**convert_to_openai_tool(tool)["function"], **deferred}

    def messages(self, system: BaseMessage | None) -> list[BaseMessage]:
        """All that is to be sent, with the prefix and any cache markers."""
        prefix, cache = self.edits.prefix, self.edits.cache
        if prefix and system and not isinstance(system.content, str):
            parts = [*system.content, {"type": "text", "text": prefix}]
            system = system.model_copy(update={"content": parts})
        elif prefix:
            text = with_prefix(system.text if system else None, prefix)
            system = (system or SystemMessage("")).model_copy(update={"content": text})
        forms = [system, *self.forms]
        for at in [0, *(at + 1 for at in cache.messages)] if cache else []:
            if cache and (form := forms[at]):
                forms[at] = _marked(form, cache_control(cache))
        return [form for form in forms if form is not None]

    def tools(self, tools: Sequence[Any]) -> list[Any]:
        """The tools to send. Ours are bare functions, which a model can make strict if it must."""
        masked = self.edits.masked
        loaded = [
            tool for tool in tools if not (isinstance(tool, BaseTool) and tool.name in masked)
        ]
        return [*loaded, *(tool.to_dict() for tool in self.edits.own_tools)]

    def taken(self, reply: AIMessage) -> AIMessage:
        """Records a response, and turns its calls through the loader into real ones."""
        details = reply.response_metadata
        self.session.response(reply.usage_metadata, reply.text, details.get("model_name"))
        routes = [self.session.route(call["name"], call["args"]) for call in reply.tool_calls]
        calls = [
            {**call, "name": routed.tool, "args": routed.input}
            for call, routed in zip(reply.tool_calls, routes, strict=True)
        ]
        return (
            reply if calls == reply.tool_calls else reply.model_copy(update={"tool_calls": calls})
        )


def is_marked(message: BaseMessage) -> bool:
    return any(isinstance(part, dict) and "cache_control" in part for part in _parts(message))


def _marked(message: BaseMessage, marker: object) -> BaseMessage:
    if not message.content:
        return message
    *rest, last = _parts(message) or [message.content]
    last = {"type": "text", "text": last} if isinstance(last, str) else last
    return message.model_copy(update={"content": [*rest, last | {"cache_control": marker}]})


def _parts(message: BaseMessage) -> list[Any]:
    return [] if isinstance(message.content, str) else message.content


def _is_bound_thinking(part: Any) -> bool:
    """Whether it is Claude's thinking, which is signed together with all that came before."""
    match part:
        case (
            {"type": "thinking", "signature": str()}
            | {"type": "redacted_thinking"}
            | {"type": "reasoning", "extras": {"signature": str()}}
        ):
            return True
        case {"type": "non_standard", "value": inner}:
            return _is_bound_thinking(inner)
    return False
