import asyncio
import gc
import json
import shutil
from itertools import islice, pairwise

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ToolRetryMiddleware, before_model
from langchain_anthropic import ChatAnthropic
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, RemoveMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.types import Command
from scripts import DEPLOY, LOG, deploys, never_stops, runs_tests
from testbed import Call, Reply

from economizer import Controller
from economizer.langchain import EconomizerMiddleware

TASK = {"messages": [("user", "Fix it.")]}
THREAD = {"configurable": {"thread_id": "1"}}


@tool
def bash(command: str) -> str:
    """Runs a command."""
    return LOG if "pytest" in command else command


@tool(description=DEPLOY)
def deploy(where: str) -> str:
    return f"deployed to {where}"


def agent(options, *others, tools=(bash, deploy), **settings):
    middleware = [EconomizerMiddleware(**options), *others]
    model = ChatAnthropic(model="claude-sonnet-4-5", max_retries=0)
    return create_agent(model, tools, middleware=middleware, **settings)


def test_a_masked_tool_still_waits_for_approval(provider, options, traces):
    provider.play(deploys)
    saver, approval = InMemorySaver(), HumanInTheLoopMiddleware({"deploy": True})
    [interrupt] = agent(options, approval, checkpointer=saver).invoke(TASK, THREAD)["__interrupt__"]
    assert interrupt.value["action_requests"][0]["args"] == {"where": "prod"}
    gc.collect()
    assert traces == []

    approve = Command(resume={"decisions": [{"type": "approve"}]})
    agent(options, approval, checkpointer=saver).invoke(approve, THREAD)
    assert provider.requests[-1].news == "deployed to prod"
    assert len(traces) == 1


def test_a_thread_is_one_run_even_in_another_agent_object(provider, options, store, tmp_path):
    options["log"] = tmp_path / "log.jsonl"
    provider.play(runs_tests)
    saver = InMemorySaver()
    first = agent(options, checkpointer=saver).invoke(TASK, THREAD)
    store.add_skill("Use spaces.")
    agent(options, checkpointer=saver).invoke({"messages": [("user", "Once more.")]}, THREAD)
    assert len(provider.requests) == 4
    assert all(later.extends(earlier) for earlier, later in pairwise(provider.requests))
    assert store.status().tasks == 4
    assert len(provider.requests[1].news) < len(LOG) / 4
    assert first["messages"][2].content == LOG
    assert first.keys() == {"messages", "economizer_outcome"}
    lines = [json.loads(line) for line in options["log"].read_text().splitlines()]
    logged = [(line["prompt"], len(line["turns"])) for line in lines]
    assert logged == [("Fix it.", 2), ("Once more.", 2)]


@pytest.mark.parametrize("known", [True, False])
def test_a_history_that_is_passed_back_carries_on(provider, options, store, known, tmp_path):
    options["single_user"] = True  # Its conversations are then kept in files.
    provider.play(runs_tests)
    history = agent(options).invoke(TASK)["messages"]
    store.add_skill("Use spaces.")
    if not known:
        shutil.rmtree(tmp_path / "state")
    # The provider refuses the first run's thinking after any change to what came before it.
    agent(options).invoke({"messages": [*history, ("user", "Once more.")]})
    assert provider.requests[2].extends(provider.requests[1]) is known
    assert store.status().tasks == (4 if known else 5)


def test_no_output_refers_to_text_that_was_dropped(provider, options):
    text = "".join(f"def function_{n}(value): return value * {n}\n" for n in range(60))

    @tool("bash")
    def cat(command: str) -> str:
        """Runs a command."""
        return command + text

    @before_model
    def forget(state, _):
        if len(state["messages"]) == 5:
            return {"messages": [RemoveMessage(message.id) for message in state["messages"][1:3]]}
        return None

    def script(_):
        yield Reply.call("bash", {"command": "cat a.py"})
        yield Reply.call("bash", {"command": "cat b.py"})

    for others, whole in [((), False), ((forget,), True)]:
        provider.play(script)
        agent(options, *others, tools=[cat]).invoke(TASK)
        assert (text in provider.requests[-1].news) is whole


def test_a_run_that_recovers_outside_it_is_not_aborted(provider, options):
    errors = [ConnectionError()]

    @tool("bash")
    def flaky(command: str) -> str:
        """Runs a command."""
        if errors:
            raise errors.pop()
        return "ok"

    provider.play(runs_tests)
    middleware = [ToolRetryMiddleware(initial_delay=0), EconomizerMiddleware(**options)]
    retrying = create_agent(
        ChatAnthropic(model="claude-sonnet-4-5"), [flaky], middleware=middleware
    )
    assert retrying.invoke(TASK)["economizer_outcome"] == "unknown"


