//! Marks passing tests: lines that, apart from a name, say only "ok", just as their neighbours do.

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::form::{Piece, pieces};
use super::genre::Genre;
use super::row::{Routine, runs};
use crate::context::history::History;

/// Fewer lines than this are cheaper to read than to count, and too few to show a pattern.
const MIN_ALIKE: usize = 8;
/// No line that only gives a name and a verdict has more.
const MAX_PIECES: usize = 24;

const PASSED: [&str; 8] = ["ok", "OK", "PASS", "PASSED", "passed", "✓", "✔", "√"];
const STARTED: [&str; 3] = ["RUN", "PAUSE", "CONT"];
const NEUTRAL: [&str; 2] = ["test", "cached"];

/// A line that says nothing but that a test began or passed.
struct TestLine<'t> {
    routine: Routine,
    name: &'t str,
    /// The line without its name. A figure is part of it, so one that differs keeps its line.
    rest: Vec<Piece<'t>>,
}

pub(in crate::context) fn mark(draft: &mut Draft, history: &History) {
    if draft.genre != Genre::Log {
        return;
    }
    let test_lines: Vec<Option<TestLine>> =
        draft.rows.iter().map(|row| test_line(&row.text).filter(|_| row.is_open())).collect();
    let mut alike: FxHashMap<&[Piece], usize> = FxHashMap::default();
    let mut passed = FxHashSet::default();
    for test in test_lines.iter().flatten() {
        *alike.entry(&test.rest).or_default() += 1;
        passed.extend((test.routine == Routine::Passing).then_some(test.name));
    }
    let is_usual =
        |test: &&TestLine| alike[&test.rest[..]] >= MIN_ALIKE && passed.contains(test.name);
    let usual: Vec<_> = test_lines.iter().map(|test| test.as_ref().filter(is_usual)).collect();

    let (mut marks, mut shown) = (Vec::new(), FxHashSet::default());
    let mut begun = FxHashSet::default();
    for run in runs(usual.len(), |at| usual[at].is_some()) {
        let test_lines = || run.clone().filter_map(|at| Some((at, usual[at]?)));
        // The agent looks for the tests that it wrote or named, to see that they ran.
        let is_own = |test: &TestLine| history.was_said(own_name(test.name));
        let singles_out = test_lines().filter(|(_, test)| is_own(test)).count() <= run.len() / 2;
        for (at, test) in test_lines().filter(|_| run.len() >= MIN_ALIKE) {
            // The ends stay, since the lines beside the run may be about them.
            let is_end = at == run.start || at + 1 == run.end;
            let is_example = shown.insert(&test.rest);
            // A test that is seen to begin, and never to end, looks as if it hung.
            let is_awaited = test.routine == Routine::Passing && begun.remove(test.name);
            if !(is_end || is_example || is_awaited || singles_out && is_own(test)) {
                marks.push((at, test.routine));
            } else if test.routine == Routine::Starting {
                begun.insert(test.name);
            }
        }
    }
    for (at, routine) in marks {
        draft.rows[at].routine = Some(routine);
    }
}

/// A test's name without its file and its class.
fn own_name(name: &str) -> &str {
    name.rsplit([':', '.', '/']).next().unwrap_or(name)
}

fn test_line(line: &str) -> Option<TestLine<'_>> {
    let (line, is_pytest) = without_pytest_details(line.trim());
    let (mut name, mut routine, mut rest) = (None, is_pytest.then_some(Routine::Passing), vec![]);
    for piece in pieces(line) {
        match piece {
            _ if rest.len() > MAX_PIECES => return None,
            Piece::Name(text) if name.is_none() => name = Some(text),
            // unittest adds the class in brackets.
            Piece::Name(text) if text.contains('.') && rest == [Piece::Word("(")] => {}
            Piece::Word(word) if PASSED.contains(&word) => routine = Some(Routine::Passing),
            Piece::Word(word) if STARTED.contains(&word) => routine = Some(Routine::Starting),
            Piece::Word(word) if NEUTRAL.contains(&word) || ".:-=()[]".contains(word) => {}
            Piece::Figure(figure) if is_duration(figure) => {}
            _ => return None,
        }
        rest.extend((!matches!(piece, Piece::Name(_))).then_some(piece));
    }
    Some(TestLine { routine: routine?, name: name?, rest })
}

fn is_duration(figure: &str) -> bool {
    matches!(figure.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.'), "s" | "ms")
}

/// Reduces pytest's `a.py::test[1-2] PASSED [ 42%]` to the name. The parameters are part of that,
/// and the percentage only tells how far the run has got.
fn without_pytest_details(line: &str) -> (&str, bool) {
    let bare = line.strip_suffix("%]").and_then(|it| it.rsplit_once('[')).map_or(line, |it| it.0);
    // What a test prints follows its name after a space.
    let is_name = |name: &&str| name.contains(".py::") && !name.contains(' ');
    match bare.trim_end().strip_suffix(" PASSED").filter(is_name) {
        Some(name) if name.ends_with(']') => (name.split('[').next().unwrap_or(name), true),
        Some(name) => (name, true),
        None => (line, false),
    }
}
