import type { Failure, Host, Ledger, PricesInit, Tool, Usage } from "./generated/types.js";
import { addon } from "./native.js";
import {
  call,
  exitCode,
  json,
  type Printed,
  printed,
  read,
  record,
  type ToolDefinition,
  text,
} from "./wire.js";

/** Why a command failed, or `null` if it did not. One cause gives one signature, in any noise. */
export function signature(command: string, output: Printed, code?: number | null): Failure | null {
  return read(() =>
    addon.signature(text("command", command), printed("output", output), exitCode(code)),
  );
}

/** The text without the secrets that are recognised in it. */
export function redact(raw: Printed): string {
  return call(() => addon.redact(printed("text", raw)));
}

/** Reads token counts as Anthropic, OpenAI or Gemini report them. */
export function usageFromProvider(usage: object): Usage {
  return read(() => addon.usageFromProvider(json("usage", usage)));
}

/** Reads a definition in any provider's shape. One of Gemini's can declare several tools. */
export function toolsFromDefinition(definition: ToolDefinition): Tool[] {
  return read(() => addon.toolsFromDefinition(json("definition", definition)));
}

/** A host that owns its agent loop: it can do everything, but does not rewrite history. */
export function libraryHost(): Host {
  return read(() => addon.libraryHost());
}

/** What all levers together saved, less what they cost. */
export function netSaving(ledger: Ledger): number {
  return read(() => addon.netSaving(record("ledger", ledger)));
}

/** The same in dollars. */
export function netDollars(ledger: Ledger): number {
  return read(() => addon.netDollars(record("ledger", ledger)));
}

/** What `usage`, in any provider's shape, costs in uncached input tokens. */
export function cost(prices: PricesInit, usage: object): number {
  return read(() => addon.cost(record("prices", prices), json("usage", usage)));
}
