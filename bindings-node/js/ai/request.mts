// Converts the AI SDK's request to the controller's, and applies the edits to it.

import type {
  LanguageModelV4CallOptions as CallOptions,
  LanguageModelV4Message as Message,
  LanguageModelV4 as Model,
  SharedV4ProviderOptions as ProviderOptions,
} from "@ai-sdk/provider";
import { edited, STAND_IN, textOf } from "../content.js";
import type { CacheLifetime, Edits } from "../generated/types.js";
import type { SessionRequest } from "../session.js";
import { editor, join, neutral, split } from "./messages.mjs";

type Holder = { providerOptions?: ProviderOptions | undefined };

const asksForCaching = ({ providerOptions }: Holder) =>
  providerOptions !== undefined &&
  Object.values(providerOptions).some(
    (own) => own?.cacheControl ?? own?.cache_control ?? own?.caching,
  );

function isMarked(message: Message): boolean {
  if (asksForCaching(message)) return true;
  if (message.role === "system") return false;
  return message.content.some((part) => {
    if (part.type !== "tool-result") return asksForCaching(part);
    const { output } = part;
    return [part, ...(output.type === "content" ? output.value : [output])].some(asksForCaching);
  });
}

/** Whether the model is Claude, behind a provider that is known to pass Anthropic's markers on. */
function takesMarkers({ provider, modelId }: Model): boolean {
  return modelId.includes("claude") && (provider.includes("anthropic") || provider === "gateway");
}

function marked<T extends Holder>(holder: T, lifetime: CacheLifetime): T {
  const cacheControl = { type: "ephemeral", ...(lifetime === "one_hour" && { ttl: "1h" }) };
  const anthropic = { ...holder.providerOptions?.anthropic, cacheControl };
  return { ...holder, providerOptions: { ...holder.providerOptions, anthropic } };
}

/** The request in the controller's terms, and a function that gives the one to send. */
export function convert(
  params: CallOptions,
  model: Model,
): [SessionRequest, (edits: Edits) => CallOptions] {
  const { prompt, tools = [], toolChoice, providerOptions: { openai, anthropic } = {} } = params;
  const firstOther = prompt.findIndex(({ role }) => role !== "system");
  const system = prompt.slice(0, firstOther < 0 ? prompt.length : firstOther);
  const history = split(prompt.slice(system.length));
  const request: SessionRequest = {
    model: model.modelId,
    system: system.map(({ content }) => textOf(content)).join("\n\n"),
    history: history.map(neutral),
    // A provider's own tool is run by the provider, so it could not be loaded later.
    tools: tools.flatMap((tool) =>
      tool.type === "function" && tool.name !== STAND_IN
        ? [
            {
              name: tool.name,
              description: tool.description,
              input_schema: tool.inputSchema,
              defer_loading:
                tool.providerOptions?.anthropic?.deferLoading ??
                tool.providerOptions?.openai?.deferLoading,
            },
          ]
        : [],
    ),
    forced: toolChoice?.type === "tool" ? [toolChoice.toolName] : [],
    fixedTools: !tools.some(({ name }) => name === STAND_IN),
    providerKeepsHistory: Boolean(
      openai?.previousResponseId ??
        openai?.conversation ??
        openai?.contextManagement ??
        anthropic?.contextManagement,
    ),
    lacksCacheMarkers:
      takesMarkers(model) &&
      ![params, ...(tools as Holder[])].some(asksForCaching) &&
      !prompt.some(isMarked),
  };

  const apply = ({ prefix, masked, ownTools, changes, cache }: Edits): CallOptions => {
    const [head, sent] = [withPrefix(system, prefix), edited(history, changes, editor)];
    if (cache) {
      head.push(...head.splice(-1).map((last) => marked(last, cache.lifetime)));
      for (const at of cache.messages) sent[at] &&= markedAtEnd(sent[at], cache.lifetime);
    }
    const hidden = new Set([STAND_IN, ...masked]);
    const own = ownTools.map(({ name, description, parameters }) => ({
      type: "function" as const,
      name,
      description,
      inputSchema: parameters as object,
    }));
    const loaded = [
      ...tools.filter(({ name }) => !hidden.has(name)),
      ...(request.fixedTools ? [] : own),
    ];
    return { ...params, prompt: [...head, ...join(sent)], tools: params.tools && loaded };
  };
  return [request, apply];
}

function withPrefix(system: Message[], prefix: string): Message[] {
  const last = system.at(-1);
  if (!prefix) return [...system];
  if (last?.role !== "system") return [{ role: "system", content: prefix }];
  return system.with(-1, { ...last, content: [last.content, prefix].filter(Boolean).join("\n\n") });
}

/** A result is marked itself, since it will share its message with the rest of its batch. */
function markedAtEnd(message: Message, lifetime: CacheLifetime): Message {
  if (message.role !== "tool") return marked(message, lifetime);
  return { ...message, content: message.content.map((part) => marked(part, lifetime)) };
}
