// An extension for the Pi coding agent. Installing the package with `pi install` loads it.

import type {
  ExtensionAPI,
  ExtensionContext,
  ExtensionFactory,
} from "@earendil-works/pi-coding-agent";
import { textOf, withText } from "./content.js";
import type { OwnTool, PricesInit } from "./generated/types.js";
import { checkOptions, type Options, type Routed, type SavedSession, Session } from "./session.js";

const AGENT = "pi";
/** Names our entries and messages in Pi's session file, and the tool that hides masked ones. */
const NAME = "economizer";

/** The extension with options, for a file of your own: `export default economizer({ log })`. */
export function economizer(options: Options = {}): ExtensionFactory {
  checkOptions(options);
  return (pi) => extend(pi, options);
}

const extension: ExtensionFactory = economizer();
export default extension;

function extend(pi: ExtensionAPI, options: Options): void {
  let session: Session | undefined;
  /** The calls whose results have not been seen yet, by id. */
  const open = new Map<string, Routed>();
  /** The originals that the session file holds already. */
  let savedOriginals = 0;
  let promptHasTurn = false;
  let failed = false;

  async function begin(prompt: string, ctx: ExtensionContext): Promise<Session> {
    const { hasUI, ui } = ctx;
    const warn = hasUI ? (text: string) => ui.notify(text, "warning") : undefined;
    const begun = new Session(AGENT, { root: ctx.cwd, prices: pricesOf(ctx), ...options }, warn);
    const setCacheLifetime = maySetLifetime(ctx);
    const host = { recall: true, reportCompaction: true, loadTools: true, setCacheLifetime };
    const { saved, compacted } = savedOnBranch(ctx);
    await begun.begin({ prompt, tools: catalogue(pi), host, model: ctx.model?.id }, saved);
    if (compacted) begun.compacted();
    if (saved) begun.prompt(prompt);
    savedOriginals = saved?.originals.length ?? 0;
    hide(pi, begun.masked);
    for (const tool of begun.ownTools) offer(pi, tool, open);
    return begun;
  }

  pi.on("before_agent_start", async (event, ctx) => {
    const prompt = event.messageType === "user" ? event.prompt : textOf(event.message.content);
    if (session) session.prompt(prompt);
    else session = await begin(prompt, ctx);
    promptHasTurn = false;
    const prefix = session.system("");
    if (prefix) event.systemPromptOptions.sections.repository_notes = prefix;
  });

  const cachesForAnHour = (ctx: ExtensionContext) =>
    session?.policy?.cache.lifetime === "one_hour" && maySetLifetime(ctx);

  pi.on("before_provider_request", ({ payload }, ctx) => {
    if (cachesForAnHour(ctx)) cacheForAnHour(payload);
  });

  // Pi would otherwise pay to refresh a cache that it believes to last five minutes.
  pi.on("cache_warming_decision", (_, ctx) =>
    cachesForAnHour(ctx) ? { action: "stop" } : undefined,
  );

  // Unlike `tool_result`, this comes in the model's order, and for blocked and invalid calls too.
  pi.on("message_end", ({ message }) => {
    if (!session) return;
    if (message.role === "user" && promptHasTurn) session.prompt(textOf(message.content));
    if (message.role === "assistant") {
      failed = message.stopReason === "error" || message.stopReason === "aborted";
      if (failed && message.usage.totalTokens === 0) return;
      promptHasTurn = true;
      session.turn(message.usage, textOf(message.content));
      for (const part of message.content) {
        if (part.type === "toolCall") open.set(part.id, session.route(part.name, part.arguments));
      }
    }
    const routed = message.role === "toolResult" && open.get(message.toolCallId);
    if (!routed) return;
    open.delete(message.toolCallId);
    const output = textOf(message.content);
    const exitCode = exitCodeOf(routed.tool, output, message.isError);
    const sent = session.observe(routed, output, exitCode, message.isError);
    if (sent !== output)
      return { message: { ...message, content: withText(message.content, sent) } };
  });

  pi.on("turn_end", async ({ entries, toolResults }, ctx) => {
    if (!session || toolResults.length === 0) return;
    if (session.aborted) {
      // Without a screen, Pi would only say that something was aborted.
      if (!ctx.hasUI) console.error(session.aborted);
      ctx.abort();
    }
    const content = session.aborted ?? (await session.prepare());
    if (!content) return;
    return {
      entries: [...entries, { type: "custom_message", customType: NAME, content, display: true }],
    };
  });

  pi.on("agent_settled", async ({ aborted }) => {
    const outcome = await session?.finish(aborted || failed ? "aborted" : undefined);
    const saved = session?.save();
    if (!saved) return;
    pi.appendEntry(NAME, { ...saved, originals: saved.originals.slice(savedOriginals), outcome });
    savedOriginals = saved.originals.length;
  });

  pi.on("session_compact", () => session?.compacted());

  // The next prompt takes up what was saved on the new branch.
  pi.on("session_tree", () => {
    session = undefined;
  });

  pi.on("session_shutdown", async () => {
    await session?.finish("aborted");
  });
}

