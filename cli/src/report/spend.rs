//! The recorded usage at each response's own price, with nothing estimated in it.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use chrono::NaiveDate;
use economizer::Usage;
use economizer_prices::{OwnPrices, Response};

use super::cost::Cost;
use super::period;
use crate::log::Conversation;

/// Where each range of prompt sizes starts, in thousands of tokens.
const CONTEXT_SIZES: [u32; 6] = [0, 25, 50, 100, 200, 400];
/// The kinds of token, as JSON names them.
pub const TOKEN_KINDS: [&str; 4] = ["input", "cache_read", "cache_write", "output"];

/// What the rows of a table of spending are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum By {
    Day,
    Month,
    Model,
    Repo,
    /// The size of the prompt
    Context,
}

/// Some responses, added up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Line {
    pub responses: u64,
    /// Those of them that have a price in dollars.
    pub priced: u64,
    /// In the order of [`TOKEN_KINDS`].
    pub tokens: [u64; 4],
    pub cost: Cost,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    day: Option<NaiveDate>,
    model: String,
    /// An index into [`CONTEXT_SIZES`].
    context: usize,
}

/// The spending of some runs.
#[derive(Clone, Debug, Default)]
pub struct Spend(BTreeMap<Key, Line>);

impl Spend {
    pub fn add(&mut self, run: &Conversation, own: &OwnPrices) {
        let billed = run.turns.iter().zip(period::days(run));
        for (turn, day) in billed.filter(|(turn, _)| turn.usage != Usage::default()) {
            let (response, usage) = (run.response(turn), &turn.usage);
            let prices = own.quote(&response).prices;
            let context =
                CONTEXT_SIZES.partition_point(|&start| start <= usage.prompt() / 1000) - 1;
            *self.0.entry(Key { day, model: label(&response), context }).or_default() += Line {
                responses: 1,
                priced: prices.input_dollars.is_some().into(),
                tokens: [usage.input, usage.cache_read, usage.cache_write, usage.output]
                    .map(u64::from),
                cost: Cost::at(&prices, prices.cost(usage)),
            };
        }
    }

    pub fn total(&self) -> Line {
        self.grouped(|_| ()).remove(&()).unwrap_or_default()
    }

    /// The days with any spending, oldest first.
    pub fn days(&self) -> BTreeMap<NaiveDate, Line> {
        let dated = |(day, line): (Option<_>, _)| Some((day?, line));
        self.grouped(|key| key.day).into_iter().filter_map(dated).collect()
    }

    /// A row for each day or month, as `format` names them, oldest first.
    pub fn by_date(&self, format: &str) -> Vec<(String, Line)> {
        let dates = self.grouped(|key| key.day.map(|day| day.format(format).to_string()));
        dates.into_iter().map(|(date, line)| (date.unwrap_or("(undated)".into()), line)).collect()
    }

    pub fn by_model(&self) -> Vec<(String, Line)> {
        self.grouped(|key| key.model.clone()).into_iter().collect()
    }

    /// A row for each range of prompt sizes, smallest first.
    pub fn by_context(&self) -> Vec<(String, Line)> {
        let name = |index: usize| match (CONTEXT_SIZES[index], CONTEXT_SIZES.get(index + 1)) {
            (0, Some(end)) => format!("under {end}k"),
            (start, Some(end)) => format!("{start}k to {end}k"),
            (start, None) => format!("{start}k and more"),
        };
        self.grouped(|key| key.context).into_iter().map(|(at, line)| (name(at), line)).collect()
    }

    fn grouped<K: Ord>(&self, group: impl Fn(&Key) -> K) -> BTreeMap<K, Line> {
        let mut lines = BTreeMap::<K, Line>::new();
        self.0.iter().for_each(|(key, &line)| *lines.entry(group(key)).or_default() += line);
        lines
    }
}

/// A model's name, with any tier or speed that is not the standard one.
fn label(response: &Response) -> String {
    let model = if response.model.is_empty() { "(unnamed)" } else { response.model };
    let extras = response.extras().into_iter().flatten();
    extras.fold(model.to_owned(), |label, extra| format!("{label} ({extra})"))
}

impl AddAssign for Line {
    fn add_assign(&mut self, other: Self) {
        self.responses += other.responses;
        self.priced += other.priced;
        self.tokens = std::array::from_fn(|kind| self.tokens[kind] + other.tokens[kind]);
        self.cost += other.cost;
    }
}

impl AddAssign<&Self> for Spend {
    fn add_assign(&mut self, other: &Self) {
        other.0.iter().for_each(|(key, &line)| *self.0.entry(key.clone()).or_default() += line);
    }
}
