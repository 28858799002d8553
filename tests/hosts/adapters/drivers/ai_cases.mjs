// Uses of the AI SDK beyond one task in one call. The argument names one, and its result is printed.

import { setTimeout } from "node:timers/promises";
import { createAnthropic } from "@ai-sdk/anthropic";
import {
  convertToModelMessages,
  generateText,
  isStepCount,
  jsonSchema,
  readUIMessageStream,
  streamText,
} from "ai";
import { Controller } from "economizer";
import { economize } from "economizer/ai";
import { execute, readJob } from "./job.mjs";

const job = await readJob();
const model = createAnthropic({ baseURL: `${process.env.ANTHROPIC_BASE_URL}/v1` })(
  "claude-sonnet-4-5",
);
const tools = Object.fromEntries(
  job.tools.map(({ name, description, parameters }) => {
    const run = (input) => {
      const { output, exitCode } = execute(name, input);
      return { stdout: output, stderr: "", exitCode };
    };
    return [name, { description, inputSchema: jsonSchema(parameters), execute: run }];
  }),
);
const plain = { model, instructions: job.system, tools, stopWhen: isStepCount(20) };
const outcomes = [];
const controlled = (more) =>
  economize({ ...plain, ...more }, { onFinish: (trace) => outcomes.push(trace.outcome) });
const [prompt, followUp] = job.tasks;
const user = (content) => ({ role: "user", content });
const hanging = {
  bash: {
    ...tools.bash,
    execute: (_, { abortSignal: signal }) => setTimeout(60_000, "", { signal }),
  },
};

async function carryOn(first) {
  const { responseMessages } = await generateText(first);
  await generateText(controlled({ messages: [user(prompt), ...responseMessages, user(followUp)] }));
}

const cases = {
  once: () => generateText(controlled({ prompt })).then(({ text }) => text),
  conversation: () => carryOn(controlled({ prompt })),
  foreign: () => carryOn({ ...plain, prompt }),

  async stranger() {
    const { responseMessages } = await generateText(controlled({ prompt }));
    const messages = [user(prompt), ...responseMessages, user(followUp)];
    await generateText(economize({ ...plain, messages }, { store: new Controller() }));
  },

  async chat() {
    let reply;
    const stream = streamText(controlled({ prompt })).toUIMessageStream();
    for await (reply of readUIMessageStream({ stream }));
    const history = await convertToModelMessages([reply]);
    await streamText(controlled({ messages: [user(prompt), ...history, user(followUp)] })).text;
  },

  async approval() {
    const settings = controlled({ toolApproval: { lookup_ticket: "user-approval" } });
    const { content, responseMessages } = await generateText({ ...settings, prompt });
    const { approvalId, toolCall } = content.find(({ type }) => type === "tool-approval-request");
    const answer = {
      role: "tool",
      content: [{ type: "tool-approval-response", approvalId, approved: true }],
    };
    await generateText({ ...settings, messages: [user(prompt), ...responseMessages, answer] });
    return toolCall.toolName;
  },

  async cancel() {
    const cancelled = () => {
      const caller = new AbortController();
      const onToolExecutionStart = () => caller.abort();
      return controlled({
        prompt,
        tools: hanging,
        abortSignal: caller.signal,
        onToolExecutionStart,
      });
    };
    await generateText(cancelled()).catch(() => {});
    await streamText(cancelled()).consumeStream();
    await generateText(controlled({ prompt, tools: hanging, timeout: 3000 })).catch(() => {});
  },

  async concurrent() {
    const settings = controlled({ messages: [user(prompt)] });
    await Promise.all([
      generateText(settings),
      generateText(settings),
      streamText(settings).consumeStream(),
    ]);
  },

  async callbacks() {
    const called = new Set();
    const names = ["prepareStep", "onStepStart", "onStepEnd", "onEnd"];
    const callbacks = Object.fromEntries(names.map((name) => [name, () => void called.add(name)]));
    await generateText(controlled({ prompt, activeTools: ["bash"], ...callbacks }));
    return [...called];
  },
};

console.log(JSON.stringify({ result: await cases[process.argv[2]](), outcomes }));
