// Generated from the core's types by `npm run generate`. Do not edit.

/** What to do after a call. */
export type Action =
  /** Carry on. */
  | {
      kind: "continue";
    }
  /** Send `message` to the agent, after the results of all of this turn's calls. */
  | {
      kind: "redirect";
      /** What was repeated and what was tried. It quotes no tool output. */
      message: string;
      /** The rule that fired. */
      reason: Stuck;
    }
  /** End the run. Every later call of the same prompt gets the same answer. */
  | {
      kind: "abort";
      /** The explanation, for the person. */
      message: string;
      /** The rule that fired. */
      reason: Stuck;
    }
  /** Show `message` to the person. A host that cannot stop gets this once, in place of an abort. */
  | {
      kind: "notify";
      /** The explanation, for the person. */
      message: string;
      /** The rule that fired. */
      reason: Stuck;
    };

/** What a call does, which is also the kind of output that it gives. */
export type Activity =
  /** Shows files. */
  | "read"
  /** Finds text in files. */
  | "search"
  /** Lists file names. */
  | "list"
  /** Shows version control's diffs, log or status. */
  | "history"
  /** Changes files. */
  | "edit"
  /** Tests, builds or lints. */
  | "check"
  /** Installs or fetches packages. */
  | "install"
  /** Runs any other program. */
  | "run"
  /** Updates a to-do list. */
  | "plan"
  /** Uses any other tool. */
  | "other";

/** One kind of agent. */
export interface AgentRole {
  /** The failures that it is called back for, on any route. */
  areas: Array<FailureArea>;
  /** Which results it reports. */
  duty: Duty;
  /** Whether it works on the fast track too. Of such implementers, only one does. */
  fast: boolean;
  /** Its name, which is unique in the pipeline. */
  name: string;
  /** The routes on which it works. */
  routes: Array<PipelineRoute>;
  /** The class of model that it needs. */
  tier: ModelTier;
}

/** One kind of agent. */
export interface AgentRoleInit {
  /** The failures that it is called back for, on any route. */
  areas?: ReadonlyArray<FailureArea> | undefined;
  /** Which results it reports. */
  duty: Duty;
  /** Whether it works on the fast track too. Of such implementers, only one does. */
  fast?: boolean | undefined;
  /** Its name, which is unique in the pipeline. */
  name: string;
  /** The routes on which it works. */
  routes: ReadonlyArray<PipelineRoute>;
  /** The class of model that it needs. */
  tier: ModelTier;
}

/** An agent's tool list. */
export interface AgentTools {
  /** The agent's name. */
  name: string;
  /** The names of the skills that it uses. Without a list it may use any. */
  skills: Array<string> | null;
  /** Its tools. Without a list it has them all. */
  tools: Array<string> | null;
}

/** An agent's tool list. */
export interface AgentToolsInit {
  /** The agent's name. */
  name: string;
  /** The names of the skills that it uses. Without a list it may use any. */
  skills?: ReadonlyArray<string> | null | undefined;
  /** Its tools. Without a list it has them all. */
  tools?: ReadonlyArray<string> | null | undefined;
}

/** What became of an answer. None of these harms the run. */
export type Answered =
  /** It was used. */
  | {
      kind: "applied";
    }
  /** It could not be used, and the request is closed. */
  | {
      kind: "refused";
      /** What was wrong with it. */
      reason: string;
    }
  /** The request was already answered, or is no longer open. */
  | {
      kind: "stale";
    };

/** How a trace relates to those learned before. */
export type Arrival =
  /** A new task, or another attempt at one. */
  | "new"
  /**
   * A conversation that was learned before, and has since gone on, forked or been graded. Only
   * what is new in it counts.
   */
  | "resumed"
  /** All of it is in one of the last 2,000 traces, so it changed nothing. */
  | "duplicate";

/** One lever's account, in uncached input tokens and in dollars. */
export interface Balance {
  /** What it added: its own text, model calls, re-fetches and cache writes. */
  cost: number;
  /** `cost`, at the price of each response. */
  costDollars: number;
  /** What it kept off the bill. */
  saved: number;
  /** `saved`, at the price of each response. */
  savedDollars: number;
}

/** Something that other code relies on. Changing one needs the heavy track. */
export type Boundary =
  /** An agreement between parts of the system, such as an API's schema. */
  | "contract"
  /** The shape of stored data. */
  | "schema"
  /** What the code exports. */
  | "public_interface"
  /** The packages that it uses. */
  | "dependency";

/** How to use a provider's prompt cache, where it bills for writes. */
export interface CacheAdvice {
  /** What the best number of keep-alives would have saved lately over five minutes without any. */
  keepAliveGain: number;
  /**
   * The most keep-alive requests to send in one pause, one every 270 seconds. Always 0 unless
   * the settings allow them.
   */
  keepAlives: number;
  /** The cheaper lifetime; absent until the evidence is clear. */
  lifetime: CacheLifetime | null;
  /** What one hour would have saved lately over five minutes, in uncached input tokens. */
  oneHourGain: number;
}

/** How long the provider keeps a cached prompt after its last use. */
export type CacheLifetime =
  /** Cheaper to write. */
  | "five_minutes"
  /** Outlasts a person's pauses. */
  | "one_hour";

/** The places to mark for the provider's cache: the end of the system prompt, and these messages. */
export interface CacheMarkers {
  /** The lifetime to ask for in every marker. */
  lifetime: CacheLifetime;
  /** At most two messages, each to be marked on its last block. */
  messages: Array<number>;
}

/** The first thing in a request that differs from the one before, in the order that providers cache. */
export type CacheMiss =
  /** The tools, or their order. */
  | {
      kind: "tools";
    }
  /** The system prompt. */
  | {
      kind: "system";
    }
  /** A message that had been sent. */
  | {
      kind: "message";
      /** Its index in the history. Of the results of one reply, the first is named. */
      message: number;
    };

/** One change to the history. A `message` is an index into the host's own list. */
export type Change =
  /** Send this text in place of a result's. Its attachments stay. */
  | {
      kind: "output";
      /** The result. */
      message: number;
      /** The text. */
      text: string;
    }
  /** Send a call as the model made it, where the history holds the one that was run. */
  | {
      kind: "call";
      /** The call's index in that message. */
      call: number;
      /** The arguments to give. */
      input: unknown;
      /** The model's message. */
      message: number;
      /** The tool to name. */
      tool: string;
    }
  /**
   * Leave out a message's bound thinking, which the provider would now refuse. If nothing else
   * is in the message, leave it out too.
   */
  | {
      kind: "drop_thinking";
      /** The model's message. */
      message: number;
    }
  /** Bring in masked tools at a result, by the request's `Deferral`. */
  | {
      kind: "load";
      /** The result. */
      message: number;
      /** The tools' names. */
      tools: Array<string>;
    }
  /** Leave out whole turns, which a fold has recorded. */
  | {
      kind: "remove";
      /** The message after the last one. */
      end: number;
      /** The first message to leave out. */
      start: number;
    };

/** Every setting, by lever. A controller validates it once, and saves it with its state. */
export interface Config {
  /** What the model is sent. */
  context: ContextConfig;
  /** B: the budget, redirects and aborts. */
  guard: GuardConfig;
  /**
   * The share of conversations to leave untouched, so that the status can measure what the
   * others saved. From 0 to 0.5. Default 0, since those conversations save nothing.
   */
  holdout: number;
  /** ΔP: the lines added to the prompt. */
  skills: SkillsConfig;
  /** U: the tools loaded. */
  tools: ToolsConfig;
}

/** Every setting, by lever. A controller validates it once, and saves it with its state. */
export interface ConfigInit {
  /** What the model is sent. */
  context?: ContextConfigInit | undefined;
  /** B: the budget, redirects and aborts. */
  guard?: GuardConfigInit | undefined;
  /**
   * The share of conversations to leave untouched, so that the status can measure what the
   * others saved. From 0 to 0.5. Default 0, since those conversations save nothing.
   */
  holdout?: number | undefined;
  /** ΔP: the lines added to the prompt. */
  skills?: SkillsConfigInit | undefined;
  /** U: the tools loaded. */
  tools?: ToolsConfigInit | undefined;
}

