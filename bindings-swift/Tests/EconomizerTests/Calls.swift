// The whole API, by the names that the scenarios use.

import Economizer
import Foundation

extension JSON {
    fileprivate func callAsFunction<T: Decodable>(_ name: String) -> T { self[name].decoded() }

    fileprivate func config() throws -> Config {
        try Config().with(overrides: fields["config"]?.source ?? "{}")
    }
}

extension Controller {
    func call(_ method: String, _ arg: JSON, _ trace: Trace?) throws -> Any {
        switch method {
        case "save": save()
        case "config": config()
        case "configure": try configure(config: arg.config())
        case "begin": try begin(task: arg("task"))
        case "conversation": conversation(task: arg("task"))
        case "learn": learn(trace: trace!)
        case "requests": requests()
        case "answer": answer(id: arg("id"), text: arg("text"), usage: arg["usage"].optional())
        case "add_skill": try addSkill(text: arg("text"))
        case "forget_skill": try forgetSkill(id: arg("id"))
        case "keep_tool": try keepTool(name: arg("name"))
        case "status": status()
        default: fatalError("a controller has no \(method)")
        }
    }
}

extension Conversation {
    func call(_ method: String, _ arg: JSON) throws -> Any {
        switch method {
        case "save": save()
        case "request":
            try request(
                history: arg("history"), tools: (arg["tools"].list ?? []).map(\.source),
                system: arg["system"].text ?? "", now: arg["now"].optional(),
                lacksCacheMarkers: arg["lacks_cache_markers"] == .bool(true))
        case "response":
            response(usage: arg["usage"].optional(), at: arg["at"].optional(), id: arg["id"].text)
        case "route": try route(tool: arg("tool"), input: arg["input"].source)
        case "requests": requests()
        case "answer": answer(id: arg("id"), text: arg("text"), usage: arg["usage"].optional())
        case "ledger": ledger()
        case "finish": try finish(outcome: arg("outcome"))
        default: fatalError("a conversation has no \(method)")
        }
    }
}

extension Run {
    func call(_ method: String, _ arg: JSON) throws -> Any {
        switch method {
        case "save": save()
        case "policy": policy()
        case "prompt": prompt(text: arg("text"))
        case "prepare": prepare(now: arg["now"].optional())
        case "turn": turn(usage: arg["usage"].optional(), at: arg["at"].optional(), id: arg["id"].text)
        case "route": try route(tool: arg("tool"), input: arg["input"].source)
        case "observe": try observe(arg)
        case "compacted": compacted()
        case "requests": requests()
        case "answer": answer(id: arg("id"), text: arg("text"), usage: arg["usage"].optional())
        case "ledger": ledger()
        case "finish": finish(outcome: arg("outcome"))
        default: fatalError("a run has no \(method)")
        }
    }

    private func observe(_ arg: JSON) throws -> Step {
        let parts = arg["output"]["$bytes"].list ?? [arg["output"]]
        let bytes = parts.map { $0.text.map { Data($0.utf8) } ?? Data([$0.decoded() as UInt8]) }
        return try observe(
            tool: arg("tool"), input: arg["input"].source, output: bytes.reduce(Data(), +),
            exitCode: arg["exit_code"].optional(), isError: arg["is_error"] == .bool(true),
            verbatim: arg["verbatim"] == .bool(true), attachments: arg["attachments"].optional(),
            at: arg["at"].optional())
    }
}

extension Trace {
    func call(_ method: String) -> Any {
        switch method {
        case "save": save()
        case "id": id()
        case "outcome": outcome()
        case "ledger": ledger()
        default: fatalError("a trace has no \(method)")
        }
    }
}

extension Pipeline {
    func call(_ method: String, _ arg: JSON) throws -> Any {
        switch method {
        case "save": save()
        case "routing": routing()
        case "step": step()
        case "report": try report(event: arg("event"))
        default: fatalError("a pipeline has no \(method)")
        }
    }
}

func callFunction(_ name: String, _ arg: JSON) throws -> Any {
    switch name {
    case "Controller.new": try Controller(config: arg.config())
    case "Controller.load": try Controller.load(saved: arg("saved"))
    case "Conversation.load": try Conversation.load(saved: arg("saved"))
    case "Run.load": try Run.load(saved: arg("saved"))
    case "Trace.load": try Trace.load(saved: arg("saved"))
    case "Pipeline.new": try Pipeline(scope: arg("scope"), config: arg["config"].optional())
    case "Pipeline.load": try Pipeline.load(saved: arg("saved"))
    case "signature":
        signature(
            command: arg("command"), output: arg("output"), exitCode: arg["exit_code"].optional())
            as Any
    case "redact": redact(text: arg("text"))
    case "usage_from_provider": try usageFromProvider(json: arg["usage"].source)
    case "tools_from_definition": try toolsFromDefinition(json: arg["definition"].source)
    case "workflow.route_task": try routeTask(scope: arg("scope"), config: arg["config"].optional())
    case "workflow.route_failure":
        try routeFailure(area: arg("area"), config: arg["config"].optional())
    case "workflow.inject_design": try injectDesign(prompt: arg("prompt"), design: arg("design"))
    case "workflow.design_fingerprint": designFingerprint(design: arg("design"))
    case "workflow.check_fingerprint":
        try checkFingerprint(report: arg("report"), fingerprint: arg("fingerprint"))
    case "workflow.missing_sections":
        missingSections(markdown: arg("markdown"), required: arg("required"))
    case "workflow.write_handoff": try writeHandoff(handoff: arg("handoff"))
    case "workflow.read_handoff": try readHandoff(text: arg("text"))
    case "workflow.write_failure_report": try writeFailureReport(report: arg("report"))
    case "workflow.read_failure_report": try readFailureReport(text: arg("text"))
    case "workflow.cut_evidence": cutEvidence(log: arg("log"))
    case "workflow.find_lost_edits": findLostEdits(agents: arg("agents"), skills: arg("skills"))
    default: fatalError("there is no function \(name)")
    }
}
