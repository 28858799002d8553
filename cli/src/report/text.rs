//! What `replay` prints.

use std::io::{self, Write};

use super::Report;
use super::spend::By;
use crate::show::{self, Table, write_wrapped};

impl Report {
    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        self.write_headline(out)?;

        let model = |(name, line): (String, _)| vec![show::repo(&name), self.spent(line)];
        write!(out, "\nModels\n{}", Table(self.rows(By::Model).into_iter().map(model).collect()))?;

        let parts = self.bill().into_iter();
        let rows = parts.map(|(part, cost)| {
            vec![part.label().into(), self.unit.amount(cost), self.of_bill(cost)]
        });
        write!(out, "\nWhere the bill goes (the split is an estimate)\n{}", Table(rows.collect()))?;

        let waste = self.waste();
        if !waste.is_empty() {
            writeln!(out, "\nSigns of waste (estimates, which overlap)")?;
        }
        for (figure, words) in waste {
            write_wrapped(&format!("  {figure:>6} "), &words, out)?;
        }

        writeln!(out, "\nWhat the controller would save\n{}", self.savings())?;
        for line in self.effects().into_iter().chain(self.caveats().map(String::from)) {
            write_wrapped("  ", &line, out)?;
        }
        write_advice("Most worth doing", &self.advice(), out)
    }
}

pub fn write_advice(title: &str, advice: &[String], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "\n{title}")?;
    if advice.is_empty() {
        writeln!(out, "  Nothing stands out in these runs.")?;
    }
    (1..)
        .zip(advice)
        .try_for_each(|(number, item)| write_wrapped(&format!("{number:>3}. "), item, out))
}
