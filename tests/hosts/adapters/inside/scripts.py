from testbed import Reply

LOG = "".join(f"tests/test_a.py::test_case_{n} PASSED\n" for n in range(200)) + "200 passed in 1s\n"
NO_RULE = "make: *** No rule to make target 'all'.  Stop."
"""The tests' `bash` echoes its command, so this one fails alike every time."""
DEPLOY = "Deploys the service. " * 400


def runs_tests(_):
    yield Reply.call("bash", {"command": "pytest -v"}, thinking="First the tests.")


def deploys(request):
    assert "deploy" not in request.tools
    yield Reply.call("more_tools", {"name": "deploy", "arguments": {"where": "prod"}}, "Ship it.")


def never_stops(request):
    return Reply.call("bash", {"command": f"cat part_{request.turn}.txt"})


def is_stuck(_):
    return Reply.call("bash", {"command": NO_RULE})
