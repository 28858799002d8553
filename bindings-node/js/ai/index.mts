// The Vercel AI SDK: `generateText(economize({ model, tools, prompt }))`.

import { randomUUID } from "node:crypto";
import {
  gateway,
  type generateText,
  jsonSchema,
  type LanguageModelMiddleware,
  type PrepareStepFunction,
  type PrepareStepResult,
  type streamText,
  type Tool,
  type ToolSet,
  wrapLanguageModel,
} from "ai";
import { STAND_IN } from "../content.js";
import { checkOptions, type Options } from "../options.js";
import { Session } from "../session.js";
import { middleware } from "./middleware.mjs";

export { RunAborted } from "./middleware.mjs";

/** What a `scope` function is given: the argument of `prepareStep`, with its `runtimeContext`. */
export type Step = Parameters<PrepareStepFunction<ToolSet>>[0];

type Settings = Parameters<typeof generateText>[0] & Parameters<typeof streamText>[0];
/** One call of `generateText` or `streamText`. */
type Generation = { session: Session<Step>; signal?: AbortSignal | undefined };

const AGENT = "ai-sdk";

const standIn: Tool = {
  inputSchema: jsonSchema({ type: "object" }),
  execute: () => "[economizer gives the model this result.]",
};

/**
 * Puts the settings of `generateText`, `streamText` or a `ToolLoopAgent` under the controller. Each
 * call that uses them is a run, and fails with `RunAborted` if the controller stops it.
 */
export function economize<T extends { model: unknown }>(
  settings: T,
  options: Options<Step> = {},
): T {
  checkOptions(AGENT, options);
  return { ...settings, ...overrides(settings as unknown as Settings, options) };
}

/** Notes the call's signal, and keeps the tag that `prepareStep` adds from the provider. */
const untag = (generation: Generation): LanguageModelMiddleware => ({
  async transformParams({ params }) {
    const { economizer: _, ...providerOptions } = params.providerOptions ?? {};
    generation.signal = params.abortSignal;
    return { ...params, providerOptions };
  },
});

function overrides(settings: Settings, options: Options<Step>): Partial<Settings> {
  // By the call's id. The first `prepareStep` is not told it, so it leaves a tag for `onStepStart`.
  const running = new Map<unknown, Generation>();

  function take(key: unknown): Generation | undefined {
    const generation = running.get(key);
    running.delete(key);
    return generation;
  }
  const abort = (callId: string | undefined) => take(callId)?.session.finish("aborted");
  const hasTools = Object.keys(settings.tools ?? {}).length > 0;

  return {
    ...(hasTools && { tools: { ...settings.tools, [STAND_IN]: standIn } }),

    async prepareStep(step) {
      const callId = step.steps[0]?.callId;
      let given: PrepareStepResult<ToolSet>;
      try {
        given = await settings.prepareStep?.(step);
      } catch (error) {
        await abort(callId);
        throw error;
      }
      const generation = running.get(callId) ?? { session: new Session(AGENT, options) };
      const tag = callId ? undefined : randomUUID();
      running.set(callId ?? tag, generation);
      const active = given?.activeTools ?? settings.activeTools;
      const chosen = given?.model ?? step.model;
      const provider = globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway;
      const model = typeof chosen === "string" ? provider.languageModel(chosen) : chosen;
      return {
        ...given,
        model: wrapLanguageModel({
          model,
          middleware: [untag(generation), middleware(generation.session, step)],
        }),
        activeTools: active?.length ? [...active, STAND_IN] : active,
        providerOptions: { ...given?.providerOptions, ...(tag && { economizer: { tag } }) },
      };
    },

    async onStepStart(event) {
      const generation = take(event.providerOptions?.economizer?.tag);
      if (generation) running.set(event.callId, generation);
      await (settings.onStepStart ?? settings.experimental_onStepStart)?.(event);
    },

    async onStepEnd(step) {
      if (running.get(step.callId)?.signal?.aborted) await abort(step.callId);
      await (settings.onStepEnd ?? settings.onStepFinish)?.(step);
    },

    async onStepError(event) {
      await abort(event.callId);
      await settings.onStepError?.(event);
    },

    async onAbort(event) {
      await abort(event.callId);
      await settings.onAbort?.(event);
    },

    async onEnd(event) {
      const session = take(event.callId)?.session;
      // The call that brings the person's answer carries the run on.
      if (event.stoppedBy === "approval") session?.release();
      else await session?.finish(event.finishReason === "error" ? "aborted" : undefined);
      await (settings.onEnd ?? settings.onFinish)?.(event);
    },
  };
}
