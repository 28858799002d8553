"""mini-swe-agent: `EconomizerAgent(model, env, ...)` in place of `DefaultAgent`."""

from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from minisweagent import Environment, Model
from minisweagent.agents.default import DefaultAgent
from minisweagent.environments.local import LocalEnvironment
from minisweagent.exceptions import FormatError, InterruptAgentFlow
from minisweagent.models.litellm_model import LitellmModel
from minisweagent.models.utils.actions_toolcall import BASH_TOOL

from ._relay import Relay, Rewording, attachments_of, litellm_markers, text_of
from ._store import FileStore, RedisStore
from .session import Details, Options, Session, Setup, with_prefix
from .types import Host, OutputChange

AGENT = "mini-swe-agent"
ABORTED = "EconomizerAborted"
"""The exit status of a run that the controller stopped."""

# The model's one tool is fixed, so recall is a command, which never reaches the shell.
HOST = Host(recall=True, recall_command="economizer recall", report_compaction=True)

_PROBE_CHARS = 1_000_000
_CHARS_PER_TOKEN = 4
_RECORD = "[Folded to save space"
"""How the record of a fold begins."""

Item = dict[str, Any]


class EconomizerAgent(DefaultAgent):
    """The default agent under the controller. `economizer` holds the adapter's options.

    To keep another agent's behaviour, derive from both: `class Mine(EconomizerAgent, Theirs)`.
    """

    def __init__(
        self, model: Model, env: Environment, *, economizer: Options | None = None, **kwargs: Any
    ) -> None:
        super().__init__(model, env, **kwargs)
        options: Options = {"single_user": True, **(economizer or {})}
        contained = not isinstance(env, LocalEnvironment) and "root" not in options
        repo, store = _first_commit(env) if contained else None, options.get("store")
        if contained and isinstance(store, str | None):
            place = (".", f"{AGENT}-{repo}" if repo else AGENT)
            config = options.pop("config", None)
            options["store"] = (
                RedisStore(store, *place, config=config)
                if store
                else FileStore(*place, config=config)
            )
        if cwd := getattr(env.config, "cwd", None):
            options.setdefault("root", cwd)
        self._setup, self._repo = Setup(AGENT, options, HOST, repo), repo

    def run(self, task: str = "", **kwargs: Any) -> dict[str, Any]:
        self.extra_template_vars |= {"task": task, **kwargs}
        model, env, controlled = self.model, self.env, self._controlled_model(task)
        session = controlled.session
        self.model, self.env = controlled, _Environment(session, env)
        try:
            with session:
                result: dict[str, Any] = super().run(task, **kwargs)
                session.finish(None if result.get("exit_status") == "Submitted" else "aborted")
        finally:
            self.model, self.env = model, env
        session.answer()
        return result

    def _controlled_model(self, task: str) -> "_Model":
        host = HOST.replace(output_limit=self._limit())
        setup = Setup(AGENT, self._setup.options, host, self._repo)
        return _Model(Session(setup, context=task), self)

    def _limit(self) -> int | None:
        """The most tokens of one output that the observation template lets through."""
        action = {"command": "", "tool_call_id": ""}
        output = {"output": "0" * _PROBE_CHARS, "returncode": 0, "exception_info": ""}
        [sent] = self.model.format_observation_messages(
            {"extra": {"actions": [action]}}, [output], self.get_template_vars()
        )
        shown = str(sent.get("content") or sent.get("output")).count("0")
        return shown // _CHARS_PER_TOKEN if shown < _PROBE_CHARS else None


def _first_commit(env: Environment) -> str | None:
    """Containers hold different repositories at one path, so the first commit tells them apart."""
    found = env.execute({"command": "git rev-list --max-parents=0 HEAD"})
    commits = found["output"].split() if found["returncode"] == 0 else []
    return commits[-1] if commits else None


