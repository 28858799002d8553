// Pi compacts by the usage that is reported, so behind folds its history can outgrow the window.
// The request for its summary would then not fit.

import type { ExtensionContext, SessionBeforeCompactEvent } from "@earendil-works/pi-coding-agent";
import { textOf, withText } from "../content.js";
import type { Session } from "../session.js";
import { applied, historyOf, type Message } from "./messages.mjs";

/** Pi shows its summariser this many characters of each result. */
const RESULT_LIMIT = 2000;

/** Has Pi summarise a folded history as the model was sent it, which did fit. */
export async function summariseAsSent(
  { preparation }: SessionBeforeCompactEvent,
  session: Session<ExtensionContext>,
  ctx: ExtensionContext,
): Promise<void> {
  const {
    previousSummary: summary,
    messagesToSummarize: older,
    turnPrefixMessages: newer,
  } = preparation;
  const opening = summary ? [{ role: "compactionSummary", summary } as Message] : [];
  const all = [...opening, ...older, ...newer];
  const { changes } = await session.preview({ history: historyOf(all) }, ctx);
  if (!changes.some(({ kind }) => kind === "remove")) return;

  // A fold's record is a result, and must be read whole.
  const sent = applied(all, changes).slice(opening.length).flatMap(inPieces);
  // A split turn starts with a message of the user's, which no fold removes.
  const split = newer[0] && sent.includes(newer[0]) ? sent.indexOf(newer[0]) : sent.length;
  preparation.messagesToSummarize = sent.slice(0, split);
  preparation.turnPrefixMessages = sent.slice(split);
}

function inPieces(message: Message): Message[] {
  if (message.role !== "toolResult") return [message];
  const pieces = textOf(message.content).match(new RegExp(`.{1,${RESULT_LIMIT / 2}}`, "gsu")) ?? [];
  return pieces.map((piece) => ({ ...message, content: withText([], piece) }));
}