/** Settings for shaping, elision, overflow, the cache and the plan. */
export interface ContextConfig {
  /** Whether a cache lifetime is advised. On by default. */
  cache: Mode;
  /**
   * The share of the window at which old outputs are elided, whatever it costs. Default 0.85;
   * lower rewrites the cache more often.
   */
  elideAt: number | null;
  /** Whether old history is folded when that pays. On by default, on a host that allows rewriting. */
  elision: Mode;
  /**
   * Tools whose outputs are never shaped, whatever their size. `*` stands for any text, as in
   * `mcp__*`.
   */
  exemptTools: Array<string>;
  /** Also advise keep-alive requests. Off by default: they spend money while the user is away. */
  keepAlive: boolean;
  /**
   * Elide every output older than this many turns, whatever it costs. For comparison only: on a
   * warm cache it raises the bill.
   */
  keepLastTurns: number | null;
  /** Give the agent an `update_plan` tool. Off by default: it helps weak models most. */
  plan: boolean;
  /**
   * Offer recall where the host has it. On by default; without it nothing of substance is
   * left out, except to prevent overflow.
   */
  recall: boolean;
  /** The share of the window, and at least two turns, that overflow touches last. Default 0.3. */
  recentShare: number;
  /** Whether new outputs are made smaller. On by default. */
  shaping: Mode;
  /**
   * Outputs up to this many bytes pass untouched. Default 500; below that a cut saves little
   * more than its marker costs.
   */
  smallBytes: number;
  /** The share of the window at which the oldest turns are summarised. Default 0.85. */
  summarizeAt: number | null;
}

/** Settings for shaping, elision, overflow, the cache and the plan. */
export interface ContextConfigInit {
  /** Whether a cache lifetime is advised. On by default. */
  cache?: Mode | undefined;
  /**
   * The share of the window at which old outputs are elided, whatever it costs. Default 0.85;
   * lower rewrites the cache more often.
   */
  elideAt?: number | null | undefined;
  /** Whether old history is folded when that pays. On by default, on a host that allows rewriting. */
  elision?: Mode | undefined;
  /**
   * Tools whose outputs are never shaped, whatever their size. `*` stands for any text, as in
   * `mcp__*`.
   */
  exemptTools?: ReadonlyArray<string> | undefined;
  /** Also advise keep-alive requests. Off by default: they spend money while the user is away. */
  keepAlive?: boolean | undefined;
  /**
   * Elide every output older than this many turns, whatever it costs. For comparison only: on a
   * warm cache it raises the bill.
   */
  keepLastTurns?: number | null | undefined;
  /** Give the agent an `update_plan` tool. Off by default: it helps weak models most. */
  plan?: boolean | undefined;
  /**
   * Offer recall where the host has it. On by default; without it nothing of substance is
   * left out, except to prevent overflow.
   */
  recall?: boolean | undefined;
  /** The share of the window, and at least two turns, that overflow touches last. Default 0.3. */
  recentShare?: number | undefined;
  /** Whether new outputs are made smaller. On by default. */
  shaping?: Mode | undefined;
  /**
   * Outputs up to this many bytes pass untouched. Default 500; below that a cut saves little
   * more than its marker costs.
   */
  smallBytes?: number | undefined;
  /** The share of the window at which the oldest turns are summarised. Default 0.85. */
  summarizeAt?: number | null | undefined;
}

/** What a controller has learned about the context. */
export interface ContextStatus {
  /** The advice for the next run. */
  cache: CacheAdvice;
  /** The same, once the cache had expired. */
  coldElision: number;
  /** Each kind of output that could have been cut. */
  outputs: Array<OutputStatus>;
  /** What folding on a warm cache gained lately, or would have, in uncached input tokens. */
  warmElision: number;
}

/** One way in which a step's output differs from the tool's. */
export interface Cut {
  /** What was done. */
  kind: CutKind;
  /** To how many lines. */
  lines: number;
}

/** What shaping did to some lines. */
export type CutKind =
  /** Decorative colour codes, or the earlier states of a progress bar, were removed. */
  | "noise"
  /** Line numbers lost their padding, or matches were grouped under their file. Nothing is lost. */
  | "layout"
  /** In a read tool's long listing, only every tenth line kept its number. Nothing is lost. */
  | "numbers"
  /** Passing tests were counted instead of listed. */
  | "routine"
  /** An edit tool's echo of lines that the model wrote or saw was left out. */
  | "echo"
  /** Lines that the model can still see were referred to. Nothing is lost. */
  | "repeat"
  /** Lines or records of a large output were left out, or very long lines were clipped. */
  | "bulk"
  /** A recalled original was sent in part: one page, or the lines that were asked for. */
  | "page";

/**
 * One thing that the controller did or noticed. It holds counts, reasons and the names of tools,
 * and never the text of a prompt, a call or an output.
 */
export type Decision =
  /** The holdout leaves this conversation untouched. */
  | {
      kind: "held_out";
    }
  /** Lines were added to the system prompt. */
  | {
      kind: "prefix";
      /** Their length. */
      bytes: number;
    }
  /** Tools were left out. */
  | {
      kind: "masked";
      /** Which, and why. */
      tools: Array<Masked>;
    }
  /** An output was made smaller. */
  | {
      kind: "shaped";
      /** The call's number in the run, from 1. */
      call: number;
      /** What was done, and to how many lines. */
      cuts: Array<Cut>;
    }
  /** The agent was told about a write of a whole file. */
  | {
      kind: "overwrite";
      /** The call that wrote it. */
      call: number;
      /** What was wrong with that. */
      reason: OverwriteReason;
    }
  /** The agent was told that it is stuck. */
  | {
      kind: "redirect";
      /** The call that showed it. */
      call: number;
      /** The rule that fired. */
      reason: Stuck;
    }
  /** The person was told that the agent is stuck, since the host cannot stop it. */
  | {
      kind: "notice";
      /** The call that showed it. */
      call: number;
      /** The rule that fired. */
      reason: Stuck;
    }
  /** The run was stopped. */
  | {
      kind: "stop";
      /** The call that showed it to be stuck. */
      call: number;
      /** The rule that fired. */
      reason: Stuck;
    }
  /** Old history was shortened. */
  | {
      kind: "fold";
      /** How many single outputs gave way to stubs. */
      elided: number;
      /** Why now. */
      reason: RewriteReason;
      /** The last turn that was replaced whole, if any was. */
      throughTurn: number | null;
    }
  /** Cache markers were added to a request that had none. */
  | {
      kind: "cache_markers";
      /** The lifetime that they ask for. */
      lifetime: CacheLifetime;
    }
  /** A response missed a cache that was still warm. */
  | {
      kind: "cache_miss";
      /** What the host had changed. */
      change: CacheMiss;
    };

/**
 * A provider's own way to bring in a tool in the middle of a history, so that the cache holds.
 * Without one, a tool that is loaded goes back into the list, and the cache is written again.
 */
export type Deferral =
  /** The agent has a tool search that finds any deferred tool. */
  | "search"
  /** The tool takes the place of a result's text, as Anthropic's `tool_reference` does. */
  | "in_result"
  /** The tool follows a result, as OpenAI's `additional_tools` item does. */
  | "after_result";

/** What a role does for the pipeline. */
export type Duty =
  /** Work around the code, such as the ticket. A promotion does not repeat it. */
  | "support"
  /** Changes the code. */
  | "implement"
  /** Approves or rejects the change. */
  | "review"
  /** Runs the end-to-end tests. */
  | "test";

/**
 * Every way in which the request to send differs from the host's own.
 *
 * The edits are whole each time, so a host keeps its history as it is and remembers nothing.
 */
export interface Edits {
  /**
   * Where to put cache markers, in a request that lacks them. For one that gave its
   * `marked_lifetime`, the lifetime to give its own.
   */
  cache: CacheMarkers | null;
  /** Changes to the history, in its order. */
  changes: Array<Change>;
  /** The names of the host's tools to leave out. */
  masked: Array<string>;
  /** Something to tell the person. A host that cannot stop gets this in place of a stop. */
  notice: string | null;
  /**
   * Tools to add after the host's. Any result will do for a call to one, since the next request
   * replaces it.
   */
  ownTools: Array<OwnTool>;
  /** ΔP: text to add to the end of the system prompt. It may be empty. */
  prefix: string;
  /** When set, do not send the request: the run is stuck, and this says why. */
  stop: string | null;
}

