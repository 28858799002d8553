use economizer::workflow::{AgentTools, SkillTools, find_lost_edits};
use serde_json::{from_value, json};

#[test]
fn finds_the_skills_that_take_edit_away() {
    let agents: Vec<AgentTools> = from_value(json!([
        {"name": "developer", "tools": ["Read, Edit, Write"]},
        {"name": "reviewer", "tools": ["Read"]},
        {"name": "writer", "skills": ["audit"]},
    ]))
    .unwrap();
    let skills: Vec<SkillTools> = from_value(json!([
        {"name": "build", "tools": ["Read", "Write", "NotebookEdit", "Bash(git apply patch)"]},
        {"name": "audit", "tools": []},
        {"name": "fix", "tools": ["edit(src/**)"]},
        {"name": "flow", "tools": ["[\"Read\", \"Edit\"]"]},
        {"name": "block", "tools": ["- Edit\n- Read"]},
        {"name": "open", "tools": ["*"]},
        {"name": "plain"},
    ]))
    .unwrap();
    let lost = find_lost_edits(&agents, &skills);
    let lost: Vec<_> = lost.iter().map(|l| (&*l.agent, &*l.skill, l.can_write)).collect();
    let expected =
        [("developer", "build", true), ("developer", "audit", false), ("writer", "audit", false)];
    assert_eq!(lost, expected);
}
