"""The OpenAI Agents SDK: `await EconomizerRunner().run(agent, task)`."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from agents import Agent, Runner, RunResult, RunResultStreaming, RunState
from typing_extensions import Unpack

from ..session import Options, Setup
from ._items import Item
from ._model import Run, current
from ._model import RunAborted as RunAborted

AGENT = "openai-agents"


class EconomizerRunner:
    """Stands in for `agents.Runner`. A `scope` function is given the run's `context`."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._setup = Setup(AGENT, options)
        self._stored: dict[object, list[Item]] = {}
        self._answering: set[asyncio.Task[bool]] = set()

    async def run(self, starting_agent: Agent[Any], input: Any, **kwargs: Any) -> RunResult:
        """As `Runner.run`. Raises `RunAborted` when the controller stops the run."""
        with self._controlling(input, kwargs) as run:
            result = await Runner.run(starting_agent, input, **kwargs)
        if session := run.end(None, paused=bool(result.interruptions)):
            await session.answer_async()
        return result

    def run_sync(self, starting_agent: Agent[Any], input: Any, **kwargs: Any) -> RunResult:
        """As `Runner.run_sync`. Raises `RunAborted` when the controller stops the run."""
        with self._controlling(input, kwargs) as run:
            result = Runner.run_sync(starting_agent, input, **kwargs)
        if session := run.end(None, paused=bool(result.interruptions)):
            # On the loop that the run used, to which the client behind `ask` may be bound.
            asyncio.get_event_loop().run_until_complete(session.answer_async())
        return result

    def run_streamed(
        self, starting_agent: Agent[Any], input: Any, **kwargs: Any
    ) -> RunResultStreaming:
        """As `Runner.run_streamed`. The stream raises `RunAborted`."""
        with self._controlling(input, kwargs) as run:
            result = Runner.run_streamed(starting_agent, input, **kwargs)

        def end(_: object) -> None:
            failed = result.final_output is None
            if session := run.end("aborted" if failed else None, bool(result.interruptions)):
                answering = asyncio.create_task(session.answer_async())
                self._answering.add(answering)
                answering.add_done_callback(self._answering.discard)

        if result.run_loop_task:
            result.run_loop_task.add_done_callback(end)
        return result

    @contextmanager
    def _controlling(self, input: Any, kwargs: dict[str, Any]) -> Iterator[Run]:
        context = kwargs.get("context")
        if context is None and isinstance(input, RunState) and input._context:
            context = input._context.context
        run = Run(self._setup, context, self._stored)
        run.will_be_stored = bool(kwargs.get("auto_previous_response_id"))
        token = current.set(run)
        try:
            yield run
        except BaseException:
            run.end("aborted")
            raise
        finally:
            current.reset(token)
