# Generated from the Rust types by `scripts/python generate`. Do not edit.
"""The controller's data: settings, results and errors."""

from __future__ import annotations

from ._base import LIBRARY, EconomizerError, Record, read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, Literal, TypeAlias


class CycleStuck(Record, variant_of="Stuck"):
    """The same calls came round again and again, with the same results."""

    kind: Literal["cycle"] = "cycle"
    failing: bool
    """Whether a call of the round fails."""
    period: int
    """The calls in one round; 1 for a single repeated call."""
    rounds: int
    """The rounds so far."""


class NoNewsStuck(Record, variant_of="Stuck"):
    """Calls in a row showed only what had been seen before."""

    kind: Literal["no_news"] = "no_news"
    calls: int
    """How many."""


class SameFailureStuck(Record, variant_of="Stuck"):
    """Failures that had been seen before kept coming back."""

    kind: Literal["same_failure"] = "same_failure"
    fixes: int
    """How many of those followed an edit."""
    repeats: int
    """How many times."""


class OverBudgetStuck(Record, variant_of="Stuck"):
    """The run is past its budget and has stalled."""

    kind: Literal["over_budget"] = "over_budget"
    budget: int
    """B."""
    turns: int
    """The turns of this prompt."""


class JudgedStuck(Record, variant_of="Stuck"):
    """A model judged the run stuck."""

    kind: Literal["judged"] = "judged"
    confidence: float
    """How sure it was, from 0 to 1."""


Stuck: TypeAlias = CycleStuck | NoNewsStuck | SameFailureStuck | OverBudgetStuck | JudgedStuck
"""The evidence that a run is stuck."""


class ContinueAction(Record, variant_of="Action"):
    """Carry on."""

    kind: Literal["continue"] = "continue"


class RedirectAction(Record, variant_of="Action"):
    """Send `message` to the agent, after the results of all of this turn's calls."""

    kind: Literal["redirect"] = "redirect"
    message: str
    """What was repeated and what was tried. It quotes no tool output."""
    reason: Stuck
    """The rule that fired."""


class AbortAction(Record, variant_of="Action"):
    """End the run. Every later call of the same prompt gets the same answer."""

    kind: Literal["abort"] = "abort"
    message: str
    """The explanation, for the person."""
    reason: Stuck
    """The rule that fired."""


class NotifyAction(Record, variant_of="Action"):
    """Show `message` to the person. A host that cannot stop gets this once, in place of an abort."""

    kind: Literal["notify"] = "notify"
    message: str
    """The explanation, for the person."""
    reason: Stuck
    """The rule that fired."""


Action: TypeAlias = ContinueAction | RedirectAction | AbortAction | NotifyAction
"""What to do after a call."""
if TYPE_CHECKING:
    Activity: TypeAlias = Literal[
        "read", "search", "list", "history", "edit", "check", "install", "run", "plan", "other"
    ]
    """What a call does, which is also the kind of output that it gives.

    - read: Shows files.
    - search: Finds text in files.
    - list: Lists file names.
    - history: Shows version control's diffs, log or status.
    - edit: Changes files.
    - check: Tests, builds or lints.
    - install: Installs or fetches packages.
    - run: Runs any other program.
    - plan: Updates a to-do list.
    - other: Uses any other tool.
    """
else:
    Activity = str
if TYPE_CHECKING:
    FailureArea: TypeAlias = Literal["frontend", "backend", "data", "infra", "unknown"]
    """Where a fault lies.

    - frontend: The front end, written `fe`.
    - backend: The back end, written `be`.
    - data: The database and its migrations.
    - infra: The environment that the system runs in.
    - unknown: The tester cannot tell.
    """
else:
    FailureArea = str
if TYPE_CHECKING:
    Duty: TypeAlias = Literal["support", "implement", "review", "test"]
    """What a role does for the pipeline.

    - support: Work around the code, such as the ticket. A promotion does not repeat it.
    - implement: Changes the code.
    - review: Approves or rejects the change.
    - test: Runs the end-to-end tests.
    """
else:
    Duty = str
if TYPE_CHECKING:
    PipelineRoute: TypeAlias = Literal["full", "frontend", "backend", "infra", "docs", "harness"]
    """The part of the system that a task concerns, which selects its roles.

    - full: Several parts, or nobody knows which.
    - frontend: The front end alone.
    - backend: The back end alone, with its data.
    - infra: Build, deployment and CI.
    - docs: Documentation alone.
    - harness: The agents' own prompts and tools. It has no design document.
    """
else:
    PipelineRoute = str
if TYPE_CHECKING:
    ModelTier: TypeAlias = Literal["cheap", "standard", "strong"]
    """A class of model. The host maps each to one of its own.

    - cheap: The cheapest, for routine work.
    - standard: The usual coding model.
    - strong: The most capable.
    """
else:
    ModelTier = str


class AgentRole(Record):
    """One kind of agent."""

    areas: list[FailureArea] = []
    """The failures that it is called back for, on any route."""
    duty: Duty
    """Which results it reports."""
    fast: bool = False
    """Whether it works on the fast track too. Of such implementers, only one does."""
    name: str
    """Its name, which is unique in the pipeline."""
    routes: list[PipelineRoute]
    """The routes on which it works."""
    tier: ModelTier
    """The class of model that it needs."""


class AgentTools(Record):
    """An agent's tool list."""

    name: str
    """The agent's name."""
    skills: list[str] | None = None
    """The names of the skills that it uses. Without a list it may use any."""
    tools: list[str] | None = None
    """Its tools. Without a list it has them all."""


class AppliedAnswered(Record, variant_of="Answered"):
    """It was used."""

    kind: Literal["applied"] = "applied"


class RefusedAnswered(Record, variant_of="Answered"):
    """It could not be used, and the request is closed."""

    kind: Literal["refused"] = "refused"
    reason: str
    """What was wrong with it."""


class StaleAnswered(Record, variant_of="Answered"):
    """The request was already answered, or is no longer open."""

    kind: Literal["stale"] = "stale"


Answered: TypeAlias = AppliedAnswered | RefusedAnswered | StaleAnswered
"""What became of an answer. None of these harms the run."""
if TYPE_CHECKING:
    Arrival: TypeAlias = Literal["new", "resumed", "duplicate"]
    """How a trace relates to those learned before.

    - new: A new task, or another attempt at one.
    - resumed: A conversation that was learned before, and has since gone on, forked or been graded. Only
    what is new in it counts.
    - duplicate: All of it is in one of the last 2,000 traces, so it changed nothing.
    """
else:
    Arrival = str


class Balance(Record):
    """One lever's account, in uncached input tokens and in dollars."""

    cost: float
    """What it added: its own text, model calls, re-fetches and cache writes."""
    cost_dollars: float = 0.0
    """`cost`, at the price of each response."""
    saved: float
    """What it kept off the bill."""
    saved_dollars: float = 0.0
    """`saved`, at the price of each response."""


if TYPE_CHECKING:
    Boundary: TypeAlias = Literal["contract", "schema", "public_interface", "dependency"]
    """Something that other code relies on. Changing one needs the heavy track.

    - contract: An agreement between parts of the system, such as an API's schema.
    - schema: The shape of stored data.
    - public_interface: What the code exports.
    - dependency: The packages that it uses.
    """
else:
    Boundary = str
if TYPE_CHECKING:
    CacheLifetime: TypeAlias = Literal["five_minutes", "one_hour"]
    """How long the provider keeps a cached prompt after its last use.

    - five_minutes: Cheaper to write.
    - one_hour: Outlasts a person's pauses.
    """
else:
    CacheLifetime = str


class CacheAdvice(Record):
    """How to use a provider's prompt cache, where it bills for writes."""

    keep_alive_gain: float
    """What the best number of keep-alives would have saved lately over five minutes without any."""
    keep_alives: int
    """The most keep-alive requests to send in one pause, one every 270 seconds. Always 0 unless
    the settings allow them.
    """
    lifetime: CacheLifetime | None = None
    """The cheaper lifetime; absent until the evidence is clear."""
    one_hour_gain: float
    """What one hour would have saved lately over five minutes, in uncached input tokens."""


class CacheMarkers(Record):
    """The places to mark for the provider's cache: the end of the system prompt, and these messages."""

    lifetime: CacheLifetime
    """The lifetime to ask for in every marker."""
    messages: list[int]
    """At most two messages, each to be marked on its last block."""


