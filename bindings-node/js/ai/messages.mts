// Converts the AI SDK's messages to the controller's, and edits them.

import type {
  LanguageModelV4Message as Message,
  LanguageModelV4ToolResultOutput as Output,
  LanguageModelV4ToolCallPart as ToolCall,
} from "@ai-sdk/provider";
import { attachmentsOf, type Editor, textOf, withText } from "../content.js";
import type { MessageInit } from "../generated/types.js";

type Part = Exclude<Message["content"], string>[number];
/** What shell tools commonly return. As JSON text it would be one line that nothing could read. */
type Shell = { stdout: string; stderr?: string; exitCode?: number };

const isCall = (part: Part): part is ToolCall =>
  part.type === "tool-call" && !part.providerExecuted;

function isBoundThinking(part: Part): boolean {
  const claude = part.type === "reasoning" ? part.providerOptions?.anthropic : undefined;
  return Boolean(claude?.signature ?? claude?.redactedData);
}

function shellOf(output: Output): Shell | undefined {
  const value = output.type === "json" ? (output.value as Partial<Shell> | null) : null;
  return typeof value?.stdout === "string" ? (value as Shell) : undefined;
}

/** The messages with one result in each, as the controller counts them. */
export function split(messages: readonly Message[]): Message[] {
  const single: Message[] = [];
  for (const message of messages) {
    if (message.role === "tool" && message.content.length > 1) {
      for (const part of message.content.slice(0, -1))
        single.push({ role: "tool", content: [part] });
      single.push({ ...message, content: message.content.slice(-1) });
    } else single.push(message);
  }
  return single;
}

/** Puts each batch's results together again, under the names that their calls are sent with. */
export function join(messages: ReadonlyArray<Message | undefined>): Message[] {
  const joined: Message[] = [];
  let calls: ToolCall[] = [];
  for (const message of messages) {
    if (message?.role === "assistant") calls = message.content.filter(isCall);
    if (message?.role !== "tool") {
      if (message) joined.push(message);
      continue;
    }
    const content = message.content.map((part) => {
      if (part.type !== "tool-result") return part;
      const at = calls.findIndex(({ toolCallId }) => toolCallId === part.toolCallId);
      const { toolName } = (at >= 0 && calls.splice(at, 1)[0]) || part;
      return toolName === part.toolName ? part : { ...part, toolName };
    });
    const last = joined.at(-1);
    if (last?.role !== "tool") joined.push({ ...message, content });
    else joined[joined.length - 1] = { ...message, content: [...last.content, ...content] };
  }
  return joined;
}

export function neutral(message: Message): MessageInit {
  const { role, content } = message;
  if (role === "tool" && content[0]?.type === "tool-result") {
    return result(content[0].toolCallId, content[0].output);
  }
  if (role === "assistant") {
    const others = content.filter((part) => part.type !== "reasoning" && !isCall(part));
    return {
      role,
      text: textOf(others),
      calls: content
        .filter(isCall)
        .map(({ toolCallId: id, toolName: tool, input = {} }) => ({ id, tool, input })),
      thinking: content.some(isBoundThinking),
      attachments: attachmentsOf(others),
    };
  }
  const speaker = role === "user" ? role : "system";
  return { role: speaker, text: textOf(content), attachments: attachmentsOf(content) };
}

function result(callId: string, output: Output): MessageInit {
  const [role, shell] = ["tool" as const, shellOf(output)];
  if (shell) {
    const text =
      shell.stderr && shell.stdout
        ? `${shell.stdout}\n${shell.stderr}`
        : shell.stderr || shell.stdout;
    return {
      role,
      callId,
      text,
      exitCode: Number.isSafeInteger(shell.exitCode) ? shell.exitCode : undefined,
    };
  }
  switch (output.type) {
    case "text":
    case "error-text":
      return { role, callId, text: output.value, isError: output.type === "error-text" };
    case "json":
    case "error-json":
      return {
        role,
        callId,
        text: JSON.stringify(output.value),
        isError: output.type === "error-json",
      };
    case "content":
      return { role, callId, text: textOf(output.value), attachments: attachmentsOf(output.value) };
    case "execution-denied":
      return { role, callId, text: output.reason ?? "The user denied this call.", verbatim: true };
  }
}

function replace(output: Output, text: string): Output {
  const shell = shellOf(output);
  if (shell) {
    const value = { ...shell, stdout: text, ...(shell.stderr && { stderr: "" }) };
    return { ...output, type: "json", value };
  }
  if (output.type === "execution-denied") return { ...output, reason: text };
  if (output.type === "content") return { ...output, value: withText(output.value, text) };
  return { ...output, type: output.type.startsWith("error") ? "error-text" : "text", value: text };
}

export const editor: Editor<Message> = {
  output(message, text) {
    if (message.role !== "tool" || message.content[0]?.type !== "tool-result") return message;
    const [part] = message.content;
    return { ...message, content: [{ ...part, output: replace(part.output, text) }] };
  },
  call(message, index, toolName, input) {
    if (message.role !== "assistant") return message;
    const call = message.content.filter(isCall)[index];
    const content = message.content.map((part) =>
      part === call ? { ...call, toolName, input } : part,
    );
    return { ...message, content };
  },
  dropThinking(message) {
    if (message.role !== "assistant") return message;
    const content = message.content.filter((part) => !isBoundThinking(part));
    return content.length > 0 ? { ...message, content } : undefined;
  },
};
