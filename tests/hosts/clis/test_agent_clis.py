"""The hooks in the real agents. The model is scripted, so this proves wiring, and no saving."""

import json
import os
import re
from itertools import pairwise
from pathlib import Path

import pytest
from agent_clis import Claude, Codex, Copilot
from testbed import Reply

PACKAGES = os.environ.get("AGENT_CLIS")
pytestmark = pytest.mark.skipif(not PACKAGES, reason=".ci/agent-clis installs the agents")

SKILL = "`ack` is not installed"
REDIRECT = "materially different hypothesis"
FILES = {
    "notes.txt": "Hello\n",
    "check": "#!/bin/sh\necho 'error: the schema is out of date'; exit 1\n",
    "quiet": "#!/bin/sh\nexit 3\n",
    "pytest": '#!/bin/sh\nfor n in $(seq 300); do echo "tests/test_app.py::test_$n PASSED"; done\n'
    "echo '300 passed in 0.31s'\n",
}


@pytest.fixture
def agent(request, sandbox):
    return request.param(sandbox, Path(PACKAGES), FILES)


def for_agents(*kinds):
    return pytest.mark.parametrize("agent", kinds, indirect=True)


def runs(agent, *commands):
    def script(_):
        for command in commands:
            yield Reply(calls=[agent.shell(command)], thinking="Next.")

    return script


def chore(agent):
    """A model that tries a missing program unless it is told not to."""

    def script(request):
        wasted = [] if SKILL in request.text else ["ack Hello"]
        yield from runs(agent, *wasted, "sed -n 1p notes.txt")(request)

    return script


def schema_chars(request):
    return sum(map(len, request.tools.values()))


def assert_appends(requests):
    assert all(later.extends(earlier) for earlier, later in pairwise(requests))


@for_agents(Claude, Codex, Copilot)
def test_a_stream_of_tasks(agent):
    tasks, bill = [], 0
    for number in range(1, 7):
        tasks.append(agent.task(chore(agent), f"Do chore {number}."))
        bill += agent.provider.cost
        assert_appends(tasks[-1])

    assert [SKILL in requests[0].text for requests in tasks] == [False] * 4 + [True] * 2
    whole = schema_chars(tasks[0][0])
    shrank = [schema_chars(requests[0]) < whole - 4000 for requests in tasks]
    # The fifth task is a re-audit. Copilot CLI has no setting that masks.
    masks = agent.name != "copilot"
    assert shrank == [False, False, False, masks, False, masks]

    status = agent.status()
    assert status["tasks"] == 6
    assert status["ledger"]["spent"] == pytest.approx(bill, rel=0.001)
    assert (status["ledger"]["tools"]["saved"] > 0) == masks
    replay = json.loads(
        agent.economizer("replay", agent.sandbox.home / agent.transcripts, "--json")
    )
    assert replay["tasks"] == 6
    # Replay sizes a reply by its text where that is more than was recorded.
    assert replay["baseline"] == pytest.approx(bill, rel=0.03)
    [state] = agent.sandbox.home.glob(f".local/state/**/{agent.name}.json")
    relearned = agent.economizer("learn", agent.sandbox.home / agent.transcripts, "--state", state)
    assert relearned == "0 new, 0 resumed, 6 already learned\n"

    git_status = ["git", "status", "--porcelain"]
    assert agent.sandbox.run(git_status, cwd=agent.root).stdout == ""
    agent.economizer("uninstall", agent.name)
    assert agent.sandbox.run([*git_status, "--ignored"], cwd=agent.root).stdout == ""
    [first, *_] = agent.task(chore(agent))
    assert SKILL not in first.text
    assert schema_chars(first) == whole