class ToolsCacheMiss(Record, variant_of="CacheMiss"):
    """The tools, or their order."""

    kind: Literal["tools"] = "tools"


class SystemCacheMiss(Record, variant_of="CacheMiss"):
    """The system prompt."""

    kind: Literal["system"] = "system"


class MessageCacheMiss(Record, variant_of="CacheMiss"):
    """A message that had been sent."""

    kind: Literal["message"] = "message"
    message: int
    """Its index in the history. Of the results of one reply, the first is named."""


CacheMiss: TypeAlias = ToolsCacheMiss | SystemCacheMiss | MessageCacheMiss
"""The first thing in a request that differs from the one before, in the order that providers cache."""


class OutputChange(Record, variant_of="Change"):
    """Send this text in place of a result's. Its attachments stay."""

    kind: Literal["output"] = "output"
    message: int
    """The result."""
    text: str
    """The text."""


class CallChange(Record, variant_of="Change"):
    """Send a call as the model made it, where the history holds the one that was run."""

    kind: Literal["call"] = "call"
    call: int
    """The call's index in that message."""
    input: Any
    """The arguments to give."""
    message: int
    """The model's message."""
    tool: str
    """The tool to name."""


class DropThinkingChange(Record, variant_of="Change"):
    """Leave out a message's bound thinking, which the provider would now refuse. If nothing else
    is in the message, leave it out too.
    """

    kind: Literal["drop_thinking"] = "drop_thinking"
    message: int
    """The model's message."""


class LoadChange(Record, variant_of="Change"):
    """Bring in masked tools at a result, by the request's `Deferral`."""

    kind: Literal["load"] = "load"
    message: int
    """The result."""
    tools: list[str]
    """The tools' names."""


class RemoveChange(Record, variant_of="Change"):
    """Leave out whole turns, which a fold has recorded."""

    kind: Literal["remove"] = "remove"
    end: int
    """The message after the last one."""
    start: int
    """The first message to leave out."""


Change: TypeAlias = OutputChange | CallChange | DropThinkingChange | LoadChange | RemoveChange
"""One change to the history. A `message` is an index into the host's own list."""
if TYPE_CHECKING:
    Mode: TypeAlias = Literal["off", "observe", "on"]
    """Whether a lever acts.

    - off: It neither acts nor learns.
    - observe: It learns, and changes nothing that the agent sees.
    - on: It learns and acts.
    """
else:
    Mode = str


class ContextConfig(Record):
    """Settings for shaping, elision, overflow, the cache and the plan."""

    cache: Mode = "on"
    """Whether a cache lifetime is advised. On by default."""
    elide_at: float | None = 0.85
    """The share of the window at which old outputs are elided, whatever it costs. Default 0.85;
    lower rewrites the cache more often.
    """
    elision: Mode = "on"
    """Whether old history is folded when that pays. On by default, on a host that allows rewriting."""
    exempt_tools: list[str] = []
    """Tools whose outputs are never shaped, whatever their size. `*` stands for any text, as in
    `mcp__*`.
    """
    keep_alive: bool = False
    """Also advise keep-alive requests. Off by default: they spend money while the user is away."""
    keep_last_turns: int | None = None
    """Elide every output older than this many turns, whatever it costs. For comparison only: on a
    warm cache it raises the bill.
    """
    plan: bool = False
    """Give the agent an `update_plan` tool. Off by default: it helps weak models most."""
    recall: bool = True
    """Offer recall where the host has it. On by default; without it nothing of substance is
    left out, except to prevent overflow.
    """
    recent_share: float = 0.3
    """The share of the window, and at least two turns, that overflow touches last. Default 0.3."""
    shaping: Mode = "on"
    """Whether new outputs are made smaller. On by default."""
    small_bytes: int = 500
    """Outputs up to this many bytes pass untouched. Default 500; below that a cut saves little
    more than its marker costs.
    """
    summarize_at: float | None = 0.85
    """The share of the window at which the oldest turns are summarised. Default 0.85."""


if TYPE_CHECKING:
    SignatureRule: TypeAlias = Literal["first_error_line", "cause"]
    """How a failure's signature is made.

    - first_error_line: The published rule: the first error line, without numbers, addresses and paths.
    - cause: The lines that state the cause, without their noise.
    """
else:
    SignatureRule = str


class GuardConfig(Record):
    """How the guard sets the turn budget B, and when it steps in."""

    abort_repeats: int = 8
    """With `progress`: how many rounds of an exact, failing loop get an abort. Default: 8."""
    backstop: float = 1.25
    """The multiple of B past which a stalled run may be stopped, whatever a judge says. Lower
    saves more and stops more good runs. Default: 1.25; the paper has 2.5.
    """
    confidence: float = 0.7
    """The confidence, from 0 to 1, at which a verdict of "stuck" acts. Default: 0.7."""
    judge: bool = True
    """Whether to ask a model if a suspect run is stuck. Each answer costs a call. Default: true."""
    margin: float = 1.25
    """B as a multiple of that quantile. Lower saves more and stops more good runs. Default: 1.25."""
    min_samples: int = 5
    """How many successful runs it takes to set B. Fewer gives a noisier B sooner. Default: 5."""
    mode: Mode = "on"
    """Whether the guard acts. Default: on."""
    progress: bool = True
    """Whether a run is judged by what its calls bring. This catches loops from the first task and
    spares long runs that get somewhere. Without it, counts of edits and failures decide, as in
    the paper. Default: true.
    """
    quantile: float = 0.9
    """The quantile of successful runs' lengths that B starts from. Default: 0.9."""
    redirect_repeats: int = 5
    """With `progress`: how many identical calls in a row, with no news, get a redirect. Raise it
    for tools that are meant to be called again and again. Default: 5.
    """
    signature: SignatureRule = "cause"
    """What makes two failures the same. Default: their cause."""
    stop_over_budget: bool = False
    """With `progress`: whether to stop such a run before the repository's graded runs have shown
    that they do not recover. It can lose solved tasks. Default: false.
    """


class SkillsConfig(Record):
    """When a lesson enters the prompt, and when it leaves."""

    confirmations: int = 3
    """The tasks with pairwise disjoint edited files that must confirm a skill. Default: 3. Fewer
    is quicker, and may take a quirk of one file for a fact about the repository.
    """
    contradiction_weight: float = 5.0
    """λ: how many confirmations one contradiction cancels. Default: 5. Lower keeps a skill that
    is only mostly true.
    """
    decay: float = 0.8
    """γ: the share of its weight that evidence keeps from one task to the next. Default: 0.8.
    Near 1, a long record can outweigh a contradiction.
    """
    following_is_need: bool = True
    """Whether a task that was given a skill and followed it counts as needing it. Default: true.
    Without this, a skill that works removes its own need.
    """
    min_in_scope: int = 4
    """The in-scope tasks over which that share is taken, at least. Default: 4."""
    min_need_rate: float = 0.4
    """The least share of in-scope tasks that must need a skill. Default: 0.4. Lower pays for
    lines that seldom help.
    """
    miner: bool = True
    """Whether facts are mined from failures, with no model. Default: true."""
    miner_disjoint_files: bool = True
    """Whether mined facts, too, need disjoint edited files. Default: true."""
    mode: Mode = "on"
    """Whether skills are learned, and whether they reach the prompt. Default: on."""
    proposer: bool = True
    """Whether a model is asked to propose skills. Default: true. Off makes the state smaller."""
    recheck_after: int = 100
    """The tasks without a confirmation after which a skill leaves the prompt until the next one,
    since an agent told that a tool is absent never finds that it has arrived. Default: 100;
    0 is never. Each check costs a failed call and two changes of the prefix.
    """


class ToolsConfig(Record):
    """Settings for U."""

    audit_every: int = 5
    """Every this many tasks loads the full catalogue. Default 5; each re-audit costs that task's
    saving and two cache writes of the prefix. On demand, it is 8 and then 32 times this.
    """
    exclude: list[str] = []
    """Names of tools that are never loaded."""
    idle_tasks: int = 3
    """Tasks in a row without a call before a tool is masked. Default 3; fewer saves sooner and
    misses more.
    """
    judge: bool = False
    """Ask a model which never-called tools a task will not need. Off by default, because a tool
    list that changes with the task loses the cached prefix.
    """
    mode: Mode = "on"
    """Whether tools are masked. On by default."""
    on_demand: bool = True
    """Mask by expected value where the host can load a tool mid-run. On by default; without it,
    or on another host, the next three settings decide.
    """
    shell_only: bool = False
    """Load only shell tools. Off by default: it suits strong models and harms weak ones."""


