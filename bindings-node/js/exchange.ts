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

type Fields = Record<string, unknown>;

const isPlain = (value: unknown): value is Fields =>
  Array.isArray(value) || (value as object | undefined)?.constructor === Object;

/** A deep copy, since a host may change its messages in place. It shares their strings. */
function snapshot(value: unknown): unknown {
  if (!isPlain(value)) return value;
  if (Array.isArray(value)) return value.map(snapshot);
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, snapshot(field)]));
}

/** An instance of a class never is, since it may have changed within. */
function isSame(value: unknown, copy: unknown): boolean {
  if (typeof value !== "object" || value === null) return value === copy;
  if (!isPlain(value) || value.constructor !== copy?.constructor) return false;
  const keys = Object.keys(value);
  return (
    keys.length === Object.keys(copy).length &&
    keys.every((key) => key in (copy as Fields) && isSame(value[key], (copy as Fields)[key]))
  );
}

/** What one native object holds of the last request, and the changes that it gave for it. */
export class Exchange {
  #history: unknown[] = [];
  #tools: string | undefined;
  #changes: Change[] = [];

  /** Gives `deliver` what is new in a request. If that throws, all of the next one is new. */
  send<T>({ history, tools = [], ...head }: HostRequest, deliver: (update: Update) => T): T {
    if (!Array.isArray(history))
      throw invalid("history", `expected an array, not ${kindOf(history)}`);
    const definitions = json("tools", tools);
    const changed = history.findIndex((message, at) => !isSame(message, this.#history[at]));
    const unchanged = changed < 0 ? history.length : changed;
    const added = history.slice(unchanged);
    const update: Update = [
      json("request", { ...head, unchanged }),
      record("history", added),
      definitions === this.#tools ? null : definitions,
    ];
    const messages = this.#history.slice(0, unchanged).concat(added.map(snapshot));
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
