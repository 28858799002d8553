import json
import subprocess
import sys

import litellm.cost_calculator  # noqa: F401 - mini-swe-agent needs it, and LiteLLM does not load it
import pytest
import yaml
from minisweagent.config import builtin_config_dir
from minisweagent.environments.local import LocalEnvironment
from minisweagent.models.litellm_model import LitellmModel
from scripts import LOG
from testbed import Call, Reply

from economizer import FileStore
from economizer.mini_swe_agent import EconomizerAgent

SHIPPED = yaml.safe_load((builtin_config_dir / "mini.yaml").read_text())
SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"


def agent(env, options):
    model = LitellmModel(model_name="openai/gpt-4.1", **SHIPPED["model"])
    return EconomizerAgent(model, env, economizer=options, **SHIPPED["agent"])


def commands(*each):
    def script(_):
        for command in each:
            yield Reply.call("bash", {"command": command}) if command else Reply("No call.")

    return script


def test_the_submission_is_never_shaped(provider, options, tmp_path):
    (tmp_path / "patch.txt").write_text(LOG)
    provider.play(commands("cat patch.txt", "cat ./patch.txt", f"{SUBMIT} && cat patch.txt"))
    result = agent(LocalEnvironment(cwd=str(tmp_path)), options).run("Fix it.")
    assert len(provider.requests[-1].news) < len(LOG) / 4
    assert (result["exit_status"], result["submission"]) == ("Submitted", LOG)


def test_no_output_refers_to_lines_that_the_template_cut(provider, options, tmp_path):
    lines = [f"def function_{n}(value): return value * {n}\n" for n in range(330)]
    (tmp_path / "a.py").write_text("".join(lines))
    provider.play(commands("cat a.py", "sed -n 140,190p a.py", SUBMIT))
    agent(LocalEnvironment(cwd=str(tmp_path)), options).run("Fix it.")
    assert "function_165(" in provider.requests[-1].text


def test_a_reply_without_a_command_is_billed(provider, options, traces):
    provider.play(commands(None, SUBMIT))
    agent(LocalEnvironment(), options | {"prices": {"output": 6, "cache_read": 0.1}}).run("Fix it.")
    assert traces[0].ledger.spent == pytest.approx(provider.cost)


def test_containers_with_other_repositories_have_other_states(provider, tmp_path, monkeypatch):
    class Container:
        def __init__(self, name):
            self.inside = LocalEnvironment(cwd=str(tmp_path / name))
            self.config = self.inside.config.model_copy(update={"cwd": "/testbed"})
            subprocess.run(["git", "init", "-q", tmp_path / name], check=True)
            commit = (
                f"git -c user.name=T -c user.email=t@example.com commit --allow-empty -m {name}"
            )
            self.inside.execute({"command": commit})

        def __getattr__(self, name):
            return getattr(self.inside, name)

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    provider.play(lambda _: Reply.call("bash", {"command": SUBMIT}))
    one, other = Container("one"), Container("other")
    log = tmp_path / "log.jsonl"
    for container in (one, one, other):
        agent(container, {"log": log}).run("Fix it.")
    first, second, third = (json.loads(line)["repo"] for line in log.read_text().splitlines())
    assert first == second != third
    states = [FileStore(path=path).load() for path in tmp_path.glob("state/**/*.json")]
    assert sorted(state.status().tasks for state in states) == [1, 2]


def test_the_command_takes_the_class_and_still_asks_first(provider, tmp_path, monkeypatch):
    monkeypatch.setenv("MSWEA_CONFIGURED", "true")
    monkeypatch.setenv("MSWEA_COST_TRACKING", "ignore_errors")
    FileStore(tmp_path, "mini-swe-agent").update(lambda state: state.add_skill("Use tabs."))
    provider.play(commands("touch refused", SUBMIT))
    mini = [sys.executable, "-m", "minisweagent.run.mini", "-m", "openai/gpt-4.1", "-t", "Fix it."]
    mini += ["--agent-class", "economizer.mini_interactive.Agent"]
    answers = "no\n\n"
    subprocess.run(
        [*mini, "--exit-immediately"], cwd=tmp_path, input=answers, text=True, check=True
    )
    assert "Use tabs." in provider.requests[0].system
    assert not (tmp_path / "refused").exists()
    assert FileStore(tmp_path, "mini-swe-agent").load().status().tasks == 1


def test_the_template_does_not_cut_the_record_of_a_fold(provider, options, tmp_path):
    def reads(request):
        while "[Folded" not in request.text:
            turn = request.turn
            lines = (f"def f_{turn}_{n}(value): return value * {n}\n" for n in range(200))
            (tmp_path / f"{turn}.py").write_text("".join(lines))
            call = Call("bash", {"command": f"cat {turn}.py"})
            request = yield Reply(f"Thought {turn}: " + "so far, so good. " * 80, [call])
        yield Reply.call("bash", {"command": SUBMIT})

    provider.play(reads)
    agent(LocalEnvironment(cwd=str(tmp_path)), options | {"window": 70_000}).run("Fix it.")
    last = provider.requests[-1]
    assert all(f"Thought {turn}:" in last.text for turn in range(len(provider.requests) - 1))