@for_agents(Claude, Codex)
def test_a_mask_spares_a_warm_conversation_and_keep_lifts_it(agent):
    for _ in range(3):
        before = agent.task(chore(agent))
    resumed = agent.task(runs(agent), "One more thing.", resume=True)
    assert_appends(before + resumed)
    assert agent.status()["tasks"] == 3

    [masked] = agent.task(runs(agent))
    tool, name = (
        ("Agent",) * 2 if agent.name == "claude" else ("collaboration.spawn_agent", "agents")
    )
    assert tool not in masked.tools
    agent.task(runs(agent))
    agent.economizer("keep", name)
    [kept] = agent.task(runs(agent))
    assert tool in kept.tools
    assert schema_chars(masked) < schema_chars(kept) <= schema_chars(before[0])


@for_agents(Claude)
def test_a_fork_keeps_its_cache(agent):
    for _ in range(3):
        before = agent.task(chore(agent))
    resumed = agent.task(runs(agent), "One more thing.", resume=True, options=["--fork-session"])
    assert_appends(before + resumed)


@for_agents(Codex)
def test_an_older_model_keeps_its_cache(agent):
    before = agent.task(runs(agent), options=["-m", "gpt-5.4"])
    thread = re.search(r"session id: (\S+)", agent.ended.stderr)[1]
    for _ in range(5):
        agent.task(chore(agent))
        assert not (agent.root / ".codex/config.toml").exists()
    agent.provider.play(runs(agent))
    command = [*agent.command("resume", resume=False), thread, "One more thing.", "-m", "gpt-5.4"]
    agent.sandbox.run(command, cwd=agent.root)
    assert_appends(before + agent.provider.requests)


@for_agents(Claude)
def test_no_single_mask_enlarges_the_request(agent):
    def tokens(*options):
        agent.task(runs(agent), options=options)
        return agent.provider.exchanges[0].usage.prompt

    whole = tokens()
    tools = [tool["name"] for tool in agent.status()["tools"]]
    agent.economizer("uninstall", "claude")
    assert len(tools) >= 5
    assert [tool for tool in tools if tokens("--disallowedTools", tool) >= whole] == []


@for_agents(Claude, Copilot)
def test_an_output_is_shaped_and_recalled(agent):
    def script(request):
        request = yield Reply(calls=[agent.shell("./pytest -v")])
        shaped = request.results[-1].text
        assert "300 passed" in shaped
        assert "test_150 " not in shaped
        request = yield Reply(
            calls=[agent.shell(re.search("`(economizer recall .*?)`", shaped)[1])]
        )
        assert request.results[-1].text.count("PASSED") == 300

    agent.permissions = ["--allow-tool", "shell(./pytest)"]
    assert len(agent.task(script)) == 3
    assert agent.status()["ledger"]["shaping"]["saved"] > 0


@for_agents(Claude, Codex, Copilot)
@pytest.mark.parametrize("command", ["./check", "./quiet"])
def test_a_loop_is_redirected_and_then_stopped(agent, command):
    requests = agent.task(runs(agent, *[command] * 24))
    assert_appends(requests)
    assert sum(REDIRECT in request.news for request in requests) == 1
    # No hook can stop Codex.
    assert (len(requests) < 24) == (agent.name != "codex")
    assert agent.status()["tasks"] == 1


@for_agents(Claude, Copilot)
def test_a_person_is_told_and_the_run_goes_on(agent):
    def script(request):
        working = request.tools and request.turn < 16
        return Reply(calls=[agent.shell("./check")]) if working else Reply("Finished.")

    agent.provider.play(script)
    assert agent.shows("The agent seems stuck", "Finished.")


@for_agents(Claude, Codex, Copilot)
def test_damaged_state_leaves_the_agent_working(agent):
    agent.task(chore(agent))
    [state] = agent.sandbox.home.glob(f".local/state/economizer/*/{agent.name}.json")
    state.write_text("{")
    assert "Hello" in agent.task(chore(agent))[-1].news
    assert state.read_text() == "{"


@for_agents(Copilot)
def test_copilot_does_not_feed_the_hooks_of_claude_code(agent):
    agent.economizer("install", "claude")
    agent.task(chore(agent))
    for name, tasks in [("copilot", 1), ("claude", 0)]:
        assert json.loads(agent.economizer("status", "--json", "--agent", name))["tasks"] == tasks