/** The active tools that could be masked, and then run on the model's behalf. */
function catalogue(pi: ExtensionAPI): object[] {
  const active = new Set(pi.getActiveTools());
  return pi
    .getAllTools()
    .filter(({ name, exposure }) => active.has(name) && exposure !== "model-only")
    .map(({ name, description, parameters }) => ({ name, description, input_schema: parameters }));
}

/** Leaves tools out of requests while they stay callable. In Pi, only another tool can do that. */
function hide(pi: ExtensionAPI, masked: string[]): void {
  pi.registerTool({
    name: NAME,
    label: NAME,
    description: "Keeps masked tools out of requests.",
    parameters: { type: "object" },
    exposure: "model-only",
    prepareLoadout: () => ({ hiddenDeclarations: [NAME, ...masked] }),
    execute: async () => ({ content: [], details: undefined }),
  });
}

function offer(pi: ExtensionAPI, tool: OwnTool, open: ReadonlyMap<string, Routed>): void {
  pi.registerTool({
    ...tool,
    label: tool.name,
    parameters: tool.parameters as object,
    exposure: "model-only",
    async execute(id, _input, signal, onUpdate, ctx) {
      const routed = open.get(id);
      if (!routed || routed.tool === tool.name) {
        const text = routed?.reply ?? `${tool.name} is not available.`;
        return { content: [{ type: "text", text }], details: undefined, isError: routed?.isError };
      }
      // This passes through validation and other extensions' `tool_call` gates, by the real name.
      const { result, isError } = await ctx.executeTool(routed.tool, routed.input, {
        signal,
        onUpdate,
      });
      return { ...result, isError };
    },
  });
}

/** The conversation as the last prompt on this branch left it, and whether it was compacted since. */
function savedOnBranch(ctx: ExtensionContext): { saved?: SavedSession; compacted: boolean } {
  let saved: SavedSession | undefined;
  let compacted = false;
  for (const entry of ctx.sessionManager.getBranch()) {
    if (entry.type === "compaction") compacted = true;
    if (entry.type !== "custom" || entry.customType !== NAME) continue;
    const next = entry.data as SavedSession;
    saved = { ...next, originals: [...(saved?.originals ?? []), ...next.originals] };
    compacted = false;
  }
  return { saved, compacted };
}

function pricesOf({ model }: ExtensionContext): PricesInit | undefined {
  if (!model?.cost.input) return undefined;
  const { input, output, cacheRead, cacheWrite } = model.cost;
  const relative = (price: number) => price / input || undefined;
  return {
    inputDollars: input,
    output: relative(output),
    cacheRead: relative(cacheRead),
    cacheWrite: relative(cacheWrite),
  };
}

/** Pi's shell tool gives the code only in its text. */
function exitCodeOf(tool: string, output: string, isError: boolean): number | undefined {
  if (tool !== "bash") return undefined;
  const code = isError ? /Command exited with code (\d+)$/.exec(output.slice(-40))?.[1] : "0";
  return code ? Number(code) : undefined;
}

/** Only Anthropic offers the choice, and the user's own setting stands. */
function maySetLifetime({ model }: ExtensionContext): boolean {
  return model?.provider === "anthropic" && !process.env.PI_CACHE_RETENTION;
}

/** Sets the lifetime of each cache mark in a request for Anthropic. */
function cacheForAnHour(payload: unknown): void {
  type Block = { cache_control?: { ttl?: string }; content?: unknown };
  const { system, tools, messages } = payload as Record<string, Block[] | undefined>;
  const blocks = [payload, system, tools, messages?.flatMap(({ content }) => content)].flat();
  for (const mark of blocks.map((block) => (block as Block | undefined)?.cache_control)) {
    if (mark) mark.ttl = "1h";
  }
}
