import type {
  LanguageModelV4Content as Content,
  LanguageModelV4StreamPart as StreamPart,
  LanguageModelV4ToolCall as ToolCall,
  LanguageModelV4Usage as Usage,
} from "@ai-sdk/provider";
import type { LanguageModelMiddleware, ModelMessage, ProviderMetadata } from "ai";
import { STAND_IN, textOf } from "../content.js";
import type { Session, SessionResponse } from "../session.js";
import { convert } from "./request.mjs";

/** The controller stopped a run that was stuck. */
export class RunAborted extends Error {
  override readonly name = "RunAborted";
  /** The work so far, as a result's `responseMessages` would have held it. */
  readonly responseMessages: ModelMessage[];

  /** @internal */
  constructor(message: string, responseMessages: ModelMessage[]) {
    super(message);
    this.responseMessages = responseMessages;
  }
}

/** @internal Stands between the SDK and the model for one step. */
export function middleware<Step extends { responseMessages: ModelMessage[] }>(
  session: Session<Step>,
  step: Step,
): LanguageModelMiddleware {
  let ownTools: string[] = [];
  let stop: RunAborted | undefined;

  /** The SDK's history gets the call that is really run, so that its approvals see real names. */
  function route(call: ToolCall): ToolCall {
    if (call.providerExecuted || !ownTools.includes(call.toolName)) return call;
    const { tool, input, reply } = session.route(call.toolName, parse(call.input));
    if (reply === undefined) return { ...call, toolName: tool, input: JSON.stringify(input) };
    return { ...call, toolName: STAND_IN, input: JSON.stringify({ tool, input }) };
  }

  return {
    async transformParams({ params, model }) {
      const [request, apply] = convert(params, model);
      const edits = await session.request(request, step);
      stop = edits.stop ? new RunAborted(edits.stop, [...step.responseMessages]) : undefined;
      ownTools = edits.ownTools.map(({ name }) => name);
      return apply(edits);
    },

    async wrapGenerate({ doGenerate }) {
      if (stop) throw stop;
      const result = await doGenerate();
      session.response(responseOf(result, textOf(result.content)));
      const routed = (part: Content) => (part.type === "tool-call" ? route(part) : part);
      return { ...result, content: result.content.map(routed) };
    },

    async wrapStream({ doStream }) {
      if (stop) return { stream: failing(stop) };
      const result = await doStream();
      // A call to one of our tools reaches the SDK whole, under the name that is really run.
      const withheld = new Set<string>();
      let text = "";
      const transform = (
        part: StreamPart,
        stream: TransformStreamDefaultController<StreamPart>,
      ) => {
        if (part.type === "text-delta") text += part.delta;
        if (part.type === "finish") session.response(responseOf(part, text));
        if (part.type === "tool-input-start" && ownTools.includes(part.toolName))
          withheld.add(part.id);
        if (part.type.startsWith("tool-input") && "id" in part && withheld.has(part.id ?? ""))
          return;
        stream.enqueue(part.type === "tool-call" ? route(part) : part);
      };
      return { ...result, stream: result.stream.pipeThrough(new TransformStream({ transform })) };
    },
  };
}

/** After an error that is thrown, a stream's result would have the last step's text as its answer. */
function failing(error: RunAborted): ReadableStream<StreamPart> {
  const usage = {
    inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 0, text: 0, reasoning: 0 },
  };
  return new ReadableStream({
    start(stream) {
      stream.enqueue({ type: "error", error });
      stream.enqueue({ type: "finish", finishReason: { unified: "error", raw: undefined }, usage });
      stream.close();
    },
  });
}

function responseOf(
  {
    usage: { inputTokens, outputTokens, raw },
    providerMetadata,
  }: { usage: Usage; providerMetadata?: ProviderMetadata },
  text: string,
): SessionResponse {
  const { total = 0, cacheRead = 0, cacheWrite = 0 } = inputTokens;
  const input = inputTokens.noCache ?? Math.max(0, total - cacheRead - cacheWrite);
  const written = raw?.cache_creation as { ephemeral_1h_input_tokens?: number } | undefined;
  const cacheWrite1h = written?.ephemeral_1h_input_tokens ?? 0;
  const usage = {
    input,
    cacheRead,
    cacheWrite,
    cacheWrite1h,
    output: outputTokens.total ?? 0,
    speed: raw?.speed,
  };
  const tier = raw?.service_tier ?? providerMetadata?.openai?.serviceTier;
  return { usage, text, tier: tier?.toString() };
}

/** A model can write arguments that are not JSON. The controller then says what it expects. */
function parse(input: string): unknown {
  try {
    return JSON.parse(input.trim() || "{}");
  } catch {
    return input;
  }
}
