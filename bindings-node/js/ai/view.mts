import { randomUUID } from "node:crypto";
import type {
  LanguageModelV4CallOptions as CallOptions,
  LanguageModelV4Message as Message,
  LanguageModelV4ToolCall as ToolCall,
  LanguageModelV4ToolResultPart as ToolResult,
} from "@ai-sdk/provider";
import type { Routed, Session } from "../session.js";
import { read, replace } from "./results.mjs";

/** The one tool that the SDK runs for all of the controller's own. The model never sees it. */
export const RELAY = "economizer";

/** How the model's view differs from the SDK's history, by call id. */
export class Edits {
  /** A call as the model wrote it, where the history holds another. */
  asked: Map<string, Routed> = new Map();
  /** A result's text in the history, and as it is sent. */
  outputs: Map<string, { original: string; sent: string }> = new Map();
  /** A message to send after the batch that this call's result ends. */
  notes: Map<string, string> = new Map();
  /** The calls whose results have not been seen yet. */
  open: Map<string, Routed> = new Map();
  /** The signatures of thinking that was written under another prefix. */
  staleThinking: Set<unknown> = new Set();
}

/**
 * What the model is sent. The SDK's history keeps whole outputs and real calls, so its approvals
 * see a masked tool under its own name. Each request is made from that history and the edits, and
 * so extends the last one exactly.
 */
export class View {
  /** Leads the SDK's callbacks, and the relay, back to this view among those that run at once. */
  readonly id: string = randomUUID();
  readonly session: Session;
  readonly edits: Edits;
  #inHistory = new Set<string>();

  constructor(session: Session, edits: Edits) {
    this.session = session;
    this.edits = edits;
  }

  /**
   * Takes over a history that was sent under a policy that is not known here. Claude binds its
   * thinking to all that came before it, and refuses it after any change.
   */
  adopt(prompt: readonly Message[]): void {
    for (const message of prompt) {
      if (message.role !== "assistant") continue;
      for (const part of message.content) {
        if (signatureOf(part)) this.edits.staleThinking.add(signatureOf(part));
        if (part.type === "tool-call" && part.toolName === RELAY) {
          this.edits.asked.set(part.toolCallId, part.input as Routed);
        }
      }
    }
  }

  /** Takes a call from the model's newest response, and gives the call for the SDK to run. */
  route(written: ToolCall): ToolCall {
    if (written.providerExecuted) return written;
    const call = { ...written, toolCallId: this.#unique(written.toolCallId) };
    const asked = { tool: call.toolName, input: parse(call.input) };
    const routed = this.session.route(asked.tool, asked.input);
    this.edits.open.set(call.toolCallId, routed);
    if (routed.reply === undefined && routed.tool === asked.tool) return call;
    this.edits.asked.set(call.toolCallId, asked);
    if (routed.reply !== undefined)
      return { ...call, toolName: RELAY, input: JSON.stringify({ ...asked, view: this.id }) };
    return { ...call, toolName: routed.tool, input: JSON.stringify(routed.input) };
  }

  /** Observes the results that are new. */
  observe(messages: readonly Message[]): void {
    for (const { toolCallId, output } of resultsIn(messages)) {
      const routed = this.edits.open.get(toolCallId);
      if (!routed) continue;
      this.edits.open.delete(toolCallId);
      const { text, exitCode, isError } = read(output);
      const sent = this.session.observe(routed, text, exitCode, isError);
      this.edits.outputs.set(toolCallId, { original: text, sent });
    }
  }

  /** Reports a compaction if the caller has dropped or changed a result that was sent. */
  noticeCompaction(prompt: readonly Message[]): void {
    const { outputs } = this.edits;
    const texts = new Map(
      resultsIn(prompt).map((part) => [part.toolCallId, read(part.output).text]),
    );
    const changed = [...outputs].filter(([id, { original }]) => texts.get(id) !== original);
    for (const [id] of changed) outputs.delete(id);
    if (changed.length > 0) this.session.compacted();
  }

  /** The request to send in place of the SDK's. */
  async request(params: CallOptions): Promise<CallOptions> {
    this.#inHistory = new Set(resultsIn(params.prompt).map((part) => part.toolCallId));
    const last = resultsIn(params.prompt.slice(-1)).at(-1)?.toolCallId;
    // A retry sends the same results again, and must not get a second note.
    if (last && !this.edits.notes.has(last)) {
      this.edits.notes.set(last, (await this.session.prepare()) ?? "");
    }
    const prompt = this.#withPrefix(params.prompt.flatMap((message) => this.#asSent(message)));
    return { ...params, prompt, tools: this.#tools(params) };
  }

  /** An id for a new call. Some servers number the calls of every response from zero. */
  #unique(id: string): string {
    const { open, asked, notes } = this.edits;
    const taken = [this.#inHistory, open, asked, notes].some((ids) => ids.has(id));
    return taken ? `${id}_${randomUUID().slice(0, 8)}` : id;
  }

  #tools({ tools, toolChoice }: CallOptions): CallOptions["tools"] {
    if (!tools?.some(({ name }) => name === RELAY)) return tools;
    const forced = toolChoice?.type === "tool" ? toolChoice.toolName : undefined;
    const hidden = new Set([RELAY, ...this.session.masked.filter((name) => name !== forced)]);
    const own = this.session.ownTools.map(({ name, description, parameters }) => ({
      type: "function" as const,
      name,
      description,
      inputSchema: parameters as object,
    }));
    return [...tools.filter(({ name }) => !hidden.has(name)), ...own];
  }

  #withPrefix(prompt: Message[]): Message[] {
    const prefix = this.session.system("");
    if (!prefix) return prompt;
    const last = prompt.findIndex(({ role }) => role !== "system") - 1;
    const system = prompt[last];
    if (system?.role !== "system") return [{ role: "system", content: prefix }, ...prompt];
    return prompt.with(last, { ...system, content: this.session.system(system.content) });
  }

  #asSent(message: Message): Message[] {
    const { asked, outputs, notes, staleThinking } = this.edits;
    if (message.role === "assistant") {
      const kept = message.content.filter((part) => !staleThinking.has(signatureOf(part)));
      const content = kept.map((part) => {
        const call = part.type === "tool-call" && asked.get(part.toolCallId);
        return call ? { ...part, toolName: call.tool, input: call.input } : part;
      });
      return [{ ...message, content }];
    }
    if (message.role !== "tool") return [message];

    const content = message.content.map((part) => {
      if (part.type !== "tool-result") return part;
      const text = outputs.get(part.toolCallId);
      const output =
        text && text.sent !== text.original ? replace(part.output, text.sent) : part.output;
      return { ...part, output, toolName: asked.get(part.toolCallId)?.tool ?? part.toolName };
    });
    const text = resultsIn([message])
      .map((part) => notes.get(part.toolCallId))
      .find(Boolean);
    const note: Message[] = text ? [{ role: "user", content: [{ type: "text", text }] }] : [];
    return [{ ...message, content }, ...note];
  }
}

function resultsIn(messages: readonly Message[]): ToolResult[] {
  return messages.flatMap((message) =>
    message.role === "tool" ? message.content.filter((part) => part.type === "tool-result") : [],
  );
}

function signatureOf(part: Exclude<Message["content"], string>[number]): unknown {
  const claude = part.type === "reasoning" ? part.providerOptions?.anthropic : undefined;
  return claude?.signature ?? claude?.redactedData;
}

/** A model can write arguments that are not JSON. The SDK then answers the call with an error. */
function parse(input: string): unknown {
  try {
    return JSON.parse(input.trim() || "{}");
  } catch {
    return input;
  }
}