/** How one group of conversations differs from another. */
export interface Effect {
  /** The conversations that were left untouched. */
  baseline: Group;
  /**
   * From the first to the second: in percent for cost, and in percentage points for success. It
   * is absent while a group is too small, or has cost nothing.
   */
  change: Estimate | null;
  /** The others. */
  treated: Group;
}

/** One result to replace. */
export interface Elided {
  /** The call's number, as its step gave it. */
  call: number;
  /** The text to put in the result's place. */
  stub: string;
}

/** A figure and its 95% confidence interval. */
export interface Estimate {
  /** Its upper end. */
  high: number;
  /** The interval's lower end. */
  low: number;
  /** What was measured. */
  value: number;
}

/** Why a call failed. */
export interface Failure {
  /** The cause, quoted from the output in one short line. The controller never saves or sends it. */
  line: string;
  /** Sixteen hex digits: the same for the same cause, whatever the noise around it. */
  signature: string;
}

/** Where a fault lies. */
export type FailureArea =
  /** The front end, written `fe`. */
  | "frontend"
  /** The back end, written `be`. */
  | "backend"
  /** The database and its migrations. */
  | "data"
  /** The environment that the system runs in. */
  | "infra"
  /** The tester cannot tell. */
  | "unknown";

/** What the tester found. */
export interface FailureReport {
  /** Where the fault seems to lie. It picks the role to call back. */
  area: FailureArea;
  /** The paths of full logs, screenshots and traces. */
  artifacts: Array<string>;
  /** The log. Writing and reading cut it with `cut_evidence`. */
  evidence: string;
  /** The names of the failing tests. */
  failing: Array<string>;
  /** The command that shows the failure. */
  repro: string;
  /** What the fix may change. */
  scope: string;
}

/** What the tester found. */
export interface FailureReportInit {
  /** Where the fault seems to lie. It picks the role to call back. */
  area: FailureArea;
  /** The paths of full logs, screenshots and traces. */
  artifacts?: ReadonlyArray<string> | undefined;
  /** The log. Writing and reading cut it with `cut_evidence`. */
  evidence: string;
  /** The names of the failing tests. */
  failing: ReadonlyArray<string>;
  /** The command that shows the failure. */
  repro: string;
  /** What the fix may change. */
  scope: string;
}

/** Whether an agent worked from the current design. */
export type Freshness =
  /** Its report opens with the current fingerprint. */
  | {
      kind: "current";
    }
  /** It opens with another. */
  | {
      kind: "stale";
      /** What it gave. */
      found: string;
    }
  /** It does not open with one. Treat that as stale. */
  | {
      kind: "missing";
    };

/** One side of an `Effect`. */
export interface Group {
  /** How many were counted. */
  conversations: number;
  /** Their mean cost, or the share of them that succeeded. */
  mean: number;
  /** How many more it takes to give an interval. */
  missing: number;
}

/** How the guard sets the turn budget B, and when it steps in. */
export interface GuardConfig {
  /** With `progress`: how many rounds of an exact, failing loop get an abort. Default: 8. */
  abortRepeats: number;
  /**
   * The multiple of B past which a stalled run may be stopped, whatever a judge says. Lower
   * saves more and stops more good runs. Default: 1.25; the paper has 2.5.
   */
  backstop: number;
  /** The confidence, from 0 to 1, at which a verdict of "stuck" acts. Default: 0.7. */
  confidence: number;
  /** Whether to ask a model if a suspect run is stuck. Each answer costs a call. Default: true. */
  judge: boolean;
  /** B as a multiple of that quantile. Lower saves more and stops more good runs. Default: 1.25. */
  margin: number;
  /** How many successful runs it takes to set B. Fewer gives a noisier B sooner. Default: 5. */
  minSamples: number;
  /** Whether the guard acts. Default: on. */
  mode: Mode;
  /**
   * Whether a run is judged by what its calls bring. This catches loops from the first task and
   * spares long runs that get somewhere. Without it, counts of edits and failures decide, as in
   * the paper. Default: true.
   */
  progress: boolean;
  /** The quantile of successful runs' lengths that B starts from. Default: 0.9. */
  quantile: number;
  /**
   * With `progress`: how many identical calls in a row, with no news, get a redirect. Raise it
   * for tools that are meant to be called again and again. Default: 5.
   */
  redirectRepeats: number;
  /** What makes two failures the same. Default: their cause. */
  signature: SignatureRule;
  /**
   * With `progress`: whether to stop such a run before the repository's graded runs have shown
   * that they do not recover. It can lose solved tasks. Default: false.
   */
  stopOverBudget: boolean;
}

/** How the guard sets the turn budget B, and when it steps in. */
export interface GuardConfigInit {
  /** With `progress`: how many rounds of an exact, failing loop get an abort. Default: 8. */
  abortRepeats?: number | undefined;
  /**
   * The multiple of B past which a stalled run may be stopped, whatever a judge says. Lower
   * saves more and stops more good runs. Default: 1.25; the paper has 2.5.
   */
  backstop?: number | undefined;
  /** The confidence, from 0 to 1, at which a verdict of "stuck" acts. Default: 0.7. */
  confidence?: number | undefined;
  /** Whether to ask a model if a suspect run is stuck. Each answer costs a call. Default: true. */
  judge?: boolean | undefined;
  /** B as a multiple of that quantile. Lower saves more and stops more good runs. Default: 1.25. */
  margin?: number | undefined;
  /** How many successful runs it takes to set B. Fewer gives a noisier B sooner. Default: 5. */
  minSamples?: number | undefined;
  /** Whether the guard acts. Default: on. */
  mode?: Mode | undefined;
  /**
   * Whether a run is judged by what its calls bring. This catches loops from the first task and
   * spares long runs that get somewhere. Without it, counts of edits and failures decide, as in
   * the paper. Default: true.
   */
  progress?: boolean | undefined;
  /** The quantile of successful runs' lengths that B starts from. Default: 0.9. */
  quantile?: number | undefined;
  /**
   * With `progress`: how many identical calls in a row, with no news, get a redirect. Raise it
   * for tools that are meant to be called again and again. Default: 5.
   */
  redirectRepeats?: number | undefined;
  /** What makes two failures the same. Default: their cause. */
  signature?: SignatureRule | undefined;
  /**
   * With `progress`: whether to stop such a run before the repository's graded runs have shown
   * that they do not recover. It can lose solved tasks. Default: false.
   */
  stopOverBudget?: boolean | undefined;
}

/** What the guard has learned and done. */
export interface GuardStatus {
  /** The aborts so far. */
  aborts: number;
  /** B, in turns per prompt. There is none while the guard is off or samples are needed. */
  budget: number | null;
  /** Whether the guard acts. */
  mode: Mode;
  /** The redirects so far. */
  redirects: number;
  /** The successful prompts that B rests on. */
  samples: number;
  /** How many more it takes to set B. */
  samplesNeeded: number;
  /** Aborts that were due while the guard only observed, or on a host that cannot stop. */
  withheldAborts: number;
  /** Redirects that were due while the guard only observed. */
  withheldRedirects: number;
}

/** The note that one phase leaves for the next. */
export interface Handoff {
  /** The paths of what it made, never their contents. */
  artifacts: Array<string>;
  /** The branch that holds the work. */
  branch: string;
  /** The last commit. */
  commit: string;
  /** The fingerprint of the design that it worked from, where there is one. */
  fingerprint: string | null;
  /** The ticket. */
  issue: string;
  /** What to do next. */
  next: string;
  /** What is unresolved, most important first. */
  openItems: Array<string>;
  /** The number of the phase that ended. */
  phase: number;
  /** How it ended. */
  status: HandoffStatus;
}

/** The note that one phase leaves for the next. */
export interface HandoffInit {
  /** The paths of what it made, never their contents. */
  artifacts?: ReadonlyArray<string> | undefined;
  /** The branch that holds the work. */
  branch: string;
  /** The last commit. */
  commit: string;
  /** The fingerprint of the design that it worked from, where there is one. */
  fingerprint?: string | null | undefined;
  /** The ticket. */
  issue: string;
  /** What to do next. */
  next: string;
  /** What is unresolved, most important first. */
  openItems?: ReadonlyArray<string> | undefined;
  /** The number of the phase that ended. */
  phase: number;
  /** How it ended. */
  status: HandoffStatus;
}