class Config(Record):
    """Every setting, by lever. A controller validates it once, and saves it with its state."""

    context: ContextConfig = ContextConfig()
    """What the model is sent."""
    guard: GuardConfig = GuardConfig()
    """B: the budget, redirects and aborts."""
    holdout: float = 0.0
    """The share of conversations to leave untouched, so that the status can measure what the
    others saved. From 0 to 0.5. Default 0, since those conversations save nothing.
    """
    skills: SkillsConfig = SkillsConfig()
    """ΔP: the lines added to the prompt."""
    tools: ToolsConfig = ToolsConfig()
    """U: the tools loaded."""

    @staticmethod
    def paper() -> Config:
        """The published controller (Li et al., arXiv 2610.22732), which serves as the baseline."""
        return read("Config", LIBRARY.call("paper_config"))

    def with_(self, overrides: Config | Mapping[str, object]) -> Config:
        """These settings with `overrides`, whose `presets` are applied first."""
        return read("Config", LIBRARY.call("config_with", config=self, overrides=overrides))


class OutputStatus(Record):
    """What leaving out text of one kind would have gained lately, in uncached input tokens."""

    activity: Activity
    """The kind of output."""
    bulk: float
    """From shortening large and huge outputs. Each size is shortened on its own evidence."""
    routine: float
    """From dropping passing tests, echoes and repeats. They stay when negative."""


class ContextStatus(Record):
    """What a controller has learned about the context."""

    cache: CacheAdvice
    """The advice for the next run."""
    cold_elision: float
    """The same, once the cache had expired."""
    outputs: list[OutputStatus]
    """Each kind of output that could have been cut."""
    warm_elision: float
    """What folding on a warm cache gained lately, or would have, in uncached input tokens."""


if TYPE_CHECKING:
    CutKind: TypeAlias = Literal[
        "noise", "layout", "numbers", "routine", "echo", "repeat", "bulk", "page"
    ]
    """What shaping did to some lines.

    - noise: Decorative colour codes, or the earlier states of a progress bar, were removed.
    - layout: Line numbers lost their padding, or matches were grouped under their file. Nothing is lost.
    - numbers: In a read tool's long listing, only every tenth line kept its number. Nothing is lost.
    - routine: Passing tests were counted instead of listed.
    - echo: An edit tool's echo of lines that the model wrote or saw was left out.
    - repeat: Lines that the model can still see were referred to. Nothing is lost.
    - bulk: Lines or records of a large output were left out, or very long lines were clipped.
    - page: A recalled original was sent in part: one page, or the lines that were asked for.
    """
else:
    CutKind = str


class Cut(Record):
    """One way in which a step's output differs from the tool's."""

    kind: CutKind
    """What was done."""
    lines: int
    """To how many lines."""


class IdleMaskReason(Record, variant_of="MaskReason"):
    """It has gone uncalled for too long."""

    kind: Literal["idle"] = "idle"
    tasks: int
    """The tasks in a row that listed it and did not call it."""


class OnDemandMaskReason(Record, variant_of="MaskReason"):
    """Loading it on demand is cheaper than sending its schema on every turn."""

    kind: Literal["on_demand"] = "on_demand"
    saving: float
    """The expected saving per task, in uncached input tokens, with misses charged."""


class IrrelevantMaskReason(Record, variant_of="MaskReason"):
    """It was never called here, and the relevance judge ruled it out for this task."""

    kind: Literal["irrelevant"] = "irrelevant"


class ExcludedMaskReason(Record, variant_of="MaskReason"):
    """The settings leave it out."""

    kind: Literal["excluded"] = "excluded"


MaskReason: TypeAlias = (
    IdleMaskReason | OnDemandMaskReason | IrrelevantMaskReason | ExcludedMaskReason
)
"""Why a tool is masked."""


class Masked(Record):
    """A tool that a run does not load."""

    reason: MaskReason
    """Why it is left out."""
    tool: str
    """The tool's name."""


if TYPE_CHECKING:
    OverwriteReason: TypeAlias = Literal["small_change", "unread", "marker"]
    """Why a write counts as an `Overwrite`.

    - small_change: It changed little of a file that the run had seen.
    - unread: It replaced a file that the run had never read.
    - marker: It put a marker from a shortened output in place of the text that the marker stands for.
    """
else:
    OverwriteReason = str


class PaysRewriteReason(Record, variant_of="RewriteReason"):
    """It is expected to lower the bill."""

    kind: Literal["pays"] = "pays"
    cold_cache: bool
    """The cache had expired, so the write was due anyway."""
    expected_gain: float
    """By this many uncached input tokens, with the cache write and re-fetches charged."""


class OverflowRewriteReason(Record, variant_of="RewriteReason"):
    """The context is close to the window."""

    kind: Literal["overflow"] = "overflow"
    fill: float
    """The share of the window that it filled."""


class AgeRewriteReason(Record, variant_of="RewriteReason"):
    """The settings keep only the last turns' outputs."""

    kind: Literal["age"] = "age"


RewriteReason: TypeAlias = PaysRewriteReason | OverflowRewriteReason | AgeRewriteReason
"""Why history is rewritten."""


class HeldOutDecision(Record, variant_of="Decision"):
    """The holdout leaves this conversation untouched."""

    kind: Literal["held_out"] = "held_out"


class PrefixDecision(Record, variant_of="Decision"):
    """Lines were added to the system prompt."""

    kind: Literal["prefix"] = "prefix"
    bytes: int
    """Their length."""


class MaskedDecision(Record, variant_of="Decision"):
    """Tools were left out."""

    kind: Literal["masked"] = "masked"
    tools: list[Masked]
    """Which, and why."""


class ShapedDecision(Record, variant_of="Decision"):
    """An output was made smaller."""

    kind: Literal["shaped"] = "shaped"
    call: int
    """The call's number in the run, from 1."""
    cuts: list[Cut]
    """What was done, and to how many lines."""


class OverwriteDecision(Record, variant_of="Decision"):
    """The agent was told about a write of a whole file."""

    kind: Literal["overwrite"] = "overwrite"
    call: int
    """The call that wrote it."""
    reason: OverwriteReason
    """What was wrong with that."""


class RedirectDecision(Record, variant_of="Decision"):
    """The agent was told that it is stuck."""

    kind: Literal["redirect"] = "redirect"
    call: int
    """The call that showed it."""
    reason: Stuck
    """The rule that fired."""


class NoticeDecision(Record, variant_of="Decision"):
    """The person was told that the agent is stuck, since the host cannot stop it."""

    kind: Literal["notice"] = "notice"
    call: int
    """The call that showed it."""
    reason: Stuck
    """The rule that fired."""


class StopDecision(Record, variant_of="Decision"):
    """The run was stopped."""

    kind: Literal["stop"] = "stop"
    call: int
    """The call that showed it to be stuck."""
    reason: Stuck
    """The rule that fired."""


class FoldDecision(Record, variant_of="Decision"):
    """Old history was shortened."""

    kind: Literal["fold"] = "fold"
    elided: int
    """How many single outputs gave way to stubs."""
    reason: RewriteReason
    """Why now."""
    through_turn: int | None = None
    """The last turn that was replaced whole, if any was."""


class CacheMarkersDecision(Record, variant_of="Decision"):
    """Cache markers were added to a request that had none."""

    kind: Literal["cache_markers"] = "cache_markers"
    lifetime: CacheLifetime
    """The lifetime that they ask for."""


class CacheMissDecision(Record, variant_of="Decision"):
    """A response missed a cache that was still warm."""

    kind: Literal["cache_miss"] = "cache_miss"
    change: CacheMiss
    """What the host had changed."""


