import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { type Ask, type Awaitable, answerRequests } from "./answers.js";
import { Controller, type Overrides } from "./controller.js";
import { invalid } from "./errors.js";
import { toolsFromDefinition } from "./functions.js";
import type { HostInit, Outcome, OwnTool, Policy, PricesInit, Tool } from "./generated/types.js";
import { addon } from "./native.js";
import { type ProviderUsage, Run, type Trace } from "./run.js";
import { FileStore, type Store } from "./store.js";
import { TaskLog } from "./task-log.js";
import { call } from "./wire.js";

/** What every adapter takes. */
export interface Options {
  /** By default, a `FileStore` for the repository at `root` and this kind of agent. */
  store?: Store;
  /** Settings for the default store. */
  config?: Overrides;
  /** A folder in the checkout. By default, the current one. */
  root?: string;
  /** The model's prices. */
  prices?: PricesInit;
  /** The model's context window, in tokens. */
  window?: number;
  /** Answers the controller's requests, as for `answerRequests`. */
  ask?: Ask;
  /** Says how a run went once the agent has stopped by itself. Without it, that is unknown. */
  grade?: () => Awaitable<Outcome>;
  /** Is given each finished run, with its outcome and ledger. */
  onFinish?: (trace: Trace) => unknown;
  /** A task log to append each run to, for `economizer replay`. */
  log?: string;
}

const OPTIONS = ["store", "config", "root", "prices", "window", "ask", "grade", "onFinish", "log"];

/** Throws for a mistake in the options, which would otherwise only show as a logged fault. */
export function checkOptions(options: Options): void {
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown) throw invalid(unknown, "there is no such option");
  if (options.store && options.config) {
    throw invalid("config", "it is for the default store; configure your own store itself");
  }
  new Controller(options.config).begin({ id: "", prices: options.prices, window: options.window });
}

/** How a conversation starts. */
export interface Opening {
  /** The user's message. */
  prompt: string;
  /** The definition of each tool that the host could run, in any provider's shape. */
  tools: readonly object[];
  /** What the host can do. */
  host: HostInit;
  /** The model's name, for its prices and the task log. */
  model?: string | undefined;
}

/** A call as it is to be run and observed. */
export interface Routed {
  tool: string;
  input: unknown;
  /** The output, where the controller gives it and no tool is to be run. */
  reply?: string;
  isError?: boolean;
}

/** A conversation so far, as plain values. */
export interface SavedSession {
  id: string;
  run: string;
  originals: Array<[id: string, output: string]>;
}

const now = () => Date.now() / 1000;

/**
 * One conversation under the controller, with its store, originals and log: all that adapters share.
 *
 * No method throws for a fault in the controller or the store. The first fault is logged, and the
 * agent gets what it would have got without the controller.
 */
export class Session {
  readonly #agent: string;
  readonly #options: Options;
  readonly #warn: (text: string) => void;
  #id: string = randomUUID();
  #store: Store | undefined;
  #run: Run | undefined;
  #log: TaskLog | undefined;
  #policy: Policy | undefined;
  #definitions: readonly object[] = [];
  #originals = new Map<string, string>();
  readonly #notes = new Set<string>();
  #failed = false;
  /** Why the run must stop, once it must. */
  aborted: string | undefined;
  /** How the run ended, once it has. */
  outcome: Outcome | undefined;

  /** `agent` names the kind of agent, and with it the default store's file. `warn` logs a fault. */
  constructor(agent: string, options: Options = {}, warn: (text: string) => void = console.warn) {
    checkOptions(options);
    this.#agent = agent;
    this.#options = options;
    this.#warn = warn;
  }

