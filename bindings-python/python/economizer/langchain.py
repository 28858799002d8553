"""LangChain middleware: `create_agent(model, tools, middleware=[EconomizerMiddleware()])`."""

import weakref
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated, Any, cast

from langchain.agents.middleware import AgentMiddleware, AgentState
from langchain.agents.middleware.types import (
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    OmitFromInput,
    PrivateStateAttr,
)
from langchain_core.messages import (
    AIMessage,
    AnyMessage,
    HumanMessage,
    SystemMessage,
    ToolCall,
    ToolMessage,
)
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.channels import UntrackedValue
from langgraph.errors import GraphBubbleUp
from langgraph.managed.is_last_step import RemainingStepsManager
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.runtime import Runtime
from langgraph.types import Command
from typing_extensions import NotRequired, Unpack

from ._view import REMEMBERED_CONVERSATIONS, Result, View, text_of, with_text
from .session import Options, Session, settle
from .types import Host, Outcome

AGENT = "langchain"
HOST = Host(recall=True, report_compaction=True, load_tools=True)

ToolResult = ToolMessage | Command[Any]


class _Live:
    """The conversation while the graph runs."""

    def __init__(self, view: View, begun: bool) -> None:
        self.view = view
        self.begun = begun


class EconomizerState(AgentState[Any]):
    economizer_outcome: NotRequired[Annotated[Outcome, OmitFromInput]]
    """How the run ended. It is "aborted" when the controller stopped it."""
    economizer_live: NotRequired[Annotated[_Live, PrivateStateAttr, UntrackedValue]]
    economizer_saved: NotRequired[Annotated[dict[str, Any], PrivateStateAttr]]
    economizer_steps_left: NotRequired[Annotated[int, PrivateStateAttr, RemainingStepsManager]]


class EconomizerMiddleware(AgentMiddleware[EconomizerState, Any]):
    """Puts an agent under the controller. List it first, so that retries happen inside it."""

    state_schema = EconomizerState

    def __init__(self, **options: Unpack[Options]) -> None:
        self._options = settle(AGENT, options)
        self._earlier: deque[tuple[str, dict[str, Any]]] = deque(maxlen=REMEMBERED_CONVERSATIONS)
        """The conversations that no checkpointer keeps, each with the id of its last response."""

    def before_agent(self, state: EconomizerState, runtime: Runtime[Any]) -> dict[str, Any]:
        live = self._live(state)
        if live.begun:
            live.view.session.prompt(_prompt(state["messages"]))
        if not _thread(runtime):
            # No hook runs when the caller drops a stream, or another middleware ends the graph.
            weakref.finalize(live, live.view.session.finish, "aborted")
        return {"economizer_live": live}

    async def abefore_agent(self, state: EconomizerState, runtime: Runtime[Any]) -> dict[str, Any]:
        return self.before_agent(state, runtime)

    def wrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], ModelResponse[Any]],
    ) -> ExtendedModelResponse[Any]:
        live = self._read(request)
        with _ending_on_error(live.view.session):
            live.view.session.answer()
            sent = _request(live.view, request)
            return _response(live, request, handler(sent) if sent else None)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ExtendedModelResponse[Any]:
        live = self._read(request)
        with _ending_on_error(live.view.session):
            await live.view.session.answer_async()
            sent = _request(live.view, request)
            return _response(live, request, await handler(sent) if sent else None)

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]
    ) -> ToolResult:
        view = self._live(request.state).view
        with _ending_on_error(view.session):
            return _own_reply(view, request.tool_call) or handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        view = self._live(request.state).view
        with _ending_on_error(view.session):
            return _own_reply(view, request.tool_call) or await handler(request)

    def after_agent(self, state: EconomizerState, runtime: Runtime[Any]) -> dict[str, Any]:
        view = self._live(state).view
        update = self._finish(view, state, runtime)
        view.session.answer()
        return update

    async def aafter_agent(self, state: EconomizerState, runtime: Runtime[Any]) -> dict[str, Any]:
        view = self._live(state).view
        update = self._finish(view, state, runtime)
        await view.session.answer_async()
        return update

    def _finish(self, view: View, state: EconomizerState, runtime: Runtime[Any]) -> dict[str, Any]:
        outcome = view.session.finish()
        if not _thread(runtime) and (id := _last_response(state["messages"])):
            self._earlier.appendleft((id, view.save()))
        return {"economizer_outcome": outcome, **_checkpoint(view, runtime)}

    def _live(self, state: Any) -> _Live:
        """The running conversation, or else the one that this carries on, or else a new one."""
        if isinstance(live := state.get("economizer_live"), _Live):
            return live
        view = View(Session(AGENT, self._options))
        last = _last_response(state["messages"])
        earlier = (saved for id, saved in list(self._earlier) if id == last)
        if saved := state.get("economizer_saved") or next(earlier, None):
            view.restore(saved)
        return _Live(view, begun=bool(saved))

    def _read(self, request: ModelRequest[Any]) -> _Live:
        live = self._live(request.state)
        session = live.view.session
        with session.contained():
            if not live.begun:
                live.begun = True
                # A tool given as a dict is run by the provider, so it could not be loaded later.
                tools = [tool for tool in request.tools if isinstance(tool, BaseTool)]
                definitions = {
                    tool.name: convert_to_openai_tool(tool)["function"] for tool in tools
                }
                model = getattr(request.model, "model_name", getattr(request.model, "model", None))
                session.begin(_prompt(request.messages), definitions, HOST, model)
                parts = (part for message in request.messages for part in _parts(message))
                live.view.stale_thinking = set(filter(None, map(_signature, parts)))
            live.view.read(_result(m) for m in request.messages if isinstance(m, ToolMessage))
        return live