Decision: TypeAlias = (
    HeldOutDecision
    | PrefixDecision
    | MaskedDecision
    | ShapedDecision
    | OverwriteDecision
    | RedirectDecision
    | NoticeDecision
    | StopDecision
    | FoldDecision
    | CacheMarkersDecision
    | CacheMissDecision
)
"""One thing that the controller did or noticed. It holds counts, reasons and the names of tools,
and never the text of a prompt, a call or an output.
"""
if TYPE_CHECKING:
    Deferral: TypeAlias = Literal["search", "in_result", "after_result"]
    """A provider's own way to bring in a tool in the middle of a history, so that the cache holds.
    Without one, a tool that is loaded goes back into the list, and the cache is written again.

    - search: The agent has a tool search that finds any deferred tool.
    - in_result: The tool takes the place of a result's text, as Anthropic's `tool_reference` does.
    - after_result: The tool follows a result, as OpenAI's `additional_tools` item does.
    """
else:
    Deferral = str


class OwnTool(Record):
    """The definition of a tool that the controller provides."""

    description: str
    """What the model is told about it."""
    name: str
    """The name that the model calls."""
    parameters: Any
    """The JSON Schema of its arguments."""


class Edits(Record):
    """Every way in which the request to send differs from the host's own.

    The edits are whole each time, so a host keeps its history as it is and remembers nothing.
    """

    cache: CacheMarkers | None = None
    """Where to put cache markers, in a request that lacks them. For one that gave its
    `marked_lifetime`, the lifetime to give its own.
    """
    changes: list[Change]
    """Changes to the history, in its order."""
    masked: list[str]
    """The names of the host's tools to leave out."""
    notice: str | None = None
    """Something to tell the person. A host that cannot stop gets this in place of a stop."""
    own_tools: list[OwnTool]
    """Tools to add after the host's. Any result will do for a call to one, since the next request
    replaces it.
    """
    prefix: str
    """ΔP: text to add to the end of the system prompt. It may be empty."""
    stop: str | None = None
    """When set, do not send the request: the run is stuck, and this says why."""

    def apply(self, history: Sequence[Message | Mapping[str, object]]) -> list[Message]:
        """The history as it is to be sent."""
        return read("Message", LIBRARY.call("apply_edits", edits=self, history=history))


class Group(Record):
    """One side of an `Effect`."""

    conversations: int
    """How many were counted."""
    mean: float
    """Their mean cost, or the share of them that succeeded."""
    missing: int
    """How many more it takes to give an interval."""


class Estimate(Record):
    """A figure and its 95% confidence interval."""

    high: float
    """Its upper end."""
    low: float
    """The interval's lower end."""
    value: float
    """What was measured."""


class Effect(Record):
    """How one group of conversations differs from another."""

    baseline: Group
    """The conversations that were left untouched."""
    change: Estimate | None = None
    """From the first to the second: in percent for cost, and in percentage points for success. It
    is absent while a group is too small, or has cost nothing.
    """
    treated: Group
    """The others."""


class Elided(Record):
    """One result to replace."""

    call: int
    """The call's number, as its step gave it."""
    stub: str
    """The text to put in the result's place."""


class InvalidConfigError(EconomizerError):
    """A setting is unknown or out of range."""

    code = "invalid_config"
    field: str
    """The setting's dotted path, such as `skills.decay`."""
    problem: str
    """What is wrong with it."""


class InvalidInputError(EconomizerError, TypeError):
    """An argument cannot be used."""

    code = "invalid_input"
    field: str
    """The argument's name or dotted path."""
    problem: str
    """What is wrong with it."""


class MalformedTextError(EconomizerError):
    """Text does not follow its format."""

    code = "malformed_text"
    line: int
    """The line, counted from 1."""
    problem: str
    """What is wrong with it."""


class DamagedStateError(EconomizerError):
    """Saved state is cut short, altered, or of another kind."""

    code = "damaged_state"
    problem: str
    """What is wrong with it."""


class NewerStateError(EconomizerError):
    """Saved state comes from a later release."""

    code = "newer_state"
    found: int
    """The version in the state."""
    supported: int
    """The newest version that this release reads."""


class LimitExceededError(EconomizerError):
    """Input is past a stated limit."""

    code = "limit_exceeded"
    limit: int
    """The most that is accepted."""
    what: str
    """What was measured, with its unit."""


class NotFoundError(EconomizerError):
    """Nothing has the given id or name."""

    code = "not_found"
    what: str
    """What was looked for."""


class Failure(Record):
    """Why a call failed."""

    line: str
    """The cause, quoted from the output in one short line. The controller never saves or sends it."""
    signature: str
    """Sixteen hex digits: the same for the same cause, whatever the noise around it."""


class FailureReport(Record):
    """What the tester found."""

    area: FailureArea
    """Where the fault seems to lie. It picks the role to call back."""
    artifacts: list[str] = []
    """The paths of full logs, screenshots and traces."""
    evidence: str
    """The log. Writing and reading cut it with `cut_evidence`."""
    failing: list[str]
    """The names of the failing tests."""
    repro: str
    """The command that shows the failure."""
    scope: str
    """What the fix may change."""


class CurrentFreshness(Record, variant_of="Freshness"):
    """Its report opens with the current fingerprint."""

    kind: Literal["current"] = "current"


class StaleFreshness(Record, variant_of="Freshness"):
    """It opens with another."""

    kind: Literal["stale"] = "stale"
    found: str
    """What it gave."""


class MissingFreshness(Record, variant_of="Freshness"):
    """It does not open with one. Treat that as stale."""

    kind: Literal["missing"] = "missing"


Freshness: TypeAlias = CurrentFreshness | StaleFreshness | MissingFreshness
"""Whether an agent worked from the current design."""


class GuardStatus(Record):
    """What the guard has learned and done."""

    aborts: int
    """The aborts so far."""
    budget: int | None = None
    """B, in turns per prompt. There is none while the guard is off or samples are needed."""
    mode: Mode
    """Whether the guard acts."""
    redirects: int
    """The redirects so far."""
    samples: int
    """The successful prompts that B rests on."""
    samples_needed: int
    """How many more it takes to set B."""
    withheld_aborts: int
    """Aborts that were due while the guard only observed, or on a host that cannot stop."""
    withheld_redirects: int
    """Redirects that were due while the guard only observed."""


if TYPE_CHECKING:
    HandoffStatus: TypeAlias = Literal["done", "paused", "failed"]
    """How a phase ended.

    - done: Its work is complete.
    - paused: It waits for a person.
    - failed: It could not complete its work.
    """
else:
    HandoffStatus = str


class Handoff(Record):
    """The note that one phase leaves for the next."""

    artifacts: list[str] = []
    """The paths of what it made, never their contents."""
    branch: str
    """The branch that holds the work."""
    commit: str
    """The last commit."""
    fingerprint: str | None = None
    """The fingerprint of the design that it worked from, where there is one."""
    issue: str
    """The ticket."""
    next: str
    """What to do next."""
    open_items: list[str] = []
    """What is unresolved, most important first."""
    phase: int
    """The number of the phase that ended."""
    status: HandoffStatus
    """How it ended."""


class HoldoutStatus(Record):
    """What the controller did to real bills, measured against the conversations that it left alone."""

    cost: Effect
    """The cost of a conversation."""
    in_dollars: bool
    """Whether costs are in dollars. If any lacked a price, they are in uncached input tokens."""
    needed: int | None = None
    """About how many more conversations it takes to measure the cost. Absent with the holdout off."""
    success: Effect | None = None
    """Success among the runs with an outcome, once any has succeeded. An aborted run has failed."""


class Host(Record):
    """What the host can do. The controller counts on nothing else.

    The default is a plain loop that sends each step's output and obeys an abort.
    """

    deferral: Deferral | None = None
    """How the provider of such a host brings in a tool that was left out of the prompt."""
    load_tools: bool = False
    """It routes calls through the controller, so a masked tool can be used mid-run."""
    output_limit: int | None = None
    """The most tokens of one output that it would send by itself."""
    recall: bool = False
    """It keeps originals and gives them back. Without this nothing of substance is left out."""
    recall_command: str | None = None
    """A shell command that prints the original whose id follows it. With one, the agent is not
    given the recall tool.
    """
    replace_output: bool = True
    """It sends a step's output in place of the tool's."""
    report_compaction: bool = False
    """It says when it compacts the history. Without this no output refers to an earlier one."""
    rewrite: bool = False
    """It applies rewrites to history that was already sent."""
    set_cache_lifetime: bool = False
    """It asks the provider for the cache lifetime that the policy advises."""
    short_memory: bool = False
    """It loads and saves the run at every call, so the run stays small by remembering only recent
    outputs. A host that rewrites needs them all, and this has no effect there.
    """
    stop: bool = True
    """It ends a run on an abort."""
    through_echo: bool = False
    """It edits requests on their way, and can add no tool. The model asks for an original or a
    tool with `echo` in its own shell tool. Only a `Conversation` answers.
    """

    @staticmethod
    def library() -> Host:
        """A host that owns its agent loop: it can do everything, but does not rewrite history."""
        return read("Host", LIBRARY.call("library_host"))

    @staticmethod
    def wire() -> Host:
        """A host that gives a conversation the provider's own bytes."""
        return read("Host", LIBRARY.call("wire_host"))


