"""What is particular to the AI SDK and to Pi: later prompts, approvals, cancels and concurrency."""

import json
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import pytest
import stream
from hosts import DRIVERS, HOSTS, ROOT, node
from stream import BURIED, NEEDS_TOOL, RARE_TOOL, TASKS, TICKET, bash
from test_conformance import Site
from testbed import Call, Reply, Sandbox

from economizer import Controller, Host, Usage

pytestmark = pytest.mark.xdist_group("node-hosts")

PROMPTS = ["Run the tests.", "Which of them passed?"]
TESTS = "APP_ENV=test ./run-tests"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Gives a site whose state has a skill, masks tools and shapes outputs."""
    states = {}

    def train(name, sandbox):
        if name not in states:
            with closing(Sandbox(tmp_path_factory.mktemp(name))) as school:
                site = Site(HOSTS[name], school)
                site.run(TASKS[: NEEDS_TOOL - 1])
                states[name] = site.state.read_text()
        site = Site(HOSTS[name], sandbox)
        site.run(TASKS[:1], lambda _: Reply("Done."))
        site.state.write_text(states[name])
        return site

    return train


@pytest.fixture
def ai(trained, sandbox):
    site = trained("ai-sdk", sandbox)

    def run(case, script):
        site.host = replace(site.host, command=node("ai_cases.mjs", case))
        done = site.run(PROMPTS, script)
        assert "controller failed" not in done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def pi(trained, sandbox):
    return trained("pi", sandbox)


def recalls_on_the_second_prompt(request):
    request = yield bash(TESTS)
    assert BURIED not in request.text
    shaped = request
    yield Reply("They pass.", thinking="That is all.")
    request = yield next(stream.read_in_full(shaped))
    assert request.news.count("PASSED") == 140
    yield Reply("All of them.")


def assert_one_conversation(requests, count):
    assert len(requests) == count
    assert all(later.extends(earlier) for earlier, later in pairwise(requests))


@pytest.mark.parametrize("case", ["conversation", "chat"])
def test_ai_carries_a_conversation_on_in_a_later_call(ai, sandbox, case):
    assert ai(case, recalls_on_the_second_prompt)["outcomes"] == ["unknown"] * 2
    assert_one_conversation(sandbox.provider.requests, 4)


def test_ai_drops_thinking_that_was_written_under_another_prefix(ai, sandbox):
    ai("foreign", lambda request: Reply("Done.", thinking="Easy."))
    before, after = sandbox.provider.requests
    assert after.prefix != before.prefix
    assert "Done." in after.text


def test_ai_carries_nothing_over_to_the_same_words_under_another_store(ai, sandbox):
    ai("stranger", lambda _: Reply("Done."))
    assert ["APP_ENV" in request.system for request in sandbox.provider.requests] == [True, False]


def test_ai_asks_approval_for_a_masked_tool_by_its_own_name(ai, sandbox):
    def script(request):
        assert RARE_TOOL not in request.tools
        yield from stream.use_rare_tool(request)
        yield Reply("Done.")

    assert ai("approval", script) == {"result": RARE_TOOL, "outcomes": ["unknown"]}
    assert_one_conversation(sandbox.provider.requests, 3)
    assert TICKET in sandbox.provider.requests[-1].news


def test_ai_gives_calls_that_share_an_id_each_their_own_result(ai, sandbox):
    def script(_):
        for command in (TESTS, "echo second"):
            yield Reply(calls=[Call("bash", {"command": command}, "call_0")])
        yield Reply("Done.")

    ai("once", script)
    assert_one_conversation(sandbox.provider.requests, 3)
    assert "second" in sandbox.provider.requests[-1].news


def test_ai_learns_from_a_cancel_and_from_a_timeout(ai):
    assert ai("cancel", lambda _: bash("ls"))["outcomes"] == ["aborted"] * 3


def test_ai_keeps_calls_with_the_same_settings_apart(ai, sandbox):
    seen = ai("concurrent", lambda request: Reply("Done.") if request.turn else bash(TESTS))
    assert seen["outcomes"] == ["unknown"] * 3
    shaped = [request.news for request in sandbox.provider.requests if request.turn]
    assert shaped == [shaped[0]] * 3
    assert "140 passed" in shaped[0]


def test_ai_keeps_the_callers_callbacks_and_choice_of_tools(ai, sandbox):
    seen = ai("callbacks", lambda _: Reply("Done."))
    assert seen["result"] == ["prepareStep", "onStepStart", "onStepEnd", "onEnd"]
    [request] = sandbox.provider.requests
    assert "bash" in request.tools
    assert RARE_TOOL not in "".join(request.tools.values())
    assert "economizer" not in request.tools


def test_pi_carries_a_conversation_on_in_a_later_process(pi, sandbox):
    pi.host = replace(pi.host, command=[*pi.host.command, "--session-id", "kept"])
    assert pi.run(PROMPTS, recalls_on_the_second_prompt).stdout.split() == ["finished"] * 2
    assert_one_conversation(sandbox.provider.requests, 4)


def test_pi_gates_see_a_masked_tool_by_its_own_name(pi, sandbox):
    def script(request):
        assert RARE_TOOL not in request.tools
        yield from stream.use_rare_tool(request)
        yield Reply("Done.")

    pi.host = replace(pi.host, env={"BLOCKED_TOOL": RARE_TOOL})
    pi.run(PROMPTS[:1], script)
    assert sandbox.provider.requests[-1].news == "Not allowed."


def test_pi_runs_a_masked_tool_that_is_called_directly(pi, sandbox):
    def script(request):
        assert RARE_TOOL not in request.tools
        yield Reply.call(RARE_TOOL, {"query": "limit"})
        yield Reply("Done.")

    pi.run(PROMPTS[:1], script)
    assert TICKET in sandbox.provider.requests[-1].news


def test_pi_asks_for_the_cache_lifetime_that_is_advised(sandbox):
    site = Site(HOSTS["pi"], sandbox)
    site.run(TASKS[:1], lambda _: Reply("Done."))
    controller = Controller()
    for id in range(10):
        run = controller.begin(str(id), host=Host(set_cache_lifetime=True))
        for turn in range(5):
            run.turn(usage=Usage(cache_write=50_000 + turn), at=turn * 900)
        controller.learn(run.finish("success"))
    site.state.write_text(controller.save())
    site.run(TASKS[:1], lambda _: Reply("Done."))
    assert {item.cache_seconds for item in sandbox.provider.requests[0].items} == {0, 3600}


def test_pi_loads_the_installed_package_and_exits_with_an_error_on_an_abort(sandbox):
    site = Site(replace(HOSTS["pi"], env={"INSTALLED": "1"}), sandbox)
    command = node("../node_modules/.bin/pi")
    sandbox.run([*command, "install", ROOT], env={"PI_OFFLINE": "1"})
    site.run(TASKS[:1], lambda _: Reply("Done."))
    assert site.status().tasks == 1

    sandbox.provider.play(lambda _: bash("cat missing.txt"))
    options = ["--offline", "--model", "anthropic/claude-sonnet-4-6", "--print", "Read it."]
    done = sandbox.run([*command, *options], cwd=site.repository, check=False)
    assert done.returncode == 1
    assert "cat missing.txt" in done.stderr


def test_the_adapters_keep_their_frameworks_types(sandbox):
    flags = ["--strict", "--noEmit", "--skipLibCheck", "--module", "node20", "--types", "node"]
    sandbox.run(
        node(ROOT / "node_modules/typescript/bin/tsc", *flags, DRIVERS / "typed.mts"), cwd=ROOT
    )
