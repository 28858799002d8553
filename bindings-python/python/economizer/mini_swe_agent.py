"""mini-swe-agent: `EconomizerAgent(model, env, ...)` in place of `DefaultAgent`."""

from typing import Any

from minisweagent import Environment, Model
from minisweagent.agents.default import DefaultAgent
from minisweagent.environments.local import LocalEnvironment
from minisweagent.exceptions import FormatError, InterruptAgentFlow
from minisweagent.models.utils.actions_toolcall import BASH_TOOL

from ._store import FileStore
from ._view import text_of
from .session import Options, Session, settle
from .types import Host

AGENT = "mini-swe-agent"
ABORTED = "EconomizerAborted"
"""The exit status of a run that the controller stopped."""

# The model's one tool is fixed, so recall is a command, which never reaches the shell.
HOST = Host(recall=True, recall_command="economizer recall", report_compaction=True)

_PROBE_CHARS = 1_000_000
_CHARS_PER_TOKEN = 4


class EconomizerAgent(DefaultAgent):
    """The default agent under the controller. `economizer` holds the adapter's options.

    To keep another agent's behaviour, derive from both: `class Mine(EconomizerAgent, Theirs)`.
    """

    def __init__(
        self, model: Model, env: Environment, *, economizer: Options | None = None, **kwargs: Any
    ) -> None:
        super().__init__(model, env, **kwargs)
        options = (economizer or {}).copy()
        contained = not isinstance(env, LocalEnvironment) and "root" not in options
        self._repo = _first_commit(env) if contained else None
        if contained and "store" not in options:
            agent = f"{AGENT}-{self._repo}" if self._repo else AGENT
            options["store"] = FileStore(".", agent, config=options.pop("config", None))
        if cwd := getattr(env.config, "cwd", None):
            options.setdefault("root", cwd)
        self._options = settle(AGENT, options)
        self._session = Session(AGENT, self._options)

    def run(self, task: str = "", **kwargs: Any) -> dict[str, Any]:
        session = self._session = Session(AGENT, self._options)
        with session.contained():
            host = HOST.replace(output_limit=self._limit())
            session.begin(task, {"bash": BASH_TOOL}, host, self.model.config.model_name, self._repo)
        env, self.env = self.env, _Observed(self.env, session)
        try:
            with session:
                result: dict[str, Any] = super().run(task, **kwargs)
                session.finish(None if result.get("exit_status") == "Submitted" else "aborted")
        finally:
            self.env = env
        session.answer()
        return result

    def query(self) -> dict[str, Any]:
        session = self._session
        session.answer()
        if session.aborted:
            extra = {"exit_status": ABORTED, "submission": ""}
            raise InterruptAgentFlow({"role": "exit", "content": session.aborted, "extra": extra})
        if len(self.messages) == 2:
            system = session.system(self._render_template(self.config.system_template))
            self.messages[0] = self.model.format_message(role="system", content=system)
        if note := session.prepare():
            self.add_messages(self.model.format_message(role="user", content=note))
        try:
            message: dict[str, Any] = super().query()
        except FormatError as error:  # The response was billed all the same.
            self._turn(error.messages[0], text="")
            raise
        self._turn(message, text_of(message.get("content") or ""))
        return message

    def _turn(self, message: dict[str, Any], text: str) -> None:
        response = message.get("extra", {}).get("response", message)
        self._session.turn(response.get("usage") if isinstance(response, dict) else None, text)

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


class _Observed:
    """An environment whose outputs pass through the controller.

    The environment raises the final submission before it returns, so that is never shaped.
    """

    def __init__(self, env: Environment, session: Session) -> None:
        self._env = env
        self._session = session

    def __getattr__(self, name: str) -> Any:
        return getattr(self._env, name)

    def execute(self, action: dict[str, Any], *args: Any, **kwargs: Any) -> dict[str, Any]:
        call = self._session.route("bash", {"command": action.get("command", "")})
        result: dict[str, Any]
        if call.reply is None:
            result = self._env.execute(action, *args, **kwargs)
        else:
            result = {"output": call.reply, "returncode": int(call.is_error), "exception_info": ""}
        sent = self._session.observe(call, result["output"], result["returncode"])
        return result | {"output": sent}