class ActivatedSkillChange(Record, variant_of="SkillChange"):
    """It entered the prompt."""

    kind: Literal["activated"] = "activated"
    id: str
    """The skill's id."""
    text: str
    """Its line."""


class WithdrawnSkillChange(Record, variant_of="SkillChange"):
    """It left the prompt, and may return."""

    kind: Literal["withdrawn"] = "withdrawn"
    id: str
    """The skill's id."""
    text: str
    """Its line."""


class RetiredSkillChange(Record, variant_of="SkillChange"):
    """It had been in the prompt and was contradicted. Its id is never used again."""

    kind: Literal["retired"] = "retired"
    id: str
    """The skill's id."""
    text: str
    """Its line."""


SkillChange: TypeAlias = ActivatedSkillChange | WithdrawnSkillChange | RetiredSkillChange
"""A change to the lines that later tasks get."""


class Learned(Record):
    """What a trace changed."""

    arrival: Arrival
    """Whether it was new."""
    avoidable_calls: int
    """An estimate of its calls that the skills already active warn of."""
    skills: list[SkillChange]
    """The lines that enter or leave the prompt."""


class Ledger(Record):
    """The bill and an estimate of each lever's effect on it, in uncached input tokens and in dollars.

    A live run cannot show what a skill or an abort spared, so those two show only their costs.
    """

    cache: Balance
    """The advised cache lifetime, against five minutes."""
    elision: Balance
    """Shorter history, against cache writes, recalls and summaries."""
    guard: Balance
    """Redirects and the stuck judge."""
    priced: float = 0.0
    """The part of `spent` that had a price in dollars. The dollars cover only this part."""
    shaping: Balance
    """Smaller outputs, against recalls and the context's own tools."""
    skills: Balance
    """Lines added to the prompt, and the proposer."""
    spent: float
    """The usage that the host reported, the controller's own model calls included."""
    spent_dollars: float = 0.0
    """`spent`, at the price of each response."""
    tools: Balance
    """Masked schemas, against misses, the loader and the relevance judge."""

    def net(self) -> float:
        """What all levers together saved, less what they cost."""
        return LIBRARY.call("net_saving", ledger=self)

    def net_dollars(self) -> float:
        """The same in dollars."""
        return LIBRARY.call("net_dollars", ledger=self)


class LostEdit(Record):
    """A skill that takes the edit tool from an agent that has it."""

    agent: str
    """The agent's name."""
    can_write: bool
    """The agent can still write whole files, so every change becomes a rewrite. Otherwise the
    skill may be read-only on purpose.
    """
    skill: str
    """The skill's name."""


class ToolCall(Record):
    """A call in one of the model's messages."""

    id: str
    """What its result names it by. Ids may repeat, even within one reply."""
    input: Any
    """Its arguments."""
    tool: str
    """The tool's name."""


if TYPE_CHECKING:
    Speaker: TypeAlias = Literal["system", "user", "assistant", "tool"]
    """Who a message is from.

    - system: The harness, or anything that the host cannot convert. It is never changed or folded.
    - user: The user. It is never changed or folded.
    - assistant: The model. Consecutive messages of its own are one reply.
    - tool: The result of one call.
    """
else:
    Speaker = str


class Message(Record):
    """One message of the history, as the host would send it without the controller."""

    attachments: str | None = None
    """Any text that identifies its images and other such parts, such as their bytes or a hash."""
    call_id: str | None = None
    """For a result, the id of its call in the reply before it."""
    calls: list[ToolCall] = []
    """The calls that the model makes in it."""
    exit_code: int | None = None
    """For a result, the exit code of a shell command, where it is known."""
    is_error: bool = False
    """For a result, whether the harness marked it as an error."""
    role: Speaker
    """Who it is from."""
    text: str = ""
    """Its text parts, joined. For a result, the tool's output."""
    thinking: bool = False
    """Whether it holds thinking that the provider binds to all that came before, as Claude's is."""
    verbatim: bool = False
    """For a result, whether it must be sent as it is."""


if TYPE_CHECKING:
    Outcome: TypeAlias = Literal["success", "failure", "aborted", "unknown"]
    """How a run ended.

    - success: The task was solved.
    - failure: It was not.
    - aborted: The run was stopped: by the guard, a person or an error.
    - unknown: The agent stopped by itself, and nobody graded the work.
    """
else:
    Outcome = str


class Overwrite(Record):
    """A whole-file write that should have been an edit, or any write that holds one of our markers."""

    message: str | None = None
    """Advice for the agent. Of the wasteful writes, only a run's first has it."""
    path: str
    """The file, repository-relative where possible."""
    reason: OverwriteReason
    """What was wrong with writing it whole."""
    wasted_tokens: int
    """An estimate of the output tokens that an edit would have spared. It is 0 for an unread
    file, whose old text is unknown.
    """


class PathRule(Record):
    """What some paths say about a task that targets them."""

    patterns: list[str]
    """Patterns with `*` and `?`, in any letter case. One matches at any depth unless it starts
    with `/`, and matches a folder's contents when it ends with `/`.
    """
    route: PipelineRoute | None = None
    """The route that such a file needs."""
    touches: Boundary | None = None
    """The boundary that changing such a file touches, whatever the host says."""


class PipelinePhase(Record):
    """One phase. It runs when one of its roles does."""

    name: str
    """What it is for."""
    number: int
    """The number that handoffs know it by."""
    roles: list[AgentRole]
    """Its roles, in the order that they work."""


