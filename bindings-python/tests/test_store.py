import json
import logging
import shutil
import socket
import subprocess
from concurrent.futures import ProcessPoolExecutor
from types import SimpleNamespace

import pytest

from economizer import (
    Controller,
    DamagedStateError,
    FileStore,
    Host,
    InvalidConfigError,
    InvalidInputError,
    Originals,
    RedisStore,
    StoreError,
    Usage,
)
from economizer.session import FAULT, Session


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    subprocess.run(["git", "init", "--quiet", tmp_path / "repo"], check=True)
    monkeypatch.chdir(tmp_path / "repo")
    return tmp_path / "repo"


def learn(store, id):
    return store.learn(store.begin(id).finish("success"))


def test_the_state_is_private_and_outside_the_checkout(repository, tmp_path):
    (repository / "src").mkdir()
    learn(FileStore("src", "mine"), "1")
    store = FileStore(repository, "mine")
    assert store.load().status().tasks == 1
    assert store.path.is_relative_to(tmp_path / "state")
    assert store.path.stat().st_mode & 0o777 == 0o600
    assert FileStore(repository, "another").load().status().tasks == 0


def test_processes_lose_no_trace():
    store = FileStore()
    with ProcessPoolExecutor(4) as pool:
        list(pool.map(learn, [store] * 40, map(str, range(40))))
    assert store.load().status().tasks == 40


def test_a_change_that_raises_changes_nothing():
    def change(controller):
        controller.add_skill("Use tabs.")
        raise KeyError

    with pytest.raises(KeyError):
        FileStore().update(change)
    assert FileStore().load().status().skills == []


def test_a_setting_that_is_taken_out_of_the_code_is_gone():
    learn(FileStore(config={"presets": ["off"]}), "1")
    assert FileStore().load().config == Controller().config


def test_damaged_state_is_named_and_left_alone(tmp_path):
    path = tmp_path / "cut.json"
    path.write_text("{")
    with pytest.raises(DamagedStateError, match=r"cut\.json"):
        FileStore(path=path).learn(Controller().begin("1").finish())
    assert path.read_text() == "{"
    with pytest.raises(StoreError) as raised:
        FileStore("missing").load()
    assert raised.value.code == "io"


@pytest.mark.parametrize("folder", [None, "originals"])
def test_originals_come_back(folder):
    originals = Originals(folder)
    originals.keep("o1", "whole")
    assert (originals.recall("o1"), originals.recall("o2")) == ("whole", None)


def work(session):
    session.begin("Fix it", {"bash": {"name": "bash"}}, Host.library())
    session.turn(Usage(input=10), "Looking.")
    return session.observe(session.route("bash", {"command": "ls"}), "a.py\n", 0)


def test_a_session_learns_once_and_logs_its_run(tmp_path):
    traces, log = [], tmp_path / "log.jsonl"
    options = {"grade": lambda: "success", "on_finish": traces.append, "log": log}
    with Session("test", options) as session:
        work(session)
    assert session.finish() == "success"
    assert [trace.outcome for trace in traces] == ["success"]
    assert FileStore(".", "test").load().status().tasks == 1
    [turn] = json.loads(log.read_text())["turns"]
    assert (turn["text"], turn["calls"][0]["output"]) == ("Looking.", "a.py\n")
    assert log.stat().st_mode & 0o777 == 0o600


def test_a_run_in_a_subfolder_is_logged_under_its_checkout(repository, tmp_path):
    (repository / "src").mkdir()
    with Session("test", {"root": "src", "log": tmp_path / "log.jsonl"}) as session:
        work(session)
    line = json.loads((tmp_path / "log.jsonl").read_text())
    assert (line["repo"], line["root"]) == ("repo", str(repository))


def test_a_grade_that_is_no_outcome_loses_neither_the_run_nor_the_log(tmp_path, caplog):
    with Session("test", {"grade": lambda: True, "log": tmp_path / "log.jsonl"}) as session:
        work(session)
    assert json.loads((tmp_path / "log.jsonl").read_text())["outcome"] == "unknown"
    assert FileStore(".", "test").load().status().tasks == len(caplog.records) == 1


def test_a_store_that_cannot_learn_does_not_keep_the_trace_from_the_host():
    traces = []
    store = SimpleNamespace(begin=Controller().begin)
    with Session("test", {"store": store, "on_finish": traces.append}) as session:
        work(session)
    assert len(traces) == 1


def test_a_masked_tool_is_described_even_if_its_definition_is_an_object():
    store, browser = Controller(), SimpleNamespace(name="browser", description="Opens. " * 900)
    for _ in range(4):
        with Session("test", {"store": store}) as session:
            session.begin("Fix it", {"bash": "bash", "browser": browser}, Host.library())
            session.turn(Usage(input=3000))
    assert json.loads(session.route("more_tools", {"name": "browser"}).reply) == [vars(browser)]


