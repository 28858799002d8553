import { appendFileSync } from "node:fs";
import { usageFromProvider } from "./functions.js";
import type { Outcome, Tool } from "./generated/types.js";
import type { Call, ProviderUsage } from "./run.js";
import { record } from "./wire.js";

interface Header {
  id: string;
  repo: string;
  root: string;
  harness: string;
  model: string | undefined;
  window: number | undefined;
}

/** Writes a run as a line of a task log: what was really sent, and what it was billed. */
export class TaskLog {
  readonly #path: string;
  readonly #header: Header;
  #turns: Array<{ prompt?: string; calls: object[] }> = [];
  /** What happened since the last turn, which the log tells with the next. */
  pending: { prompt?: string; compacted?: boolean } = {};

  constructor(path: string, header: Header) {
    this.#path = path;
    this.#header = header;
  }

  turn(at: number, text: string, usage: ProviderUsage): void {
    const turn = { at, ...this.pending, text, usage: usage && usageFromProvider(usage), calls: [] };
    this.#turns.push(turn);
    this.pending = {};
  }

  call({ tool, input, output, exitCode, isError }: Call): void {
    this.#turns.at(-1)?.calls.push({ tool, input, output, exit_code: exitCode, is_error: isError });
  }

  /** Appends the turns that are not yet written, so a resumed conversation bills each turn once. */
  flush(outcome: Outcome, sent: readonly Tool[]): void {
    const [first, ...later] = this.#turns.splice(0);
    if (!first) return;
    const { prompt, ...opening } = first;
    const tools = sent.map(({ name, schemaChars }) => ({ name, schemaChars }));
    const line = { ...this.#header, outcome, prompt, tools, turns: [opening, ...later] };
    // One write, so that the lines of several processes do not mix.
    appendFileSync(this.#path, `${record("log", line)}\n`, { mode: 0o600 });
  }
}
