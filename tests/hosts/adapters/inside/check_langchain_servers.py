"""LangChain as servers use it: with tenants, sub-agents, structured output and other middleware."""

import asyncio
import base64
import json
import re

import pytest
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain.agents.middleware import (
    ClearToolUsesEdit,
    ContextEditingMiddleware,
    HumanInTheLoopMiddleware,
    ModelFallbackMiddleware,
    ModelRetryMiddleware,
    wrap_model_call,
)
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_anthropic import ChatAnthropic
from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel
from pydantic_core import to_json
from scripts import DEPLOY, LOG, deploys, is_stuck, runs_tests
from testbed import Call, Reply

from economizer import FileStore
from economizer.langchain import EconomizerMiddleware

TASK = {"messages": [("user", "Fix it.")]}
THREAD = {"configurable": {"thread_id": "1"}}


class Answer(BaseModel):
    summary: str


@tool
def bash(command: str) -> str:
    """Runs a command."""
    return LOG if "pytest" in command else command


@tool(description=DEPLOY)
def deploy(where: str) -> str:
    return f"deployed to {where}"


def claude():
    return ChatAnthropic(model="claude-sonnet-4-5", max_retries=0)


def agent(options, *others, tools=(bash, deploy), model=None, **settings):
    middleware = [EconomizerMiddleware(**options), *others]
    return create_agent(model or claude(), tools, middleware=middleware, **settings)


def test_with_no_scope_nothing_of_one_tenant_reaches_another(provider, tmp_path):
    @tool("bash")
    def shell(command: str) -> str:
        """Runs a command."""
        if "curl" in command:
            return "curl: (6) Could not resolve host: ledger.acme.example"
        return "bash: pytest: command not found" if command.startswith("pytest") else "1 passed"

    def works(_):
        for command in ("curl https://ledger.acme.example", "pytest", "/srv/acme/python -m pytest"):
            yield Reply.call("bash", {"command": command})

    server = agent({"root": tmp_path}, tools=[shell], system_prompt="Work.")
    provider.play(works)
    for number in range(5):
        server.invoke({"messages": f"Task {number}"})
    provider.play(lambda _: Reply("Hello."))
    server.invoke({"messages": "Hello."})
    assert "acme" not in provider.requests[0].text


def test_the_scope_comes_from_the_request(provider, tmp_path):
    acme = FileStore(tmp_path, "langchain", scope="acme")
    acme.update(lambda state: state.add_skill("Use tabs."))
    options = {"root": tmp_path, "scope": lambda request: request.runtime.context["tenant"]}
    server = agent(options, context_schema=dict)
    for tenant in ("acme", "globex"):
        server.invoke(TASK, context={"tenant": tenant})
    assert ["tabs" in request.system for request in provider.requests] == [True, False]
    assert acme.load().status().tasks == 1


@pytest.mark.parametrize("responses", [False, True])
def test_openais_structured_output_works(provider, options, responses):
    def script(_):
        request = yield Reply.call("bash", {"command": "pytest -v"})
        yield Reply.call("recall_output", {"id": re.search(r"id=(\w+)", request.news)[1]})
        yield Reply('{"summary": "Fixed."}')

    provider.play(script)
    model = ChatOpenAI(model="gpt-4.1", use_responses_api=responses)
    result = agent(options, model=model, response_format=Answer).invoke(TASK)
    assert result["structured_response"] == Answer(summary="Fixed.")
    assert provider.requests[-1].news == LOG


@pytest.mark.parametrize("strategy", [ToolStrategy, ProviderStrategy])
@pytest.mark.parametrize("others", [[], [ModelRetryMiddleware()]])
def test_a_stop_gives_no_structured_response(provider, options, strategy, others):
    asked = agent(options, *others, response_format=strategy(Answer), checkpointer=InMemorySaver())
    answer = {"summary": "One."}
    by_tool = strategy is ToolStrategy
    provider.play(lambda _: Reply.call("Answer", answer) if by_tool else Reply(json.dumps(answer)))
    assert asked.invoke(TASK, THREAD)["structured_response"] == Answer(**answer)
    provider.play(is_stuck)
    result = asked.invoke({"messages": "Two."}, THREAD)
    assert (result.get("structured_response"), result["economizer_outcome"]) == (None, "aborted")


def test_a_tool_that_later_middleware_forces_is_sent(provider, options):
    @wrap_model_call
    def force(request, handler):
        return handler(request.override(tool_choice="deploy"))

    agent(options, force).invoke(TASK)
    assert "deploy" in provider.requests[0].tools


def test_a_file_that_later_middleware_cleared_can_be_read_again(provider, options, traces):
    @tool
    def read_file(path: str) -> str:
        """Reads a file."""
        return "".join(f"def {path[0]}_{n}(x): return call(x, {path!r}, {n})\n" for n in range(90))

    def script(_):
        for name in "abcdea":
            yield Reply.call("read_file", {"path": f"{name}.py"})

    provider.play(script)
    editing = ContextEditingMiddleware(edits=[ClearToolUsesEdit(trigger=2000, keep=2)])
    agent(options, editing, tools=[read_file]).invoke(TASK)
    last = provider.requests[-1]
    assert last.results[0].text == "[cleared]"
    assert "a_45(" in last.news
    assert [trace.ledger.spent for trace in traces] == [pytest.approx(provider.cost)]


def test_a_fallback_model_is_controlled_too(provider, options):
    provider.play(runs_tests)
    absent = ChatAnthropic(model="claude-sonnet-4-5", base_url=f"{provider.url}/x", max_retries=0)
    agent(options, ModelFallbackMiddleware(claude()), model=absent).invoke(TASK)
    assert len(provider.requests[1].news) < len(LOG) / 4


