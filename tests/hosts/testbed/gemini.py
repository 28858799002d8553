"""Google's Gemini API."""

from collections.abc import Iterator

from .billing import Usage
from .conversation import Item, Json, Reply, Request, check_names, check_pairs, compact, new_id


class Gemini:
    def read(self, body: Json) -> Request:
        """The provider has added `model` and `stream` to `body`, from the request's path."""
        tools = [
            Item("system", "schema", compact(function), name=function["name"])
            for tool in body.get("tools") or []
            for function in tool.get("functionDeclarations") or []
        ]
        instruction = body.get("systemInstruction") or {}
        system = [Item("system", "text", part["text"]) for part in instruction.get("parts", [])]
        history = [item for content in body["contents"] for item in _items(content)]
        check_names(tools)
        check_pairs([item for item in history if item.id], adjacent=False)
        return Request("gemini", body, tools + system, history)

    def write(self, request: Request, reply: Reply, usage: Usage) -> Json:
        parts: list[Json] = [{"text": reply.thinking, "thought": True}] if reply.thinking else []
        parts += [{"text": reply.text}] if reply.text else []
        parts += [
            {"functionCall": {"id": call.id, "name": call.name, "args": call.input}}
            for call in reply.calls
        ]
        thoughts = usage.output * len(reply.thinking) // max(1, reply.chars)
        return {
            "responseId": new_id("response"),
            "modelVersion": request.body["model"],
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "usageMetadata": {
                "promptTokenCount": usage.prompt,
                "cachedContentTokenCount": usage.cache_read,
                "candidatesTokenCount": usage.output - thoughts,
                "thoughtsTokenCount": thoughts,
                "totalTokenCount": usage.prompt + usage.output,
            },
        }

    def stream(self, request: Request, response: Json) -> Iterator[Json | str]:
        yield response


def _items(content: Json) -> Iterator[Item]:
    role = "assistant" if content.get("role") == "model" else "user"
    for part in content["parts"]:
        if call := part.get("functionCall"):
            yield Item(role, "call", compact(call.get("args")), call.get("id", ""), call["name"])
        elif result := part.get("functionResponse"):
            yield Item(role, "result", compact(result["response"]), result.get("id", ""))
        else:
            kind = "thinking" if part.get("thought") else "text"
            yield Item(role, kind, part.get("text") or compact(part))
