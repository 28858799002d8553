// Uses of the AI SDK beyond one task in one call. The argument names one, and its result is printed.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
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
const onFinish = (trace) => outcomes.push(trace.outcome);
const controlled = (more, options) =>
  economize({ ...plain, ...more }, { ...job.options, onFinish, ...options });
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

/** A chat route: each message of the user's is a call of its own, with the history from a file. */
async function route(wrap) {
  for (const task of job.tasks) {
    const file = `${process.env.HOME}/chat.json`;
    const messages = [...(existsSync(file) ? JSON.parse(readFileSync(file)) : []), user(task)];
    const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
    const { responseMessages } = await generateText(wrap({ ...plain, messages, providerOptions }));
    writeFileSync(file, JSON.stringify([...messages, ...responseMessages]));
  }
}

const withBash = (execute, more) => ({ ...tools, bash: { ...tools.bash, execute, ...more } });

const cases = {
  route: () => route(controlled),
  plainRoute: () => route((settings) => settings),

  async asking() {
    const asked = [];
    const ask = ({ kind }) => void asked.push(kind);
    await generateText(controlled({ prompt, stopWhen: isStepCount(99) }, { ask }));
    return asked;
  },

  async tenants() {
    const scope = ({ runtimeContext }) => runtimeContext.tenant;
    for (const task of job.tasks) {
      const runtimeContext = { tenant: task.split(":")[0] };
      await generateText(controlled({ prompt: task, runtimeContext }, { scope }));
    }
  },

  /** Two users open alike and get the same call ids, and each then asks a second question. */
  async twins() {
    const open = async (name) => {
      const log = execute("bash", { command: "APP_ENV=test ./run-tests" }).output;
      const own = { tools: withBash(() => log.replace("case_071", name)) };
      const { responseMessages } = await generateText(controlled({ prompt, ...own }));
      return { messages: [user(prompt), ...responseMessages, user(followUp)], ...own };
    };
    for (const next of [await open("alice"), await open("bruno")]) {
      await generateText(controlled(next));
    }
  },

  async forced() {
    const toolChoice = { type: "tool", toolName: "lookup_ticket" };
    const prepareStep = ({ stepNumber }) => (stepNumber === 1 ? { toolChoice } : undefined);
    await generateText(controlled({ prompt, prepareStep }));
  },

  async screenshots() {
    const images = ["one", "two", "two"].map((name) => Buffer.from(name).toString("base64"));
    const text = execute("bash", { command: "cat app/orders.py" }).output;
    const toModelOutput = ({ output: data }) => ({
      type: "content",
      value: [
        { type: "text", text },
        { type: "file", mediaType: "image/png", data: { type: "data", data } },
      ],
    });
    await generateText(
      controlled({ prompt, tools: withBash(() => images.shift(), { toModelOutput }) }),
    );
  },

  async stuckStream() {
    const result = streamText(controlled({ prompt, stopWhen: isStepCount(99), onError() {} }));
    const parts = await Array.fromAsync(result.stream);
    const { name, responseMessages } = parts.find(({ type }) => type === "error").error;
    const [reason, text] = [await result.finishReason, await result.text];
    return { name, reason, text, kept: responseMessages.length > 0 };
  },

  async subAgent() {
    const delegate = async () => (await generateText(controlled({ prompt: followUp }))).text;
    const lookup_ticket = { ...tools.lookup_ticket, execute: delegate };
    await generateText(controlled({ prompt, tools: { ...tools, lookup_ticket } }));
  },

  once: () => generateText(controlled({ prompt })).then(({ text }) => text),
  conversation: () => carryOn(controlled({ prompt })),
  foreign: () => carryOn({ ...plain, prompt }),

  async stranger() {
    const { responseMessages } = await generateText(controlled({ prompt }));
    const messages = [user(prompt), ...responseMessages, user(followUp)];
    await generateText(economize({ ...plain, messages }, { store: new Controller() }));
  },

  async ownStores() {
    const [mine, theirs] = [new Controller(), new Controller()];
    mine.addSkill("Use tabs.");
    const { responseMessages } = await generateText(controlled({ prompt }, { store: mine }));
    const messages = [user(prompt), ...responseMessages, user(followUp)];
    for (const store of [theirs, mine]) await generateText(controlled({ messages }, { store }));
    return mine.status().tasks;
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