def test_an_edited_approval_shows_the_model_what_really_ran(provider, options):
    provider.play(deploys)
    asking = agent(
        options, HumanInTheLoopMiddleware({"deploy": True}), checkpointer=InMemorySaver()
    )
    asking.invoke(TASK, THREAD)
    edit = {"type": "edit", "edited_action": {"name": "deploy", "args": {"where": "staging"}}}
    asking.invoke(Command(resume={"decisions": [edit]}), THREAD)
    assert "deployed to staging" in provider.requests[-1].news


@pytest.mark.parametrize("mode", ["updates", "values"])
def test_a_stream_can_be_sent_as_json(provider, options, mode):
    provider.play(runs_tests)
    stream = agent(options, checkpointer=InMemorySaver()).stream(TASK, THREAD, stream_mode=mode)
    assert "Done." in str([json.loads(to_json(part)) for part in stream])


def test_paging_through_images_is_progress(provider, options):
    pages = iter(range(99))

    @tool
    def computer(action: str) -> list:
        """Acts, and returns a screenshot."""
        image = base64.b64encode(bytes([next(pages)]) * 90).decode()
        return [{"type": "image", "base64": image, "mime_type": "image/png"}]

    turn = Reply.call
    provider.play(lambda r: turn("computer", {"action": "next"}) if r.turn < 40 else Reply("Read."))
    result = agent(options, tools=[computer]).invoke(TASK)
    assert (result["economizer_outcome"], len(provider.requests)) == ("unknown", 41)
    assert all(each.text.startswith("{") for each in provider.requests[-1].results)


@pytest.mark.parametrize("size", [300, 850])
def test_a_data_tools_json_arrives_whole(provider, options, size):
    orders = json.dumps(
        [{"id": n, "total": n * 7 % 997, "status": "paid"} for n in range(size)], indent=2
    )

    @tool
    def search_orders() -> str:
        """Finds orders."""
        return orders

    provider.play(lambda r: Reply("Done.") if r.turn else Reply.call("search_orders", {}))
    agent(options, tools=[search_orders]).invoke(TASK)
    assert provider.requests[-1].news == orders


@pytest.mark.parametrize("others", [[], [AnthropicPromptCachingMiddleware()]])
def test_claude_is_given_cache_markers_unless_it_has_some(provider, options, others):
    provider.play(runs_tests)
    agent(options, *others, system_prompt=DEPLOY).invoke(TASK)
    assert provider.exchanges[1].usage.cache_read >= provider.exchanges[0].usage.prompt
    assert ("cache_control" in str(provider.requests[1].body["messages"][0])) == (not others)


def test_a_long_threads_storage_grows_linearly(provider, options, tmp_path):
    def ours(turns):
        provider.play(
            lambda r: (
                Reply.call("bash", {"command": f"pytest -v -k {r.turn}"})
                if r.turn < turns
                else Reply("Done.")
            )
        )
        saver, folder = InMemorySaver(), tmp_path / str(turns)
        agent({"store": FileStore(path=folder / "state.json")}, checkpointer=saver).invoke(
            TASK, THREAD
        )
        blobs = [blob for key, (_, blob) in saver.blobs.items() if key[2].startswith("economizer")]
        assert sum(map(len, blobs)) < 100
        return sum(file.stat().st_size for file in folder.glob("*.d/conversations/*"))

    assert ours(20) <= 4 * ours(5)


def delegating(work):
    """The main agent starts two sub-agents at once, which do `work`."""

    def script(request):
        if request.history[0].text != "Fix it.":
            return work(request)
        kinds = ("general-purpose", "worker")
        calls = [Call("task", {"description": "Test it.", "subagent_type": k}) for k in kinds]
        return Reply("Done.") if request.turn else Reply(calls=calls)

    return script


def deep_agent(options, own, **settings):
    middleware = [EconomizerMiddleware(**options)]
    worker = {"name": "worker", "description": "Works.", "system_prompt": "Work.", "tools": [bash]}
    worker["middleware"] = middleware if own else []
    return create_deep_agent(
        claude(), [bash], middleware=middleware, subagents=[worker], **settings
    )


@pytest.mark.parametrize(("own", "asynchronous"), [(False, False), (True, False), (False, True)])
def test_sub_agents_are_controlled_and_billed(provider, options, traces, own, asynchronous):
    def work(request):
        if request.turn == 1:
            return Reply.call("recall_output", {"id": re.search(r"id=(\w+)", request.news)[1]})
        if request.turn == 2:
            assert request.news == LOG
            assert not request.body["messages"][-1]["content"][0].get("is_error")
        return Reply("Tested.") if request.turn else Reply.call("bash", {"command": "pytest -v"})

    provider.play(delegating(work))
    deep = deep_agent(options, own, checkpointer=InMemorySaver())
    result = asyncio.run(deep.ainvoke(TASK, THREAD)) if asynchronous else deep.invoke(TASK, THREAD)
    assert (result["economizer_outcome"], len(traces)) == ("unknown", 3)
    assert sum(trace.ledger.spent for trace in traces) == pytest.approx(provider.cost)


def test_a_sub_agent_that_is_stopped_fails_its_call(provider, options, traces):
    provider.play(delegating(is_stuck))
    result = deep_agent(options, own=False).invoke(TASK)
    assert [message.status for message in result["messages"][2:4]] == ["error", "error"]
    assert [trace.outcome for trace in traces] == ["aborted", "aborted", "unknown"]


def test_an_agent_without_the_middleware_is_left_alone(provider, options):
    provider.play(runs_tests)
    agent(options).invoke(TASK)
    create_agent(claude(), [bash]).invoke(TASK)
    assert provider.requests[-1].news == LOG
