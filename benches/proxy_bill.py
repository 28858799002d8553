"""Plays recorded conversations through the real proxy, and sets the bill beside replay's estimate.

Usage: proxy_bill.py COMMAND FOLDER...

It takes the longest conversations of each folder of task logs, ten in all. Each is played to the
scripted provider twice, directly and through a proxy with no state, with the recorded pauses.
The model says what was recorded, and first recalls any text that a call shows it to need. This
needs Linux, and Debian's libfaketime to move the proxy's clock.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "tests/hosts"))
from testbed import Call, Client, MessagesClient, Reply, Request, ResponsesClient, Sandbox, Server
from testbed.clients import Post

Json = dict[str, Any]

CONVERSATIONS = 10
PORT = 4000
# These three are replay's own rules, which docs/results/replay.md states.
WORD = re.compile(r"[A-Za-z_][\w./-]{7,}", re.ASCII)
RECALL_TOKENS = 100
COMPACTED_BELOW = 0.8
SHELLS = {"Bash": "command", "exec_command": "cmd"}


def prompt_tokens(turn: Json) -> int:
    return sum(turn["usage"].get(kind, 0) for kind in ("input", "cache_read", "cache_write"))


def arguments(call: Json) -> Json | str:
    """What the model wrote. The log adds the commands that it finds in a script."""
    given = call.get("input") or {}
    is_free_text = call["tool"] in ("exec", "apply_patch") and isinstance(given, dict)
    return given.get("input", given) if is_free_text else given


def description(tool: str) -> str:
    """The log has no definitions, and the proxy folds only where one shows a shell."""
    return "Runs shell commands." if tool in (*SHELLS, "exec") else "A tool."


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings(part)


def words(value: object) -> set[str]:
    return {word for text in strings(value) for word in WORD.findall(text)}


def chars_per_token(turns: list[Json]) -> float:
    """How many characters of results and prompts made a token, by the recording's own growth."""
    chars = tokens = 0
    for turn, following in pairwise(turns):
        grown = prompt_tokens(following) - prompt_tokens(turn) - turn["usage"]["output"]
        if grown > 0:
            outputs = (call.get("output", "") for call in turn.get("calls", []))
            chars += sum(map(len, outputs)) + len(following.get("prompt") or "")
            tokens += grown
    return chars / tokens


class Sight:
    """The words that the model can read in a request."""

    def __init__(self) -> None:
        self.words: set[str] = set()
        self._last: Request | None = None

    def read(self, request: Request) -> None:
        is_longer = self._last is not None and request.extends(self._last)
        known = len(self._last.items) if self._last and is_longer else 0
        self.words = self.words if is_longer else set()
        for item in request.items[known:]:
            # In JSON, a line break or a tab would pass for part of the next word.
            self.words |= words([item.text, re.sub(r"\\[nrt]", " ", item.text)])
        self._last = request