/** How a phase ended. */
export type HandoffStatus =
  /** Its work is complete. */
  | "done"
  /** It waits for a person. */
  | "paused"
  /** It could not complete its work. */
  | "failed";

/** What the controller did to real bills, measured against the conversations that it left alone. */
export interface HoldoutStatus {
  /** The cost of a conversation. */
  cost: Effect;
  /** Whether costs are in dollars. If any lacked a price, they are in uncached input tokens. */
  inDollars: boolean;
  /** About how many more conversations it takes to measure the cost. Absent with the holdout off. */
  needed: number | null;
  /** Success among the runs with an outcome, once any has succeeded. An aborted run has failed. */
  success: Effect | null;
}

/**
 * What the host can do. The controller counts on nothing else.
 *
 * The default is a plain loop that sends each step's output and obeys an abort.
 */
export interface Host {
  /** How the provider of such a host brings in a tool that was left out of the prompt. */
  deferral?: Deferral | null;
  /** It routes calls through the controller, so a masked tool can be used mid-run. */
  loadTools: boolean;
  /** The most tokens of one output that it would send by itself. */
  outputLimit: number | null;
  /** It keeps originals and gives them back. Without this nothing of substance is left out. */
  recall: boolean;
  /**
   * A shell command that prints the original whose id follows it. With one, the agent is not
   * given the recall tool.
   */
  recallCommand: string | null;
  /** It sends a step's output in place of the tool's. */
  replaceOutput: boolean;
  /** It says when it compacts the history. Without this no output refers to an earlier one. */
  reportCompaction: boolean;
  /** It applies rewrites to history that was already sent. */
  rewrite: boolean;
  /** It asks the provider for the cache lifetime that the policy advises. */
  setCacheLifetime: boolean;
  /**
   * It loads and saves the run at every call, so the run stays small by remembering only recent
   * outputs. A host that rewrites needs them all, and this has no effect there.
   */
  shortMemory?: boolean;
  /** It ends a run on an abort. */
  stop: boolean;
  /**
   * It edits requests on their way, and can add no tool. The model asks for an original or a
   * tool with `echo` in its own shell tool. Only a `Conversation` answers.
   */
  throughEcho?: boolean;
}

/**
 * What the host can do. The controller counts on nothing else.
 *
 * The default is a plain loop that sends each step's output and obeys an abort.
 */
export interface HostInit {
  /** How the provider of such a host brings in a tool that was left out of the prompt. */
  deferral?: Deferral | null | undefined;
  /** It routes calls through the controller, so a masked tool can be used mid-run. */
  loadTools?: boolean | undefined;
  /** The most tokens of one output that it would send by itself. */
  outputLimit?: number | null | undefined;
  /** It keeps originals and gives them back. Without this nothing of substance is left out. */
  recall?: boolean | undefined;
  /**
   * A shell command that prints the original whose id follows it. With one, the agent is not
   * given the recall tool.
   */
  recallCommand?: string | null | undefined;
  /** It sends a step's output in place of the tool's. */
  replaceOutput?: boolean | undefined;
  /** It says when it compacts the history. Without this no output refers to an earlier one. */
  reportCompaction?: boolean | undefined;
  /** It applies rewrites to history that was already sent. */
  rewrite?: boolean | undefined;
  /** It asks the provider for the cache lifetime that the policy advises. */
  setCacheLifetime?: boolean | undefined;
  /**
   * It loads and saves the run at every call, so the run stays small by remembering only recent
   * outputs. A host that rewrites needs them all, and this has no effect there.
   */
  shortMemory?: boolean | undefined;
  /** It ends a run on an abort. */
  stop?: boolean | undefined;
  /**
   * It edits requests on their way, and can add no tool. The model asks for an original or a
   * tool with `echo` in its own shell tool. Only a `Conversation` answers.
   */
  throughEcho?: boolean | undefined;
}

/** What a trace changed. */
export interface Learned {
  /** Whether it was new. */
  arrival: Arrival;
  /** An estimate of its calls that the skills already active warn of. */
  avoidableCalls: number;
  /** The lines that enter or leave the prompt. */
  skills: Array<SkillChange>;
}

/**
 * The bill and an estimate of each lever's effect on it, in uncached input tokens and in dollars.
 *
 * A live run cannot show what a skill or an abort spared, so those two show only their costs.
 */
export interface Ledger {
  /** The advised cache lifetime, against five minutes. */
  cache: Balance;
  /** Shorter history, against cache writes, recalls and summaries. */
  elision: Balance;
  /** Redirects and the stuck judge. */
  guard: Balance;
  /** The part of `spent` that had a price in dollars. The dollars cover only this part. */
  priced: number;
  /** Smaller outputs, against recalls and the context's own tools. */
  shaping: Balance;
  /** Lines added to the prompt, and the proposer. */
  skills: Balance;
  /** The usage that the host reported, the controller's own model calls included. */
  spent: number;
  /** `spent`, at the price of each response. */
  spentDollars: number;
  /** Masked schemas, against misses, the loader and the relevance judge. */
  tools: Balance;
}

/** A skill that takes the edit tool from an agent that has it. */
export interface LostEdit {
  /** The agent's name. */
  agent: string;
  /**
   * The agent can still write whole files, so every change becomes a rewrite. Otherwise the
   * skill may be read-only on purpose.
   */
  canWrite: boolean;
  /** The skill's name. */
  skill: string;
}

/** Why a tool is masked. */
export type MaskReason =
  /** It has gone uncalled for too long. */
  | {
      kind: "idle";
      /** The tasks in a row that listed it and did not call it. */
      tasks: number;
    }
  /** Loading it on demand is cheaper than sending its schema on every turn. */
  | {
      kind: "on_demand";
      /** The expected saving per task, in uncached input tokens, with misses charged. */
      saving: number;
    }
  /** It was never called here, and the relevance judge ruled it out for this task. */
  | {
      kind: "irrelevant";
    }
  /** The settings leave it out. */
  | {
      kind: "excluded";
    };

/** A tool that a run does not load. */
export interface Masked {
  /** Why it is left out. */
  reason: MaskReason;
  /** The tool's name. */
  tool: string;
}

/** One message of the history, as the host would send it without the controller. */
export interface Message {
  /** Any text that identifies its images and other such parts, such as their bytes or a hash. */
  attachments: string | null;
  /** For a result, the id of its call in the reply before it. */
  callId: string | null;
  /** The calls that the model makes in it. */
  calls: Array<ToolCall>;
  /** For a result, the exit code of a shell command, where it is known. */
  exitCode: number | null;
  /** For a result, whether the harness marked it as an error. */
  isError?: boolean;
  /** Who it is from. */
  role: Speaker;
  /** Its text parts, joined. For a result, the tool's output. */
  text: string;
  /** Whether it holds thinking that the provider binds to all that came before, as Claude's is. */
  thinking?: boolean;
  /** For a result, whether it must be sent as it is. */
  verbatim?: boolean;
}

/** One message of the history, as the host would send it without the controller. */
export interface MessageInit {
  /** Any text that identifies its images and other such parts, such as their bytes or a hash. */
  attachments?: string | null | undefined;
  /** For a result, the id of its call in the reply before it. */
  callId?: string | null | undefined;
  /** The calls that the model makes in it. */
  calls?: ReadonlyArray<ToolCall> | undefined;
  /** For a result, the exit code of a shell command, where it is known. */
  exitCode?: number | null | undefined;
  /** For a result, whether the harness marked it as an error. */
  isError?: boolean | undefined;
  /** Who it is from. */
  role: Speaker;
  /** Its text parts, joined. For a result, the tool's output. */
  text?: string | undefined;
  /** Whether it holds thinking that the provider binds to all that came before, as Claude's is. */
  thinking?: boolean | undefined;
  /** For a result, whether it must be sent as it is. */
  verbatim?: boolean | undefined;
}

/** Whether a lever acts. */
export type Mode =
  /** It neither acts nor learns. */
  | "off"
  /** It learns, and changes nothing that the agent sees. */
  | "observe"
  /** It learns and acts. */
  | "on";

