// A complete coding agent on the OpenAI SDK, with no framework.
//
//     OPENAI_API_KEY=... node openai-loop.mjs "Fix the failing test"
//
// It runs the model's commands in the current folder without asking.

import { spawnSync } from "node:child_process";
import { applyEdits, Session } from "economizer";
import OpenAI from "openai";

const MODEL = "gpt-5.5";
const SYSTEM = "You are a software engineer. Work in the current folder until the task is done.";
const BASH = {
  name: "bash",
  description: "Run a shell command.",
  parameters: {
    type: "object",
    properties: { command: { type: "string" } },
    required: ["command"],
  },
};

function runBash(_tool, { command }) {
  const options = { encoding: "utf8", maxBuffer: Infinity };
  const { stdout, status } = spawnSync("bash", ["-c", `exec 2>&1; ${command}`], options);
  return { output: stdout, exitCode: status };
}

function forOpenAI({ role, text, calls, callId }) {
  if (calls.length === 0) return { role, content: text, tool_call_id: callId ?? undefined };
  const asked = calls.map(({ id, tool, input }) => ({
    id,
    type: "function",
    function: { name: tool, arguments: JSON.stringify(input) },
  }));
  return { role, content: text || null, tool_calls: asked };
}

/** Works on a task, and gives the outcome. `options` are those of every adapter. */
export async function solve(
  task,
  { system = SYSTEM, tools = [BASH], execute = runBash, ...options } = {},
) {
  const client = new OpenAI();
  const session = new Session("openai-loop", { singleUser: true, ...options });
  // It keeps whole outputs. Only what is sent is edited.
  const history = [{ role: "user", text: task }];
  try {
    for (;;) {
      const edits = await session.request({ model: MODEL, system, history, tools });
      if (edits.stop) break;
      const loaded = [
        ...tools.filter(({ name }) => !edits.masked.includes(name)),
        ...edits.ownTools,
      ];
      const { choices, usage } = await client.chat.completions.create({
        model: MODEL,
        tools: loaded.map((tool) => ({ type: "function", function: tool })),
        messages: [
          { role: "system", content: `${system}\n\n${edits.prefix}`.trim() },
          ...applyEdits(edits, history).map(forOpenAI),
        ],
      });
      const { content, tool_calls: asked } = choices[0].message;
      session.response({ usage, text: content });
      if (!asked?.length) break;

      const calls = asked.map(({ id, function: { name, arguments: input } }) => ({
        id,
        tool: name,
        input: JSON.parse(input),
      }));
      history.push({ role: "assistant", text: content ?? "", calls });
      for (const call of calls) {
        const { tool, input, reply } = session.route(call.tool, call.input);
        const { output, exitCode } = reply === undefined ? execute(tool, input) : { output: reply };
        history.push({ role: "tool", callId: call.id, text: output, exitCode });
      }
    }
  } catch (error) {
    await session.finish("aborted");
    throw error;
  }
  return session.finish();
}

if (process.argv[1] === import.meta.filename && (await solve(process.argv[2])) === "aborted") {
  console.error("The run was stuck, and was stopped.");
  process.exitCode = 1;
}
