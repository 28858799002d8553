"""The scenarios that every language shares. `scenarios/README.md` has their format."""

import json
from functools import reduce
from pathlib import Path

import pytest

import economizer
from economizer import workflow

FOLDER = Path(__file__).parents[2] / "scenarios"
LONGEST_TEXT = 400
FUNCTIONS = {
    "signature": economizer.signature,
    "redact": economizer.redact,
    "usage_from_provider": economizer.Usage.from_provider,
    "tools_from_definition": economizer.Tool.from_definition,
}


class Runner:
    def __init__(self, values):
        self.values = vars(economizer) | {"Pipeline": workflow.Pipeline} | values

    def run(self, steps):
        for step in steps:
            if "repeat" in step:
                for number in range(1, step["repeat"] + 1):
                    self.values["pass"] = number
                    yield from self.run(step["steps"])
                continue
            try:
                result = self.call(step["call"], self.resolve(step.get("args", {})))
            except economizer.EconomizerError as error:
                result = {"error": error.code}
            self.values[step.get("as")] = result
            yield step["call"], result

    def call(self, call, args):
        if call in FUNCTIONS:
            return FUNCTIONS[call](**args)
        target, name = call.split(".")
        if name == "new":
            return self.values[target](**args)
        member = getattr(self.values[target], name)
        return member(**args.get("task", args)) if callable(member) else member

    def resolve(self, value):
        match value:
            case {"$ref": path}:
                name, *keys = path.split("/")
                return self.resolve(reduce(part_of, keys, self.values[name]))
            case {"$file": file}:
                return (FOLDER / file).read_bytes().decode()
            case {"$join": parts}:
                return "".join(str(self.resolve(part)) for part in parts) * value.get("times", 1)
            case {"$concat": parts}:
                once = [item for part in parts for item in self.resolve(part)]
                return once * self.resolve(value.get("times", 1))
            case {"$bytes": parts}:
                return b"".join(p.encode() if isinstance(p, str) else bytes([p]) for p in parts)
            case {"$utf16": parts}:
                return "".join(p if isinstance(p, str) else chr(p) for p in parts)
            case dict():
                return {key: self.resolve(each) for key, each in value.items()}
            case list():
                return [self.resolve(each) for each in value]
        return value


def part_of(value, key):
    if isinstance(value, list):
        return value[int(key)]
    return value[key] if isinstance(value, dict) else getattr(value, key)


def comparable(value):
    match value:
        case str() if value.startswith('{"version":'):
            return "<saved>"
        case str() if len(value.encode()) > LONGEST_TEXT:
            return f"<{len(value.encode())} bytes, {workflow.design_fingerprint(value)}>"
        case dict():
            given = ((key, each) for key, each in value.items() if each is not None)
            return {key: comparable(each) for key, each in given if each is not False}
        case list():
            return [comparable(each) for each in value]
    if hasattr(value, "to_dict"):
        return comparable(value.to_dict())
    return None if hasattr(value, "save") else value


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.json")), ids=lambda path: path.stem)
def test_a_scenario_gives_the_results_that_rust_gave(path):
    scenario = json.loads(path.read_bytes())
    expected = (FOLDER / "expected" / f"{path.stem}.jsonl").read_bytes().splitlines()
    results = Runner(scenario.get("values", {})).run(scenario["steps"])
    for number, ((call, result), line) in enumerate(zip(results, expected, strict=True), 1):
        assert comparable(result) == comparable(json.loads(line)), f"line {number}: {call}"
