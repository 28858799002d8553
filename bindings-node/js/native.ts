// Loads the addon. Its arguments and results are JSON text, but for what is plain text already.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Printed } from "./wire.js";

type Methods<Names extends string> = Record<Names, (...texts: string[]) => string>;
type Class<T> = { new (...texts: string[]): T; load(saved: string): T };

export interface NativeController
  extends Methods<"save" | "config" | "configure" | "status" | "requests" | "answer">,
    Methods<"addSkill" | "forgetSkill" | "keepTool"> {
  begin(task: string, tools: string, pricing: string): NativeRun;
  conversation(task: string): NativeConversation;
  learn(trace: NativeTrace): string;
}

/** A request, as what is new since the last one. */
export type Update = [head: string, added: string, tools: string | null];

export interface NativeConversation
  extends Methods<"save" | "response" | "route" | "requests" | "answer" | "ledger"> {
  request(...update: Update): string;
  finish(outcome: string): NativeTrace;
}

export interface NativeRun
  extends Methods<"save" | "policy" | "prompt" | "prepare" | "turn" | "route" | "compacted">,
    Methods<"requests" | "answer" | "ledger"> {
  observe(
    tool: string,
    input: string,
    output: Printed,
    code: number | null,
    ...rest: [isError: boolean, verbatim: boolean, attachments: string | null, at: string]
  ): string;
  finish(outcome: string): NativeTrace;
}

export type NativeAsker = Methods<"requests" | "answer">;

export interface NativeSessions {
  session(): NativeSession;
  eventSession(scope: string | null): NativeEventSession;
  state(scope: string | null): NativeAsker;
  takeWarnings(): string[];
}

interface AnySession
  extends Methods<"task" | "policy" | "response" | "route" | "requests" | "answer"> {
  finish(outcome: string): NativeTrace | null;
  takeTraces(): NativeTrace[];
  takeDecisions(): string;
  takeFault(): string | null;
}

export interface NativeSession extends AnySession, Methods<"preview" | "release"> {
  update(scope: string | null, model: string | null, ...update: Update): void;
  request(run: NativeRun | null): string;
}

export interface NativeEventSession
  extends AnySession,
    Methods<"restore" | "keep" | "prompt" | "compacted"> {
  begin(opening: string, run: NativeRun | null): void;
  prepare(): string | null;
  observe(
    tool: string,
    input: string,
    output: Printed,
    code: number | null,
    isError: boolean,
  ): string | null;
  stop(): string | null;
  save(): string | null;
}

export type NativeTrace = Methods<"save" | "id" | "outcome" | "ledger">;

export type NativePipeline = Methods<"save" | "routing" | "step" | "report">;

export interface NativeOriginals {
  keep(id: string, output: Printed): void;
  recall(id: string): string | null;
}

interface Addon
  extends Methods<"usageFromProvider" | "toolsFromDefinition" | "statePath">,
    Methods<"libraryHost" | "netSaving" | "netDollars" | "cost" | "applyEdits">,
    Methods<"defaultPipelineConfig" | "routeTask">,
    Methods<"designFingerprint" | "injectDesign" | "checkFingerprint" | "findLostEdits">,
    Methods<"writeHandoff" | "readHandoff" | "missingSections">,
    Methods<"writeFailureReport" | "readFailureReport" | "routeFailure"> {
  Controller: Class<NativeController>;
  Conversation: Class<NativeConversation>;
  Run: Class<NativeRun>;
  Trace: Class<NativeTrace>;
  Pipeline: Class<NativePipeline>;
  Originals: new (folder: string | null) => NativeOriginals;
  Sessions: new (settings: string) => NativeSessions;
  loadState(path: string): NativeController;
  updateState(path: string, change: (state: NativeController) => string | null): void;
  signature(command: string, output: Printed, exitCode: number | null): string;
  redact(text: Printed): string;
  cutEvidence(log: Printed): string;
}

const platform = `${process.platform}-${process.arch}`;
const path = join(__dirname, "..", "native", `${platform}.node`);
if (!existsSync(path)) {
  throw new Error(
    `This copy of economizer has no addon for ${platform}. ` +
      "Install it from its git URL, with Rust on the PATH, to build one.",
  );
}

export const addon: Addon = require(path);
