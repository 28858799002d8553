// Converts Pi's messages to the controller's, and edits them.

import type { ContextEvent } from "@earendil-works/pi-coding-agent";
import { attachmentsOf, type Editor, edited, textOf, withText } from "../content.js";
import type { Change, MessageInit } from "../generated/types.js";

export type Message = ContextEvent["messages"][number];
type Part = Extract<Message, { role: "assistant" }>["content"][number];

const isCall = (part: Part) => part.type === "toolCall";
const isSigned = (part: Part) => part.type === "thinking" && Boolean(part.thinkingSignature);

/** A result that holds an original from a session file of the first release. */
const isKept = (result: { details?: unknown }) => result.details === "kept";

/** Whether it is in the history that the model reads. Pi leaves out replies that broke off. */
function isSent(message: Message): boolean {
  if (message.role === "assistant") return !["error", "aborted"].includes(message.stopReason);
  return (
    message.role !== "system" && !("excludeFromContext" in message && message.excludeFromContext)
  );
}

/** Pi's shell tool gives the code only in its text. */
function exitCodeOf(output: string, isError: boolean): number | undefined {
  const code = isError ? /Command exited with code (\d{1,9})$/.exec(output.slice(-40))?.[1] : "0";
  return code ? Number(code) : undefined;
}

function neutral(message: Message): MessageInit {
  switch (message.role) {
    case "assistant":
      return {
        role: "assistant",
        text: textOf(message.content),
        calls: message.content
          .filter(isCall)
          .map(({ id, name, arguments: input = {} }) => ({ id, tool: name, input })),
        thinking: message.model.includes("claude") && message.content.some(isSigned),
      };
    case "toolResult": {
      const { toolCallId: callId, toolName, content, isError } = message;
      const [text, attachments] = [textOf(content), attachmentsOf(content)];
      const exitCode = toolName === "bash" ? exitCodeOf(text, isError) : undefined;
      return {
        role: "tool",
        callId,
        text,
        attachments,
        isError,
        exitCode,
        verbatim: isKept(message),
      };
    }
    case "user":
      return {
        role: "user",
        text: textOf(message.content),
        attachments: attachmentsOf(message.content),
      };
    case "compactionSummary":
    case "branchSummary":
      return { role: "system", text: message.summary };
    case "bashExecution":
      return { role: "user", text: `${message.command}\n${message.output}` };
    default:
      return { role: "system", text: textOf(message.content ?? "") };
  }
}

const editor: Editor<Message> = {
  output(message, text) {
    if (message.role !== "toolResult" || isKept(message)) return message;
    return { ...message, content: withText(message.content, text) };
  },
  call(message, index, name, input) {
    if (message.role !== "assistant") return message;
    const call = message.content.filter(isCall)[index];
    const made = call && { ...call, name, arguments: input as typeof call.arguments };
    return { ...message, content: message.content.map((part) => (part === call && made) || part) };
  },
  dropThinking(message) {
    if (message.role !== "assistant") return message;
    const content = message.content.filter((part) => !isSigned(part));
    return content.length > 0 ? { ...message, content } : undefined;
  },
};

export const historyOf = (messages: Message[]): MessageInit[] =>
  messages.filter(isSent).map(neutral);

/** The messages with the changes to `historyOf` them. Each result has its call's name. */
export function applied(messages: Message[], changes: Change[]): Message[] {
  const sent = edited(messages.filter(isSent), changes, editor).values();
  const result: Message[] = [];
  let reply: Part[] = [];
  for (const original of messages) {
    const message = isSent(original) ? sent.next().value : original;
    if (message?.role === "assistant") reply = message.content;
    if (message?.role === "toolResult") {
      const name = reply.filter(isCall).find(({ id }) => id === message.toolCallId)?.name;
      result.push(name && name !== message.toolName ? { ...message, toolName: name } : message);
    } else if (message) result.push(message);
  }
  return result;
}