  /** Starts the run, or takes up a `saved` one, and fixes the policy. */
  async begin({ prompt, tools, host, model }: Opening, saved?: SavedSession): Promise<void> {
    const { store, config, prices, window, log } = this.#options;
    const id = saved?.id ?? this.#id;
    this.#id = id;
    await this.#containedAsync(async () => {
      const [root, repo] = call(() => addon.rootAndLabel(resolve(this.#options.root ?? "")));
      this.#definitions = tools;
      this.#originals = new Map(saved?.originals);
      if (log) {
        this.#log = new TaskLog(log, { id, repo, root, harness: this.#agent, model, window });
        this.#log.pending.prompt = prompt;
      }
      this.#store = store ?? new FileStore({ root, agent: this.#agent, config });
      const task = { id, prompt, tools, host, model, prices, root, window };
      this.#run = saved ? Run.load(saved.run) : await this.#store.begin(task);
    });
    await this.#answer(this.#run);
    this.#policy = this.#contained(() => this.#run?.policy);
  }

  /** Carries on with a new message from the user, even after `finish`. */
  prompt(text: string): void {
    this.aborted = this.outcome = undefined;
    this.#notes.clear();
    if (this.#log) this.#log.pending.prompt = text;
    this.#contained(() => this.#run?.prompt(text));
  }

  /** The run's policy. There is none if it could not begin. */
  get policy(): Policy | undefined {
    return this.#policy;
  }

  /** The names of the tools not to send. */
  get masked(): string[] {
    return this.#policy?.masked.map(({ tool }) => tool) ?? [];
  }

  /** The controller's tools, to send after the host's. */
  get ownTools(): OwnTool[] {
    return this.#policy?.ownTools ?? [];
  }

  /** The system prompt to send. */
  system(text: string): string {
    return [text, this.#policy?.prefix].filter(Boolean).join("\n\n");
  }

  /** Call after each batch of calls. Append what it gives as a message, after their results. */
  async prepare(): Promise<string | undefined> {
    await this.#answer(this.#run);
    const plan = this.#contained(() => this.#run?.prepare(now()).append);
    const note = [...this.#notes, plan].filter(Boolean).join("\n\n");
    this.#notes.clear();
    return note || undefined;
  }

  /** Records a response of the model. */
  turn(usage: ProviderUsage, text = ""): void {
    const at = now();
    this.#contained(() => {
      this.#run?.turn({ usage, at });
      this.#log?.turn(at, text, usage);
    });
  }

  /** Says what to run for a call of the model's, or gives its output. */
  route(tool: string, input: unknown): Routed {
    const route = this.#contained(() => this.#run?.route(tool, input));
    switch (route?.kind) {
      case "dispatch":
        return { tool: route.tool, input: route.input };
      case "describe": {
        const declares = (name: string) => (definition: object) =>
          toolsFromDefinition(definition).some((tool) => tool.name === name);
        const found = route.tools.map((name) => this.#definitions.find(declares(name)));
        return { tool, input, reply: JSON.stringify(found) };
      }
      case "recall": {
        const reply = this.#originals.get(route.id);
        if (reply !== undefined) return { tool, input, reply };
        return { tool, input, reply: `No output is kept under ${route.id}.`, isError: true };
      }
      case "reply":
        return { tool, input, reply: route.text };
      default:
        return { tool, input };
    }
  }

  /** Records a call's output, and gives the text to send in its place. */
  observe(routed: Routed, output: string, exitCode?: number | null, isError = false): string {
    const { tool, input } = routed;
    const made = { tool, input, output, exitCode, isError: isError || routed.isError };
    const step = this.#contained(() => this.#run?.observe(made));
    if (step?.original) this.#originals.set(step.original, output);
    if (step?.overwrite?.message) this.#notes.add(step.overwrite.message);
    if (step?.action.kind === "redirect") this.#notes.add(step.action.message);
    if (step?.action.kind === "abort") this.aborted = step.action.message;
    const sent = step?.output ?? output;
    this.#log?.call({ ...made, output: sent });
    return sent;
  }

  /** Says that the host has dropped or changed some of what was sent. */
  compacted(): void {
    if (this.#log) this.#log.pending.compacted = true;
    this.#contained(() => this.#run?.compacted());
  }

  /** Ends the run and learns from it, once. With no `outcome`, the agent stopped by itself. */
  async finish(outcome?: Outcome): Promise<Outcome> {
    if (this.outcome) return this.outcome;
    const { grade, onFinish } = this.#options;
    const given = this.aborted ? "aborted" : outcome;
    this.outcome = given ?? "unknown";
    // The core refuses a grade that is no outcome, which then stays unknown.
    const graded = async () => new Controller().begin({ id: "" }).finish(await grade?.()).outcome;
    // Without a grade nothing is awaited before `learn`, so a host may exit as its stream ends.
    const final = given ?? (grade && (await this.#containedAsync(graded))) ?? "unknown";
    this.outcome = final;

    const trace = this.#contained(() => this.#run?.finish(final));
    if (trace) {
      await this.#containedAsync(() => this.#store?.learn(trace));
      await this.#containedAsync(() => onFinish?.(trace));
    }
    this.#contained(() => this.#log?.flush(final, this.#toolsSent()));
    // After an error or a cancel, nobody wants to wait for one more model call.
    if (outcome !== "aborted") await this.#answer(this.#store);
    return final;
  }

  /** The conversation so far, for a later `begin`. */
  save(): SavedSession | undefined {
    const run = this.#contained(() => this.#run?.save());
    return run ? { id: this.#id, run, originals: [...this.#originals] } : undefined;
  }

  #toolsSent(): Tool[] {
    const masked = new Set(this.masked);
    const all = [...this.#definitions, ...this.ownTools].flatMap(toolsFromDefinition);
    return all.filter(({ name }) => !masked.has(name));
  }

  async #answer(asker: Run | Store | undefined): Promise<void> {
    const { ask } = this.#options;
    if (asker && ask) await this.#containedAsync(() => answerRequests(asker, ask));
  }

  #contained<T>(action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      return this.#report(error);
    }
  }

  async #containedAsync<T>(action: () => Awaitable<T>): Promise<T | undefined> {
    try {
      return await action();
    } catch (error) {
      return this.#report(error);
    }
  }

  #report(error: unknown): undefined {
    if (this.#failed) return;
    this.#failed = true;
    this.#warn(`economizer: the controller failed, and the agent carries on without it. ${error}`);
  }
}
