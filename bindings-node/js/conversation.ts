import { Exchange, type HostRequest } from "./exchange.js";
import type {
  Answered,
  Edits,
  Ledger,
  Message,
  MessageInit,
  Outcome,
  Request,
  Route,
  TurnInit,
} from "./generated/types.js";
import { addon, type NativeConversation } from "./native.js";
import { answerArguments, type ProviderUsage, Trace } from "./run.js";
import { call, json, read, record, text } from "./wire.js";

/**
 * One conversation under the controller. Hand over each request and apply the edits, then report
 * the response. It does no I/O: a `Session` is one that is also stored, priced and learned from.
 */
export class Conversation {
  readonly #native: NativeConversation;
  readonly #exchange = new Exchange();

  /** @internal */
  constructor(native: NativeConversation) {
    this.#native = native;
  }

  /** Reads what `save` wrote, in any language. */
  static load(saved: string): Conversation {
    return new Conversation(call(() => addon.Conversation.load(text("saved", saved))));
  }

  /** The conversation as versioned lines of JSON. It holds no text of the history. */
  save(): string {
    return call(() => this.#native.save());
  }

  /** What the conversation has cost so far, and what each lever saved. */
  get ledger(): Ledger {
    return read(() => this.#native.ledger());
  }

  /** Says how to change a request before it is sent. The same history gives the same edits. */
  request(request: HostRequest): Edits {
    return this.#exchange.receive(() =>
      this.#exchange.send(request, (update) => this.#native.request(...update)),
    );
  }

  /** Reports the response to the last request. If it was sent twice, report both. */
  response(turn: Omit<TurnInit, "usage"> & { usage?: ProviderUsage } = {}): void {
    const own = record("turn", { ...turn, usage: undefined });
    call(() => this.#native.response(own, json("usage", turn?.usage)));
  }

  /**
   * Says what to run for a call of the model's. For any kind but `direct` and `dispatch`, run
   * nothing and give any result: the next request replaces it.
   */
  route(tool: string, input: unknown): Route {
    return read(() => this.#native.route(text("tool", tool), json("input", input)));
  }

  /** The open questions for a model. Answer them after a request, then repeat that request. */
  requests(): Request[] {
    return read(() => this.#native.requests());
  }

  /** Takes a model's reply to a question, and charges its `usage`. */
  answer(id: string, reply: string, usage?: ProviderUsage): Answered {
    return read(() => this.#native.answer(...answerArguments(id, reply, usage)));
  }

  /** The record to learn from. The conversation can go on afterwards. */
  finish(outcome: Outcome = "unknown"): Trace {
    return new Trace(call(() => this.#native.finish(json("outcome", outcome))));
  }
}

/** The history as it is to be sent. */
export function applyEdits(edits: Edits, history: readonly MessageInit[]): Message[] {
  return read(() => addon.applyEdits(record("edits", edits), record("history", history)));
}