class PipelineConfig(Record):
    """The shape of a pipeline. The default is the published one."""

    fast_files: int = 3
    """The most target files of a fast task: 3. More saves tokens and reviews less; 0 makes every
    task heavy.
    """
    fast_rejections: int = 2
    """The rejections that promote a fast task to heavy: 2."""
    paths: list[PathRule] = [
        PathRule(
            patterns=[
                "migrations/",
                "migration/",
                "migrate/",
                "alembic/",
                "*.sql",
                "*.prisma",
                "schema.*",
                "*.schema.*",
            ],
            route=None,
            touches="schema",
        ),
        PathRule(
            patterns=[
                "contracts/",
                "*.contract.*",
                "openapi.*",
                "*.openapi.*",
                "openapi/",
                "swagger.*",
                "asyncapi.*",
                "*.proto",
                "*.graphql",
                "*.graphqls",
                "*.gql",
                "*.thrift",
                "*.avsc",
                "*.wsdl",
                "*.xsd",
            ],
            route=None,
            touches="contract",
        ),
        PathRule(patterns=["*.d.ts", "*.pyi", "/include/"], route=None, touches="public_interface"),
        PathRule(
            patterns=[
                "*.lock",
                "*.lockb",
                "*.lockfile",
                "*-lock.json",
                "*-lock.yaml",
                "*.lock.*",
                "npm-shrinkwrap.json",
                "package.json",
                "Cargo.toml",
                "go.mod",
                "go.sum",
                "pyproject.toml",
                "setup.py",
                "setup.cfg",
                "Pipfile",
                "requirements*.txt",
                "Gemfile",
                "*.gemspec",
                "composer.json",
                "pom.xml",
                "build.gradle",
                "build.gradle.kts",
                "*.csproj",
                "Package.swift",
                "Package.resolved",
                "Podfile",
                "pubspec.yaml",
                "mix.exs",
            ],
            route=None,
            touches="dependency",
        ),
        PathRule(
            patterns=[".claude/", ".codex/", ".cursor/", ".agents/", "AGENTS.md", "CLAUDE.md"],
            route="harness",
            touches=None,
        ),
        PathRule(patterns=["*.md", "*.mdx", "*.rst", "*.adoc"], route="docs", touches=None),
        PathRule(
            patterns=[
                ".github/",
                ".circleci/",
                ".gitlab-ci.yml",
                "Jenkinsfile",
                "Dockerfile*",
                "docker-compose*",
                "compose.yaml",
                "*.tf",
                "/infra/",
                "/deploy/",
                "k8s/",
                "helm/",
                "terraform/",
            ],
            route="infra",
            touches=None,
        ),
        PathRule(patterns=["frontend/"], route="frontend", touches=None),
        PathRule(
            patterns=["backend/", "server/", "/api/", "migrations/"], route="backend", touches=None
        ),
        PathRule(
            patterns=["*.tsx", "*.jsx", "*.vue", "*.svelte", "*.css", "*.scss", "*.html"],
            route="frontend",
            touches=None,
        ),
        PathRule(
            patterns=["*.py", "*.go", "*.rs", "*.java", "*.rb", "*.php", "*.cs", "*.sql"],
            route="backend",
            touches=None,
        ),
    ]
    """What a path says about a task. The first matching rule with a route gives a file's route."""
    phases: list[PipelinePhase] = [
        PipelinePhase(
            name="architecture",
            number=1,
            roles=[
                AgentRole(duty="support", name="system-architect", routes=["full"], tier="strong")
            ],
        ),
        PipelinePhase(
            name="ticket and contract",
            number=2,
            roles=[
                AgentRole(
                    duty="support",
                    fast=True,
                    name="issue-pm",
                    routes=["full", "frontend", "backend", "harness"],
                    tier="cheap",
                ),
                AgentRole(
                    duty="support",
                    name="tech-leader",
                    routes=["full", "frontend", "backend"],
                    tier="standard",
                ),
            ],
        ),
        PipelinePhase(
            name="implementation and review",
            number=3,
            roles=[
                AgentRole(
                    duty="support", name="backend-qa", routes=["full", "backend"], tier="standard"
                ),
                AgentRole(
                    duty="support", name="frontend-qa", routes=["full", "frontend"], tier="standard"
                ),
                AgentRole(
                    areas=["backend"],
                    duty="implement",
                    fast=True,
                    name="backend-developer",
                    routes=["full", "backend"],
                    tier="standard",
                ),
                AgentRole(
                    areas=["data"],
                    duty="implement",
                    fast=True,
                    name="db-engineer",
                    routes=["full", "backend"],
                    tier="standard",
                ),
                AgentRole(
                    areas=["frontend"],
                    duty="implement",
                    fast=True,
                    name="frontend-developer",
                    routes=["full", "frontend"],
                    tier="standard",
                ),
                AgentRole(
                    areas=["infra"],
                    duty="implement",
                    fast=True,
                    name="devops-engineer",
                    routes=["full", "infra"],
                    tier="standard",
                ),
                AgentRole(
                    duty="implement",
                    fast=True,
                    name="harness-developer",
                    routes=["harness"],
                    tier="standard",
                ),
                AgentRole(
                    duty="review",
                    fast=True,
                    name="code-reviewer",
                    routes=["full", "frontend", "backend", "harness", "infra"],
                    tier="standard",
                ),
            ],
        ),
        PipelinePhase(
            name="end-to-end tests",
            number=4,
            roles=[
                AgentRole(
                    duty="test",
                    name="e2e-tester",
                    routes=["full", "frontend", "backend"],
                    tier="standard",
                )
            ],
        ),
        PipelinePhase(
            name="release",
            number=5,
            roles=[
                AgentRole(
                    duty="implement",
                    fast=True,
                    name="tech-writer",
                    routes=["full", "frontend", "backend", "harness", "docs"],
                    tier="cheap",
                ),
                AgentRole(
                    duty="support",
                    fast=True,
                    name="release-manager",
                    routes=["full", "frontend", "backend", "harness", "docs"],
                    tier="cheap",
                ),
            ],
        ),
    ]
    """The phases, in the order that they run."""
    review_rounds: int = 3
    """The rejections on the heavy track that pause it for a person: 3. More costs tokens, fewer
    costs attention.
    """
    test_rounds: int = 3
    """The failed end-to-end runs that pause it: 3."""


class FinishedPipelineEvent(Record, variant_of="PipelineEvent"):
    """A role that neither reviews nor tests did its work."""

    kind: Literal["finished"] = "finished"


class ApprovedPipelineEvent(Record, variant_of="PipelineEvent"):
    """The reviewer accepted the change."""

    kind: Literal["approved"] = "approved"


class RejectedPipelineEvent(Record, variant_of="PipelineEvent"):
    """The reviewer sent it back."""

    kind: Literal["rejected"] = "rejected"
    area: FailureArea | None = None
    """Where the fault lies. Without it, the first implementer is called back."""


class TestsPassedPipelineEvent(Record, variant_of="PipelineEvent"):
    """The end-to-end tests passed."""

    kind: Literal["tests_passed"] = "tests_passed"


class TestsFailedPipelineEvent(Record, variant_of="PipelineEvent"):
    """They failed."""

    kind: Literal["tests_failed"] = "tests_failed"
    area: FailureArea
    """The area of the failure report."""


class ContractChangedPipelineEvent(Record, variant_of="PipelineEvent"):
    """The task turns out to need a change of contract. On the heavy track that changes nothing."""

    kind: Literal["contract_changed"] = "contract_changed"


class ResumedPipelineEvent(Record, variant_of="PipelineEvent"):
    """A person lets a paused pipeline go on, with a fresh count of rounds."""

    kind: Literal["resumed"] = "resumed"


PipelineEvent: TypeAlias = (
    FinishedPipelineEvent
    | ApprovedPipelineEvent
    | RejectedPipelineEvent
    | TestsPassedPipelineEvent
    | TestsFailedPipelineEvent
    | ContractChangedPipelineEvent
    | ResumedPipelineEvent
)
"""What happened since the last step."""


class WorkPipelineStep(Record, variant_of="PipelineStep"):
    """Run one role, and report what happened."""

    kind: Literal["work"] = "work"
    called_back: bool
    """It is called back to fix what a review or a test found."""
    duty: Duty
    """Which events it can report."""
    phase: int
    """The number of its phase."""
    role: str
    """The role's name."""
    tier: ModelTier
    """The class of model to run it on."""


class PausedPipelineStep(Record, variant_of="PipelineStep"):
    """Ask a person."""

    kind: Literal["paused"] = "paused"
    reason: str
    """The limit that was reached."""


class DonePipelineStep(Record, variant_of="PipelineStep"):
    """Every role has finished."""

    kind: Literal["done"] = "done"


PipelineStep: TypeAlias = WorkPipelineStep | PausedPipelineStep | DonePipelineStep
"""What the host does next."""


class Policy(Record):
    """(ΔP, U, B) for one run. It is fixed from the first turn on."""

    audit: bool
    """Whether this run loads the full catalogue, to see if masked tools are still unused."""
    budget: int | None = None
    """B: the turns that a prompt here is expected to stay within, once enough runs are known."""
    cache: CacheAdvice
    """How to use the provider's prompt cache."""
    masked: list[Masked]
    """The tools left out, and why."""
    own_tools: list[OwnTool]
    """The controller's own tools, to load after those. Their calls go through `route`."""
    prefix: str
    """ΔP: text to add to the end of the system prompt. It may be empty."""
    tools: list[str]
    """U: the names of the host's tools to load, in the catalogue's order."""


class Summary(Record):
    """One message in place of the oldest turns."""

    text: str
    """The user message to put before the first turn that remains. It ends with the plan."""
    through_turn: int
    """Remove the replies and results of turns 1 to this one, and any earlier summary. The system
    prompt and every message of the user's stay as they are.
    """


class Rewrite(Record):
    """A change to history, to apply before the next request and to keep from then on."""

    drop_thinking: list[int]
    """The turns, from 1, whose thinking blocks must go for good: each is bound to text that changed."""
    elided: list[Elided]
    """Results to replace with stubs. Their calls stay."""
    folded_through: int | None = None
    """In a `Conversation`, the last turn that a fold replaced whole."""
    reason: RewriteReason
    """Why now."""
    summary: Summary | None = None
    """Whole turns to replace with a summary."""