/** A class of model. The host maps each to one of its own. */
export type ModelTier =
  /** The cheapest, for routine work. */
  | "cheap"
  /** The usual coding model. */
  | "standard"
  /** The most capable. */
  | "strong";

/** How a run ended. */
export type Outcome =
  /** The task was solved. */
  | "success"
  /** It was not. */
  | "failure"
  /** The run was stopped: by the guard, a person or an error. */
  | "aborted"
  /** The agent stopped by itself, and nobody graded the work. */
  | "unknown";

/** What leaving out text of one kind would have gained lately, in uncached input tokens. */
export interface OutputStatus {
  /** The kind of output. */
  activity: Activity;
  /** From shortening large and huge outputs. Each size is shortened on its own evidence. */
  bulk: number;
  /** From dropping passing tests, echoes and repeats. They stay when negative. */
  routine: number;
}

/** A whole-file write that should have been an edit, or any write that holds one of our markers. */
export interface Overwrite {
  /** Advice for the agent. Of the wasteful writes, only a run's first has it. */
  message: string | null;
  /** The file, repository-relative where possible. */
  path: string;
  /** What was wrong with writing it whole. */
  reason: OverwriteReason;
  /**
   * An estimate of the output tokens that an edit would have spared. It is 0 for an unread
   * file, whose old text is unknown.
   */
  wastedTokens: number;
}

/** Why a write counts as an `Overwrite`. */
export type OverwriteReason =
  /** It changed little of a file that the run had seen. */
  | "small_change"
  /** It replaced a file that the run had never read. */
  | "unread"
  /** It put a marker from a shortened output in place of the text that the marker stands for. */
  | "marker";

/** The definition of a tool that the controller provides. */
export interface OwnTool {
  /** What the model is told about it. */
  description: string;
  /** The name that the model calls. */
  name: string;
  /** The JSON Schema of its arguments. */
  parameters: unknown;
}

/** What some paths say about a task that targets them. */
export interface PathRule {
  /**
   * Patterns with `*` and `?`, in any letter case. One matches at any depth unless it starts
   * with `/`, and matches a folder's contents when it ends with `/`.
   */
  patterns: Array<string>;
  /** The route that such a file needs. */
  route: PipelineRoute | null;
  /** The boundary that changing such a file touches, whatever the host says. */
  touches: Boundary | null;
}

/** What some paths say about a task that targets them. */
export interface PathRuleInit {
  /**
   * Patterns with `*` and `?`, in any letter case. One matches at any depth unless it starts
   * with `/`, and matches a folder's contents when it ends with `/`.
   */
  patterns: ReadonlyArray<string>;
  /** The route that such a file needs. */
  route?: PipelineRoute | null | undefined;
  /** The boundary that changing such a file touches, whatever the host says. */
  touches?: Boundary | null | undefined;
}

/** The shape of a pipeline. The default is the published one. */
export interface PipelineConfig {
  /**
   * The most target files of a fast task: 3. More saves tokens and reviews less; 0 makes every
   * task heavy.
   */
  fastFiles: number;
  /** The rejections that promote a fast task to heavy: 2. */
  fastRejections: number;
  /** What a path says about a task. The first matching rule with a route gives a file's route. */
  paths: Array<PathRule>;
  /** The phases, in the order that they run. */
  phases: Array<PipelinePhase>;
  /**
   * The rejections on the heavy track that pause it for a person: 3. More costs tokens, fewer
   * costs attention.
   */
  reviewRounds: number;
  /** The failed end-to-end runs that pause it: 3. */
  testRounds: number;
}

/** The shape of a pipeline. The default is the published one. */
export interface PipelineConfigInit {
  /**
   * The most target files of a fast task: 3. More saves tokens and reviews less; 0 makes every
   * task heavy.
   */
  fastFiles?: number | undefined;
  /** The rejections that promote a fast task to heavy: 2. */
  fastRejections?: number | undefined;
  /** What a path says about a task. The first matching rule with a route gives a file's route. */
  paths?: ReadonlyArray<PathRuleInit> | undefined;
  /** The phases, in the order that they run. */
  phases?: ReadonlyArray<PipelinePhaseInit> | undefined;
  /**
   * The rejections on the heavy track that pause it for a person: 3. More costs tokens, fewer
   * costs attention.
   */
  reviewRounds?: number | undefined;
  /** The failed end-to-end runs that pause it: 3. */
  testRounds?: number | undefined;
}

/** What happened since the last step. */
export type PipelineEvent =
  /** A role that neither reviews nor tests did its work. */
  | {
      kind: "finished";
    }
  /** The reviewer accepted the change. */
  | {
      kind: "approved";
    }
  /** The reviewer sent it back. */
  | {
      kind: "rejected";
      /** Where the fault lies. Without it, the first implementer is called back. */
      area: FailureArea | null;
    }
  /** The end-to-end tests passed. */
  | {
      kind: "tests_passed";
    }
  /** They failed. */
  | {
      kind: "tests_failed";
      /** The area of the failure report. */
      area: FailureArea;
    }
  /** The task turns out to need a change of contract. On the heavy track that changes nothing. */
  | {
      kind: "contract_changed";
    }
  /** A person lets a paused pipeline go on, with a fresh count of rounds. */
  | {
      kind: "resumed";
    };

/** What happened since the last step. */
export type PipelineEventInit =
  /** A role that neither reviews nor tests did its work. */
  | {
      kind: "finished";
    }
  /** The reviewer accepted the change. */
  | {
      kind: "approved";
    }
  /** The reviewer sent it back. */
  | {
      kind: "rejected";
      /** Where the fault lies. Without it, the first implementer is called back. */
      area?: FailureArea | null | undefined;
    }
  /** The end-to-end tests passed. */
  | {
      kind: "tests_passed";
    }
  /** They failed. */
  | {
      kind: "tests_failed";
      /** The area of the failure report. */
      area: FailureArea;
    }
  /** The task turns out to need a change of contract. On the heavy track that changes nothing. */
  | {
      kind: "contract_changed";
    }
  /** A person lets a paused pipeline go on, with a fresh count of rounds. */
  | {
      kind: "resumed";
    };

/** One phase. It runs when one of its roles does. */
export interface PipelinePhase {
  /** What it is for. */
  name: string;
  /** The number that handoffs know it by. */
  number: number;
  /** Its roles, in the order that they work. */
  roles: Array<AgentRole>;
}

/** One phase. It runs when one of its roles does. */
export interface PipelinePhaseInit {
  /** What it is for. */
  name: string;
  /** The number that handoffs know it by. */
  number: number;
  /** Its roles, in the order that they work. */
  roles: ReadonlyArray<AgentRoleInit>;
}

/** The part of the system that a task concerns, which selects its roles. */
export type PipelineRoute =
  /** Several parts, or nobody knows which. */
  | "full"
  /** The front end alone. */
  | "frontend"
  /** The back end alone, with its data. */
  | "backend"
  /** Build, deployment and CI. */
  | "infra"
  /** Documentation alone. */
  | "docs"
  /** The agents' own prompts and tools. It has no design document. */
  | "harness";

/** What the host does next. */
export type PipelineStep =
  /** Run one role, and report what happened. */
  | {
      kind: "work";
      /** It is called back to fix what a review or a test found. */
      calledBack: boolean;
      /** Which events it can report. */
      duty: Duty;
      /** The number of its phase. */
      phase: number;
      /** The role's name. */
      role: string;
      /** The class of model to run it on. */
      tier: ModelTier;
    }
  /** Ask a person. */
  | {
      kind: "paused";
      /** The limit that was reached. */
      reason: string;
    }
  /** Every role has finished. */
  | {
      kind: "done";
    };

/** (ΔP, U, B) for one run. It is fixed from the first turn on. */
export interface Policy {
  /** Whether this run loads the full catalogue, to see if masked tools are still unused. */
  audit: boolean;
  /** B: the turns that a prompt here is expected to stay within, once enough runs are known. */
  budget: number | null;
  /** How to use the provider's prompt cache. */
  cache: CacheAdvice;
  /** The tools left out, and why. */
  masked: Array<Masked>;
  /** The controller's own tools, to load after those. Their calls go through `route`. */
  ownTools: Array<OwnTool>;
  /** ΔP: text to add to the end of the system prompt. It may be empty. */
  prefix: string;
  /** U: the names of the host's tools to load, in the catalogue's order. */
  tools: Array<string>;
}

