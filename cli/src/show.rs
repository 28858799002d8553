//! Puts figures, tables and recorded text before a person.

use std::fmt;

/// The unit that costs are shown in.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    /// What one uncached input token costs, if the user said.
    pub dollars_per_token: Option<f64>,
}

impl Unit {
    /// A cost that is given in uncached input tokens.
    pub fn amount(self, tokens: f64) -> String {
        let value = tokens.abs() * self.dollars_per_token.unwrap_or(1.0);
        let digits = match self.dollars_per_token {
            Some(_) if (0.000_05..0.01).contains(&value) => format!("${value:.4}"),
            Some(_) if (0.01..0.1).contains(&value) => format!("${value:.3}"),
            Some(_) => format!("${value:.2}"),
            None if value >= 1e6 => format!("{:.1}M", value / 1e6),
            None if value >= 1e3 => format!("{:.1}k", value / 1e3),
            None => format!("{value:.0}"),
        };
        if tokens <= -0.5 { format!("-{digits}") } else { digits }
    }

    /// What the amounts mean.
    pub fn note(self) -> &'static str {
        match self.dollars_per_token {
            Some(_) => "Costs are at list prices, or at your own where you gave them.",
            None => {
                "Costs are in uncached input tokens. For money, give the price of a million: \
                 --set prices.input_dollars=3"
            }
        }
    }
}

/// `part` in percent of `whole`, or 0 when that is nothing.
pub fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { 100.0 * part / whole } else { 0.0 }
}

/// A percentage, never a negative zero.
pub fn percent(value: f64) -> String {
    format!("{:.1}%", if value.abs() < 0.05 { 0.0 } else { value })
}

/// "1 run", "2 runs".
pub fn counted(count: u32, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// The name of a variant of one word, as JSON has it.
pub fn name(variant: impl fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

/// Recorded text as one short line, without secrets or terminal controls.
pub fn excerpt(text: &str, most_chars: usize) -> String {
    // Cutting first could leave part of a secret that no longer looks like one.
    let redacted = economizer::redact(text);
    let words = redacted.split(|c: char| c.is_whitespace() || c.is_control());
    let spaced =
        words.filter(|word| !word.is_empty()).flat_map(|word| " ".chars().chain(word.chars()));
    let mut chars = spaced.skip(1);
    let mut line: String = chars.by_ref().take(most_chars).collect();
    line.extend(chars.next().map(|_| '…'));
    line
}

/// A message that may quote a file or its name, with terminal controls spelled out.
pub fn harmless(message: &str) -> String {
    let mut shown = String::with_capacity(message.len());
    for character in message.chars() {
        if character.is_control() && character != '\n' {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// A repository's name. A long path keeps its end, which tells the most.
pub fn repo(name: &str) -> String {
    const MOST_CHARS: usize = 36;
    let name = excerpt(name, usize::MAX);
    match name.char_indices().nth_back(MOST_CHARS - 1) {
        Some((start, _)) if start > 0 => format!("…{}", &name[start..]),
        _ if name.is_empty() => "(unnamed)".into(),
        _ => name,
    }
}

/// Rows of cells. The first column holds names, and the others figures.
#[derive(Debug)]
pub struct Table(pub Vec<Vec<String>>);

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let columns = self.0.iter().map(Vec::len).max().unwrap_or(0);
        let cells = |column| self.0.iter().filter_map(move |row| row.get(column));
        let width = |column| cells(column).map(|cell: &String| cell.chars().count()).max();
        let widths: Vec<_> = (0..columns).filter_map(width).collect();
        for row in &self.0 {
            for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
                if column == 0 {
                    write!(out, "  {cell:width$}")?;
                } else {
                    write!(out, "  {cell:>width$}")?;
                }
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