class Preparation(Record):
    """What to do to the conversation before the next request."""

    append: str | None = None
    """Text to append, and to leave in the history: the plan, when it has changed."""
    rewrite: Rewrite | None = None
    """A change to what was already sent. Only for a host that allows rewriting."""


class Prices(Record):
    """The price of an uncached input token, and the others as multiples of it."""

    cache_read: float = 0.1
    """A token read from the prompt cache."""
    cache_seconds: int | None = None
    """How long the provider keeps a cached prompt by default, in seconds. Without it that is five
    minutes where writes are billed, and otherwise thirty.
    """
    cache_write: float = 1.25
    """A token written to the five-minute cache, where the provider reports writes."""
    cache_write_1h: float = 2.0
    """A token written to the one-hour cache."""
    input_dollars: float | None = None
    """Dollars for a million uncached input tokens. Without it a ledger has no dollars."""
    output: float = 5.0
    """A token that the model wrote."""

    def cost(self, usage: object) -> float:
        """What `usage` costs, in uncached input tokens."""
        return LIBRARY.call("cost", prices=self, usage=usage)


if TYPE_CHECKING:
    RequestKind: TypeAlias = Literal["proposer", "relevance", "stuck", "redirect", "summary"]
    """What a `Request` is for.

    - proposer: Propose skills from recent tasks.
    - relevance: Say which never-called tools this task will not need.
    - stuck: Say whether the run is stuck.
    - redirect: Write the redirect for a stuck run.
    - summary: Summarise the oldest turns.
    """
else:
    RequestKind = str


class Request(Record):
    """A question for a model. Everything works when nobody answers."""

    kind: RequestKind
    """Who is asking."""
    after_turn: int | None = None
    """For a summary: send the conversation up to and including this turn before `prompt`."""
    id: str
    """Pass this back with the answer."""
    prompt: str
    """The whole user message to send."""
    schema: Any
    """The JSON Schema of the reply."""


if TYPE_CHECKING:
    Role: TypeAlias = Literal["shell", "read", "edit", "write", "search", "other"]
    """What a tool is for. Common names are understood without this.

    - shell: Runs a command.
    - read: Shows a file.
    - edit: Changes part of a file.
    - write: Writes a whole file.
    - search: Finds files or text in the repository.
    - other: Anything else. Only these tools are ever masked.
    """
else:
    Role = str


class DirectRoute(Record, variant_of="Route"):
    """Run the tool as it was called, even if it is masked."""

    kind: Literal["direct"] = "direct"


class DispatchRoute(Record, variant_of="Route"):
    """Run this masked tool instead, and observe the call under its name and input."""

    kind: Literal["dispatch"] = "dispatch"
    input: Any
    """Its arguments."""
    tool: str
    """The tool to run."""


class DescribeRoute(Record, variant_of="Route"):
    """The output is the definitions of these tools, as JSON."""

    kind: Literal["describe"] = "describe"
    tools: list[str]
    """Their names."""


class RecallRoute(Record, variant_of="Route"):
    """The output is the original kept under this id. If it is gone, say so as an error."""

    kind: Literal["recall"] = "recall"
    id: str
    """The id from an earlier step."""


class ReplyRoute(Record, variant_of="Route"):
    """The output is this text."""

    kind: Literal["reply"] = "reply"
    text: str
    """What to tell the model."""


Route: TypeAlias = DirectRoute | DispatchRoute | DescribeRoute | RecallRoute | ReplyRoute
"""How to get the output of a call that the model made. Whichever it is, observe the call next."""
if TYPE_CHECKING:
    Track: TypeAlias = Literal["fast", "heavy"]
    """How much of the pipeline a task gets.

    - fast: The ticket, one implementer, one review and the release.
    - heavy: Every role of the route.
    """
else:
    Track = str


class Routing(Record):
    """What to run for a task, and why."""

    phases: list[PipelinePhase]
    """The phases that run, each with only the roles that work."""
    reason: str
    """Why it takes this track."""
    route: PipelineRoute
    """The part of the system that it concerns."""
    track: Track
    """How much of the route runs."""


class SkillEvidence(Record):
    """The counts behind a skill's state. Each is a number of tasks."""

    confirmed: int
    """Those that confirmed it."""
    disjoint: int
    """The most confirming tasks with pairwise disjoint edited files, up to the number required."""
    in_scope: int
    """Those in which its situation arose."""
    needed: int
    """Those that needed it."""
    opposed: int
    """Those that doubted or contradicted it."""
    support: float
    """The score q: confirmations less weighted contradictions, decayed by age."""


if TYPE_CHECKING:
    SkillOrigin: TypeAlias = Literal["user", "mined", "proposed"]
    """Who wrote a skill.

    - user: The user. It needs no evidence.
    - mined: The miner, from commands that the agent typed.
    - proposed: The proposer model.
    """
else:
    SkillOrigin = str


class ActiveSkillState(Record, variant_of="SkillState"):
    """It is in the prompt whenever the lever is on."""

    kind: Literal["active"] = "active"


class UnconfirmedSkillState(Record, variant_of="SkillState"):
    """Too few tasks with pairwise disjoint edited files have confirmed it."""

    kind: Literal["unconfirmed"] = "unconfirmed"
    disjoint: int
    """How many have."""
    required: int
    """How many must."""


class UntriedSkillState(Record, variant_of="SkillState"):
    """Its situation has arisen in too few tasks to judge its need."""

    kind: Literal["untried"] = "untried"
    in_scope: int
    """In how many it has."""
    required: int
    """In how many it must."""


class UnneededSkillState(Record, variant_of="SkillState"):
    """The waste that it prevents is too rare."""

    kind: Literal["unneeded"] = "unneeded"
    rate: float
    """The share of in-scope tasks that needed it."""
    required: float
    """The least share."""


class DormantSkillState(Record, variant_of="SkillState"):
    """It is held back, so that a task can show whether it is still true."""

    kind: Literal["dormant"] = "dormant"
    idle_tasks: int
    """The tasks since it was last confirmed."""


class DoubtedSkillState(Record, variant_of="SkillState"):
    """The last task to speak of it spoke against it."""

    kind: Literal["doubted"] = "doubted"


class CoveredSkillState(Record, variant_of="SkillState"):
    """An active skill warns of the same thing."""

    kind: Literal["covered"] = "covered"
    by: str
    """That skill's id."""


class QueuedSkillState(Record, variant_of="SkillState"):
    """It has passed every gate, and waits for room in the block."""

    kind: Literal["queued"] = "queued"


class RetiredSkillState(Record, variant_of="SkillState"):
    """Its support fell below zero, or an earlier release learned it and it is not known to be harmless."""

    kind: Literal["retired"] = "retired"


SkillState: TypeAlias = (
    ActiveSkillState
    | UnconfirmedSkillState
    | UntriedSkillState
    | UnneededSkillState
    | DormantSkillState
    | DoubtedSkillState
    | CoveredSkillState
    | QueuedSkillState
    | RetiredSkillState
)
"""Where a skill stands. Of several reasons to wait, the first in this order is given."""


class SkillStatus(Record):
    """One skill, and why it is or is not in the prompt."""

    evidence: SkillEvidence
    """What tasks have said of it."""
    id: str
    """No other skill of this controller has had or will have this id."""
    origin: SkillOrigin
    """Who wrote it."""
    state: SkillState
    """Where it stands."""
    text: str
    """Its line in the prompt."""


class SkillTools(Record):
    """The tool list that holds while a skill runs."""

    name: str
    """The skill's name."""
    tools: list[str] | None = None
    """The tools that it allows. Without a list it takes none away."""


class ToolStatus(Record):
    """What S knows of one tool that can be masked."""

    idle_tasks: int
    """The tasks in a row that listed it and did not call it."""
    kept: bool
    """The user gave it back, so it is never masked."""
    masked: MaskReason | None = None
    """Why a host like the last one would not load it; absent when it would."""
    name: str | None = None
    """Its name; absent where a very large catalogue left no room to save it."""
    pinned: bool
    """It was called during a re-audit, so idleness no longer masks it."""