class _Model(Relay[Item]):
    """The agent's model, which is sent the edited history. The trajectory keeps whole outputs."""

    def __init__(self, session: Session, agent: DefaultAgent) -> None:
        super().__init__(session)
        self._model: Any = agent.model
        self._template_vars = agent.get_template_vars

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def query(self, messages: list[Item], **kwargs: Any) -> Item:
        system, config = text_of(messages[0]["content"]), self._model.config
        details: Details = {"system": system, "model": config.model_name, "fixed_tools": True}
        if isinstance(self._model, LitellmModel) and "claude" in config.model_name:
            marked = config.set_cache_control or "cache_control" in repr(config.model_kwargs)
            details["lacks_cache_markers"] = not marked
        self.request(messages[1:], [BASH_TOOL], details)
        if self.edits.stop:
            extra = {"exit_status": ABORTED, "submission": ""}
            raise InterruptAgentFlow({"role": "exit", "content": self.edits.stop, "extra": extra})
        if self.edits.cache:
            in_parts = takewhile(_is_result_in_parts, reversed(self.sent()))
            kwargs |= litellm_markers(self.edits.cache, -1 - len(list(in_parts)))
        first = messages[0]
        if self.edits.prefix:
            first = self._model.format_message(
                role="system", content=with_prefix(system, self.edits.prefix)
            )
        try:
            reply: Item = self._model.query([first, *self.sent()], **kwargs)
        except FormatError as error:  # The response was billed all the same.
            self.session.response(_usage(error.messages[0]))
            raise
        self.session.response(_usage(reply), text_of(reply.get("content")))
        return reply

    def read(self, item: Item) -> Mapping[str, object]:
        extra, content = item.get("extra", {}), item.get("content")
        if "raw_output" in extra:  # The controller shapes an output before the template wraps it.
            id = item.get("tool_call_id") or item.get("call_id") or ""
            result = {"text": extra["raw_output"], "exit_code": extra["returncode"]}
            return {"role": "tool", "call_id": id, "attachments": attachments_of(content), **result}
        if "actions" in extra:
            calls = [
                {
                    "id": each.get("tool_call_id", ""),
                    "tool": "bash",
                    "input": {"command": each["command"]},
                }
                for each in extra["actions"]
            ]
            thinking = bool(item.get("thinking_blocks"))
            return {
                "role": "assistant",
                "text": text_of(content),
                "calls": calls,
                "thinking": thinking,
            }
        role = "system" if extra.get("interrupt_type") == "FormatError" else "user"
        return {"role": role, "text": text_of(content), "attachments": attachments_of(content)}

    def change(self, item: Item, change: Rewording) -> Item | None:
        if not isinstance(change, OutputChange):
            return {key: value for key, value in item.items() if key != "thinking_blocks"}
        if change.text.startswith(_RECORD):  # The template would cut it like a long output.
            return item | {"output" if "output" in item else "content": change.text}
        id = item.get("tool_call_id") or item.get("call_id")
        asked = {"extra": {"actions": [{"command": "", **({"tool_call_id": id} if id else {})}]}}
        output = item["extra"] | {"output": change.text, "extra": item["extra"]}
        [sent] = self._model.format_observation_messages(asked, [output], self._template_vars())
        return dict(sent)


def _is_result_in_parts(message: Item) -> bool:
    return message.get("role") == "tool" and isinstance(message.get("content"), list)


def _usage(message: Item) -> object:
    response = message.get("extra", {}).get("response", message)
    return response.get("usage") if isinstance(response, dict) else None


class _Environment:
    """The agent's environment, which is spared the recall command."""

    def __init__(self, session: Session, env: Environment) -> None:
        self._session, self._env = session, env

    def __getattr__(self, name: str) -> Any:
        return getattr(self._env, name)

    def execute(self, action: Item, *args: Any, **kwargs: Any) -> Item:
        if reply := self._session.route("bash", {"command": action.get("command", "")}).reply:
            return {"output": reply, "returncode": 0, "exception_info": ""}
        return dict(self._env.execute(action, *args, **kwargs))
