import { invalid } from "./errors.js";
import type {
  Answered,
  Ledger,
  Outcome,
  Policy,
  Preparation,
  Request,
  Route,
  Step,
  TurnInit,
} from "./generated/types.js";
import { addon, type NativeRun, type NativeTrace } from "./native.js";
import { call, exitCode, json, kindOf, type Printed, printed, read, record, text } from "./wire.js";

/** Token counts as Anthropic's, OpenAI's or Gemini's SDK gives them, or a `Usage`. */
export type ProviderUsage = object | null | undefined;

/** What `turn` takes: a response whose usage may be in any provider's shape. */
export type NewTurn = Omit<TurnInit, "usage"> & {
  usage?: ProviderUsage;
  model?: string | null | undefined;
};

/** One finished tool call. */
export interface Call {
  /** The tool's name. */
  tool: string;
  /** Its arguments. */
  input: unknown;
  /** What it printed or returned. */
  output: Printed;
  /** The exit code of a shell command, where it is known. */
  exitCode?: number | null | undefined;
  /** Whether the harness marked the result as an error. */
  isError?: boolean | undefined;
  /** Whether the host has to send this output as it is, so that nothing may be cut from it. */
  verbatim?: boolean | undefined;
  /** Any text that identifies the result's images and other parts that are not text. */
  attachments?: string | null | undefined;
  /** When it finished, in Unix seconds. */
  at?: number | null | undefined;
}

/**
 * One conversation, with any number of user prompts. It borrows nothing from its controller, and
 * holds hashes and ids rather than tool output.
 */
export class Run {
  readonly #native: NativeRun;

  /** @internal */
  constructor(native: NativeRun) {
    this.#native = native;
  }

  /** @internal */
  static unwrap(run: Run): NativeRun {
    if (run instanceof Run) return run.#native;
    throw invalid("run", `expected a Run, not ${kindOf(run)}`);
  }

  /** Reads what `save` wrote, in any language. */
  static load(saved: string): Run {
    return new Run(call(() => addon.Run.load(text("saved", saved))));
  }

  /** The run as versioned JSON. Loading it changes no later decision. */
  save(): string {
    return call(() => this.#native.save());
  }

  /** The prefix, tools and budget. Only an answer before the first turn can change them. */
  get policy(): Policy {
    return read(() => this.#native.policy());
  }

  /** What the run has cost so far, and what each lever saved. */
  get ledger(): Ledger {
    return read(() => this.#native.ledger());
  }

  /** Reports a later message of the user's. The guard counts afresh from here. */
  prompt(message: string): void {
    call(() => this.#native.prompt(text("message", message)));
  }

  /**
   * Says what to change before the next request. Only a host that rewrites history or uses the plan
   * needs this. `now` is in Unix seconds.
   */
  prepare(now?: number | null): Preparation {
    return read(() => this.#native.prepare(json("now", now)));
  }

  /**
   * Reports a model response, before its calls are observed. `model` and `prices` replace those
   * given before. A model with no known price is named in a warning, once.
   */
  turn(turn: NewTurn = {}): void {
    const own = record("turn", { ...turn, usage: undefined, model: undefined, prices: undefined });
    const pricing = record("turn", { model: turn?.model, prices: turn?.prices });
    const gaps = read<string[]>(() => this.#native.turn(own, json("usage", turn?.usage), pricing));
    for (const gap of gaps) process.emitWarning(gap, "EconomizerWarning");
  }

  /** Says how to get the output of a call. A host whose policy has no own tools can skip this. */
  route(tool: string, input: unknown): Route {
    return read(() => this.#native.route(text("tool", tool), json("input", input)));
  }

  /** Reports a finished call, and says what to send and whether to carry on. */
  observe({ tool, input, output, exitCode: code, isError, verbatim, attachments, at }: Call): Step {
    const reply = call(() =>
      this.#native.observe(
        text("tool", tool),
        json("input", input),
        printed("output", output),
        exitCode(code),
        Boolean(isError),
        Boolean(verbatim),
        attachments === undefined || attachments === null ? null : text("attachments", attachments),
        json("at", at),
      ),
    );
    const end = reply.indexOf("\n");
    const step: Step = read(() => reply.slice(0, end));
    step.output = reply.slice(end + 1);
    if (step.cuts.length === 0 && typeof output === "string") step.output ||= output;
    return step;
  }

  /** Reports that the host compacted the history itself. */
  compacted(): void {
    call(() => this.#native.compacted());
  }

  /** The open questions for a model. Everything works when nobody answers. */
  requests(): Request[] {
    return read(() => this.#native.requests());
  }

  /** Takes a model's reply to a request, and charges its `usage` to this task. */
  answer(id: string, reply: string, usage?: ProviderUsage): Answered {
    return read(() => this.#native.answer(...answerArguments(id, reply, usage)));
  }

  /** The record to learn from. The run can go on: a later trace then adds only the new prompts. */
  finish(outcome: Outcome = "unknown"): Trace {
    return new Trace(call(() => this.#native.finish(json("outcome", outcome))));
  }
}

/** A finished run, for `Controller.learn`. It holds no tool output. */
export class Trace {
  readonly #native: NativeTrace;

  /** @internal */
  constructor(native: NativeTrace) {
    this.#native = native;
  }

  /** @internal */
  static unwrap(trace: Trace): NativeTrace {
    if (trace instanceof Trace) return trace.#native;
    throw invalid("trace", `expected a Trace, not ${kindOf(trace)}`);
  }

  /** Reads what `save` wrote, in any language. */
  static load(saved: string): Trace {
    return new Trace(call(() => addon.Trace.load(text("saved", saved))));
  }

  /** The trace as versioned JSON. */
  save(): string {
    return call(() => this.#native.save());
  }

  /** The task's id. */
  get id(): string {
    return call(() => this.#native.id());
  }

  /** How the run ended. A run that the guard stopped is aborted, whatever the host said. */
  get outcome(): Outcome {
    return read(() => this.#native.outcome());
  }

  /** What the run cost, and what each lever saved. */
  get ledger(): Ledger {
    return read(() => this.#native.ledger());
  }
}

/** @internal */
export function answerArguments(id: string, reply: string, usage: ProviderUsage): string[] {
  return [text("id", id), text("reply", reply), json("usage", usage)];
}
