// Stand-alone rules for multi-agent pipelines. None needs a controller or a model.

import type * as types from "./generated/types.js";
import { addon, type NativePipeline } from "./native.js";
import { call, json, type Printed, printed, read, record, text } from "./wire.js";

/** Takes a task through its phases: it promotes, calls one role back, and pauses at the limits. */
export class Pipeline {
  readonly #native: NativePipeline;

  /** Routes the task and starts at its first phase. */
  constructor(scope: types.TaskScopeInit, config?: types.PipelineConfigInit);
  /** @internal */
  constructor(native: NativePipeline);
  constructor(from: types.TaskScopeInit | NativePipeline, config: types.PipelineConfigInit = {}) {
    this.#native =
      from instanceof addon.Pipeline
        ? from
        : call(() => new addon.Pipeline(record("scope", from), record("config", config)));
  }

  /** Reads what `save` wrote, in any language. */
  static load(saved: string): Pipeline {
    return new Pipeline(call(() => addon.Pipeline.load(text("saved", saved))));
  }

  /** The whole state, configuration included, as JSON. */
  save(): string {
    return call(() => this.#native.save());
  }

  /** The route and track as they are now. A promotion changes them. */
  get routing(): types.Routing {
    return read(() => this.#native.routing());
  }

  /** What to do now. */
  get step(): types.PipelineStep {
    return read(() => this.#native.step());
  }

  /** Takes the result of the current step, and gives the next. */
  report(event: types.PipelineEventInit): types.PipelineStep {
    return read(() => this.#native.report(record("event", event)));
  }
}

/** The published pipeline's roles, phases, path rules and limits, to change and pass back. */
export function defaultConfig(): types.PipelineConfig {
  return read(() => addon.defaultPipelineConfig());
}

/** The route, track and phases for a task, and the reason. */
export function routeTask(
  scope: types.TaskScopeInit,
  config: types.PipelineConfigInit = {},
): types.Routing {
  return read(() => addon.routeTask(record("scope", scope), record("config", config)));
}

/** The role to call back for a failure in `area`. */
export function routeFailure(
  area: types.FailureArea,
  config: types.PipelineConfigInit = {},
): types.AgentRole {
  return read(() => addon.routeFailure(json("area", area), record("config", config)));
}

/** Twelve hex digits that name a design, whatever its line endings. */
export function designFingerprint(design: string): string {
  return call(() => addon.designFingerprint(text("design", design)));
}

/** The prompt with the design in it, in place of any earlier one. */
export function injectDesign(prompt: string, design: string): string {
  return call(() => addon.injectDesign(text("prompt", prompt), text("design", design)));
}

/** Whether an agent's report was written against the design with this fingerprint. */
export function checkFingerprint(report: string, fingerprint: string): types.Freshness {
  return read(() =>
    addon.checkFingerprint(text("report", report), text("fingerprint", fingerprint)),
  );
}

/** Those of the `required` sections that a Markdown document lacks, or leaves empty. */
export function missingSections(markdown: string, required: readonly string[]): string[] {
  return read(() => addon.missingSections(text("markdown", markdown), json("required", required)));
}

/** A handoff as text, within 40 lines and 2 KB. */
export function writeHandoff(handoff: types.HandoffInit): string {
  return call(() => addon.writeHandoff(record("handoff", handoff)));
}

/** Reads a handoff. An error names the line. */
export function readHandoff(note: string): types.Handoff {
  return read(() => addon.readHandoff(text("note", note)));
}

/** A failure report as text, with its evidence cut. */
export function writeFailureReport(report: types.FailureReportInit): string {
  return call(() => addon.writeFailureReport(record("report", report)));
}

/** Reads a failure report. An error names the line. */
export function readFailureReport(note: string): types.FailureReport {
  return read(() => addon.readFailureReport(text("note", note)));
}

/** At most 50 lines of a log: its end, and the failure's cause. */
export function cutEvidence(log: Printed): string {
  return call(() => addon.cutEvidence(printed("log", log)));
}

/** Every pair of an agent that can edit and one of its skills under which it cannot. */
export function findLostEdits(
  agents: readonly types.AgentToolsInit[],
  skills: readonly types.SkillToolsInit[],
): types.LostEdit[] {
  return read(() => addon.findLostEdits(record("agents", agents), record("skills", skills)));
}
