import asyncio
import re
import shutil
from itertools import pairwise

import pytest
from agents import (
    Agent,
    MaxTurnsExceeded,
    ModelSettings,
    MultiProvider,
    OpenAIChatCompletionsModel,
    RunConfig,
    Runner,
    RunState,
    SQLiteSession,
    ToolOutputImage,
    ToolOutputText,
    function_tool,
    set_tracing_disabled,
)
from agents.extensions.models.litellm_model import LitellmModel
from openai import AsyncOpenAI
from scripts import DEPLOY, LOG, deploys, is_stuck, never_stops, runs_tests
from testbed import Call, Reply

from economizer import FileStore
from economizer.openai_agents import EconomizerRunner, RunAborted

set_tracing_disabled(True)


@function_tool
def bash(command: str) -> str:
    """Runs a command."""
    return LOG if "pytest" in command else command


@function_tool(description_override=DEPLOY, needs_approval=True)
def deploy(where: str) -> str:
    return f"deployed to {where}"


AGENT = Agent("engineer", instructions="Work.", tools=[bash, deploy], model="gpt-5")
PRICES = {"output": 6, "cache_read": 0.1, "cache_write": 1.25}
"""The scripted provider's."""


def test_a_masked_tool_still_waits_for_approval(provider, options, traces):
    provider.play(deploys)
    runner = EconomizerRunner(**options)
    paused = runner.run_sync(AGENT, "Ship it.")
    [interruption] = paused.interruptions
    assert (interruption.name, traces) == ("deploy", [])

    state = paused.to_state()
    state.approve(interruption)
    runner.run_sync(AGENT, state)
    assert provider.requests[1].news == "deployed to prod"
    assert provider.requests[1].extends(provider.requests[0])
    assert len(traces) == 1


@pytest.mark.parametrize("memory", ["list", "session", "server"])
def test_a_conversation_is_one_run(provider, options, store, memory):
    provider.play(runs_tests)
    runner = EconomizerRunner(**options)
    settings = {
        "list": {},
        "session": {"session": SQLiteSession("1")},
        "server": {"auto_previous_response_id": True},
    }[memory]
    first = runner.run_sync(AGENT, "Fix it.", **settings)
    store.add_skill("Use spaces.")
    history = first.to_input_list() if memory == "list" else []
    if memory == "server":
        settings["previous_response_id"] = first.last_response_id
    runner.run_sync(first.last_agent, [*history, {"role": "user", "content": "More."}], **settings)
    assert len(provider.requests) == 4
    assert all(later.extends(earlier) for earlier, later in pairwise(provider.requests))
    assert len(provider.requests[1].news) < len(LOG) / 4
    assert store.status().tasks == 4


def test_claudes_thinking_is_left_out_of_a_history_that_it_does_not_know(
    provider, options, tmp_path
):
    options["single_user"] = True  # Its conversations are then kept in files.
    provider.play(runs_tests)
    model = LitellmModel("anthropic/claude-sonnet-4-5", provider.url)
    agent = AGENT.clone(model=model, model_settings=ModelSettings(reasoning={"effort": "low"}))
    history = EconomizerRunner(**options).run_sync(agent, "Fix it.").to_input_list()
    options["store"].add_skill("Use spaces.")
    shutil.rmtree(tmp_path / "state")
    EconomizerRunner(**options).run_sync(agent, [*history, {"role": "user", "content": "More."}])
    thoughts = [sum(item.kind == "thinking" for item in r.items) for r in provider.requests]
    assert thoughts == [0, 1, 0, 1]


def test_it_changes_no_setting_of_the_request(provider, options):
    Runner.run_sync(AGENT, "Fix it.")
    EconomizerRunner(**options).run_sync(AGENT, "Fix it.")
    plain, controlled = (request.body for request in provider.requests)
    assert plain.keys() == controlled.keys()
    changed = {key for key in plain if plain[key] != controlled[key]}
    assert changed <= {"instructions", "tools", "prompt_cache_key"}
    assert AGENT.tools == [bash, deploy]


