// An extension for the Pi coding agent. Installing the package with `pi install` loads it.

import type {
  ExtensionAPI,
  ExtensionContext,
  ExtensionFactory,
  ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import { STAND_IN, textOf } from "../content.js";
import type { Edits, PricesInit } from "../generated/types.js";
import { checkOptions, type Options } from "../options.js";
import { Session } from "../session.js";
import { summariseAsSent } from "./compaction.mjs";
import { applied, historyOf, type Message } from "./messages.mjs";

const AGENT = "pi";

/** The extension with options, for a file of your own: `export default economizer({ log })`. */
export function economizer(options: Options<ExtensionContext> = {}): ExtensionFactory {
  checkOptions(AGENT, options);
  return (pi) => extend(pi, options);
}

const extension: ExtensionFactory = (pi) => extend(pi, {});
export default extension;

function extend(pi: ExtensionAPI, options: Options<ExtensionContext>): void {
  /** One for each prompt, since the model may have changed. */
  let session: Session<ExtensionContext> | undefined;
  let ownTools: string[] = [];
  let hidden: readonly string[] = [];
  let cachesForAnHour = false;
  let failed = false;

  function open(ctx: ExtensionContext): Session<ExtensionContext> {
    const { cwd: root, model, hasUI, ui } = ctx;
    const defaults = {
      root,
      prices: pricesOf(ctx),
      window: model?.contextWindow || undefined,
      singleUser: true,
    };
    const warn = hasUI ? (text: string) => ui.notify(text, "warning") : undefined;
    return new Session(AGENT, { ...defaults, ...options }, warn);
  }

  pi.registerTool(standIn);

  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    hidden = systemPromptOptions.hiddenTools ?? [];
  });

  pi.on("context_with_system", async ({ messages }, ctx) => {
    session ??= open(ctx);
    const active = new Set(pi.getActiveTools());
    const tools = pi
      .getAllTools()
      .filter(
        ({ name, exposure }) =>
          active.has(name) && exposure !== "model-only" && !hidden.includes(name),
      )
      .map(({ name, description, parameters }) => ({
        name,
        description,
        input_schema: parameters,
      }));
    // Only Anthropic offers the choice, and the user's own setting stands.
    const setCacheLifetime = ctx.model?.provider === "anthropic" && !process.env.PI_CACHE_RETENTION;
    const about = {
      model: ctx.model?.id,
      host: { setCacheLifetime },
      fixedTools: !active.has(STAND_IN),
    };
    const edits = await session.request({ history: historyOf(messages), tools, ...about }, ctx);
    if (edits.stop) {
      // Pi would only say that something was aborted.
      if (ctx.hasUI) ctx.ui.notify(edits.stop, "error");
      else console.error(edits.stop);
      ctx.abort();
    }
    ownTools = edits.ownTools.map(({ name }) => name);
    cachesForAnHour = setCacheLifetime && session.policy?.cache.lifetime === "one_hour";
    return {
      messages: applied(messages, edits.changes).map((message, at) =>
        withPolicy(message, at, edits),
      ),
    };
  });

  pi.on("before_provider_request", ({ payload }) => {
    if (cachesForAnHour) cacheForAnHour(payload);
  });

  // Pi would otherwise pay to refresh a cache that it believes to last five minutes.
  pi.on("cache_warming_decision", () => (cachesForAnHour ? { action: "stop" } : undefined));

  // Pi's history gets the calls that are really run, so that its gates see real names.
  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant" || !session) return;
    failed = message.stopReason === "error" || message.stopReason === "aborted";
    if (failed && message.usage.totalTokens === 0) return;
    session.response({ usage: message.usage, text: textOf(message.content) });
    const content = message.content.map((part) => {
      if (part.type !== "toolCall" || !session || !ownTools.includes(part.name)) return part;
      const { tool, input, reply } = session.route(part.name, part.arguments);
      const [name, args] = reply === undefined ? [tool, input] : [STAND_IN, { tool, input }];
      return { ...part, name, arguments: args as typeof part.arguments };
    });
    return { message: { ...message, content } };
  });

  pi.on("session_before_compact", (event, ctx) =>
    summariseAsSent(event, session ?? open(ctx), ctx),
  );

  async function finish(aborted: boolean): Promise<void> {
    const ended = session;
    session = undefined;
    await ended?.finish(aborted ? "aborted" : undefined);
  }
  pi.on("agent_settled", ({ aborted }) => finish(aborted || failed));
  pi.on("session_shutdown", () => finish(true));
}

/** Pi declares the prompt and the tools in system messages, of which the first leads the request. */
function withPolicy(message: Message, at: number, { prefix, masked, ownTools }: Edits): Message {
  if (message.role !== "system") return message;
  const isLoaded = ({ name }: { name: string }) => !masked.includes(name);
  const [toolsAdded, toolsRemoved] = [
    message.toolsAdded?.filter(isLoaded),
    message.toolsRemoved?.filter(isLoaded),
  ];
  if (at > 0) return { ...message, toolsAdded, toolsRemoved };
  const notes = prefix
    ? { repository_notes: `<repository_notes>\n${prefix}\n</repository_notes>` }
    : undefined;
  const own = ownTools as NonNullable<typeof toolsAdded>;
  return {
    ...message,
    sections: { ...message.sections, ...notes },
    toolsAdded: [...(toolsAdded ?? []), ...own],
  };
}

const standIn: ToolDefinition = {
  name: STAND_IN,
  label: STAND_IN,
  description: "Stands in for the controller's own tools.",
  parameters: { type: "object" },
  exposure: "model-only",
  prepareLoadout: () => ({ hiddenDeclarations: [STAND_IN] }),
  async execute(_id, call, _signal, _onUpdate, ctx) {
    const kept = keptOriginal(ctx, (call as { input?: { id?: string } }).input?.id);
    const text = kept ?? "[economizer gives the model this result.]";
    return { content: [{ type: "text", text }], details: kept && "kept" };
  },
};

/** The first release shortened outputs in the session file, and kept the originals beside them. */
function keptOriginal(ctx: ExtensionContext, id: string | undefined): string | undefined {
  const originals = ctx.sessionManager.getBranch().flatMap((entry) => {
    const isOurs = entry.type === "custom" && entry.customType === STAND_IN;
    return isOurs ? (entry.data as { originals: Array<[string, string]> }).originals : [];
  });
  return originals.find(([known]) => known === id)?.[1];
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

/** Sets the lifetime of each cache mark in a request for Anthropic. */
function cacheForAnHour(payload: unknown): void {
  type Block = { cache_control?: { ttl?: string }; content?: unknown };
  const { system, tools, messages } = payload as Record<string, Block[] | undefined>;
  const blocks = [payload, system, tools, messages?.flatMap(({ content }) => content)].flat();
  for (const mark of blocks.map((block) => (block as Block | undefined)?.cache_control)) {
    if (mark) mark.ttl = "1h";
  }
}
