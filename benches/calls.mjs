// Times each public call from Node, in the way of timing.py: node calls.mjs FOLDER

import { readFileSync, writeFileSync } from "node:fs";
import {
  Controller,
  FileStore,
  Originals,
  Run,
  redact,
  signature,
  Trace,
  toolsFromDefinition,
  usageFromProvider,
  workflow,
} from "economizer";

// Longer than in the other languages, so that the compiler has warmed up.
const MILLISECONDS = 80;
const ONCE = [null];

const inputs = JSON.parse(readFileSync(`${process.argv[2]}/inputs.json`, "utf8"));
const { prompt, document, calls } = inputs;
const tools = inputs.tools.map((tool) => ({ name: tool.name, schemaChars: tool.schema_chars }));
const host = { recall: true, reportCompaction: true, loadTools: true, setCacheLifetime: true };

function time(name, items, timed, start = () => {}, before = () => {}) {
  const best = items.map(() => Infinity);
  const deadline = performance.now() + MILLISECONDS;
  for (let passes = 0; passes < 3 || performance.now() < deadline; passes++) {
    const state = start();
    items.forEach((item, index) => {
      before(state, item);
      const began = performance.now();
      timed(state, item);
      best[index] = Math.min(performance.now() - began, best[index]);
    });
  }
  console.log(`${name}\t${best.reduce((sum, each) => sum + each) / best.length / 1000}`);
}

/** The turns that follow a saved run. */
const turns = (events, size = "2 KB") =>
  calls[size].map(({ tool, input, output, exit_code: exitCode }, index) => {
    const at = events / 2 + index;
    const usage = { cacheRead: 5000 + 600 * at, cacheWrite: 600 };
    return { turn: { at, usage }, call: { tool, input, output, exitCode } };
  });
const turn = (run, next) => run.turn(next.turn);
const observe = (run, next) => run.observe(next.call);
const play = (run, next) => [turn(run, next), observe(run, next)];

for (const [events, { plain, rewriting, full }] of Object.entries(inputs.runs)) {
  const loaders = [plain, rewriting, full].map((saved) => () => Run.load(saved));
  const [load, loadRewriting, loadFull] = loaders;
  const [run, next, at] = [load(), turns(events), `${events} events`];
  // The first call after loading rebuilds an index, which a live run already has.
  const resume = () => {
    const resumed = load();
    resumed.observe({ ...inputs.failures[0], exitCode: 1 });
    return resumed;
  };
  for (const size of events === "50" ? Object.keys(calls) : ["2 KB"]) {
    time(`observe, ${size}, ${at}`, turns(events, size), observe, resume, turn);
  }
  time(`turn, ${at}`, next, turn, load, observe);
  time(`prepare, ${at}`, next.slice(0, 20), (r, n) => r.prepare(n.turn.at), loadRewriting, play);
  time(`prepare, window full, ${at}`, ONCE, (r) => r.prepare(), loadFull);
  time(`finish, ${at}`, ONCE, () => run.finish("success"));
  time(`Run.save, ${at}`, ONCE, () => run.save());
  time(`Run.load, ${at}`, ONCE, load);
  if (events !== "50") continue;
  time("route", next, (_, { call }) => run.route(call.tool, call.input));
  time("policy, 200 tools", ONCE, () => run.policy);
  time("prompt", ONCE, (r) => r.prompt(prompt), load);
  time("compacted", ONCE, (r) => r.compacted(), load);
  time("requests", ONCE, () => run.requests());
  time("ledger", ONCE, () => run.ledger);
}

for (const [tasks, saved] of Object.entries(inputs.states)) {
  const load = () => Controller.load(saved.controller);
  const [loaded, traces, after] = [load(), saved.traces.map(Trace.load), `${tasks} tasks`];
  const task = { id: "bench", prompt, tools, host };
  time(`begin, 200 tools, ${after}`, ONCE, () => loaded.begin(task));
  time(`learn, 200 tools, ${after}`, traces, (c, trace) => c.learn(trace), load);
  time(`status, ${after}`, ONCE, () => loaded.status());
  time(`Controller.save, ${after}`, ONCE, () => loaded.save());
  time(`Controller.load, ${after}`, ONCE, load);
  if (tasks !== "10") continue;
  time("Trace.save", traces, (_, trace) => trace.save());
  time("Trace.load", saved.traces, (_, trace) => Trace.load(trace));
}

