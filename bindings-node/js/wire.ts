// Converts arguments for the addon, and its results. `name` is what an error calls the argument.

import { isUint8Array } from "node:util/types";
import { invalid, translate } from "./errors.js";
import { FREE_FORM, RENAMED } from "./generated/fields.js";

/** What a tool printed. Bytes are read as UTF-8, with U+FFFD for what is not. */
export type Printed = string | Uint8Array;

/** A definition in Anthropic's, OpenAI's, Gemini's or MCP's shape, a `Tool`, or a bare name. */
export type ToolDefinition = object | string;

const toJs = new Map(RENAMED);
const toCore = new Map(RENAMED.map(([core, js]) => [js, core]));

/** An escaped backslash, or a surrogate, which `JSON.stringify` escapes only when it is alone. */
const ESCAPE = /\\(?:\\|ud[89a-f][0-9a-f]{2})/g;

function rename(value: unknown, names: Map<string, string>): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => rename(item, names));
  const renamed: Record<string, unknown> = {};
  for (const key in value) {
    const field: unknown = value[key as keyof object];
    const nested = typeof field === "object" && !FREE_FORM.has(key);
    renamed[names.get(key) ?? key] = nested ? rename(field, names) : field;
  }
  return renamed;
}

/** JSON of the host's own, such as a tool's input, with its keys as they are. */
export function json(name: string, value: unknown): string {
  let text: string;
  try {
    text = JSON.stringify(value) ?? "null";
  } catch (error) {
    throw invalid(name, (error as Error).message);
  }
  if (!text.includes("\\ud")) return text;
  return text.replace(ESCAPE, (found) => (found === "\\\\" ? found : "\ufffd"));
}

/** One of the core's types, to be part of a larger argument. */
export function inCoreSpelling(name: string, value: unknown): unknown {
  // Only plain data is left after a round trip, so renaming meets no cycle or prototype.
  return rename(JSON.parse(json(name, value)), toCore);
}

/** One of the core's types. */
export function record(name: string, value: unknown): string {
  return JSON.stringify(inCoreSpelling(name, value));
}

export function text(name: string, value: string): string {
  if (typeof value !== "string") throw invalid(name, `expected a string, not ${kindOf(value)}`);
  return value;
}

export function printed(name: string, value: Printed): Printed {
  if (typeof value === "string" || isUint8Array(value)) return value;
  throw invalid(name, `expected a string or bytes, not ${kindOf(value)}`);
}

export function exitCode(value: number | null | undefined): number | null {
  if (value === undefined || value === null) return null;
  if (Number.isSafeInteger(value)) return value;
  throw invalid("exitCode", `expected a whole number, not ${kindOf(value)}`);
}

export function kindOf(value: unknown): string {
  return value === null || typeof value === "number" ? String(value) : typeof value;
}

/** Calls the addon. */
export function call<T>(action: () => T): T {
  try {
    return action();
  } catch (thrown) {
    throw translate(thrown);
  }
}

/** Calls the addon for one of the core's types. */
export function read<T>(action: () => string): T {
  const result = call(action);
  // Most steps have no field to rename.
  return result.includes("_") ? (rename(JSON.parse(result), toJs) as T) : JSON.parse(result);
}
