import asyncio
import copy
import dataclasses
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import economizer
from economizer import (
    AppliedAnswered,
    Config,
    ContinueAction,
    Controller,
    EconomizerError,
    GuardConfig,
    Host,
    Tool,
    Usage,
    answer_requests,
    answer_requests_async,
)
from economizer.workflow import Pipeline

MAKE = {"command": "make"}
CATALOGUE = ["bash", Tool(name="browser", schema_chars=9000, description="Opens a web page.")]


def first_step(output, input=MAKE):
    run = Controller().begin("1", host=Host.library())
    return run.observe("bash", input, output, exit_code=2)


def test_results_have_attributes_equality_and_a_repr_that_rebuilds_them():
    step = first_step("error: no rule")
    assert step.action.kind == "continue"
    assert step.action == ContinueAction()
    assert isinstance(step.action, economizer.Action)
    assert step.failure is not None
    assert step == first_step("error: no rule") != first_step("error: no target")
    assert eval(repr(step), vars(economizer)) == step
    assert json.loads(json.dumps(step.to_dict()))["action"] == {"kind": "continue"}


def test_records_are_read_only_and_check_their_fields():
    with pytest.raises(AttributeError, match="read-only"):
        Controller().config.guard.mode = "off"
    with pytest.raises(TypeError, match="no field 'recal'"):
        Host(recal=True)
    with pytest.raises(TypeError, match="needs the field 'name'"):
        Tool()
    assert Host().replace(recall=True) == Host(recall=True)


def test_defaults_are_the_cores():
    assert Controller().config == Config()
    scope = {"files": ["a.py"], "touches": []}
    assert Pipeline(scope).save() == Pipeline(scope, economizer.PipelineConfig()).save()


def test_config_is_a_whole_value_or_overrides():
    assert Controller(config=Config.paper()).config == Config.paper() != Config()
    assert Controller(config={"presets": ["paper"]}).config == Config.paper()
    off = Config(guard=GuardConfig(mode="off"))
    assert Controller(config={"guard": {"mode": "off"}}).config == off
    assert Config().with_({"guard": {"mode": "off"}}) == off


def test_configure_keeps_the_settings_that_it_does_not_name():
    controller = Controller(Config.paper())
    controller.configure({"guard": {"mode": "off"}})
    assert controller.config.skills == Config.paper().skills


@pytest.mark.parametrize(
    ("call", "kind", "code", "named"),
    [
        (lambda: Controller({"guard": {"mood": 1}}), "InvalidConfig", "invalid_config", "mood"),
        (lambda: Controller.load("{"), "DamagedState", "damaged_state", "state"),
        (
            lambda: Controller().begin("1", host={"stop": 3}),
            "InvalidInput",
            "invalid_input",
            "stop",
        ),
        (lambda: Controller().begin("1").finish("won"), "InvalidInput", "invalid_input", "won"),
        (lambda: Controller().begin("1").turn(object()), "InvalidInput", "invalid_input", "usage"),
        (lambda: Controller().forget_skill("nope"), "NotFound", "not_found", "nope"),
    ],
)
def test_errors_have_a_class_and_a_code_and_name_the_cause(call, kind, code, named):
    with pytest.raises(EconomizerError, match=named) as raised:
        call()
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert type(error) is getattr(economizer, f"{kind}Error")
        assert error.code == code


def test_an_error_has_its_details_as_attributes():
    with pytest.raises(economizer.InvalidConfigError) as raised:
        Controller({"skills": {"mode": "maybe"}})
    assert raised.value.field == "skills.mode"


def test_everything_pickles_and_copies():
    controller = Controller()
    run = controller.begin("1", tools=CATALOGUE)
    step = run.observe("bash", MAKE, "error: no rule", exit_code=2)
    controller.learn(trace := run.finish("success"))
    for thing in (controller, run, trace, Pipeline({"files": []})):
        for clone in (pickle.loads(pickle.dumps(thing)), copy.deepcopy(thing)):
            assert (clone.save(), repr(clone)) == (thing.save(), repr(thing))
    assert pickle.loads(pickle.dumps(step)) == copy.deepcopy(step) == step