const sign = (_, call) => signature(call.input.command, call.output, call.exit_code);
time("signature, 2 KB", inputs.failures, sign);
for (const size of ["2 KB", "20 KB"]) {
  time(`redact, ${size}`, calls[size], (_, call) => redact(call.output));
  time(`cut_evidence, ${size}`, calls[size], (_, call) => workflow.cutEvidence(call.output));
}
time("inject_design", ONCE, () => workflow.injectDesign(prompt, document));
time("missing_sections", ONCE, () => workflow.missingSections(document, ["Risks"]));

const once = (name, timed) => time(name, ONCE, timed);

const { Pipeline } = workflow;
const { scope, fingerprint, review, handoff, report, agents, skills } = inputs.pipeline;
const [note, failure] = [workflow.readHandoff(handoff), workflow.readFailureReport(report)];
const start = () => new Pipeline(scope);
const [pipeline, savedPipeline] = [start(), start().save()];
once("route_task", () => workflow.routeTask(scope));
once("route_failure", () => workflow.routeFailure("backend"));
once("design_fingerprint", () => workflow.designFingerprint(document));
once("check_fingerprint", () => workflow.checkFingerprint(review, fingerprint));
once("read_handoff", () => workflow.readHandoff(handoff));
once("write_handoff", () => workflow.writeHandoff(note));
once("read_failure_report", () => workflow.readFailureReport(report));
once("write_failure_report", () => workflow.writeFailureReport(failure));
once("find_lost_edits", () => workflow.findLostEdits(agents, skills));
once("Pipeline.new", start);
once("Pipeline.routing", () => pipeline.routing);
once("Pipeline.step", () => pipeline.step);
time("Pipeline.report", ONCE, (p) => p.report({ kind: "finished" }), start);
once("Pipeline.save", () => pipeline.save());
once("Pipeline.load", () => Pipeline.load(savedPipeline));

for (const [kind, { saved, id, reply }] of [
  [Controller, inputs.proposer],
  [Run, inputs.judge],
]) {
  const load = () => kind.load(saved);
  const asker = load();
  once(`${kind.name}.requests, one open`, () => asker.requests());
  time(`${kind.name}.answer`, ONCE, (fresh) => fresh.answer(id, reply), load);
}

const {
  definitions,
  usage,
  states: { 10: state },
} = inputs;
const loaded = Controller.load(state.controller);
const [skill, skilled] = [loaded.addSkill(prompt), loaded.save()];
const change = (name, timed) => time(name, ONCE, timed, () => Controller.load(skilled));
once("Controller.new", () => new Controller());
once("config", () => loaded.config);
change("configure", (c) => c.configure({ guard: { mode: "observe" } }));
change("add_skill", (c) => c.addSkill("Use tabs."));
change("forget_skill", (c) => c.forgetSkill(skill));
change("keep_tool", (c) => c.keepTool("service_100"));
once("Usage.from_provider", () => usageFromProvider(usage));
time("Tool.from_definition", definitions, (_, each) => toolsFromDefinition(each));
const whole = { id: "bench", prompt, tools: definitions, host };
once("begin, 200 whole definitions", () => loaded.begin(whole));

const folder = `${process.argv[2]}/store`;
const [store, originals] = [new FileStore({ path: `${folder}/state.json` }), new Originals(folder)];
const reset = () => writeFileSync(store.path, state.controller);
time("FileStore.learn", [Trace.load(state.traces[0])], (_, trace) => store.learn(trace), reset);
once("FileStore.load", () => store.load());
once("Originals.keep, 20 KB", () => originals.keep("o1", calls["20 KB"][0].output));
once("Originals.recall, 20 KB", () => originals.recall("o1"));