class Play:
    """One conversation, with the model's part and the agent's."""

    def __init__(self, sandbox: Sandbox, recording: Json, post: Post) -> None:
        self.sandbox, self.provider, self.turns = sandbox, sandbox.provider, recording["turns"]
        self.rate = self.provider.cache.chars_per_token = chars_per_token(self.turns)
        self.prompt = recording["prompt"]
        self.client = self._client(recording["model"], post)
        self.sight, self.counts = Sight(), Counter[str]()
        self.sources: dict[str, int] = {}
        """For each word, the last call that had it. Calls count from 1 within the history."""
        self.ids: list[str] = []

    def _client(self, model: str, post: Post) -> Client:
        calls = [call for turn in self.turns for call in turn.get("calls", [])]
        tools = {
            call["tool"]: {"name": call["tool"], "description": description(call["tool"])}
            | ({} if isinstance(arguments(call), str) else {"parameters": {"type": "object"}})
            for call in calls
        }
        system = self.filler(prompt_tokens(self.turns[0]) - len(self.prompt) / self.rate)
        if not model.startswith("claude"):
            return ResponsesClient(post, model, system, list(tools.values()))
        client = MessagesClient(post, model, system, list(tools.values()))
        client.ttl = "1h" if any(t["usage"].get("cache_write_1h") for t in self.turns) else "5m"
        return client

    def filler(self, tokens: float) -> str:
        """Stands for what the log lacks: the system prompt, thinking and summaries."""
        return "Hm. " * int(max(0, tokens) * self.rate / 4)

    def run(self) -> list[Json]:
        """Returns the turns as they were billed."""
        billed, last = [], None
        self.client.say(self.prompt)
        for turn in self.turns:
            if last:
                self._between(last, turn)
            self._take(turn)
            usage = asdict(self.provider.exchanges[-1].usage)
            billed.append(turn | {"usage": usage})
            self.counts["cost"] += round(self.provider.cost)
            last = turn
        return billed

    def _between(self, last: Json, turn: Json) -> None:
        self.provider.idle(turn.get("sent_at", turn["at"]) - last.get("sent_at", last["at"]))
        set_clock(self.sandbox, turn.get("sent_at", turn["at"]) - self.turns[0]["at"])
        size = prompt_tokens(turn)
        if turn.get("compacted") or size < COMPACTED_BELOW * prompt_tokens(last):
            self.client.history, self.sources, self.ids = [], {}, []
            summary = self.filler(size - prompt_tokens(self.turns[0]))
            self.client.say(f"{self.prompt}\nThe work until {turn['at']}: {summary}")
        elif not last.get("calls") and not turn.get("prompt"):
            self.client.say("Go on.")
        if turn.get("prompt"):
            self.client.say(turn["prompt"])

    def _take(self, turn: Json) -> None:
        calls = turn.get("calls", [])
        text = (turn.get("text") or "").strip() or ("" if calls else "Done.")
        said = Reply(text, [Call(call["tool"], arguments(call)) for call in calls])
        thinking = self.filler(turn["usage"]["output"] - said.chars / self.rate)
        reply = Reply(said.text, said.calls, thinking)
        needed = words([call.get("input") for call in calls]) & self.sources.keys()
        asked: set[int] = set()

        def model(request: Request) -> Reply:
            self.sight.read(request)
            lacking = {self.sources[word] for word in needed - self.sight.words}
            if not lacking - asked:
                self.counts["lost"] += len(lacking)
                return reply
            asked.add(source := max(lacking - asked))
            return self._recall(source, request)

        self.provider.play(model)
        while (ids := self.client.ask()) and self.provider.exchanges[-1].reply is not reply:
            self.ids += ids
            self.client.answer([(ids[0], "recall", False)])
        self.counts["recalls"] += len(asked)
        for id, call in zip(ids, calls, strict=True):
            self.ids.append(id)
            seen = words([call.get("input"), call.get("output")])
            self.sources |= dict.fromkeys(seen, len(self.ids))
        if calls:
            results = zip(ids, calls, strict=True)
            self.client.answer(
                [(id, c.get("output") or "(none)", bool(c.get("is_error"))) for id, c in results]
            )

    def _recall(self, source: int, request: Request) -> Reply:
        [result] = [r.text for r in request.results if r.id == self.ids[source - 1]] or [""]
        marker = re.search(r"`(echo recall o\w+)", result) if "[Folded" not in result else None
        command = marker[1] if marker else f"echo recall c{source}"
        if shell := next((name for name in SHELLS if name in request.tools), None):
            call = Call(shell, {SHELLS[shell]: command})
        else:
            call = Call("exec", f'text((await tools.exec_command({{cmd: "{command}"}})).output)')
        thinking = self.filler(RECALL_TOKENS - Reply(calls=[call]).chars / self.rate)
        return Reply(calls=[call], thinking=thinking)


def set_clock(sandbox: Sandbox, seconds: float) -> None:
    (sandbox.folder / "next").write_text(f"{seconds:+.0f}")
    (sandbox.folder / "next").replace(sandbox.folder / "clock")


