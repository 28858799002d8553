"""Meets each request at the model, whichever agent makes it.

An agent that takes a handoff or serves as a tool may bring a model of its own, which no setting of
the run can wrap. So this wraps the function by which the SDK picks each turn's model. Outside a run
of `EconomizerRunner` it changes nothing.
"""

import inspect
from collections.abc import AsyncIterator
from contextlib import aclosing
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from agents import Agent, AgentsException, Model, ModelResponse, RunConfig
from agents.run_internal import run_loop
from openai.types.responses import ResponseCompletedEvent

from .._relay import litellm_markers
from ..session import Session, Setup, with_prefix
from ..types import Outcome
from ._items import Item, Items, can_mask, place_for_marker

REMEMBERED_HISTORIES = 64
_REQUEST = inspect.signature(Model.get_response)


class RunAborted(AgentsException):
    """The controller stopped a run that was stuck. `run_data` holds the work so far."""


class Run:
    """One call of the runner, with a conversation for each agent that takes part."""

    def __init__(self, setup: Setup, context: object, stored: dict[object, list[Item]]) -> None:
        self.setup, self.context, self.scope = setup, context, setup.scope(context)
        self.stored = stored
        """The histories that the provider keeps, by scope and by its id for them."""
        self.relays: list[tuple[Agent[Any], Items]] = []
        """The one that made the last request is last."""
        self.waiting: set[Items] = set()
        self.will_be_stored = False
        """The provider is to keep the history, although the first request does not show it."""

    def relay(self, agent: Agent[Any], items: list[Item]) -> Items:
        """An agent that serves as a tool may be in several conversations at once."""
        own = [relay for each, relay in self.relays if each is agent and relay not in self.waiting]
        if all(item.get("role") in ("user", "system", "developer") for item in items):
            own = [relay for relay in own if len(relay.forms) == len(items) and not relay.answered]
        if len(own) > 1:
            own.sort(key=lambda relay: relay.shared_with(items) - len(relay.forms))
        relay = own[-1] if own else Items(Session(self.setup, context=self.context))
        self.relays = [each for each in self.relays if each[1] is not relay] + [(agent, relay)]
        return relay

    def end(self, outcome: Outcome | None, paused: bool = False) -> Session | None:
        """Learns from each conversation. Only the last is graded, or waits for an approval."""
        for _, relay in self.relays[:-1]:
            relay.session.finish("unknown")
        if paused or not self.relays:
            return None
        last = self.relays[-1][1].session
        last.finish(outcome)
        return last


current: ContextVar[Run | None] = ContextVar("economizer", default=None)
_get_model = run_loop.get_model


def _controlled_model(agent: Agent[Any], run_config: RunConfig) -> Any:
    model, run = _get_model(agent, run_config), current.get()
    return _Model(model, agent, run) if run else model


run_loop.get_model = _controlled_model


class _Model:
    """Passes for the model inside it, since the SDK picks settings by a model's class."""

    def __init__(self, model: Model, agent: Agent[Any], run: Run) -> None:
        self._model, self._agent, self._run = model, agent, run

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._model)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    async def get_response(self, *args: Any, **kwargs: Any) -> ModelResponse:
        request, relay, items = await self._edited(args, kwargs)
        try:
            response = await self._model.get_response(**request)
        finally:
            self._run.waiting.discard(relay)
        relay.taken(response.output, response.usage)
        self._remember(request, response.response_id, items, response.output)
        return response

    async def stream_response(self, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        request, relay, items = await self._edited(args, kwargs)
        events: Any = self._model.stream_response(**request)
        try:
            async with aclosing(events):
                async for event in events:
                    if isinstance(event, ResponseCompletedEvent):
                        relay.taken(event.response.output, event.response.usage)
                        self._remember(request, event.response.id, items, event.response.output)
                    yield event
        finally:
            self._run.waiting.discard(relay)

    async def _edited(self, args: Any, kwargs: Any) -> tuple[dict[str, Any], Items, list[Item]]:
        request = _REQUEST.bind(self, *args, **kwargs).arguments
        del request["self"]
        run, settings, tools = self._run, request["model_settings"], request["tools"]
        stored = request.get("conversation_id") or request.get("previous_response_id")
        past, news = run.stored.get((run.scope, stored), []), request["input"]
        if isinstance(news, str):
            news = [{"role": "user", "content": news}]
        items = past + news
        relay = run.relay(self._agent, items)
        run.waiting.add(relay)
        hosts = [tool for tool in tools if not relay.owns(tool)]
        name, extra = str(getattr(self._model, "model", "")), settings.extra_args or {}
        is_litellm = type(self._model).__name__ == "LitellmModel"
        await relay.request_async(
            items,
            list(filter(can_mask, hosts)),
            {
                "system": request["system_instructions"] or "",
                "model": name or None,
                "forced": [settings.tool_choice] if isinstance(settings.tool_choice, str) else [],
                "provider_keeps_history": bool(
                    stored or run.will_be_stored or settings.context_management
                ),
                "lacks_cache_markers": is_litellm
                and "claude" in name
                and "cache_control" not in repr(extra),
            },
        )
        edits, own = relay.edits, relay.own_tools()
        if edits.stop:
            raise RunAborted(edits.stop)
        tools[:] = [*hosts, *own]  # The SDK looks for the called tools in this same list.
        request["tools"] = [t for t in hosts if not (can_mask(t) and t.name in edits.masked)] + own
        request["system_instructions"] = (
            with_prefix(request["system_instructions"], edits.prefix) or None
        )
        request["input"] = relay.sent(len(past))
        if edits.cache:
            markers = litellm_markers(edits.cache, place_for_marker(request["input"]))
            request["model_settings"] = replace(settings, extra_args=extra | markers)
        return request, relay, items

    def _remember(
        self, request: Item, id: str | None, items: list[Item], output: list[Any]
    ) -> None:
        stored, scope = self._run.stored, self._run.scope
        stored.pop(
            (scope, request.get("conversation_id") or request.get("previous_response_id")), None
        )
        if id := request.get("conversation_id") or id:
            stored[scope, id] = items + [item.model_dump(exclude_none=True) for item in output]
        for oldest in list(stored)[:-REMEMBERED_HISTORIES]:
            stored.pop(oldest, None)