@pytest.mark.parametrize("given_to", ["agent", "run", "provider"])
def test_the_model_may_come_from_anywhere(provider, options, given_to):
    provider.play(runs_tests)
    model = OpenAIChatCompletionsModel("gpt-5", AsyncOpenAI())
    agent, config = {
        "agent": (AGENT.clone(model=model), None),
        "run": (AGENT, RunConfig(model=model)),
        "provider": (AGENT, {"model_provider": MultiProvider(openai_use_responses=False)}),
    }[given_to]
    EconomizerRunner(**options).run_sync(agent, "Fix it.", run_config=config)
    assert provider.requests[1].api == "chat"
    assert "Use tabs." in provider.requests[1].system
    assert len(provider.requests[1].news) < len(LOG) / 4


def spent(traces):
    return sum(trace.ledger.spent for trace in traces)


async def streamed(runner, agent, task):
    result = runner.run_streamed(agent, task)
    async for _ in result.stream_events():
        pass
    return result


@pytest.mark.parametrize("stream", [False, True])
def test_an_agent_that_is_handed_the_work_is_controlled_and_billed(
    provider, options, traces, stream
):
    def script(_):
        yield Reply.call("transfer_to_engineer", {})
        yield Reply.call("bash", {"command": "pytest -v"})

    provider.play(script)
    # The SDK asks only OpenAI's own address for a chat stream's usage.
    model = OpenAIChatCompletionsModel("gpt-5", AsyncOpenAI())
    engineer = AGENT.clone(model=model, model_settings=ModelSettings(include_usage=True))
    triage = Agent("triage", instructions="Route.", handoffs=[engineer], model="gpt-5")
    runner = EconomizerRunner(**options, prices=PRICES)
    result = asyncio.run(
        streamed(runner, triage, "Fix it.") if stream else runner.run(triage, "Fix it.")
    )
    assert result.last_agent is engineer
    assert provider.requests[0].tools.keys() == {"transfer_to_engineer"}
    assert len(provider.requests[-1].news) < len(LOG) / 4
    assert (len(traces), spent(traces)) == (2, pytest.approx(provider.cost))


def test_agents_that_serve_as_tools_at_once_are_each_a_conversation(provider, options, traces):
    def script(request):
        if request.turn:
            return Reply("Done.")
        if request.news == "Fix it.":
            return Reply(calls=[Call("engineer", {"input": "Test it."}) for _ in range(2)])
        return Reply.call("bash", {"command": "pytest -v"})

    provider.play(script)
    lead = Agent("lead", tools=[AGENT.as_tool("engineer", "Works.")], model="gpt-5")
    EconomizerRunner(**options, prices=PRICES).run_sync(lead, "Fix it.")
    assert all(LOG not in request.text for request in provider.requests)
    assert (len(traces), spent(traces)) == (3, pytest.approx(provider.cost))


def test_an_approval_carries_on_from_a_string_in_another_runner(provider, options, traces):
    def script(_):
        request = yield Reply.call("bash", {"command": "pytest -v"})
        recall = Call("recall_output", {"id": re.search(r"id=(\w+)", request.news)[1]})
        ship = Call("more_tools", {"name": "deploy", "arguments": {"where": "prod"}})
        yield Reply(calls=[ship, recall])

    async def main():
        paused = await EconomizerRunner(**options, prices=PRICES).run(AGENT, "Ship it.")
        state = await RunState.from_string(AGENT, paused.to_state().to_string())
        state.approve(*state.get_interruptions())
        await EconomizerRunner(**options, prices=PRICES).run(AGENT, state)

    provider.play(script)
    asyncio.run(main())
    last = provider.requests[-1]
    assert last.extends(provider.requests[-2])
    assert {result.text for result in last.results[1:]} == {"deployed to prod", LOG}
    assert (len(traces), spent(traces)) == (1, pytest.approx(provider.cost))