def test_a_session_learns_from_a_run_that_is_interrupted():
    traces = []
    options = {"store": Controller(), "on_finish": traces.append}
    with pytest.raises(KeyboardInterrupt), Session("test", options) as session:
        work(session)
        raise KeyboardInterrupt
    assert [trace.outcome for trace in traces] == ["aborted"]


def test_a_session_outlives_its_faults_and_logs_the_first(caplog):
    def ask(_):
        raise ConnectionError

    options = {"config": {"presets": ["paper"]}, "ask": ask, "log": "no/such/folder"}
    with caplog.at_level(logging.ERROR), Session("test", options) as session:
        assert work(session) == "a.py\n"
        session.turn("not usage")
        session.answer()
    assert len(caplog.records) == 1
    assert FileStore(".", "test").load().status().tasks == 1


def test_a_mistake_in_the_options_is_raised_at_once():
    with pytest.raises(InvalidConfigError):
        Session("test", {"config": {"presets": ["cheap"]}})
    with pytest.raises(InvalidInputError, match="outptu"):
        Session("test", {"prices": {"outptu": 5}})
    with pytest.raises(TypeError, match="no option 'logs'"):
        Session("test", {"logs": "x"})
    with pytest.raises(TypeError, match="default store"):
        Session("test", {"store": Controller(), "config": {}})


TOOLS = [{"name": "bash"}]
LOG = "".join(f"tests/test_a.py::test_case_{n} PASSED\n" for n in range(200)) + "200 passed in 1s\n"
HISTORY = [
    {"role": "user", "text": "Fix it"},
    {
        "role": "assistant",
        "calls": [{"id": "1", "tool": "bash", "input": {"command": "pytest -v"}}],
    },
    {"role": "tool", "call_id": "1", "text": LOG},
]


def converse(options):
    """Each request has a session of its own, as it would in a process of its own."""
    for length in (1, 3):
        session = Session("test", options)
        edits = session.request(HISTORY[:length], TOOLS, model="claude-sonnet-4-5")
        session.response(Usage(input=1000))
    session.finish()
    return edits


def test_a_conversation_carries_on_in_another_session_of_its_scope(caplog):
    [change] = converse({"scope": "acme"}).changes
    assert len(change.text) < len(LOG) / 4
    assert FileStore(".", "test", scope="acme").load().status().ledger.spent == 2000
    assert (FileStore(".", "test").load().status().tasks, caplog.records) == (0, [])


def test_a_store_with_only_the_first_releases_arguments_still_works(caplog):
    controller = Controller()

    def begin(id, *, prompt, tools, host, prices, root, window):
        return controller.begin(id, prompt=prompt, tools=tools, host=host, prices=prices)

    converse({"store": SimpleNamespace(begin=begin, learn=controller.learn)})
    assert (controller.status().ledger.spent, caplog.records) == (2000, [])


@pytest.mark.skipif(not shutil.which("redis-server"), reason="redis-server is not installed")
def test_a_url_keeps_everything_on_the_server(tmp_path, caplog):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as server:
        try:
            next(line for line in server.stdout if "Ready to accept" in line)
            url = f"redis://127.0.0.1:{port}"
            assert converse({"store": url}).changes
            assert RedisStore(url, ".", "test").load().status().ledger.spent == 2000
        finally:
            server.kill()
    assert [path for path in (tmp_path / "state").rglob("*") if path.is_file()] == []
    assert caplog.records == []
    assert converse({"store": url}).changes == []
    assert FAULT in caplog.text


def test_a_session_that_the_first_release_saved_goes_on():
    run = Controller().begin("1", tools=TOOLS, host=Host.library())
    saved = {"run": run.save(), "definitions": {}, "originals": {"o1": "whole"}, "aborted": None}
    session = Session("test")
    session.restore(saved)
    again = Session("test")
    again.restore(json.loads(json.dumps(session.save())))
    assert again.route("recall_output", {"id": "o1"}).reply == "whole"


def test_a_conversation_with_no_scope_stays_with_its_own_store():
    def prefix(store, history):
        with Session("test", {"store": store}) as session:
            edits = session.request(history)
            session.response(Usage(input=10))
        return edits.prefix

    ann, bob = Controller(), Controller()
    ann.add_skill("Deploy to ann.internal.")
    opening = [{"role": "user", "text": "Hi"}]
    later = [*opening, {"role": "assistant", "text": "Hello."}, {"role": "user", "text": "Go"}]
    first = prefix(ann, opening)
    assert "ann.internal" in first
    assert "ann.internal" not in prefix(bob, later)
    ann.add_skill("Use tabs.")
    assert prefix(ann, later) == first


@pytest.mark.parametrize("events", [False, True])
def test_a_model_with_no_price_is_named_once(caplog, events):
    with Session("test", {"store": Controller()}) as session:
        if events:
            session.begin("Fix it", {}, Host.library())
        else:
            session.request([{"role": "user", "text": "Fix it"}])
        for model in (None, "gpt-5", "home-made", "home-made"):
            session.response(Usage(input=10), model=model)
    assert caplog.messages == ["no price is known for the model `home-made`"]
