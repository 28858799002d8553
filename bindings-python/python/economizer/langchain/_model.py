"""Meets each request at the model itself, after all other middleware has had its say.

Middleware can neither put itself last nor reach a sub-agent that was built without it. Every model
call of `create_agent` starts as a `ModelRequest`, though. So while `controlling` is in effect, and
only then, a new request gets a model that passes through the controller.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

from langchain.agents.middleware.types import ModelRequest
from langchain_core.messages import AIMessage, BaseMessage, SystemMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp

from ..session import Details
from ._messages import Messages, is_marked

Chooser = Callable[[ModelRequest[Any]], Messages]

_chooser: ContextVar[Chooser | None] = ContextVar("economizer", default=None)


class Stopped(GraphBubbleUp):
    """The run is stuck. Middleware that retries or falls back lets this kind of error through."""


@contextmanager
def controlling(choose: Chooser) -> Iterator[None]:
    """`choose` gives the conversation of each request that is made inside the block."""
    token = _chooser.set(choose)
    try:
        yield
    finally:
        _chooser.reset(token)


def bare_copy(request: ModelRequest[Any], **changes: object) -> ModelRequest[Any]:
    """The request with the model that it was given, and with `changes`."""
    model: Any = request.model
    copy = object.__new__(ModelRequest)
    bare = model._model if type(model) is _Model else model
    vars(copy).update(vars(request), model=bare, **changes)
    return copy


_new_request = ModelRequest.__init__


@wraps(_new_request)
def _controlled_request(self: ModelRequest[Any], *args: Any, **kwargs: Any) -> None:
    _new_request(self, *args, **kwargs)
    if choose := _chooser.get():
        # A copy, since a request that held itself would outlive its run.
        request = bare_copy(self)
        vars(self)["model"] = _Model(request.model, request, choose)


ModelRequest.__init__ = _controlled_request  # type: ignore[method-assign]


class _Model:
    """Passes for the model inside it, since middleware picks its settings by a model's class."""

    def __init__(self, model: Any, request: ModelRequest[Any], choose: Chooser) -> None:
        self._model, self._request, self._choose = model, request, choose

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._model)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def bind_tools(self, tools: Sequence[Any], **settings: Any) -> "_Call":
        return _Call(self._choose(self._request), self._request, tools, settings)

    def bind(self, **settings: Any) -> "_Call":
        return _Call(self._choose(self._request), self._request, None, settings)


class _Call(Runnable[list[BaseMessage], AIMessage]):
    def __init__(
        self,
        relay: Messages,
        request: ModelRequest[Any],
        tools: Sequence[Any] | None,
        settings: dict[str, Any],
    ) -> None:
        self._relay, self._request, self._tools, self._settings = relay, request, tools, settings

    def invoke(
        self, input: list[BaseMessage], config: RunnableConfig | None = None, **kwargs: Any
    ) -> AIMessage:
        system, history = _split(input)
        self._relay.request(history, *self._describe(system))
        return self._relay.taken(
            self._bound().invoke(self._relay.messages(system), config, **kwargs)
        )

    async def ainvoke(
        self, input: list[BaseMessage], config: RunnableConfig | None = None, **kwargs: Any
    ) -> AIMessage:
        system, history = _split(input)
        await self._relay.request_async(history, *self._describe(system))
        reply = await self._bound().ainvoke(self._relay.messages(system), config, **kwargs)
        return self._relay.taken(reply)

    def _describe(self, system: BaseMessage | None) -> tuple[list[BaseTool], Details]:
        model, relay = self._request.model, self._relay
        settings = {**(getattr(model, "model_kwargs", None) or {}), **self._settings}
        # A tool given as a dict is run by the provider, so it could not be loaded later.
        tools = [tool for tool in self._tools or () if isinstance(tool, BaseTool)]
        offered = {tool.name for tool in self._request.tools if isinstance(tool, BaseTool)}
        choice = repr(settings.get("tool_choice"))
        # The agent adds a tool for structured output. A strict loader could take no arguments.
        strict = settings.get("strict")
        forced = [
            t.name for t in tools if strict or t.name not in offered or repr(t.name) in choice
        ]
        marked = "cache_control" in settings or (system and is_marked(system))
        marked = (
            marked or relay.has_cache_markers or any(map(is_marked, self._request.messages[-2:]))
        )
        marked = marked or any("cache_control" in (tool.extras or {}) for tool in tools)
        name = getattr(model, "model_name", None) or getattr(model, "model", None)
        kept = ("context_management", "use_previous_response_id")
        return tools, {
            "system": system.text if system else "",
            "model": name if isinstance(name, str) else None,
            "forced": forced,
            "provider_keeps_history": any(settings.get(k) or getattr(model, k, None) for k in kept),
            "lacks_cache_markers": getattr(model, "_llm_type", "") == "anthropic-chat"
            and not marked,
        }

    def _bound(self) -> Runnable[Any, AIMessage]:
        if self._relay.edits.stop:
            raise Stopped(self._relay.edits.stop)
        if self._tools is None:
            return self._request.model.bind(**self._settings)
        return self._request.model.bind_tools(self._relay.tools(self._tools), **self._settings)


def _split(messages: list[BaseMessage]) -> tuple[BaseMessage | None, list[BaseMessage]]:
    has_system = bool(messages) and isinstance(messages[0], SystemMessage)
    return (messages[0], messages[1:]) if has_system else (None, messages)
