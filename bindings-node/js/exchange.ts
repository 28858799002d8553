// Requests and edits cross to the addon as what is new since the last ones.

import { invalid } from "./errors.js";
import type { Change, Edits, MessageInit } from "./generated/types.js";
import type { Update } from "./native.js";
import { json, kindOf, read, record, type ToolDefinition } from "./wire.js";

/** The request that a host is about to make, before any edit. */
export interface HostRequest {
  /** The system prompt. */
  system?: string | undefined;
  /** Every message after it, with whole outputs. */
  history: readonly MessageInit[];
  /** The tools' definitions, in any provider's shape. */
  tools?: readonly ToolDefinition[] | undefined;
  /** The tools that the request forces the model to call. They are never masked. */
  forced?: readonly string[] | undefined;
  /** The time, in Unix seconds. */
  now?: number | null | undefined;
  /** The provider holds earlier messages, or may clear them on its side. */
  providerKeepsHistory?: boolean | undefined;
  /** The host cannot add a tool. */
  fixedTools?: boolean | undefined;
  /** The provider caches only up to a marker, as Anthropic does, and the request has none. */
  lacksCacheMarkers?: boolean | undefined;
}

/** A copy of a message, since a host may change its own in place. Its calls are JSON text. */
type Snapshot = Omit<MessageInit, "calls"> & { calls: string };

const snapshot = (message: MessageInit): Snapshot => ({
  ...message,
  calls: message?.calls?.length ? json("history", message.calls) : "",
});

const isSame = (a: Snapshot, b: Snapshot | undefined) =>
  a.role === b?.role &&
  a.text === b.text &&
  a.calls === b.calls &&
  a.thinking === b.thinking &&
  a.attachments === b.attachments &&
  a.callId === b.callId &&
  a.exitCode === b.exitCode &&
  a.isError === b.isError &&
  a.verbatim === b.verbatim;

/** What one native object holds of the last request, and the changes that it gave for it. */
export class Exchange {
  #history: Snapshot[] = [];
  #tools: string | undefined;
  #changes: Change[] = [];

  /** Gives `deliver` what is new in a request. If that throws, all of the next one is new. */
  send<T>({ history, tools = [], ...head }: HostRequest, deliver: (update: Update) => T): T {
    if (!Array.isArray(history))
      throw invalid("history", `expected an array, not ${kindOf(history)}`);
    const [messages, definitions] = [history.map(snapshot), json("tools", tools)];
    const changed = messages.findIndex((message, at) => !isSame(message, this.#history[at]));
    const unchanged = changed < 0 ? messages.length : changed;
    const update: Update = [
      json("request", { ...head, unchanged }),
      record("history", history.slice(unchanged)),
      definitions === this.#tools ? null : definitions,
    ];
    [this.#history, this.#tools] = [[], undefined];
    const result = deliver(update);
    [this.#history, this.#tools] = [messages, definitions];
    return result;
  }

  /** The whole edits, from a reply that has only the changes that are new. */
  receive(reply: () => string): Edits {
    const [kept, edits] = read<[number, Edits]>(reply);
    this.#changes = this.#changes.slice(0, kept).concat(edits.changes);
    return { ...edits, changes: [...this.#changes] };
  }
}

/**
 * The edits for a request that could not be handed over. Earlier ones may have been edited, and the
 * provider would then refuse the thinking that was bound to them.
 */
export function unedited(history: readonly MessageInit[]): Edits {
  const changes = history.flatMap(({ thinking }, message): Change[] =>
    thinking ? [{ kind: "drop_thinking", message }] : [],
  );
  return { prefix: "", masked: [], ownTools: [], changes, cache: null, stop: null, notice: null };
}