/** What to do to the conversation before the next request. */
export interface Preparation {
  /** Text to append, and to leave in the history: the plan, when it has changed. */
  append: string | null;
  /** A change to what was already sent. Only for a host that allows rewriting. */
  rewrite: Rewrite | null;
}

/** The price of an uncached input token, and the others as multiples of it. */
export interface Prices {
  /** A token read from the prompt cache. */
  cacheRead: number;
  /**
   * How long the provider keeps a cached prompt by default, in seconds. Without it that is five
   * minutes where writes are billed, and otherwise thirty.
   */
  cacheSeconds?: number | null;
  /** A token written to the five-minute cache, where the provider reports writes. */
  cacheWrite: number;
  /** A token written to the one-hour cache. */
  cacheWrite1h: number;
  /** Dollars for a million uncached input tokens. Without it a ledger has no dollars. */
  inputDollars?: number | null;
  /** A token that the model wrote. */
  output: number;
}

/** The price of an uncached input token, and the others as multiples of it. */
export interface PricesInit {
  /** A token read from the prompt cache. */
  cacheRead?: number | undefined;
  /**
   * How long the provider keeps a cached prompt by default, in seconds. Without it that is five
   * minutes where writes are billed, and otherwise thirty.
   */
  cacheSeconds?: number | null | undefined;
  /** A token written to the five-minute cache, where the provider reports writes. */
  cacheWrite?: number | undefined;
  /** A token written to the one-hour cache. */
  cacheWrite1h?: number | undefined;
  /** Dollars for a million uncached input tokens. Without it a ledger has no dollars. */
  inputDollars?: number | null | undefined;
  /** A token that the model wrote. */
  output?: number | undefined;
}

/** A question for a model. Everything works when nobody answers. */
export interface Request {
  /** Who is asking. */
  kind: RequestKind;
  /** For a summary: send the conversation up to and including this turn before `prompt`. */
  afterTurn: number | null;
  /** Pass this back with the answer. */
  id: string;
  /** The whole user message to send. */
  prompt: string;
  /** The JSON Schema of the reply. */
  schema: unknown;
}

/** What a `Request` is for. */
export type RequestKind =
  /** Propose skills from recent tasks. */
  | "proposer"
  /** Say which never-called tools this task will not need. */
  | "relevance"
  /** Say whether the run is stuck. */
  | "stuck"
  /** Write the redirect for a stuck run. */
  | "redirect"
  /** Summarise the oldest turns. */
  | "summary";

/** A change to history, to apply before the next request and to keep from then on. */
export interface Rewrite {
  /** The turns, from 1, whose thinking blocks must go for good: each is bound to text that changed. */
  dropThinking: Array<number>;
  /** Results to replace with stubs. Their calls stay. */
  elided: Array<Elided>;
  /** In a `Conversation`, the last turn that a fold replaced whole. */
  foldedThrough: number | null;
  /** Why now. */
  reason: RewriteReason;
  /** Whole turns to replace with a summary. */
  summary: Summary | null;
}

/** Why history is rewritten. */
export type RewriteReason =
  /** It is expected to lower the bill. */
  | {
      kind: "pays";
      /** The cache had expired, so the write was due anyway. */
      coldCache: boolean;
      /** By this many uncached input tokens, with the cache write and re-fetches charged. */
      expectedGain: number;
    }
  /** The context is close to the window. */
  | {
      kind: "overflow";
      /** The share of the window that it filled. */
      fill: number;
    }
  /** The settings keep only the last turns' outputs. */
  | {
      kind: "age";
    };

/** What a tool is for. Common names are understood without this. */
export type Role =
  /** Runs a command. */
  | "shell"
  /** Shows a file. */
  | "read"
  /** Changes part of a file. */
  | "edit"
  /** Writes a whole file. */
  | "write"
  /** Finds files or text in the repository. */
  | "search"
  /** Anything else. Only these tools are ever masked. */
  | "other";

/** How to get the output of a call that the model made. Whichever it is, observe the call next. */
export type Route =
  /** Run the tool as it was called, even if it is masked. */
  | {
      kind: "direct";
    }
  /** Run this masked tool instead, and observe the call under its name and input. */
  | {
      kind: "dispatch";
      /** Its arguments. */
      input: unknown;
      /** The tool to run. */
      tool: string;
    }
  /** The output is the definitions of these tools, as JSON. */
  | {
      kind: "describe";
      /** Their names. */
      tools: Array<string>;
    }
  /** The output is the original kept under this id. If it is gone, say so as an error. */
  | {
      kind: "recall";
      /** The id from an earlier step. */
      id: string;
    }
  /** The output is this text. */
  | {
      kind: "reply";
      /** What to tell the model. */
      text: string;
    };

/** What to run for a task, and why. */
export interface Routing {
  /** The phases that run, each with only the roles that work. */
  phases: Array<PipelinePhase>;
  /** Why it takes this track. */
  reason: string;
  /** The part of the system that it concerns. */
  route: PipelineRoute;
  /** How much of the route runs. */
  track: Track;
}

/** How a failure's signature is made. */
export type SignatureRule =
  /** The published rule: the first error line, without numbers, addresses and paths. */
  | "first_error_line"
  /** The lines that state the cause, without their noise. */
  | "cause";

/** A change to the lines that later tasks get. */
export type SkillChange =
  /** It entered the prompt. */
  | {
      kind: "activated";
      /** The skill's id. */
      id: string;
      /** Its line. */
      text: string;
    }
  /** It left the prompt, and may return. */
  | {
      kind: "withdrawn";
      /** The skill's id. */
      id: string;
      /** Its line. */
      text: string;
    }
  /** It had been in the prompt and was contradicted. Its id is never used again. */
  | {
      kind: "retired";
      /** The skill's id. */
      id: string;
      /** Its line. */
      text: string;
    };

/** The counts behind a skill's state. Each is a number of tasks. */
export interface SkillEvidence {
  /** Those that confirmed it. */
  confirmed: number;
  /** The most confirming tasks with pairwise disjoint edited files, up to the number required. */
  disjoint: number;
  /** Those in which its situation arose. */
  inScope: number;
  /** Those that needed it. */
  needed: number;
  /** Those that doubted or contradicted it. */
  opposed: number;
  /** The score q: confirmations less weighted contradictions, decayed by age. */
  support: number;
}

/** Who wrote a skill. */
export type SkillOrigin =
  /** The user. It needs no evidence. */
  | "user"
  /** The miner, from commands that the agent typed. */
  | "mined"
  /** The proposer model. */
  | "proposed";

/** Where a skill stands. Of several reasons to wait, the first in this order is given. */
export type SkillState =
  /** It is in the prompt whenever the lever is on. */
  | {
      kind: "active";
    }
  /** Too few tasks with pairwise disjoint edited files have confirmed it. */
  | {
      kind: "unconfirmed";
      /** How many have. */
      disjoint: number;
      /** How many must. */
      required: number;
    }
  /** Its situation has arisen in too few tasks to judge its need. */
  | {
      kind: "untried";
      /** In how many it has. */
      inScope: number;
      /** In how many it must. */
      required: number;
    }
  /** The waste that it prevents is too rare. */
  | {
      kind: "unneeded";
      /** The share of in-scope tasks that needed it. */
      rate: number;
      /** The least share. */
      required: number;
    }
  /** It is held back, so that a task can show whether it is still true. */
  | {
      kind: "dormant";
      /** The tasks since it was last confirmed. */
      idleTasks: number;
    }
  /** The last task to speak of it spoke against it. */
  | {
      kind: "doubted";
    }
  /** An active skill warns of the same thing. */
  | {
      kind: "covered";
      /** That skill's id. */
      by: string;
    }
  /** It has passed every gate, and waits for room in the block. */
  | {
      kind: "queued";
    }
  /** Its support fell below zero, or an earlier release learned it and it is not known to be harmless. */
  | {
      kind: "retired";
    };

/** One skill, and why it is or is not in the prompt. */
export interface SkillStatus {
  /** What tasks have said of it. */
  evidence: SkillEvidence;
  /** No other skill of this controller has had or will have this id. */
  id: string;
  /** Who wrote it. */
  origin: SkillOrigin;
  /** Where it stands. */
  state: SkillState;
  /** Its line in the prompt. */
  text: string;
}