@contextmanager
def _ending_on_error(session: Session) -> Iterator[None]:
    try:
        yield
    except GraphBubbleUp:  # An interrupt only pauses the run.
        raise
    except BaseException:
        session.finish("aborted")
        raise


def _thread(runtime: Runtime[Any]) -> str | None:
    return runtime.execution_info.thread_id if runtime.execution_info else None


def _checkpoint(view: View, runtime: Runtime[Any]) -> dict[str, Any]:
    return {"economizer_saved": view.save()} if _thread(runtime) else {}


def _prompt(messages: Sequence[AnyMessage]) -> str:
    return next((text_of(m.content) for m in reversed(messages) if isinstance(m, HumanMessage)), "")


def _last_response(messages: Sequence[AnyMessage]) -> str | None:
    return next((m.id for m in reversed(messages) if isinstance(m, AIMessage)), None)


def _parts(message: AnyMessage) -> list[Any]:
    return [] if isinstance(message.content, str) else message.content


def _signature(part: Any) -> str | None:
    """What binds a part to the history before it, if it is Claude's thinking."""
    match part:
        case (
            {"type": "thinking", "signature": str(signature)}
            | {"type": "redacted_thinking", "data": str(signature)}
            | {"type": "reasoning", "extras": {"signature": str(signature)}}
        ):
            return signature
        case {"type": "non_standard", "value": inner}:
            return _signature(inner)
    return None


def _result(message: ToolMessage) -> Result:
    # LangChain's own shell tool keeps the exit code there.
    code = message.artifact.get("exit_code") if isinstance(message.artifact, dict) else None
    return Result(message.tool_call_id, text_of(message.content), code, message.status == "error")


def _request(view: View, request: ModelRequest[Any]) -> ModelRequest[Any] | None:
    """What to send, or nothing after an abort."""
    session = view.session
    if session.aborted:
        return None
    with session.contained():
        last = request.messages[-1]
        view.prepare(last.tool_call_id if isinstance(last, ToolMessage) else None)
        masked = session.masked
        loaded = [t for t in request.tools if not (isinstance(t, BaseTool) and t.name in masked)]
        own = [{"type": "function", "function": tool.to_dict()} for tool in session.own_tools]
        return request.override(
            system_message=_system(session, request.system_message),
            tools=[*loaded, *own],
            messages=[sent for message in request.messages for sent in _as_sent(view, message)],
        )
    return request


def _system(session: Session, message: SystemMessage | None) -> SystemMessage | None:
    if not (prefix := session.system("")):
        return message
    if message is None:
        return SystemMessage(prefix)
    if isinstance(message.content, str):
        return message.model_copy(update={"content": session.system(message.content)})
    parts = [*message.content, {"type": "text", "text": prefix}]
    return message.model_copy(update={"content": parts})


def _as_sent(view: View, message: AnyMessage) -> Iterator[AnyMessage]:
    if isinstance(message, AIMessage):
        calls = [view.asked.get(call["id"] or "", call) for call in message.tool_calls]
        kept = [part for part in _parts(message) if _signature(part) not in view.stale_thinking]
        content = message.content if isinstance(message.content, str) else kept
        yield message.model_copy(update={"tool_calls": calls, "content": content})
    elif isinstance(message, ToolMessage):
        if (output := view.outputs.get(message.tool_call_id)) is not None:
            content = with_text(message.content, output, "text")
            message = message.model_copy(update={"content": content})
        yield message
        if note := view.notes.get(message.tool_call_id):
            yield HumanMessage(note)
    else:
        yield message


def _response(
    live: _Live, request: ModelRequest[Any], response: ModelResponse[Any] | None
) -> ExtendedModelResponse[Any]:
    view = live.view
    if response is None:
        response = ModelResponse([AIMessage(view.session.aborted or "")])
    else:
        with view.session.contained():
            result = [_taken(view, m) if isinstance(m, AIMessage) else m for m in response.result]
            response = replace(response, result=result)
    # The recursion limit comes before the next model call. Only a thread could be resumed.
    if cast(EconomizerState, request.state)["economizer_steps_left"] < 2 and not _thread(
        request.runtime
    ):
        view.session.finish("aborted")
    update = {"economizer_live": live, **_checkpoint(view, request.runtime)}
    return ExtendedModelResponse(response, Command(update=update))


def _taken(view: View, message: AIMessage) -> AIMessage:
    """Records a response, and turns its calls through the loader into real ones."""
    view.session.turn(message.usage_metadata, message.text)
    calls = []
    for call in message.tool_calls:
        id = view.unique(call["id"] or "")
        routed = view.route(id, call["name"], call["args"])
        if routed.tool != call["name"]:
            view.asked[id] = {**call, "id": id}
        calls.append({**call, "id": id, "name": routed.tool, "args": routed.input})
    return message.model_copy(update={"tool_calls": calls})


def _own_reply(view: View, call: ToolCall) -> ToolMessage | None:
    routed = view.open_calls.get(call["id"] or "")
    if routed is None or routed.reply is None:
        return None
    status = "error" if routed.is_error else "success"
    return ToolMessage(routed.reply, tool_call_id=call["id"], name=call["name"], status=status)
