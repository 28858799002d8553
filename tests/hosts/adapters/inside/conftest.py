import logging
import socket
from contextlib import closing

import pytest
from testbed import Provider

from economizer import Controller, Host, Tool


@pytest.fixture(autouse=True)
def state_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def provider(monkeypatch, caplog):
    with closing(Provider(socket.create_server(("127.0.0.1", 0)))) as provider:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", provider.url)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{provider.url}/v1")
        yield provider
        provider.check()
    ours = [record for record in caplog.get_records("call") if record.name == "economizer"]
    assert not [record.getMessage() for record in ours if record.levelno >= logging.ERROR]


@pytest.fixture
def store():
    """A controller that has learned to mask `deploy`, and has one line for the prompt."""
    controller = Controller()
    for number in range(3):
        tools = ["bash", Tool(name="deploy", schema_chars=9000)]
        run = controller.begin(str(number), tools=tools, host=Host.library())
        run.turn({"input_tokens": 3000})
        controller.learn(run.finish())
    controller.add_skill("Use tabs.")
    return controller


@pytest.fixture
def traces():
    return []


@pytest.fixture
def options(store, traces):
    return {"store": store, "on_finish": traces.append}