/** The tool list that holds while a skill runs. */
export interface SkillTools {
  /** The skill's name. */
  name: string;
  /** The tools that it allows. Without a list it takes none away. */
  tools: Array<string> | null;
}

/** The tool list that holds while a skill runs. */
export interface SkillToolsInit {
  /** The skill's name. */
  name: string;
  /** The tools that it allows. Without a list it takes none away. */
  tools?: ReadonlyArray<string> | null | undefined;
}

/** When a lesson enters the prompt, and when it leaves. */
export interface SkillsConfig {
  /**
   * The tasks with pairwise disjoint edited files that must confirm a skill. Default: 3. Fewer
   * is quicker, and may take a quirk of one file for a fact about the repository.
   */
  confirmations: number;
  /**
   * λ: how many confirmations one contradiction cancels. Default: 5. Lower keeps a skill that
   * is only mostly true.
   */
  contradictionWeight: number;
  /**
   * γ: the share of its weight that evidence keeps from one task to the next. Default: 0.8.
   * Near 1, a long record can outweigh a contradiction.
   */
  decay: number;
  /**
   * Whether a task that was given a skill and followed it counts as needing it. Default: true.
   * Without this, a skill that works removes its own need.
   */
  followingIsNeed: boolean;
  /** The in-scope tasks over which that share is taken, at least. Default: 4. */
  minInScope: number;
  /**
   * The least share of in-scope tasks that must need a skill. Default: 0.4. Lower pays for
   * lines that seldom help.
   */
  minNeedRate: number;
  /** Whether facts are mined from failures, with no model. Default: true. */
  miner: boolean;
  /** Whether mined facts, too, need disjoint edited files. Default: true. */
  minerDisjointFiles: boolean;
  /** Whether skills are learned, and whether they reach the prompt. Default: on. */
  mode: Mode;
  /** Whether a model is asked to propose skills. Default: true. Off makes the state smaller. */
  proposer: boolean;
  /**
   * The tasks without a confirmation after which a skill leaves the prompt until the next one,
   * since an agent told that a tool is absent never finds that it has arrived. Default: 100;
   * 0 is never. Each check costs a failed call and two changes of the prefix.
   */
  recheckAfter: number;
}

/** When a lesson enters the prompt, and when it leaves. */
export interface SkillsConfigInit {
  /**
   * The tasks with pairwise disjoint edited files that must confirm a skill. Default: 3. Fewer
   * is quicker, and may take a quirk of one file for a fact about the repository.
   */
  confirmations?: number | undefined;
  /**
   * λ: how many confirmations one contradiction cancels. Default: 5. Lower keeps a skill that
   * is only mostly true.
   */
  contradictionWeight?: number | undefined;
  /**
   * γ: the share of its weight that evidence keeps from one task to the next. Default: 0.8.
   * Near 1, a long record can outweigh a contradiction.
   */
  decay?: number | undefined;
  /**
   * Whether a task that was given a skill and followed it counts as needing it. Default: true.
   * Without this, a skill that works removes its own need.
   */
  followingIsNeed?: boolean | undefined;
  /** The in-scope tasks over which that share is taken, at least. Default: 4. */
  minInScope?: number | undefined;
  /**
   * The least share of in-scope tasks that must need a skill. Default: 0.4. Lower pays for
   * lines that seldom help.
   */
  minNeedRate?: number | undefined;
  /** Whether facts are mined from failures, with no model. Default: true. */
  miner?: boolean | undefined;
  /** Whether mined facts, too, need disjoint edited files. Default: true. */
  minerDisjointFiles?: boolean | undefined;
  /** Whether skills are learned, and whether they reach the prompt. Default: on. */
  mode?: Mode | undefined;
  /** Whether a model is asked to propose skills. Default: true. Off makes the state smaller. */
  proposer?: boolean | undefined;
  /**
   * The tasks without a confirmation after which a skill leaves the prompt until the next one,
   * since an agent told that a tool is absent never finds that it has arrived. Default: 100;
   * 0 is never. Each check costs a failed call and two changes of the prefix.
   */
  recheckAfter?: number | undefined;
}

/** Who a message is from. */
export type Speaker =
  /** The harness, or anything that the host cannot convert. It is never changed or folded. */
  | "system"
  /** The user. It is never changed or folded. */
  | "user"
  /** The model. Consecutive messages of its own are one reply. */
  | "assistant"
  /** The result of one call. */
  | "tool";

/** What a controller has learned, on what evidence, and what it has saved. */
export interface Status {
  /** The evidence on shaping, elision and the cache. */
  context: ContextStatus;
  /** The budget, and what the guard has done. */
  guard: GuardStatus;
  /** What the holdout has measured, if it was ever on. */
  holdout?: HoldoutStatus | null;
  /** The sum of every task's ledger. */
  ledger: Ledger;
  /** Each skill, and why it is or is not in the prompt. */
  skills: Array<SkillStatus>;
  /** The tasks learned from. */
  tasks: number;
  /** Each tool of the last task that can be masked. */
  tools: Array<ToolStatus>;
}

/** What to do after one call. */
export interface Step {
  /** Whether to carry on. Send a message only after the results of the whole batch. */
  action: Action;
  /** What the call did. */
  activity: Activity;
  /** The call's number in the run, from 1. A rewrite names outputs by it. */
  call: number;
  /** How `output` differs from the tool's. */
  cuts: Array<Cut>;
  /** Why it failed, if it did. */
  failure: Failure | null;
  /** When set, keep the tool's own output under this id, for recall. */
  original: string | null;
  /** The text to send as the call's result. It is the tool's own when `cuts` is empty. */
  output: string;
  /** Set when it wrote a whole file where an edit would have done, or wrote one of our markers. */
  overwrite: Overwrite | null;
}

/** The evidence that a run is stuck. */
export type Stuck =
  /** The same calls came round again and again, with the same results. */
  | {
      kind: "cycle";
      /** Whether a call of the round fails. */
      failing: boolean;
      /** The calls in one round; 1 for a single repeated call. */
      period: number;
      /** The rounds so far. */
      rounds: number;
    }
  /** Calls in a row showed only what had been seen before. */
  | {
      kind: "no_news";
      /** How many. */
      calls: number;
    }
  /** Failures that had been seen before kept coming back. */
  | {
      kind: "same_failure";
      /** How many of those followed an edit. */
      fixes: number;
      /** How many times. */
      repeats: number;
    }
  /** The run is past its budget and has stalled. */
  | {
      kind: "over_budget";
      /** B. */
      budget: number;
      /** The turns of this prompt. */
      turns: number;
    }
  /** A model judged the run stuck. */
  | {
      kind: "judged";
      /** How sure it was, from 0 to 1. */
      confidence: number;
    };

/** One message in place of the oldest turns. */
export interface Summary {
  /** The user message to put before the first turn that remains. It ends with the plan. */
  text: string;
  /**
   * Remove the replies and results of turns 1 to this one, and any earlier summary. The system
   * prompt and every message of the user's stay as they are.
   */
  throughTurn: number;
}

/** τ: one conversation that is about to start. */
export interface Task {
  /** The names of tools that must be loaded: one that a request forces, or that ends the run. */
  forced?: Array<string>;
  /** What the host can do. */
  host: Host;
  /** Any name for the task. With the run's content, it tells a repeated trace from a new one. */
  id: string;
  /**
   * The task's place in the stream, from 1. A host that begins many runs from one state numbers
   * them, so that re-audits fall evenly. By default it follows the last task learned.
   */
  number: number | null;
  /** The model's prices, until a turn brings its own. */
  prices: Prices;
  /** The first user message. */
  prompt: string;
  /** The checkout's folder, which makes edited paths repository-relative. */
  root: string | null;
  /**
   * Users who must not learn of each other share this state, as when a request names no scope.
   * The task then learns, and is told, only facts about well-known programs.
   */
  shared: boolean;
  /** Every tool that the agent could be given, in the host's order. */
  tools: Array<Tool>;
  /** The model's usable context window, in tokens. Overflow is only prevented when it is given. */
  window: number | null;
}

