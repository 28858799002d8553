import { Conversation } from "./conversation.js";
import type {
  Answered,
  Config,
  ConfigInit,
  Learned,
  Request,
  Status,
  TaskInit,
} from "./generated/types.js";
import { addon, type NativeController } from "./native.js";
import { answerArguments, type ProviderUsage, Run, Trace } from "./run.js";
import { call, json, read, record, type ToolDefinition, text } from "./wire.js";

/** Any part of a `Config`. Its `presets`, such as `paper` or `observe`, are applied first. */
export type Overrides = ConfigInit & { presets?: readonly string[] | undefined };

/** What `begin` takes: a task whose tools may be in any provider's shape. */
export type NewTask = Omit<TaskInit, "tools"> & {
  tools?: readonly ToolDefinition[] | undefined;
  /** The model's name, which is enough for its prices. Any field of `prices` overrides them. */
  model?: string | null | undefined;
};

/** What is known of one repository and one agent. It begins runs, and learns from their traces. */
export class Controller {
  readonly #native: NativeController;

  /** A controller that knows nothing yet. Settings that are left out have their defaults. */
  constructor(config?: Overrides);
  /** @internal */
  constructor(native: NativeController);
  constructor(from: Overrides | NativeController = {}) {
    this.#native =
      from instanceof addon.Controller
        ? from
        : call(() => new addon.Controller(record("config", from)));
  }

  /** Reads what `save` wrote, in any language. Damaged state is an error, never a reset. */
  static load(saved: string): Controller {
    return new Controller(call(() => addon.Controller.load(text("saved", saved))));
  }

  /** The settings and all that was learned, as versioned JSON. */
  save(): string {
    return call(() => this.#native.save());
  }

  /** A copy of the settings. */
  get config(): Config {
    return read(() => this.#native.config());
  }

  /** Changes the named settings for runs that begin from now on, and keeps what was learned. */
  configure(config: Overrides): void {
    call(() => this.#native.configure(record("config", config)));
  }

  /** A conversation, whose first request brings the prompt and the tools. */
  conversation(task: Omit<TaskInit, "prompt" | "tools">): Conversation {
    return new Conversation(call(() => this.#native.conversation(record("task", task))));
  }

  /** Starts a run. It changes nothing here, so any number of runs can be open. */
  begin(task: NewTask): Run {
    const own = record("task", { ...task, tools: undefined, model: undefined, prices: undefined });
    const pricing = record("task", { model: task?.model, prices: task?.prices });
    return new Run(call(() => this.#native.begin(own, json("tools", task?.tools ?? []), pricing)));
  }

  /** Learns from a finished run. Traces may arrive in any order, and more than once. */
  learn(trace: Trace): Learned {
    return read(() => this.#native.learn(Trace.unwrap(trace)));
  }

  /** The open questions for a model. Everything works when nobody answers. */
  requests(): Request[] {
    return read(() => this.#native.requests());
  }

  /** Takes a model's reply to a request, and charges its `usage`. */
  answer(id: string, reply: string, usage?: ProviderUsage): Answered {
    return read(() => this.#native.answer(...answerArguments(id, reply, usage)));
  }

  /** Adds a line of your own to every later prompt, and returns its id. */
  addSkill(line: string): string {
    return call(() => this.#native.addSkill(text("line", line)));
  }

  /** Removes a skill for good. */
  forgetSkill(id: string): void {
    call(() => this.#native.forgetSkill(text("id", id)));
  }

  /** Gives a tool back: it is never masked again. */
  keepTool(name: string): void {
    call(() => this.#native.keepTool(text("name", name)));
  }

  /** What was learned, on what evidence, and what it has saved. */
  status(): Status {
    return read(() => this.#native.status());
  }
}