@pytest.mark.parametrize("output", [b"a \xff\x00 b", "a \udcff\x00 b", "a \ud83d\x00 b"])
def test_what_is_not_unicode_is_one_replacement_character(output):
    assert first_step(output, {"command": output}) == first_step(
        "a \ufffd\x00 b", {"command": "a \ufffd\x00 b"}
    )


def test_100_mb_of_output_pass():
    step = first_step(b"one more line of a very long log \xff\n" * 3_000_000)
    assert step.original
    assert len(step.output) < 1_000_000


def test_an_input_may_hold_any_object():
    @dataclasses.dataclass
    class Place:
        line: int

    odd = {"path": Path("a.py"), "at": Place(3), 7: (1, 2), "tags": {"b", "a"}, "big": 2**70}
    same = {"path": "a.py", "at": {"line": 3}, "7": [1, 2], "tags": ["a", "b"], "big": 2.0**70}
    runs = [Controller().begin("1") for _ in range(2)]
    for run, input in zip(runs, (odd, same), strict=True):
        run.observe("lookup", input, "")
    assert runs[0].save() == runs[1].save()


def test_an_input_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(economizer.LimitExceededError, match="nesting"):
        first_step("", loop)


def test_threads_can_share_a_controller_and_a_run():
    controller = Controller()
    shared = controller.begin("shared")

    def work(number):
        run = controller.begin(str(number))
        run.turn(Usage(input=10))
        controller.learn(run.finish("success"))
        # Every other output is large enough for the interpreter to be let go.
        return shared.observe("bash", MAKE, f"{number}\n" * (number % 2 * 30_000)).call

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(work, range(64))) == list(range(1, 65))
    assert (controller.status().tasks, controller.status().ledger.spent) == (64, 640)


def judged_run():
    run = Controller(Config.paper()).begin("1", prompt="Fix the parser", tools=CATALOGUE)
    [request] = run.requests()
    [field] = request.schema["required"]
    return run, json.dumps({field: ["browser"]})


def test_one_function_answers_the_requests_and_is_charged():
    run, reply = judged_run()
    assert answer_requests(run, lambda _: None) == []
    assert answer_requests(run, lambda _: (reply, {"input_tokens": 70})) == [AppliedAnswered()]
    assert (run.policy.tools, run.ledger.spent, run.requests()) == (["bash"], 70, [])


def test_an_async_function_answers_them_too():
    run, reply = judged_run()

    async def ask(_):
        return reply

    with pytest.raises(TypeError, match="answer_requests_async"):
        answer_requests(run, ask)
    assert asyncio.run(answer_requests_async(run, ask)) == [AppliedAnswered()]


def test_the_import_loads_nothing_slow():
    code = "import economizer, sys; print(*sys.modules)"
    folder = Path(economizer.__file__).parents[1]
    loaded = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=folder, text=True)
    assert not {"typing", "dataclasses", "json", "re", "enum", "pathlib"} & set(loaded.split())


def test_the_stubs_match_the_module():
    check = [sys.executable, "-m", "mypy.stubtest", "economizer._native"]
    result = subprocess.run(check, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_a_models_name_is_enough_for_dollars_and_an_unknown_one_is_named():
    run = Controller().begin("1", model="claude-opus-4-8", prices={"cache_read": 0.5})
    run = pickle.loads(pickle.dumps(run))
    run.turn({"input_tokens": 0, "cache_read_input_tokens": 400_000})
    assert run.ledger.spent_dollars == 1

    with pytest.warns(UserWarning, match="`ours`"):
        run.turn({"input_tokens": 1000}, model="ours")
    assert run.ledger.spent_dollars == 1
    assert run.ledger.net_dollars() == 0
