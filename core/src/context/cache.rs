//! Which cache lifetime this repository's pauses make cheaper, and whether keep-alives pay.

use serde::{Deserialize, Serialize};

use super::warmth::Warmth;
use super::{ContextConfig, Tally};
use crate::cost::{Evidence, Lever, Meter};
use crate::{Mode, Usage};

/// A keep-alive goes out this long after the last request, just inside five minutes.
const KEEP_ALIVE_SECONDS: u32 = 270;
const MAX_KEEP_ALIVES: usize = 4;
/// Providers keep an entry a little past its stated life.
const GRACE_SECONDS: f64 = 60.0;

/// How long the provider keeps a cached prompt after its last use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
#[serde(rename_all = "snake_case")]
pub enum CacheLifetime {
    /// Cheaper to write.
    #[default]
    FiveMinutes,
    /// Outlasts a person's pauses.
    OneHour,
}

impl CacheLifetime {
    /// The lifetime in seconds.
    pub fn seconds(self) -> f64 {
        match self {
            Self::FiveMinutes => 300.0,
            Self::OneHour => 3600.0,
        }
    }

    /// The lifetime of what a request wrote, if it wrote anything.
    pub fn of(usage: &Usage) -> Option<Self> {
        let lifetime = if usage.cache_write_1h > 0 { Self::OneHour } else { Self::FiveMinutes };
        (usage.cache_write > 0).then_some(lifetime)
    }
}

/// How to use a provider's prompt cache, where it bills for writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct CacheAdvice {
    /// The cheaper lifetime; absent until the evidence is clear.
    pub lifetime: Option<CacheLifetime>,
    /// What one hour would have saved lately over five minutes, in uncached input tokens.
    pub one_hour_gain: f64,
    /// The most keep-alive requests to send in one pause, one every 270 seconds. Always 0 unless
    /// the settings allow them.
    pub keep_alives: u32,
    /// What the best number of keep-alives would have saved lately over five minutes without any.
    pub keep_alive_gain: f64,
}

/// What each choice would have gained in one prompt, against a plain five-minute cache.
#[derive(Clone, Debug, Default)]
pub(super) struct CacheTally {
    pub one_hour: f64,
    /// With at most one keep-alive a pause, two, and so on.
    pub keep_alives: [f64; MAX_KEEP_ALIVES],
    /// The price of one keep-alive at the prompt's end. After the last prompt they are all wasted.
    pub last_keep_alive: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct CacheEvidence {
    pub one_hour: Evidence,
    pub five_minutes: Evidence,
    pub keep_alives: [Evidence; MAX_KEEP_ALIVES],
}

impl CacheEvidence {
    pub fn fade(&mut self) {
        let lifetimes = [&mut self.one_hour, &mut self.five_minutes];
        lifetimes.into_iter().chain(&mut self.keep_alives).for_each(Evidence::fade);
    }

    /// Adds the gains of a conversation's last prompts, less what was `counted` of the first.
    pub fn add(&mut self, tallies: &[&Tally], counted: &Tally) {
        let sum = |gain: &dyn Fn(&CacheTally) -> f64| {
            tallies.iter().map(|tally| gain(&tally.cache)).sum::<f64>() - gain(&counted.cache)
        };
        let one_hour = sum(&|tally| tally.one_hour);
        self.one_hour.add(one_hour);
        self.five_minutes.add(-one_hour);
        let at_end = tallies.last().map_or(0.0, |tally| tally.cache.last_keep_alive);
        let wasted = at_end - counted.cache.last_keep_alive;
        for (index, evidence) in self.keep_alives.iter_mut().enumerate() {
            evidence.add(sum(&|tally| tally.keep_alives[index]) - wasted * (index + 1) as f64);
        }
    }

    pub fn advice(&self, config: &ContextConfig) -> CacheAdvice {
        let (count, best) = ((1..).zip(&self.keep_alives))
            .filter(|(_, evidence)| evidence.clearly_pays())
            .map(|(count, evidence)| (count, evidence.balance))
            .fold((0, 0.0), |best, other| if other.1 > best.1 { other } else { best });
        let keep_alive = config.keep_alive && best > self.one_hour.balance.max(0.0);
        let lifetime = if keep_alive || self.five_minutes.clearly_pays() {
            Some(CacheLifetime::FiveMinutes)
        } else {
            self.one_hour.clearly_pays().then_some(CacheLifetime::OneHour)
        };
        let acts = config.cache == Mode::On;
        CacheAdvice {
            lifetime: lifetime.filter(|_| acts),
            one_hour_gain: self.one_hour.balance.round(),
            keep_alives: if acts && keep_alive { count } else { 0 },
            keep_alive_gain: best.round(),
        }
    }
}

/// One run's view of the cache: when it was last used, and for how long it lasts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Clock {
    last_at: Option<f64>,
    /// Known once the provider has billed a write.
    lifetime: Option<CacheLifetime>,
}

impl Clock {
    pub fn warmth(&self, now: Option<f64>) -> Warmth {
        let life = self.lifetime.unwrap_or_default().seconds() + GRACE_SECONDS;
        if self.pause(now).is_some_and(|pause| pause > life) { Warmth::Cold } else { Warmth::Warm }
    }

    fn pause(&self, now: Option<f64>) -> Option<f64> {
        Some(now? - self.last_at?)
    }

    /// Prices a turn under each choice, before the meter has seen it. `advised` says that the
    /// lifetime in use is the controller's choice.
    pub fn turn(
        &mut self,
        usage: &Usage,
        at: Option<f64>,
        advised: bool,
        meter: &mut Meter,
    ) -> CacheTally {
        let pause = self.pause(at).unwrap_or(0.0);
        self.last_at = at.or(self.last_at);
        self.lifetime = CacheLifetime::of(usage).or(self.lifetime);
        if self.lifetime.is_none() || at.is_none() {
            return CacheTally::default();
        }
        let prices = *meter.prices();
        let resent = meter.size().min(f64::from(usage.prompt()));
        let written = f64::from(usage.cache_write);
        let (five, hour) = (CacheLifetime::FiveMinutes.seconds(), CacheLifetime::OneHour.seconds());
        let miss = resent * (prices.cache_write - prices.cache_read);
        let premium = prices.cache_write_1h - prices.cache_write;
        let new = (f64::from(usage.prompt() - usage.input.min(usage.prompt())) - resent).max(0.0);
        let one_hour = match pause {
            pause if pause <= five => -premium * written,
            pause if pause <= hour => miss - premium * new,
            _ => -premium * (resent + new),
        };
        if advised && self.lifetime == Some(CacheLifetime::OneHour) {
            meter.book(Lever::Cache, one_hour);
        }
        let interval = f64::from(KEEP_ALIVE_SECONDS);
        let keep_alives = std::array::from_fn(|index| {
            let sent = (pause / interval).floor().clamp(0.0, (index + 1) as f64);
            let rescued = pause > five && pause <= sent * interval + five;
            (if rescued { miss } else { 0.0 }) - sent * resent * prices.cache_read
        });
        let last_keep_alive = f64::from(usage.prompt()) * prices.cache_read;
        CacheTally { one_hour, keep_alives, last_keep_alive }
    }
}

impl CacheTally {
    pub fn add(&mut self, turn: &Self) {
        self.one_hour += turn.one_hour;
        for (sum, gain) in self.keep_alives.iter_mut().zip(turn.keep_alives) {
            *sum += gain;
        }
        self.last_keep_alive = turn.last_keep_alive;
    }
}