def test_a_stream_of_messages_is_billed_and_loads_tools(provider, options, traces):
    provider.play(deploys)
    chunks = list(agent(options).stream(TASK, stream_mode="messages"))
    assert "deployed to prod" in [message.content for message, _ in chunks]
    assert provider.requests[0].body["stream"]
    assert traces[0].ledger.spent == pytest.approx(provider.cost)


@pytest.mark.parametrize("limit", [2, 3, 6, 7])
def test_it_has_learned_when_the_recursion_limit_is_raised(provider, options, traces, limit):
    provider.play(never_stops)
    with pytest.raises(GraphRecursionError) as raised:
        agent(options).invoke(TASK, {"recursion_limit": limit})
    assert [trace.outcome for trace in traces] == ["aborted"]
    assert traces[0].ledger.spent == pytest.approx(provider.cost)
    del raised
    gc.collect()
    assert len(traces) == 1


def test_a_run_that_just_fits_the_recursion_limit_is_not_aborted(provider, options):
    provider.play(runs_tests)
    with pytest.raises(GraphRecursionError):
        agent(options).invoke(TASK, {"recursion_limit": 5})
    provider.play(runs_tests)
    assert agent(options).invoke(TASK, {"recursion_limit": 6})["economizer_outcome"] == "unknown"


def test_it_learns_from_a_dropped_stream(provider, options, traces):
    provider.play(never_stops)
    list(islice(agent(options).stream(TASK), 4))
    gc.collect()
    assert [trace.outcome for trace in traces] == ["aborted"]


def test_calls_that_share_an_id_each_get_their_own_result(options):
    sent = []

    class Model(GenericFakeChatModel):
        def bind_tools(self, *_, **__):
            return self

        def _generate(self, messages, *args, **kwargs):
            sent[:] = [message.content for message in messages if message.type == "tool"]
            return super()._generate(messages, *args, **kwargs)

    calls = [{"name": "bash", "args": {"command": c}, "id": "call_0"} for c in ("pytest", "ls")]
    model = Model(messages=iter([*(AIMessage("", tool_calls=[call]) for call in calls), "Done."]))
    create_agent(model, [bash], middleware=[EconomizerMiddleware(**options)]).invoke(TASK)
    assert len(sent[0]) < len(LOG) / 4
    assert sent[1] == "ls"


def test_it_learns_when_cancelled_in_a_tool(provider, options, traces):
    @tool("bash")
    async def hang(command: str) -> str:
        """Runs a command."""
        running.cancel()
        await asyncio.sleep(60)

    async def main():
        nonlocal running
        running = asyncio.create_task(agent(options, tools=[hang]).ainvoke(TASK))
        with pytest.raises(asyncio.CancelledError):
            await running
        assert [trace.outcome for trace in traces] == ["aborted"]

    running = None
    provider.play(runs_tests)
    asyncio.run(main())


def test_runs_at_once_are_kept_apart_and_an_async_judge_is_heard(provider, traces):
    async def ask(request):
        return json.dumps(dict.fromkeys(request.schema["required"], ("deploy",)))

    provider.play(lambda r: Reply("Done.") if r.turn else Reply.call("bash", {"command": r.news}))
    store = Controller({"presets": ["paper"]})
    shared = agent({"store": store, "ask": ask, "on_finish": traces.append})
    tasks = [{"messages": [("user", f"echo {n}")]} for n in range(3)]
    results = asyncio.run(shared.abatch(tasks))
    assert [result["messages"][2].content for result in results] == ["echo 0", "echo 1", "echo 2"]
    assert all(request.tools.keys() == {"bash"} for request in provider.requests)
    assert len({trace.id for trace in traces}) == store.status().tasks == 3


def test_a_fold_in_a_tool_loop_holds_for_a_recall_and_for_another_agent(provider):
    def source(name):
        return "".join(f"def {name}_{n}(value): return value * {n}\n" for n in range(600))

    @tool
    def read(name: str) -> list:
        """Reads a page, with its picture."""
        picture = {"type": "image", "base64": "AAAA", "mime_type": "image/png"}
        return [{"type": "text", "text": source(name)}, picture]

    def reads(request):
        while "[Folded" not in request.text:
            calls = [Call("read", {"name": f"{side}{request.turn}"}) for side in "ab"]
            request = yield Reply(calls=calls, thinking="Two more.")
        yield Reply.call("recall_output", {"id": "c3"}, thinking="That one again.")

    provider.play(reads)
    folding = {"options": {"window": 70_000}, "tools": [read]}
    history = agent(**folding).invoke(TASK)["messages"]
    last = provider.requests[-1]
    assert source("a1") in last.news
    assert "image" in last.news

    provider.play(lambda _: Reply("Welcome."))
    agent(**folding).invoke({"messages": [*history, ("user", "Thanks.")]})
    assert provider.requests[-1].extends(last)
