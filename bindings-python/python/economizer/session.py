"""One conversation under the controller: all that the adapters share."""

import json
import logging
import os
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypedDict

from ._answers import answer_requests, answer_requests_async
from ._native import Controller, Run, Trace, _root_and_label
from ._plain import plain
from ._store import FileStore
from ._task_log import TaskLog
from .types import Answered, Config, Host, Learned, Outcome, OwnTool, Policy, Prices, Request

logger = logging.getLogger("economizer")


class Store(Protocol):
    """Where S is kept. These are a `Controller`'s own methods, so one is a store in memory."""

    def begin(
        self,
        id: str,
        *,
        prompt: str,
        tools: list[object],
        host: Host,
        prices: Prices | Mapping[str, object] | None,
        root: str,
        window: int | None,
    ) -> Run: ...

    def learn(self, trace: Trace) -> Learned: ...

    def requests(self) -> list[Request]: ...

    def answer(self, id: str, text: str, usage: object = None) -> Answered: ...


class Options(TypedDict, total=False):
    """What every adapter takes. All of it is optional."""

    store: Store
    """By default, a `FileStore` for the repository at `root` and this kind of agent."""
    config: Config | Mapping[str, object]
    """Settings for the default store."""
    root: str | os.PathLike[str]
    """A folder in the checkout. By default, the current folder."""
    prices: Prices | Mapping[str, object]
    """The model's prices."""
    window: int
    """The model's context window, in tokens."""
    ask: Callable[[Request], Any]
    """Answers the controller's requests, as for `answer_requests`."""
    grade: Callable[[], Outcome]
    """Says how a run went once the agent has stopped by itself. Without it, that is unknown."""
    on_finish: Callable[[Trace], object]
    """Is given each finished run, with its outcome and ledger."""
    log: str | os.PathLike[str]
    """A task log to append each run to, for `economizer replay`."""


def settle(agent: str, options: Options) -> Options:
    """Fills in the root and the store. A mistake in the options is raised here, before any run."""
    for name in options.keys() - Options.__optional_keys__:
        raise TypeError(f"there is no option {name!r}")
    Controller().begin("", prices=options.get("prices"), window=options.get("window"))
    settled = options.copy()
    settled["root"] = Path(options.get("root", "")).absolute()
    if "store" not in options:
        settled["store"] = FileStore(settled["root"], agent, config=settled.pop("config", None))
    elif "config" in options:
        raise TypeError("`config` is for the default store; configure your own store itself")
    return settled


class Routed(NamedTuple):
    """A call as it is to be run and observed."""

    tool: str
    input: Any
    reply: str | None = None
    """The output, where the controller gives it and no tool is to be run."""
    is_error: bool = False


