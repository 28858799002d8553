// Gives each decision to the debug log and, where it is installed, to OpenTelemetry.

import { debuglog } from "node:util";
import type { Decision } from "./generated/types.js";

/** What is used of `@opentelemetry/api`. */
interface Metrics {
  getMeter(name: string): {
    createCounter(name: string): { add(count: number, attributes: Record<string, string>): void };
  };
}

const debug = debuglog("economizer");
/** Null where the package is not installed. It is looked for at the first decision. */
let metrics: Metrics | null | undefined;

function findMetrics(): Metrics | null {
  try {
    return require("@opentelemetry/api").metrics;
  } catch {
    return null;
  }
}

export function record(agent: string, decision: Decision, requestId: string | undefined): void {
  debug("request %s: %j", requestId ?? "-", decision);
  if (metrics === undefined) metrics = findMetrics();
  // A counter that was made before the host set up its provider would stay dead, so none is kept.
  const counter = metrics?.getMeter("economizer").createCounter("economizer.decisions");
  counter?.add(1, { "economizer.agent": agent, "economizer.decision": decision.kind });
}
