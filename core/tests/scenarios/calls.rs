//! The whole API, by name.

use std::collections::BTreeMap;

use economizer::workflow::{self, Pipeline, PipelineConfig};
use economizer::{
    Call, Config, Controller, Conversation, Edits, HostRequest, Message, Result, Run, Tool, Trace,
    Usage,
};
use serde::Deserialize;
use serde_json::{Value, json};

pub struct Args(pub Value);

impl Args {
    fn get<'a, T: Deserialize<'a>>(&'a self, name: &str) -> T {
        T::deserialize(&self.0[name]).unwrap_or_else(|error| panic!("argument {name}: {error}"))
    }

    fn config(&self) -> Result<Config> {
        Config::default().with(self.0.get("config").unwrap_or(&json!({})))
    }

    fn pipeline_config(&self) -> PipelineConfig {
        self.get::<Option<_>>("config").unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Objects {
    controllers: BTreeMap<String, Controller>,
    conversations: BTreeMap<String, Conversation>,
    runs: BTreeMap<String, Run>,
    traces: BTreeMap<String, Trace>,
    pipelines: BTreeMap<String, Pipeline>,
}

impl Objects {
    /// Makes one call. An object that it gives is kept under `name`.
    pub fn call(&mut self, call: &str, args: &Args, name: &str) -> Result<Value> {
        let Self { controllers, conversations, runs, traces, pipelines } = self;
        let (target, method) = call.split_once('.').unwrap_or(("", call));
        Ok(match (target, method) {
            ("", _) => function(method, args)?,
            ("workflow", _) => workflow_function(method, args)?,
            ("Controller", "new") => keep(controllers, name, Controller::new(args.config()?)?),
            ("Controller", "load") => keep(controllers, name, Controller::load(args.get("saved"))?),
            ("Conversation", "load") => {
                keep(conversations, name, Conversation::load(args.get("saved"))?)
            }
            ("Run", "load") => keep(runs, name, Run::load(args.get("saved"))?),
            ("Trace", "load") => keep(traces, name, Trace::load(args.get("saved"))?),
            ("Pipeline", "load") => keep(pipelines, name, Pipeline::load(args.get("saved"))?),
            ("Pipeline", "new") => {
                keep(pipelines, name, Pipeline::new(&args.get("scope"), args.pipeline_config())?)
            }
            (_, "begin") => keep(runs, name, controllers[target].begin(args.get("task"))?),
            (_, "conversation") => {
                keep(conversations, name, controllers[target].conversation(args.get("task")))
            }
            _ if let Some(it) = conversations.get_mut(target) => match method {
                "request" => json!(request(it, args)?),
                "finish" => keep(traces, name, it.finish(args.get("outcome"))?),
                _ => conversation(it, method, args),
            },
            (_, "finish") => keep(traces, name, runs[target].finish(args.get("outcome"))),
            _ if let Some(it) = controllers.get_mut(target) => {
                controller(it, method, args, traces)?
            }
            _ if let Some(it) = runs.get_mut(target) => run(it, method, args),
            _ if let Some(it) = pipelines.get_mut(target) => pipeline(it, method, args)?,
            _ => trace(&traces[target], method),
        })
    }
}

fn keep<T>(objects: &mut BTreeMap<String, T>, name: &str, object: T) -> Value {
    objects.insert(name.into(), object);
    Value::Null
}

fn controller(
    it: &mut Controller,
    method: &str,
    args: &Args,
    traces: &BTreeMap<String, Trace>,
) -> Result<Value> {
    Ok(match method {
        "save" => json!(it.save()),
        "config" => json!(it.config()),
        "configure" => json!(it.configure(args.config()?)?),
        "learn" => json!(it.learn(&traces[args.get::<&str>("trace")])),
        "requests" => json!(it.requests()),
        "answer" => json!(it.answer(args.get("id"), args.get("text"), args.get("usage"))),
        "add_skill" => json!(it.add_skill(args.get("text"))?),
        "forget_skill" => json!(it.forget_skill(args.get("id"))?),
        "keep_tool" => json!(it.keep_tool(args.get("name"))?),
        "status" => json!(it.status()),
        _ => panic!("a controller has no {method}"),
    })
}

fn request(it: &mut Conversation, args: &Args) -> Result<Edits> {
    let (history, tools): (Vec<Message>, Vec<Value>) = (args.get("history"), args.get("tools"));
    let request = HostRequest {
        system: args.0["system"].as_str().unwrap_or_default(),
        now: args.get("now"),
        lacks_cache_markers: args.0["lacks_cache_markers"] == true,
        ..HostRequest::new(&history, &tools)
    };
    it.request(&request).cloned()
}

fn conversation(it: &mut Conversation, method: &str, args: &Args) -> Value {
    match method {
        "save" => json!(it.save()),
        "response" => json!(it.response(Option::deserialize(&args.0).unwrap().unwrap_or_default())),
        "route" => json!(it.route(args.get("tool"), &args.0["input"])),
        "requests" => json!(it.requests()),
        "answer" => json!(it.answer(args.get("id"), args.get("text"), args.get("usage"))),
        "ledger" => json!(it.ledger()),
        _ => panic!("a conversation has no {method}"),
    }
}

fn run(it: &mut Run, method: &str, args: &Args) -> Value {
    match method {
        "save" => json!(it.save()),
        "policy" => json!(it.policy()),
        "prompt" => json!(it.prompt(args.get("text"))),
        "prepare" => json!(it.prepare(args.get("now"))),
        "turn" => json!(it.turn(Option::deserialize(&args.0).unwrap().unwrap_or_default())),
        "route" => json!(it.route(args.get("tool"), &args.0["input"])),
        "observe" => json!(it.observe(Call {
            exit_code: args.get("exit_code"),
            is_error: args.0["is_error"] == true,
            verbatim: args.0["verbatim"] == true,
            attachments: args.get("attachments"),
            at: args.get("at"),
            ..Call::new(args.get("tool"), &args.0["input"], args.get("output"))
        })),
        "compacted" => json!(it.compacted()),
        "requests" => json!(it.requests()),
        "answer" => json!(it.answer(args.get("id"), args.get("text"), args.get("usage"))),
        "ledger" => json!(it.ledger()),
        _ => panic!("a run has no {method}"),
    }
}

fn trace(it: &Trace, method: &str) -> Value {
    match method {
        "save" => json!(it.save()),
        "id" => json!(it.id()),
        "outcome" => json!(it.outcome()),
        "ledger" => json!(it.ledger()),
        _ => panic!("a trace has no {method}"),
    }
}

fn pipeline(it: &mut Pipeline, method: &str, args: &Args) -> Result<Value> {
    Ok(match method {
        "save" => json!(it.save()),
        "routing" => json!(it.routing()),
        "step" => json!(it.step()),
        "report" => json!(it.report(args.get("event"))?),
        _ => panic!("a pipeline has no {method}"),
    })
}

fn function(name: &str, args: &Args) -> Result<Value> {
    Ok(match name {
        "signature" => {
            let (command, output) = (args.get("command"), args.get("output"));
            json!(economizer::signature(command, output, args.get("exit_code")))
        }
        "redact" => json!(economizer::redact(args.get("text"))),
        "usage_from_provider" => json!(Usage::from_provider(&args.0["usage"])?),
        "tools_from_definition" => json!(Tool::from_definition(&args.0["definition"])?),
        _ => panic!("there is no function {name}"),
    })
}

fn workflow_function(name: &str, args: &Args) -> Result<Value> {
    use workflow as w;
    Ok(match name {
        "route_task" => json!(w::route_task(&args.get("scope"), &args.pipeline_config())?),
        "route_failure" => json!(w::route_failure(args.get("area"), &args.pipeline_config())?),
        "inject_design" => json!(w::inject_design(args.get("prompt"), args.get("design"))?),
        "design_fingerprint" => json!(w::design_fingerprint(args.get("design"))),
        "check_fingerprint" => {
            json!(w::check_fingerprint(args.get("report"), args.get("fingerprint"))?)
        }
        "missing_sections" => {
            json!(w::missing_sections(args.get("markdown"), &args.get::<Vec<_>>("required")))
        }
        "write_handoff" => json!(w::write_handoff(&args.get("handoff"))?),
        "read_handoff" => json!(w::read_handoff(args.get("text"))?),
        "write_failure_report" => json!(w::write_failure_report(&args.get("report"))?),
        "read_failure_report" => json!(w::read_failure_report(args.get("text"))?),
        "cut_evidence" => json!(w::cut_evidence(args.get("log"))),
        "find_lost_edits" => {
            json!(w::find_lost_edits(&args.get::<Vec<_>>("agents"), &args.get::<Vec<_>>("skills")))
        }
        _ => panic!("there is no function workflow.{name}"),
    })
}