class Session:
    """A run, with its store, its originals and its log.

    No method raises for a fault in the controller or the store. The first fault is logged, and the
    agent gets what it would have got without the controller.
    """

    def __init__(self, agent: str, options: Options) -> None:
        self._options = settle(agent, options)
        self._agent = agent
        self._failed = False
        self._run: Run | None = None
        self._log: TaskLog | None = None
        self._definitions: dict[str, object] = {}
        self._originals: dict[str, str] = {}
        self._notes: list[str] = []
        self._policy: Policy | None = None
        self.aborted: str | None = None
        """Why the run must stop, once it must."""
        self.outcome: Outcome | None = None
        """How the run ended, once it has."""

    def begin(
        self,
        prompt: str,
        tools: Mapping[str, object],
        host: Host,
        model: str | None = None,
        repo: str | None = None,
    ) -> None:
        """Starts the run. `tools` holds each tool's definition, by name.

        `model` and `repo` are for the task log. By default the repository has its folder's name.
        """
        options, id = self._options, uuid.uuid4().hex
        (root, label), window = _root_and_label(options["root"]), options.get("window")
        self._definitions = dict(tools)
        with self.contained():
            self._run = options["store"].begin(
                id,
                prompt=prompt,
                tools=list(tools.values()),
                host=host,
                prices=options.get("prices"),
                root=root,
                window=window,
            )
        if "log" in options:
            task = {"id": id, "repo": repo or label, "root": root, "prompt": prompt}
            agent = {"harness": self._agent, "model": model, "window": window}
            self._log = TaskLog({**task, **agent, "turns": []})

    def prompt(self, text: str) -> None:
        """Carries on with a new message from the user, even after `finish`."""
        self.aborted, self.outcome, self._notes = None, None, []
        if self._log:
            self._log.before_next_turn(prompt=text)
        with self.contained():
            if self._run:
                self._run.prompt(text)

    @property
    def policy(self) -> Policy | None:
        """The policy, fixed when first read. There is none if the run could not begin."""
        with self.contained():
            if self._run and not self._policy:
                self._policy = self._run.policy
        return self._policy

    @property
    def masked(self) -> set[str]:
        """The tools not to send."""
        return {masked.tool for masked in self.policy.masked} if self.policy else set()

    @property
    def own_tools(self) -> list[OwnTool]:
        """The controller's tools, to send after the host's."""
        return self.policy.own_tools if self.policy else []

    def system(self, text: str) -> str:
        """The system prompt to send."""
        prefix = self.policy.prefix if self.policy else ""
        return f"{text}\n\n{prefix}" if text and prefix else text or prefix

    def prepare(self) -> str | None:
        """Call before each request. Append what it gives after the batch's results."""
        with self.contained():
            if self._run and (plan := self._run.prepare(time.time()).append):
                self._notes.append(plan)
        notes, self._notes = self._notes, []
        return "\n\n".join(dict.fromkeys(notes)) or None

    def turn(self, usage: object, text: str = "") -> None:
        """Records a response of the model."""
        now = time.time()
        self.outcome = None  # A host may retry after an error that seemed to end the run.
        with self.contained():
            if self._run:
                self._run.turn(usage=usage, at=now)
            if self._log:
                self._log.turn(now, text, usage)

    def route(self, tool: str, input: Any) -> Routed:
        """Says what to run for a call of the model's, or gives its output."""
        with self.contained():
            route = self._run.route(tool, input) if self._run else None
            if route is None or route.kind == "direct":
                return Routed(tool, input)
            if route.kind == "dispatch":
                return Routed(route.tool, route.input)
            if route.kind == "describe":
                found = [self._definitions[name] for name in route.tools]
                return Routed(tool, input, json.dumps(found, ensure_ascii=False, default=plain))
            if route.kind == "reply":
                return Routed(tool, input, route.text)
            if route.id in self._originals:
                return Routed(tool, input, self._originals[route.id])
            return Routed(tool, input, f"No output is kept under {route.id}.", is_error=True)
        return Routed(tool, input)

    def observe(
        self, call: Routed, output: str, exit_code: int | None = None, is_error: bool = False
    ) -> str:
        """Records a call's output, and gives the text to send in its place."""
        sent, is_error = output, is_error or call.is_error
        with self.contained():
            if self._run:
                step = self._run.observe(
                    call.tool, call.input, output, exit_code=exit_code, is_error=is_error
                )
                sent = step.output if step.cuts else output
                if step.original:
                    self._originals[step.original] = output
                if step.overwrite and step.overwrite.message:
                    self._notes.append(step.overwrite.message)
                if step.action.kind == "abort":
                    self.aborted = step.action.message
                elif step.action.kind == "redirect":
                    self._notes.append(step.action.message)
            if self._log:
                self._log.call(call.tool, call.input, sent, exit_code, is_error)
        return sent

    def compacted(self) -> None:
        """Says that the host has dropped or changed some of what was sent."""
        if self._log:
            self._log.before_next_turn(compacted=True)
        with self.contained():
            if self._run:
                self._run.compacted()

    def answer(self) -> None:
        """Answers open requests with `ask`: the run's, or after `finish` the store's."""
        with self.contained():
            if self._run and (ask := self._options.get("ask")):
                answer_requests(self._options["store"] if self.outcome else self._run, ask)

    async def answer_async(self) -> None:
        """Like `answer`, where `ask` may be a coroutine function."""
        with self.contained():
            if self._run and (ask := self._options.get("ask")):
                asker = self._options["store"] if self.outcome else self._run
                await answer_requests_async(asker, ask)

    def finish(self, outcome: Outcome | None = None) -> Outcome:
        """Ends the run and learns from it, once. With no `outcome` the agent stopped by itself."""
        if self.outcome:
            return self.outcome
        self.outcome = "aborted" if self.aborted else outcome or "unknown"
        with self.contained():
            if not (self.aborted or outcome) and (grade := self._options.get("grade")):
                # The core refuses a grade that is no outcome, which then stays unknown.
                self.outcome = Controller().begin("").finish(grade()).outcome
        with self.contained():
            if self._run:
                trace = self._run.finish(self.outcome)
                with self.contained():
                    self._options["store"].learn(trace)
                if on_finish := self._options.get("on_finish"):
                    on_finish(trace)
        with self.contained():
            if self._log and "log" in self._options:
                loaded = [
                    tool for name, tool in self._definitions.items() if name not in self.masked
                ]
                self._log.append_to(self._options["log"], self.outcome, [*loaded, *self.own_tools])
        return self.outcome

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self.finish("aborted" if error else None)

    def save(self) -> dict[str, Any]:
        """The conversation so far as plain values, for a host that checkpoints."""
        with self.contained():
            return {
                "run": self._run.save() if self._run else None,
                "log": self._log.save() if self._log else None,
                "definitions": self._definitions,
                "originals": dict(self._originals),
                "notes": list(self._notes),
                "aborted": self.aborted,
                "failed": self._failed,
            }
        return {}

    def restore(self, saved: Mapping[str, Any]) -> None:
        """Continues from what `save` gave, in place of `begin`."""
        with self.contained():
            self._failed, self.aborted = saved["failed"], saved["aborted"]
            self._definitions, self._notes = saved["definitions"], list(saved["notes"])
            self._originals = dict(saved["originals"])
            self._log = TaskLog.load(saved["log"]) if saved["log"] else None
            self._run = Run.load(saved["run"]) if saved["run"] else None

    @contextmanager
    def contained(self) -> Iterator[None]:
        """Keeps an error inside the block from reaching the agent."""
        try:
            yield
        except Exception:
            if not self._failed:
                logger.exception("The controller failed, and the agent carries on without it")
            self._failed = True
