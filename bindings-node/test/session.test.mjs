import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Controller, libraryHost, Session } from "economizer";
import { scratch } from "./scratch.mjs";

const opening = { prompt: "Fix it", tools: [{ name: "bash" }], host: { recall: true } };

function fail(session) {
  session.turn({ input_tokens: 100, cache_read_input_tokens: 900 });
  return session.observe(
    session.route("bash", { command: "make", cacheRead: 1 }),
    "error: no rule",
    2,
  );
}

test("a stuck run gets one redirect and then an abort, which no grade overrides", async () => {
  const traces = [];
  const options = {
    store: new Controller(),
    grade: () => "success",
    onFinish: (it) => traces.push(it),
  };
  const session = new Session("test", options);
  await session.begin(opening);
  const notes = [];
  for (let turn = 0; turn < 30 && !session.aborted; turn++) {
    fail(session);
    notes.push(await session.prepare());
  }
  assert.equal(notes.filter(Boolean).length, 1);
  assert.equal(await session.finish(), "aborted");
  await session.finish();
  assert.deepEqual(
    traces.map(({ outcome }) => outcome),
    ["aborted"],
  );
});

test("a redirect that was never sent does not reach the next prompt", async () => {
  const session = new Session("test", { store: new Controller() });
  await session.begin(opening);
  for (let turn = 0; turn < 6; turn++) fail(session);
  session.prompt("Do something else");
  assert.equal(await session.prepare(), undefined);
});

test("a store may be asynchronous", async () => {
  const controller = new Controller();
  const store = {
    begin: async (task) => controller.begin(task),
    learn: async (trace) => controller.learn(trace),
  };
  const session = new Session("test", { store, grade: async () => "success" });
  await session.begin(opening);
  fail(session);
  assert.equal(await session.finish(), "success");
  assert.equal(controller.status().tasks, 1);
});

test("when the store fails, the agent carries on and the fault is logged once", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const broken = () => assert.fail("the disk is gone");
  const session = new Session("test", { store: { begin: broken, requests: broken }, ask: broken });
  await session.begin(opening);
  assert.equal(session.system("Be brief."), "Be brief.");
  assert.equal(fail(session), "error: no rule");
  assert.equal(await session.finish(), "unknown");
  assert.equal(warn.mock.callCount(), 1);
  assert.match(warn.mock.calls[0].arguments[0], /the disk is gone/);
});

test("a grade that is no outcome does not lose the run", async (t) => {
  const [store, warn] = [new Controller(), t.mock.fn()];
  const session = new Session("test", { store, grade: () => true }, warn);
  await session.begin(opening);
  fail(session);
  assert.equal(await session.finish(), "unknown");
  assert.deepEqual([store.status().tasks, warn.mock.callCount()], [1, 1]);
});

test("a root in a container, and each tool of a definition that declares several, work", async () => {
  const declared = ["bash", "browser"].map((name) => ({ name, description: "Does. ".repeat(900) }));
  const tools = [{ functionDeclarations: declared }];
  const options = { store: new Controller(), root: "/no/such/testbed" };
  let session;
  for (let task = 0; task < 4; task++) {
    session = new Session("test", options, assert.fail);
    await session.begin({ prompt: "Fix it", tools, host: libraryHost() });
    session.turn({ input: 3000 });
    await session.finish();
  }
  assert.deepEqual(JSON.parse(session.route("more_tools", { name: "browser" }).reply), tools);
});

test("a mistake in the options is thrown at once", () => {
  assert.throws(() => new Session("test", { logs: "x" }), { field: "logs" });
  assert.throws(() => new Session("test", { config: { gaurd: {} } }), { code: "invalid_config" });
  assert.throws(() => new Session("test", { store: new Controller(), config: {} }), {
    field: "config",
  });
});

test("the log holds each turn once, in the task log's spelling", async (t) => {
  const { folder, root } = scratch(t);
  const log = join(folder, "tasks.jsonl");
  const session = new Session("test", { root: join(root, "src"), log });
  await session.begin(opening);
  fail(session);
  await session.finish();
  session.prompt("Try again");
  fail(session);
  await session.finish("failure");

  const lines = readFileSync(log, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  assert.deepEqual(
    lines.map(({ repo, prompt, outcome, turns }) => [repo, prompt, outcome, turns.length]),
    [
      ["repo", "Fix it", "unknown", 1],
      ["repo", "Try again", "failure", 1],
    ],
  );
  const [{ usage, calls }] = lines[0].turns;
  assert.equal(usage.cache_read, 900);
  assert.deepEqual([calls[0].input, calls[0].exit_code], [{ command: "make", cacheRead: 1 }, 2]);
});