/** τ: one conversation that is about to start. */
export interface TaskInit {
  /** The names of tools that must be loaded: one that a request forces, or that ends the run. */
  forced?: ReadonlyArray<string> | undefined;
  /** What the host can do. */
  host?: HostInit | undefined;
  /** Any name for the task. With the run's content, it tells a repeated trace from a new one. */
  id: string;
  /**
   * The task's place in the stream, from 1. A host that begins many runs from one state numbers
   * them, so that re-audits fall evenly. By default it follows the last task learned.
   */
  number?: number | null | undefined;
  /** The model's prices, until a turn brings its own. */
  prices?: PricesInit | undefined;
  /** The first user message. */
  prompt?: string | undefined;
  /** The checkout's folder, which makes edited paths repository-relative. */
  root?: string | null | undefined;
  /**
   * Users who must not learn of each other share this state, as when a request names no scope.
   * The task then learns, and is told, only facts about well-known programs.
   */
  shared?: boolean | undefined;
  /** Every tool that the agent could be given, in the host's order. */
  tools?: ReadonlyArray<ToolInit> | undefined;
  /** The model's usable context window, in tokens. Overflow is only prevented when it is given. */
  window?: number | null | undefined;
}

/** What the host knows of a task before it starts. */
export interface TaskScope {
  /** The files to change, relative to the repository. Empty when they are unknown. */
  files: Array<string>;
  /** The route, where the host knows better than the paths. */
  route: PipelineRoute | null;
  /** The boundaries that it changes: empty for none, and absent when that is unknown. */
  touches: Array<Boundary> | null;
}

/** What the host knows of a task before it starts. */
export interface TaskScopeInit {
  /** The files to change, relative to the repository. Empty when they are unknown. */
  files?: ReadonlyArray<string> | undefined;
  /** The route, where the host knows better than the paths. */
  route?: PipelineRoute | null | undefined;
  /** The boundaries that it changes: empty for none, and absent when that is unknown. */
  touches?: ReadonlyArray<Boundary> | null | undefined;
}

/** One entry of the host's tool catalogue. */
export interface Tool {
  /** The host or its provider already keeps it out of the prompt until the model asks for it. */
  deferred?: boolean;
  /** What it does, by which it is found, judged or spared. */
  description?: string | null;
  /** The name that the model calls. */
  name: string;
  /** Its role, where the name does not tell. */
  role?: Role | null;
  /** The length of its whole definition as JSON. A tool of unknown size is taken to be free. */
  schemaChars?: number | null;
}

/** One entry of the host's tool catalogue. */
export interface ToolInit {
  /** The host or its provider already keeps it out of the prompt until the model asks for it. */
  deferred?: boolean | undefined;
  /** What it does, by which it is found, judged or spared. */
  description?: string | null | undefined;
  /** The name that the model calls. */
  name: string;
  /** Its role, where the name does not tell. */
  role?: Role | null | undefined;
  /** The length of its whole definition as JSON. A tool of unknown size is taken to be free. */
  schemaChars?: number | null | undefined;
}

/** A call in one of the model's messages. */
export interface ToolCall {
  /** What its result names it by. Ids may repeat, even within one reply. */
  id: string;
  /** Its arguments. */
  input: unknown;
  /** The tool's name. */
  tool: string;
}

/** What S knows of one tool that can be masked. */
export interface ToolStatus {
  /** The tasks in a row that listed it and did not call it. */
  idleTasks: number;
  /** The user gave it back, so it is never masked. */
  kept: boolean;
  /** Why a host like the last one would not load it; absent when it would. */
  masked: MaskReason | null;
  /** Its name; absent where a very large catalogue left no room to save it. */
  name: string | null;
  /** It was called during a re-audit, so idleness no longer masks it. */
  pinned: boolean;
}

/** Settings for U. */
export interface ToolsConfig {
  /**
   * Every this many tasks loads the full catalogue. Default 5; each re-audit costs that task's
   * saving and two cache writes of the prefix. On demand, it is 8 and then 32 times this.
   */
  auditEvery: number;
  /** Names of tools that are never loaded. */
  exclude: Array<string>;
  /**
   * Tasks in a row without a call before a tool is masked. Default 3; fewer saves sooner and
   * misses more.
   */
  idleTasks: number;
  /**
   * Ask a model which never-called tools a task will not need. Off by default, because a tool
   * list that changes with the task loses the cached prefix.
   */
  judge: boolean;
  /** Whether tools are masked. On by default. */
  mode: Mode;
  /**
   * Mask by expected value where the host can load a tool mid-run. On by default; without it,
   * or on another host, the next three settings decide.
   */
  onDemand: boolean;
  /** Load only shell tools. Off by default: it suits strong models and harms weak ones. */
  shellOnly: boolean;
}

/** Settings for U. */
export interface ToolsConfigInit {
  /**
   * Every this many tasks loads the full catalogue. Default 5; each re-audit costs that task's
   * saving and two cache writes of the prefix. On demand, it is 8 and then 32 times this.
   */
  auditEvery?: number | undefined;
  /** Names of tools that are never loaded. */
  exclude?: ReadonlyArray<string> | undefined;
  /**
   * Tasks in a row without a call before a tool is masked. Default 3; fewer saves sooner and
   * misses more.
   */
  idleTasks?: number | undefined;
  /**
   * Ask a model which never-called tools a task will not need. Off by default, because a tool
   * list that changes with the task loses the cached prefix.
   */
  judge?: boolean | undefined;
  /** Whether tools are masked. On by default. */
  mode?: Mode | undefined;
  /**
   * Mask by expected value where the host can load a tool mid-run. On by default; without it,
   * or on another host, the next three settings decide.
   */
  onDemand?: boolean | undefined;
  /** Load only shell tools. Off by default: it suits strong models and harms weak ones. */
  shellOnly?: boolean | undefined;
}

/** How much of the pipeline a task gets. */
export type Track =
  /** The ticket, one implementer, one review and the release. */
  | "fast"
  /** Every role of the route. */
  | "heavy";

/** One model response. */
export interface Turn {
  /** When it arrived, in Unix seconds. Cache advice needs this. */
  at: number | null;
  /** The provider's id for it. A response reported again counts once, with its last usage. */
  id: string | null;
  /** Its own prices, which hold for later turns too. By default they stay as they were. */
  prices: Prices | null;
  /** What the provider billed for it. */
  usage: Usage;
}

/** One model response. */
export interface TurnInit {
  /** When it arrived, in Unix seconds. Cache advice needs this. */
  at?: number | null | undefined;
  /** The provider's id for it. A response reported again counts once, with its last usage. */
  id?: string | null | undefined;
  /** Its own prices, which hold for later turns too. By default they stay as they were. */
  prices?: PricesInit | null | undefined;
  /** What the provider billed for it. */
  usage?: UsageInit | undefined;
}

/** The tokens of one request. `input`, `cacheRead` and `cacheWrite` do not overlap. */
export interface Usage {
  /** Prompt tokens read from the cache. */
  cacheRead: number;
  /** Prompt tokens written to the cache. */
  cacheWrite: number;
  /** The part of `cacheWrite` that is kept for an hour, or OpenAI's for twelve. */
  cacheWrite1h: number;
  /** Prompt tokens that were neither read from the cache nor written to it. */
  input: number;
  /** Tokens that the model wrote, thinking included. */
  output: number;
}

/** The tokens of one request. `input`, `cacheRead` and `cacheWrite` do not overlap. */
export interface UsageInit {
  /** Prompt tokens read from the cache. */
  cacheRead?: number | undefined;
  /** Prompt tokens written to the cache. */
  cacheWrite?: number | undefined;
  /** The part of `cacheWrite` that is kept for an hour, or OpenAI's for twelve. */
  cacheWrite1h?: number | undefined;
  /** Prompt tokens that were neither read from the cache nor written to it. */
  input?: number | undefined;
  /** Tokens that the model wrote, thinking included. */
  output?: number | undefined;
}

/** Why the core refused a call. */
export type CoreErrorCode =
  /** A setting is unknown or out of range. */
  | "invalid_config"
  /** An argument cannot be used. */
  | "invalid_input"
  /** Text does not follow its format. */
  | "malformed_text"
  /** Saved state is cut short, altered, or of another kind. */
  | "damaged_state"
  /** Saved state comes from a later release. */
  | "newer_state"
  /** Input is past a stated limit. */
  | "limit_exceeded"
  /** Nothing has the given id or name. */
  | "not_found";
