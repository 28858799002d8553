"""Anthropic's Messages API."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

from .billing import FIVE_MINUTES, ONE_HOUR, Usage
from .conversation import (
    Item,
    Json,
    RefusedError,
    Reply,
    Request,
    check_names,
    check_pairs,
    compact,
    new_id,
    text_of,
)

MOST_BREAKPOINTS = 4
# Claude Code opens its system prompt with this line for the provider, and not for the model.
ATTRIBUTION = "x-anthropic-billing-header"


class Messages:
    def read(self, body: Json) -> Request:
        if "max_tokens" not in body or not body["messages"]:
            raise RefusedError("max_tokens and at least one message are required")
        tools = [_schema(tool) for tool in body.get("tools") or [] if not tool.get("defer_loading")]
        system = _items("system", body.get("system") or [])
        prefix = tools + [item for item in system if not item.text.startswith(ATTRIBUTION)]
        history = [item for m in body["messages"] for item in _items(m["role"], m["content"])]
        if automatic := _cache_seconds(body):
            history[-1] = replace(history[-1], cache_seconds=automatic)
        request = Request("messages", body, prefix, history)
        check_names(tools)
        check_pairs(history, adjacent=True)
        _check_breakpoints(request.items)
        _check_thinking(request.items)
        return request

    def write(self, request: Request, reply: Reply, usage: Usage) -> Json:
        content: list[Json] = []
        if reply.thinking:
            signature = _sign(request.items, reply.thinking)
            content.append({"type": "thinking", "thinking": reply.thinking, "signature": signature})
        if reply.text:
            content.append({"type": "text", "text": reply.text})
        content += [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": call.input}
            for call in reply.calls
        ]
        return {
            "id": new_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": request.body["model"],
            "content": content,
            "stop_reason": "tool_use" if reply.calls else "end_turn",
            "stop_sequence": None,
            "usage": {
                "input_tokens": usage.input,
                "cache_read_input_tokens": usage.cache_read,
                "cache_creation_input_tokens": usage.cache_write,
                "cache_creation": {
                    "ephemeral_5m_input_tokens": usage.cache_write - usage.cache_write_1h,
                    "ephemeral_1h_input_tokens": usage.cache_write_1h,
                },
                "output_tokens": usage.output,
            },
        }

    def stream(self, _request: Request, message: Json) -> Iterator[Json | str]:
        opening: Json = {"content": [], "stop_reason": None}
        so_far = message["usage"] | {"output_tokens": 1}
        yield {"type": "message_start", "message": message | opening | {"usage": so_far}}
        for index, block in enumerate(message["content"]):
            empty, deltas = _split(block)
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            for delta in deltas:
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
        totals = {key: n for key, n in message["usage"].items() if key != "cache_creation"}
        yield {"type": "message_delta", "delta": ending, "usage": totals}
        yield {"type": "message_stop"}


def _split(block: Json) -> tuple[Json, list[Json]]:
    """A block's fields as they start in a stream, and the deltas that fill them."""
    match block["type"]:
        case "text":
            return {"text": ""}, [{"type": "text_delta", "text": block["text"]}]
        case "thinking":
            return {"thinking": "", "signature": ""}, [
                {"type": "thinking_delta", "thinking": block["thinking"]},
                {"type": "signature_delta", "signature": block["signature"]},
            ]
        case _:
            arguments = compact(block["input"])
            return {"input": {}}, [{"type": "input_json_delta", "partial_json": arguments}]


def _cache_seconds(block: Json) -> int:
    if not (control := block.get("cache_control")):
        return 0
    return ONE_HOUR if control.get("ttl") == "1h" else FIVE_MINUTES


def _schema(tool: Json) -> Item:
    definition = compact({key: value for key, value in tool.items() if key != "cache_control"})
    return Item("system", "schema", definition, "", tool["name"], _cache_seconds(tool))


def _items(role: str, content: str | list[Json]) -> list[Item]:
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [replace(_item(role, block), cache_seconds=_cache_seconds(block)) for block in blocks]


def _item(role: str, block: Json) -> Item:
    match block["type"]:
        case "text" if not block["text"].strip():
            raise RefusedError("a text block must not be blank")
        case "thinking":
            return Item(role, "thinking", block["thinking"], block["signature"])
        case "tool_use":
            return Item(role, "call", compact(block["input"]), block["id"], block["name"])
        case "tool_result" if _has_marked_part(block):
            raise RefusedError("cache_control belongs on a tool_result, not within its content")
        case "tool_result":
            return Item(role, "result", text_of(block.get("content")), block["tool_use_id"])
        case _:
            return Item(role, "text", text_of([block]))


def _has_marked_part(result: Json) -> bool:
    content = result.get("content")
    return isinstance(content, list) and any(map(_cache_seconds, content))


def _check_breakpoints(items: list[Item]) -> None:
    lifetimes = [item.cache_seconds for item in items if item.cache_seconds]
    if len(lifetimes) > MOST_BREAKPOINTS:
        raise RefusedError(f"at most {MOST_BREAKPOINTS} blocks may have cache_control")
    if lifetimes != sorted(lifetimes, reverse=True):
        raise RefusedError("a one-hour breakpoint must not follow a five-minute one")


def _check_thinking(items: list[Item]) -> None:
    for at, item in enumerate(items):
        if item.kind == "thinking" and item.id != _sign(items[:at], item.text):
            raise RefusedError(f"the thinking in block {at}, or something before it, was changed")


def _sign(before: list[Item], thinking: str) -> str:
    """Binds thinking to all before it but other thinking, which a client may drop."""
    bound = [(i.role, i.kind, i.text, i.id) for i in before if i.kind != "thinking"]
    return hashlib.sha256(ascii((bound, thinking)).encode()).hexdigest()
