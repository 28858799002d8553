//! What `report` prints: one screen, or one table in full.

use std::io::{self, Write};

use super::Report;
use super::cost::Unit;
use super::spend::{By, Line};
use super::text::write_advice;
use crate::show::{self, Table, percent, write_wrapped};

/// The rows of each table on the first screen.
const ROWS: usize = 4;
/// Two tables stand side by side in 80 columns.
const HALF_WIDTH: usize = 38;
const MOST_ADVICE: usize = 3;

/// A name, and the figures to its right.
type Row = (String, String);

impl Report {
    /// It ends with `tuning`, the advice on the agents' own settings.
    pub fn write_summary(&self, tuning: Vec<String>, out: &mut impl Write) -> io::Result<()> {
        self.write_headline(out)?;
        let table = |title, by| [(title, String::new())].into_iter().chain(self.top(by)).collect();
        for pair in [
            [table("Latest days".into(), By::Day), table("Months".into(), By::Month)],
            [table("Models".into(), By::Model), table("Repositories".into(), By::Repo)],
        ] {
            writeln!(out)?;
            write_side_by_side(&pair, out)?;
        }

        writeln!(out, "\nWhere it goes (an estimate)")?;
        let parts = self.bill().into_iter().take(2 * (ROWS - 1));
        let row = |(part, cost): (super::bill::Part, _)| {
            (format!("  {}", part.label()), self.unit.amount(cost))
        };
        let mut left: Vec<_> = parts.map(row).collect();
        let right = left.split_off(left.len().div_ceil(2));
        write_side_by_side(&[left, right], out)?;

        let mut advice = self.advice();
        advice.truncate(MOST_ADVICE.saturating_sub(tuning.len()));
        advice.extend(tuning);
        write_advice("What to do", &advice, out)
    }

    /// Every row of one table, with its tokens.
    pub fn write_table(&self, by: By, out: &mut impl Write) -> io::Result<()> {
        self.write_headline(out)?;
        let (mut lines, total) = (self.rows(by), self.all.spend.total());
        if lines.len() > 1 {
            lines.push(("all".into(), total));
        }
        let kinds = ["input", "cache read", "cache write", "output"].into_iter().enumerate();
        let kinds: Vec<_> = kinds.filter(|&(kind, _)| total.tokens[kind] > 0).collect();
        let title = show::name(by);
        let header = [&*title, "responses"].into_iter();
        let header = header.chain(kinds.iter().map(|&(_, name)| name)).chain(["cost"]);
        let mut rows = vec![header.map(String::from).collect()];
        for (name, line) in lines {
            let tokens = kinds.iter().map(|&(kind, _)| show::tokens(line.tokens[kind] as f64));
            let cells = [show::repo(&name), line.responses.to_string()].into_iter().chain(tokens);
            rows.push(cells.chain([self.spent(line)]).collect());
        }
        write!(out, "\n{}", Table(rows))
    }

    pub(super) fn write_headline(&self, out: &mut impl Write) -> io::Result<()> {
        let cost = self.unit.amount(self.all.spend.total().cost);
        let dates = self.dates().map(|dates| format!(", {dates}")).unwrap_or_default();
        write_wrapped("", &format!("{} cost {cost}{dates}.", self.scope()), out)?;
        self.price_notes().iter().try_for_each(|note| write_wrapped("", note, out))
    }

    /// The latest or dearest rows of a table. The rest are summed, but for days.
    fn top(&self, by: By) -> Vec<Row> {
        let mut lines = self.rows(by);
        if matches!(by, By::Day | By::Month) {
            lines.reverse();
        }
        if by != By::Day && lines.len() > ROWS {
            let others = lines.split_off(ROWS - 1);
            let mut sum = Line::default();
            others.iter().for_each(|&(_, line)| sum += line);
            lines.push((format!("{} more", others.len()), sum));
        }
        let row =
            |(name, line): (String, _)| (format!("  {}", show::repo(&name)), self.spent(line));
        lines.into_iter().take(ROWS).map(row).collect()
    }

    /// What some responses cost, or that it is not known.
    pub(super) fn spent(&self, line: Line) -> String {
        match self.unit {
            Unit::Dollars if line.priced == 0 => "no price".into(),
            unit => unit.amount(line.cost),
        }
    }

    /// The same, with its share of all the spending.
    pub(super) fn spent_and_share(&self, line: Line) -> String {
        let [part, whole] = [line, self.all.spend.total()].map(|line| self.unit.value(line.cost));
        let share = (part > 0.0).then(|| format!(" · {}", percent(show::share(part, whole))));
        self.spent(line) + &share.unwrap_or_default()
    }
}

fn write_side_by_side(tables: &[Vec<Row>; 2], out: &mut impl Write) -> io::Result<()> {
    for index in 0..tables[0].len().max(tables[1].len()) {
        let [left, right] =
            tables.each_ref().map(|rows| rows.get(index).map(cell).unwrap_or_default());
        writeln!(out, "{}", format!("{left:HALF_WIDTH$}    {right}").trim_end())?;
    }
    Ok(())
}

/// A row of exactly half the width. A long name loses its start, which tells the least.
fn cell((name, figure): &Row) -> String {
    let room = HALF_WIDTH.saturating_sub(figure.chars().count() + 1);
    let excess = name.chars().count().saturating_sub(room);
    let cut = || format!("  …{}", name.chars().skip(excess + 3).collect::<String>());
    format!("{:room$} {figure}", if excess > 0 { cut() } else { name.clone() })
}
