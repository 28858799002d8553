"""Times whole processes, each command and the imports: commands.py FOLDER ECONOMIZER

It changes the home folder, which must be a scratch one.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from time import perf_counter, sleep
from typing import Any

from timing import INPUTS

from economizer import Controller, Originals

FOLDER, ECONOMIZER = Path(sys.argv[1]), sys.argv[2]
ENVIRONMENT = dict(os.environ)
HOME = Path.home()
TRANSCRIPT = HOME / "transcript.jsonl"
STATE = HOME / "state.json"
PYTHON = ["python3", "-c", "import json"]
IMPORTS = {
    "import and first observe": "import economizer; economizer.Controller().begin('a').observe"
    "('Bash', {'command': 'make'}, 'make: *** No rule to make target.  Stop.', exit_code=2)",
    "LangChain import": "import langchain.agents.middleware",
}


class Process:
    """A timed process. Its streams are files in memory, so that they cost it nothing."""

    def __init__(self, command: list[Any], stdin: str = "") -> None:
        self.streams = [os.memfd_create(name) for name in ("stdin", "stderr")]
        os.pwrite(self.streams[0], stdin.encode(), 0)
        actions = [
            (os.POSIX_SPAWN_DUP2, self.streams[0], 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
            (os.POSIX_SPAWN_DUP2, self.streams[1], 2),
        ]
        self.began = perf_counter()
        self.id = os.posix_spawnp(command[0], command, ENVIRONMENT, file_actions=actions)

    def wait(self) -> tuple[float, float]:
        """Its time by the clock, and its CPU time."""
        _, status, usage = os.wait4(self.id, 0)
        took = perf_counter() - self.began
        errors = os.pread(self.streams[1], 4096, 0).decode(errors="replace")
        for stream in self.streams:
            os.close(stream)
        # A hook reports its faults only on standard error.
        if status or errors.startswith("economizer:"):
            sys.exit(f"a command failed: {errors}")
        return took, usage.ru_utime + usage.ru_stime


def wall_time(command: list[Any], stdin: str = "") -> float:
    return Process(command, stdin).wait()[0]


def report(name: str, value: float) -> None:
    print(name, value, sep="\t")


def time_command(name: str, *arguments: Any, stdin: str = "") -> None:
    report(name, wall_time([ECONOMIZER, *arguments], stdin))


def hook(number: int, call: Any) -> float:
    """Writes a response to the transcript, and reports its call as Claude Code would."""
    usage = {"cache_read_input_tokens": 5000 + 600 * number, "input_tokens": 600}
    response = {"type": "assistant", "message": {"id": str(number), "usage": usage}}
    with TRANSCRIPT.open("a") as transcript:
        print(json.dumps(response), file=transcript)
    used = {"tool_use_id": str(number), "tool_name": call["tool"], "tool_input": call["input"]}
    if call["exit_code"] == 0:
        name, event = "PostToolUse", used | {"tool_response": {"stdout": call["output"]}}
    else:
        name, event = "PostToolBatch", {"tool_calls": [used | {"tool_response": call["output"]}]}
    event |= {"session_id": "bench", "cwd": str(Path.cwd()), "transcript_path": str(TRANSCRIPT)}
    return wall_time([ECONOMIZER, "hook", "claude", name], json.dumps(event))


def time_hooks(calls: int) -> None:
    """Each of 20 calls is followed by a start of Python, so that both meet the same noise."""
    begun = FOLDER / f"hooks/{calls}"
    if not begun.exists():
        for number, call in enumerate(INPUTS["history"][:calls]):
            hook(number, call)
        shutil.copytree(HOME, begun)
    shutil.copytree(begun, HOME, dirs_exist_ok=True)
    for number, call in enumerate(INPUTS["calls"]["2 KB"][:20], calls):
        report(f"hook, {calls} calls in", hook(number, call))
        report("python3 start", wall_time(PYTHON))
    shutil.rmtree(HOME / ".local")


def time_log(size: str) -> None:
    log = FOLDER / f"{size}.jsonl"
    report(f"size, {size} log", log.stat().st_size)
    process, peak = Process([ECONOMIZER, "replay", log, "--json"]), 0
    # The peak that `wait4` gives includes this script's own memory.
    while found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.id}/status").read_text()):
        peak = int(found[1]) * 1024
        sleep(0.002)
    took, cpu = process.wait()
    report(f"replay, {size} log", took)
    report(f"replay CPU time, {size} log", cpu)
    report(f"replay memory, {size} log", peak)
    STATE.unlink(missing_ok=True)
    repo = json.loads(next(log.open())).get("repo")
    only = ["--repo", repo] if repo else []
    runs = FOLDER / f"{size}-learn.jsonl"
    time_command(f"learn, one repository, {size} log", "learn", runs, "--state", STATE, *only)
    time_command(f"convert, {size} log", "convert", log)
    time_command(f"compare, {size} log", "compare", log, log)


def time_small_commands() -> None:
    STATE.write_text(INPUTS["states"]["10000"]["controller"])
    time_command("status", "status", "--state", STATE)
    time_command("keep", "keep", "service_100", "--state", STATE)
    controller = Controller.load(STATE.read_text())
    skill = controller.add_skill(INPUTS["prompt"])
    STATE.write_text(controller.save())
    time_command("forget", "forget", skill, "--state", STATE)
    originals = Originals(HOME / ".local/state/economizer/originals")
    originals.keep("o1", INPUTS["calls"]["20 KB"][0]["output"])
    time_command("recall, 20 KB", "recall", "o1")
    time_command("install", "install", "claude")
    time_command("uninstall", "uninstall", "claude")
    lines = (
        json.dumps(call | {"command": call["input"]["command"]}) for call in INPUTS["failures"]
    )
    time_command("signature, 30 failures", "signature", stdin="\n".join(lines))


subprocess.run(["git", "init", "--quiet", HOME / "repository"], check=True)
os.chdir(HOME / "repository")
for calls in (20, 200, 1000):
    time_hooks(calls)
for size in ("small", "large"):
    time_log(size)
for _ in range(3):
    time_small_commands()
for name, code in IMPORTS.items():
    timed = f"from time import perf_counter as now; began = now(); {code}; print(now() - began)"
    report(name, float(subprocess.check_output([sys.executable, "-c", timed])))
