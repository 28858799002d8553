//! A scripted agent, and a stream of its tasks.

use economizer::{
    Answered, Call, Config, Controller, Outcome, Run, SkillStatus, SkillsConfig, Step, Task, Trace,
    Turn,
};
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Act {
    tool: &'static str,
    input: Value,
    output: String,
    code: Option<i64>,
}

pub fn shell(command: &str, output: &str, code: i64) -> Act {
    let input = json!({ "command": command });
    Act { tool: "Bash", input, output: output.into(), code: Some(code) }
}

pub fn works(command: &str) -> Act {
    shell(command, "done\n", 0)
}

pub fn fails(command: &str, output: &str) -> Act {
    shell(command, output, 1)
}

pub fn missing(command: &str) -> Act {
    let program = command.split(' ').next().unwrap();
    shell(command, &format!("bash: line 1: {program}: command not found\n"), 127)
}

pub fn edit(path: &str) -> Act {
    let input = json!({ "file_path": path, "old_string": "a", "new_string": "b" });
    Act { tool: "Edit", input, output: format!("The file {path} has been updated."), code: None }
}

pub fn create(path: &str) -> Act {
    let input = json!({ "file_path": path, "content": "print(1)\n" });
    Act {
        tool: "Write",
        input,
        output: format!("File created successfully at: {path}"),
        code: None,
    }
}

pub fn play(run: &mut Run, acts: &[Act]) -> Vec<Step> {
    let step = |Act { tool, input, output, code }: &Act| {
        run.turn(Turn::default());
        run.observe(Call { exit_code: *code, ..Call::new(tool, input, output) })
    };
    acts.iter().map(step).collect()
}

#[derive(Default)]
pub struct Stream {
    pub controller: Controller,
    pub shared: bool,
    begun: u32,
}

impl Stream {
    pub fn with(skills: SkillsConfig) -> Self {
        let controller = Controller::new(Config { skills, ..Config::default() }).unwrap();
        Self { controller, ..Self::default() }
    }

    pub fn begin(&mut self) -> Run {
        self.begun += 1;
        let task =
            Task { id: format!("task-{}", self.begun), shared: self.shared, ..Task::default() };
        self.controller.begin(task).unwrap()
    }

    pub fn trace(&mut self, acts: &[Act]) -> Trace {
        let mut run = self.begin();
        play(&mut run, acts);
        run.finish(Outcome::Success)
    }

    pub fn task(&mut self, acts: &[Act]) {
        let trace = self.trace(acts);
        self.controller.learn(&trace);
    }

    /// Plays `acts` in `count` tasks, each of which then edits a file of its own.
    pub fn tasks(&mut self, count: u32, acts: &[Act]) -> &mut Self {
        for _ in 0..count {
            self.task(&[acts, &[edit(&format!("src/file{}.py", self.begun))]].concat());
        }
        self
    }

    pub fn prefix(&self) -> String {
        self.controller.begin(Task::default()).unwrap().policy().prefix.clone()
    }

    pub fn lines(&self) -> Vec<String> {
        self.prefix().lines().skip(1).map(|line| line[2..].to_owned()).collect()
    }

    pub fn skills(&self) -> Vec<SkillStatus> {
        self.controller.status().skills
    }

    pub fn only(&self) -> SkillStatus {
        let [skill] = self.skills().try_into().unwrap();
        skill
    }

    pub fn answer(&mut self, reply: &str) -> Answered {
        let [request] = self.controller.requests().try_into().unwrap();
        self.controller.answer(&request.id, reply, None)
    }

    pub fn reload(&mut self) {
        self.controller = Controller::load(&self.controller.save()).unwrap();
    }
}
