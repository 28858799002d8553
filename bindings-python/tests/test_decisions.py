import logging

from economizer import Controller, _decisions
from economizer.session import Session

HISTORY = [{"role": "user", "text": "Fix the cart."}]


def session(**options):
    controller = Controller()
    controller.add_skill("Use tabs.")
    return Session("test", {"store": controller, **options}, context={"id": "req-81"})


def test_a_decision_reaches_the_callback_the_log_and_the_counter_once(caplog, monkeypatch):
    told, counted = [], []

    class Counter:
        def add(self, count, attributes):
            counted.append(attributes["economizer.decision"])

    monkeypatch.setattr(_decisions, "_counter", Counter)
    caplog.set_level(logging.DEBUG, "economizer")
    host = session(
        on_decision=lambda decision, id: told.append((decision.kind, id)),
        request_id=lambda context: context["id"],
    )
    host.request(HISTORY)
    host.request(HISTORY)
    assert (told, counted) == ([("prefix", "req-81")], ["prefix"])
    assert "request req-81: PrefixDecision" in caplog.text
    assert "tabs" not in caplog.text


def test_a_callback_that_raises_changes_no_request(caplog):
    edits = session(on_decision=lambda decision, id: 1 / 0).request(HISTORY)
    assert "Use tabs." in edits.prefix
    assert "ZeroDivisionError" in caplog.text
