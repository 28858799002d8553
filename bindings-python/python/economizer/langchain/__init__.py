"""LangChain middleware: `create_agent(model, tools, middleware=[EconomizerMiddleware()])`."""

import weakref
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from langchain.agents.middleware import AgentMiddleware, AgentState
from langchain.agents.middleware.types import (
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    OmitFromInput,
    PrivateStateAttr,
)
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.channels import UntrackedValue
from langgraph.errors import GraphBubbleUp
from langgraph.managed.is_last_step import RemainingStepsManager
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.runtime import Runtime
from langgraph.types import Command
from typing_extensions import NotRequired, Unpack

from ..session import Options, Session, Setup
from ..types import Outcome
from ._messages import Messages
from ._model import Stopped, bare_copy, controlling

AGENT = "langchain"

ToolResult = ToolMessage | Command[Any]


class _Live(str):
    """Holds the conversation while the graph runs. In a stream of updates it is plain text."""

    relay: Messages | None = None


class EconomizerState(AgentState[Any]):
    # Sub-agents that end at once each hand their own to their parent, hence the reducer.
    economizer_outcome: NotRequired[Annotated[Outcome | None, OmitFromInput, lambda _, new: new]]
    """How the run ended. It is "aborted" when the controller stopped it."""
    economizer_live: NotRequired[Annotated[_Live, PrivateStateAttr, UntrackedValue]]
    economizer_steps_left: NotRequired[Annotated[int, PrivateStateAttr, RemainingStepsManager]]


class EconomizerMiddleware(AgentMiddleware[EconomizerState, Any]):
    """Puts an agent and its sub-agents under control. `scope` is given a `ModelRequest`."""

    state_schema = EconomizerState

    def __init__(self, **options: Unpack[Options]) -> None:
        self._setup = Setup(AGENT, options)

    def before_agent(self, state: EconomizerState, runtime: Runtime[Any]) -> dict[str, Any]:
        return {"economizer_live": _Live()}

    async def abefore_agent(self, state: EconomizerState, runtime: Runtime[Any]) -> dict[str, Any]:
        return self.before_agent(state, runtime)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        with self._model_call(request) as update:
            return ExtendedModelResponse(handler(request.override()), Command(update=update))
        return _stopped(update)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ExtendedModelResponse[Any]:
        with self._model_call(request) as update:
            return ExtendedModelResponse(await handler(request.override()), Command(update=update))
        return _stopped(update)

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]
    ) -> ToolResult:
        try:
            with self._tool_call(request):
                return _own_reply(request) or handler(request)
        except Stopped as stop:
            return _result(request, f"The sub-agent did not finish. {stop}", "error")

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        try:
            with self._tool_call(request):
                return _own_reply(request) or await handler(request)
        except Stopped as stop:
            return _result(request, f"The sub-agent did not finish. {stop}", "error")

    def after_agent(self, state: EconomizerState, runtime: Runtime[Any]) -> dict[str, Any]:
        if not (session := _session(state)):
            return {"economizer_outcome": "unknown"}
        outcome = session.finish()
        session.answer()
        return {"economizer_outcome": outcome}

    async def aafter_agent(self, state: EconomizerState, runtime: Runtime[Any]) -> dict[str, Any]:
        if not (session := _session(state)):
            return {"economizer_outcome": "unknown"}
        outcome = session.finish()
        await session.answer_async()
        return {"economizer_outcome": outcome}

    @contextmanager
    def _model_call(self, request: ModelRequest[Any]) -> Iterator[dict[str, Any]]:
        """Gives the update to the state, and swallows a stop."""
        state: Any = request.state
        info = request.runtime.execution_info
        can_resume = bool(info and info.thread_id)
        live = state.get("economizer_live")
        live = live if isinstance(live, _Live) else _Live()  # A resumed graph has lost it.
        if not (relay := live.relay):
            # The finalizer holds the session, so a session that held `live` would never be freed.
            rest = {key: value for key, value in state.items() if value is not live}
            context = bare_copy(request, state=rest)
            relay = live.relay = Messages(Session(self._setup, context=context))
            if not can_resume:
                # No hook runs when the caller drops a stream, or other middleware ends the graph.
                weakref.finalize(live, relay.session.finish, "aborted")
        try:
            with _ending_on_error(relay.session), controlling(lambda _: relay):
                yield {"economizer_live": live}
        except Stopped:
            return
        # The recursion limit comes before the next model call.
        if state["economizer_steps_left"] < 2 and not can_resume:
            relay.session.finish("aborted")

    @contextmanager
    def _tool_call(self, call: ToolCallRequest) -> Iterator[None]:
        """Each agent that runs inside the tool is a conversation, which ends with the call."""
        relays: dict[str, Messages] = {}

        def choose(request: ModelRequest[Any]) -> Messages:
            info = request.runtime.execution_info
            graph = info.checkpoint_ns.rpartition("|")[0] if info else ""
            if graph not in relays:
                relays[graph] = Messages(Session(self._setup, context=request))
            return relays[graph]

        outcome: Outcome | None = "aborted"
        try:
            with _ending_on_error(_session(call.state)), controlling(choose):
                yield
            outcome = "unknown"
        except GraphBubbleUp as bubble:
            outcome = outcome if isinstance(bubble, Stopped) else None
            raise
        finally:
            for relay in relays.values() if outcome else ():
                relay.session.finish(outcome)


@contextmanager
def _ending_on_error(session: Session | None) -> Iterator[None]:
    try:
        yield
    except GraphBubbleUp:  # An interrupt only pauses the run.
        raise
    except BaseException:
        if session:
            session.finish("aborted")
        raise


def _session(state: Any) -> Session | None:
    live = state.get("economizer_live")
    return live.relay.session if isinstance(live, _Live) and live.relay else None


def _stopped(update: dict[str, Any]) -> ExtendedModelResponse[Any]:
    """The end of a stuck run. With no structured response, the agent would be asked again."""
    session = _session(update)
    reason = AIMessage((session and session.aborted) or "")
    return ExtendedModelResponse(
        ModelResponse([reason]), Command(update=update | {"jump_to": "end"})
    )


def _own_reply(request: ToolCallRequest) -> ToolMessage | None:
    call, session = request.tool_call, _session(request.state)
    reply = (
        session.route(call["name"], call["args"]).reply if session and not request.tool else None
    )
    return _result(request, reply, "success") if reply else None


def _result(request: ToolCallRequest, text: str, status: Any) -> ToolMessage:
    call = request.tool_call
    return ToolMessage(text, tool_call_id=call["id"], name=call["name"], status=status)