class Status(Record):
    """What a controller has learned, on what evidence, and what it has saved."""

    context: ContextStatus
    """The evidence on shaping, elision and the cache."""
    guard: GuardStatus
    """The budget, and what the guard has done."""
    holdout: HoldoutStatus | None = None
    """What the holdout has measured, if it was ever on."""
    ledger: Ledger
    """The sum of every task's ledger."""
    skills: list[SkillStatus]
    """Each skill, and why it is or is not in the prompt."""
    tasks: int
    """The tasks learned from."""
    tools: list[ToolStatus]
    """Each tool of the last task that can be masked."""


class Step(Record):
    """What to do after one call."""

    action: Action
    """Whether to carry on. Send a message only after the results of the whole batch."""
    activity: Activity
    """What the call did."""
    call: int
    """The call's number in the run, from 1. A rewrite names outputs by it."""
    cuts: list[Cut]
    """How `output` differs from the tool's."""
    failure: Failure | None = None
    """Why it failed, if it did."""
    original: str | None = None
    """When set, keep the tool's own output under this id, for recall."""
    output: str
    """The text to send as the call's result. It is the tool's own when `cuts` is empty."""
    overwrite: Overwrite | None = None
    """Set when it wrote a whole file where an edit would have done, or wrote one of our markers."""


class Tool(Record):
    """One entry of the host's tool catalogue."""

    deferred: bool = False
    """The host or its provider already keeps it out of the prompt until the model asks for it."""
    description: str | None = None
    """What it does, by which it is found, judged or spared."""
    name: str
    """The name that the model calls."""
    role: Role | None = None
    """Its role, where the name does not tell."""
    schema_chars: int | None = None
    """The length of its whole definition as JSON. A tool of unknown size is taken to be free."""

    @staticmethod
    def from_definition(definition: object) -> list[Tool]:
        """Reads a definition in any provider's shape. One of Gemini's can hold several tools."""
        return read("Tool", LIBRARY.call("tools_from_definition", definition=definition))


class Task(Record):
    """τ: one conversation that is about to start."""

    forced: list[str] = []
    """The names of tools that must be loaded: one that a request forces, or that ends the run."""
    host: Host = Host()
    """What the host can do."""
    id: str
    """Any name for the task. With the run's content, it tells a repeated trace from a new one."""
    number: int | None = None
    """The task's place in the stream, from 1. A host that begins many runs from one state numbers
    them, so that re-audits fall evenly. By default it follows the last task learned.
    """
    prices: Prices = Prices()
    """The model's prices, until a turn brings its own."""
    prompt: str = ""
    """The first user message."""
    root: str | None = None
    """The checkout's folder, which makes edited paths repository-relative."""
    shared: bool = False
    """Users who must not learn of each other share this state, as when a request names no scope.
    The task then learns, and is told, only facts about well-known programs.
    """
    tools: list[Tool] = []
    """Every tool that the agent could be given, in the host's order."""
    window: int | None = None
    """The model's usable context window, in tokens. Overflow is only prevented when it is given."""


class TaskScope(Record):
    """What the host knows of a task before it starts."""

    files: list[str] = []
    """The files to change, relative to the repository. Empty when they are unknown."""
    route: PipelineRoute | None = None
    """The route, where the host knows better than the paths."""
    touches: list[Boundary] | None = None
    """The boundaries that it changes: empty for none, and absent when that is unknown."""


class Usage(Record):
    """The tokens of one request. `input`, `cache_read` and `cache_write` do not overlap."""

    cache_read: int = 0
    """Prompt tokens read from the cache."""
    cache_write: int = 0
    """Prompt tokens written to the cache."""
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour, or OpenAI's for twelve."""
    input: int = 0
    """Prompt tokens that were neither read from the cache nor written to it."""
    output: int = 0
    """Tokens that the model wrote, thinking included."""

    @staticmethod
    def from_provider(usage: object) -> Usage:
        """Reads usage as Anthropic, OpenAI or Gemini report it."""
        return read("Usage", LIBRARY.call("usage_from_provider", usage=usage))


class Turn(Record):
    """One model response."""

    at: float | None = None
    """When it arrived, in Unix seconds. Cache advice needs this."""
    id: str | None = None
    """The provider's id for it. A response reported again counts once, with its last usage."""
    prices: Prices | None = None
    """Its own prices, which hold for later turns too. By default they stay as they were."""
    usage: Usage = Usage()
    """What the provider billed for it."""


__all__ = [
    "AbortAction",
    "Action",
    "ActivatedSkillChange",
    "ActiveSkillState",
    "Activity",
    "AgeRewriteReason",
    "AgentRole",
    "AgentTools",
    "Answered",
    "AppliedAnswered",
    "ApprovedPipelineEvent",
    "Arrival",
    "Balance",
    "Boundary",
    "CacheAdvice",
    "CacheLifetime",
    "CacheMarkers",
    "CacheMarkersDecision",
    "CacheMiss",
    "CacheMissDecision",
    "CallChange",
    "Change",
    "Config",
    "ContextConfig",
    "ContextStatus",
    "ContinueAction",
    "ContractChangedPipelineEvent",
    "CoveredSkillState",
    "CurrentFreshness",
    "Cut",
    "CutKind",
    "CycleStuck",
    "DamagedStateError",
    "Decision",
    "Deferral",
    "DescribeRoute",
    "DirectRoute",
    "DispatchRoute",
    "DonePipelineStep",
    "DormantSkillState",
    "DoubtedSkillState",
    "DropThinkingChange",
    "Duty",
    "Edits",
    "Effect",
    "Elided",
    "Estimate",
    "ExcludedMaskReason",
    "Failure",
    "FailureArea",
    "FailureReport",
    "FinishedPipelineEvent",
    "FoldDecision",
    "Freshness",
    "Group",
    "GuardConfig",
    "GuardStatus",
    "Handoff",
    "HandoffStatus",
    "HeldOutDecision",
    "HoldoutStatus",
    "Host",
    "IdleMaskReason",
    "InvalidConfigError",
    "InvalidInputError",
    "IrrelevantMaskReason",
    "JudgedStuck",
    "Learned",
    "Ledger",
    "LimitExceededError",
    "LoadChange",
    "LostEdit",
    "MalformedTextError",
    "MaskReason",
    "Masked",
    "MaskedDecision",
    "Message",
    "MessageCacheMiss",
    "MissingFreshness",
    "Mode",
    "ModelTier",
    "NewerStateError",
    "NoNewsStuck",
    "NotFoundError",
    "NoticeDecision",
    "NotifyAction",
    "OnDemandMaskReason",
    "Outcome",
    "OutputChange",
    "OutputStatus",
    "OverBudgetStuck",
    "OverflowRewriteReason",
    "Overwrite",
    "OverwriteDecision",
    "OverwriteReason",
    "OwnTool",
    "PathRule",
    "PausedPipelineStep",
    "PaysRewriteReason",
    "PipelineConfig",
    "PipelineEvent",
    "PipelinePhase",
    "PipelineRoute",
    "PipelineStep",
    "Policy",
    "PrefixDecision",
    "Preparation",
    "Prices",
    "QueuedSkillState",
    "RecallRoute",
    "RedirectAction",
    "RedirectDecision",
    "RefusedAnswered",
    "RejectedPipelineEvent",
    "RemoveChange",
    "ReplyRoute",
    "Request",
    "RequestKind",
    "ResumedPipelineEvent",
    "RetiredSkillChange",
    "RetiredSkillState",
    "Rewrite",
    "RewriteReason",
    "Role",
    "Route",
    "Routing",
    "SameFailureStuck",
    "ShapedDecision",
    "SignatureRule",
    "SkillChange",
    "SkillEvidence",
    "SkillOrigin",
    "SkillState",
    "SkillStatus",
    "SkillTools",
    "SkillsConfig",
    "Speaker",
    "StaleAnswered",
    "StaleFreshness",
    "Status",
    "Step",
    "StopDecision",
    "Stuck",
    "Summary",
    "SystemCacheMiss",
    "Task",
    "TaskScope",
    "TestsFailedPipelineEvent",
    "TestsPassedPipelineEvent",
    "Tool",
    "ToolCall",
    "ToolStatus",
    "ToolsCacheMiss",
    "ToolsConfig",
    "Track",
    "Turn",
    "UnconfirmedSkillState",
    "UnneededSkillState",
    "UntriedSkillState",
    "Usage",
    "WithdrawnSkillChange",
    "WorkPipelineStep",
]