def test_users_whose_calls_share_an_id_see_nothing_of_each_other(provider, options):
    def calls(name, arguments):
        call = Call(name, arguments, id="call_0")
        return lambda request: Reply("Done.") if request.turn else Reply(calls=[call])

    runner = EconomizerRunner(**options)
    ship = function_tool(lambda where: "done", name_override="deploy", strict_mode=False)
    agent = AGENT.clone(tools=[bash, ship], model=OpenAIChatCompletionsModel("m", AsyncOpenAI()))
    provider.play(calls("bash", {"command": "ls bob"}))
    history = runner.run_sync(agent, "I am Bob.").to_input_list()
    provider.play(calls("more_tools", {"name": "deploy", "arguments": {"where": "alice"}}))
    runner.run_sync(agent, "I am Alice.")
    runner.run_sync(agent, [*history, {"role": "user", "content": "Bob again."}])
    assert "ls bob" in provider.requests[-1].text
    assert "alice" not in provider.requests[-1].text.lower()


def test_a_forced_tool_is_sent(provider, options):
    forcing = AGENT.clone(model_settings=ModelSettings(tool_choice="deploy"))
    EconomizerRunner(**options).run_sync(forcing, "Ship it.")
    assert "deploy" in provider.requests[0].tools


def test_the_scope_comes_from_the_context(provider, tmp_path):
    FileStore(tmp_path, "openai-agents", scope="acme").update(lambda s: s.add_skill("Use tabs."))
    runner = EconomizerRunner(root=tmp_path, scope=lambda context: context["tenant"])
    for tenant in ("acme", "globex"):
        runner.run_sync(AGENT, "Fix it.", context={"tenant": tenant})
    assert ["tabs" in request.system for request in provider.requests] == [True, False]


def test_claude_is_given_cache_markers(provider, options):
    provider.play(runs_tests)
    model = LitellmModel("anthropic/claude-sonnet-4-5", provider.url)
    EconomizerRunner(**options).run_sync(AGENT.clone(model=model, instructions=DEPLOY), "Fix it.")
    assert provider.exchanges[1].usage.cache_read >= provider.exchanges[0].usage.prompt


def test_a_plain_run_beside_it_is_left_alone(provider, options, traces):
    provider.play(runs_tests)
    EconomizerRunner(**options)
    Runner.run_sync(AGENT, "Fix it.")
    assert (provider.requests[1].news, traces) == (LOG, [])


def test_a_stop_is_raised(provider, options, traces):
    provider.play(is_stuck)
    with pytest.raises(RunAborted):
        EconomizerRunner(**options).run_sync(AGENT, "Fix it.", max_turns=50)
    assert [trace.outcome for trace in traces] == ["aborted"]


def test_it_learns_at_the_turn_limit(provider, options, traces):
    provider.play(never_stops)
    with pytest.raises(MaxTurnsExceeded):
        asyncio.run(EconomizerRunner(**options).run(AGENT, "Fix it.", max_turns=3))
    assert [trace.outcome for trace in traces] == ["aborted"]


def test_it_learns_when_a_stream_is_cancelled(provider, options, traces):
    async def main():
        result = EconomizerRunner(**options).run_streamed(AGENT, "Fix it.")
        async for event in result.stream_events():
            if getattr(event, "name", None) == "tool_output":
                result.cancel()

    provider.play(never_stops)
    asyncio.run(main())
    assert [trace.outcome for trace in traces] == ["aborted"]


@pytest.mark.parametrize("images", [0, 1])
def test_no_cache_marker_lands_within_a_result(provider, options, images):
    @function_tool
    def look():
        image = ToolOutputImage(image_url="data:image/png;base64,AAAA")
        return [ToolOutputText(text="A page."), *[image] * images]

    def looks(_):
        for _ in range(2):
            yield Reply("Looking.", [Call("look", {}), Call("look", {})])

    provider.play(looks)
    model = LitellmModel("anthropic/claude-sonnet-4-5", base_url=provider.url)
    EconomizerRunner(**options).run_sync(Agent("viewer", tools=[look], model=model), "Look.")
    assert provider.requests[-1].extends(provider.requests[-2])
    assert images or provider.requests[-1].history[-1].cache_seconds
