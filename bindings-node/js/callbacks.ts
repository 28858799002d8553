import { type Asker, type Awaitable, answerRequests } from "./answers.js";
import { record } from "./decisions.js";
import type { Decision, Task } from "./generated/types.js";
import type { NativeAsker, NativeRun, NativeTrace } from "./native.js";
import { type Options, ownStore } from "./options.js";
import { answerArguments, Run, Trace } from "./run.js";
import { read, text } from "./wire.js";

/** Calls the user's own functions for a session, and keeps their faults from the agent. */
export class Callbacks<Context> {
  readonly #options: Options<Context>;
  readonly #warn: (text: string) => void;
  #context: Context | undefined;
  #failed = false;

  constructor(options: Options<Context>, warn: (text: string) => void) {
    this.#options = options;
    this.#warn = warn;
  }

  /** This one does throw, since a request must not go to a scope that is not its own. */
  async scope(context: Context): Promise<string | null> {
    this.#context = context;
    const { scope } = this.#options;
    const found = (typeof scope === "function" ? await scope(context) : scope) ?? null;
    return found === null ? null : text("scope", found);
  }

  /** The run that the user's own store begins, if there is such a store and a task for it. */
  async begin(task: () => string): Promise<NativeRun | null> {
    const store = ownStore(this.#options);
    const asked = store && read<Task | null>(task);
    const run = asked && this.contained(async () => Run.unwrap(await store.begin(asked)));
    return (await run) ?? null;
  }

  async learn(traces: NativeTrace[]): Promise<void> {
    for (const trace of traces) {
      await this.contained(() => ownStore(this.#options)?.learn(new Trace(trace)));
    }
  }

  /** Reports decisions at once, and does not wait for `onDecision`. */
  tell(agent: string, take: () => string): void {
    const { onDecision, requestId } = this.#options;
    void this.contained(() => {
      const decisions = read<Decision[]>(take);
      const id = decisions.length ? requestId?.(this.#context as Context) : undefined;
      for (const decision of decisions) {
        record(agent, decision, id);
        void this.contained(() => onDecision?.(decision, id));
      }
    });
  }

  /** Puts the open questions to `ask`, and says whether it answered any. */
  async answer(asker: Asker): Promise<boolean> {
    const { ask } = this.#options;
    return Boolean(ask && (await this.contained(() => answerRequests(asker, ask)))?.length);
  }

  async contained<T>(action: () => Awaitable<T>): Promise<T | undefined> {
    try {
      return await action();
    } catch (error) {
      return this.report(error);
    }
  }

  /** Logs a session's first fault. Later ones mostly repeat it. */
  report(fault: unknown): undefined {
    if (!fault || this.#failed) return;
    this.#failed = true;
    this.warn(`the controller failed, and the agent carries on without it. ${fault}`);
  }

  warn(warning: string): void {
    this.#warn(`economizer: ${warning}`);
  }
}

/** A native object's questions, in the terms of `answerRequests`. */
export function askerOf(native: NativeAsker): Asker {
  return {
    requests: () => read(() => native.requests()),
    answer: (...reply) => read(() => native.answer(...answerArguments(...reply))),
  };
}