@dataclass
class Bench:
    command: Path
    recording: Json
    sandbox: Sandbox

    def __post_init__(self) -> None:
        # The scripted provider has prices of its own, whatever the model's name.
        output = 5 if self.recording["model"].startswith("claude") else 6
        window = f"window = {self.recording['window']}" if self.recording.get("window") else ""
        self.settings = self.sandbox.home / ".config/economizer/settings.toml"
        self.state: list[str | Path] = ["--state", self.sandbox.folder / "state.json"]
        self.settings.parent.mkdir(parents=True)
        self.settings.write_text(f"{window}\n[prices]\ncache_read = 0.1\noutput = {output}\n")

    def replay(self, turns: list[Json]) -> Json:
        log = self.sandbox.folder / "log.jsonl"
        log.write_text(json.dumps(self.recording | {"turns": turns}))
        flags = ["--host", "proxy", "--json", "--settings", self.settings]
        report: Json = json.loads(self.sandbox.run([self.command, "replay", log, *flags]).stdout)
        return report

    def directly(self, path: str, body: bytes) -> Json:
        _, answer = self.sandbox.provider.answer(path, body)
        self.sandbox.provider.check()
        assert isinstance(answer, dict)
        return answer

    def start_proxy(self) -> Server:
        set_clock(self.sandbox, 0)
        clock = {
            "LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))),
            "FAKETIME_TIMESTAMP_FILE": str(self.sandbox.folder / "clock"),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        }
        url = self.sandbox.provider.url
        flags = ["--listen", f"127.0.0.1:{PORT}", "--anthropic", url, "--openai", url]
        return Server(self.sandbox, [self.command, "proxy", *flags, *self.state], PORT, clock)

    def measure(self) -> Counter[str]:
        plain = Play(self.sandbox, self.recording, self.directly)
        replays = {"played": self.replay(plain.run()), "recorded": self.replay(plain.turns)}
        self.sandbox.provider.idle(1e6)
        proxy = self.start_proxy()
        through = Play(self.sandbox, self.recording, proxy.post)
        through.run()
        proxy.stop()
        figures = through.counts + Counter(baseline=plain.counts["cost"], turns=len(plain.turns))
        status = self.sandbox.run([self.command, "status", "--json", *self.state]).stdout
        ledger = json.loads(status)["ledger"]
        net = sum(it["saved"] - it["cost"] for it in ledger.values() if isinstance(it, dict))
        figures.update({"ledger cost": ledger["spent"], "ledger baseline": ledger["spent"] + net})
        for name, report in replays.items():
            figures.update(
                {f"{name} {key}": report[key] for key in ("baseline", "cost", "refetches")}
            )
        return figures


def row(name: str, figures: Counter[str]) -> str:
    kinds = ["", "ledger ", "played ", "recorded "]
    saved = [100 * (1 - figures[f"{k}cost"] / figures[f"{k}baseline"]) for k in kinds]
    counts = [figures[key] for key in ("recalls", "played refetches", "recorded refetches", "lost")]
    cells = [name, figures["turns"], *(f"{share:.1f}" for share in saved), *counts]
    return f"| {' | '.join(map(str, cells))} |"


def longest(folders: list[Path]) -> Iterator[Json]:
    for folder in folders:
        lines = (
            line for log in sorted(folder.glob("*.jsonl")) for line in log.read_bytes().splitlines()
        )
        runs = [run for run in map(json.loads, lines) if not run.get("parent")]
        for run in runs:
            run["turns"] = [
                turn for turn in run["turns"] if turn.get("usage") and prompt_tokens(turn)
            ]
        yield from sorted(runs, key=lambda run: -len(run["turns"]))[: CONVERSATIONS // len(folders)]


def main(command: Path, folders: list[Path]) -> None:
    saved = ["Billed saving", "Ledger", "Replay of the play", "Replay of the recording"]
    counts = ["Recalls", "Re-fetches, play", "Re-fetches, recording", "Not recovered"]
    head = ["Conversation", "Turns", *saved, *counts]
    print(f"| {' | '.join(head)} |\n|{' --- |' * len(head)}")
    total = Counter[str]()
    for recording in longest(folders):
        with tempfile.TemporaryDirectory() as folder, closing(Sandbox(Path(folder))) as sandbox:
            figures = Bench(command, recording, sandbox).measure()
        total.update(figures)
        print(row(f"{recording['model']} {recording['id'][-8:]}", figures), flush=True)
    print(row("All", total))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), list(map(Path, sys.argv[2:])))
