//! Which cache lifetime this repository's pauses make cheaper, and whether keep-alives pay.

use serde::{Deserialize, Serialize};

use super::warmth::Warmth;
use super::{ContextConfig, Tally};
use crate::cost::{Evidence, Lever, Meter, whole};
use crate::{Mode, Usage};

/// Pauses are rare and dear, so a few conversations without one prove nothing. A lifetime is advised
/// only after this many, and if it wins without its best one and with its worst counted twice.
const MIN_CONVERSATIONS: usize = 10;
const MAX_KEEP_ALIVES: usize = 4;
/// Providers keep an entry a little past its stated life.
const GRACE_SECONDS: f64 = 60.0;
/// How long a provider that bills no writes is taken to keep a prompt. OpenAI's shortest is this.
const AUTOMATIC_CACHE_SECONDS: f64 = 1800.0;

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

impl CacheAdvice {
    /// A keep-alive goes out this long after the last request, just inside five minutes.
    pub const KEEP_ALIVE_SECONDS: u32 = 270;

    /// How many keep-alives go out in a pause of this many seconds.
    pub fn keep_alives_in(&self, pause: f64) -> u32 {
        whole((pause / f64::from(Self::KEEP_ALIVE_SECONDS)).floor()).min(self.keep_alives)
    }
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

    /// The advice, from the evidence of this many `conversations`.
    pub fn advice(&self, config: &ContextConfig, conversations: usize) -> CacheAdvice {
        let holds_up = |gains: &Evidence, losses: &Evidence| {
            conversations >= MIN_CONVERSATIONS && gains.surplus() > losses.largest()
        };
        let (count, best) = ((1..).zip(&self.keep_alives))
            .filter(|(_, evidence)| evidence.clearly_pays())
            .map(|(count, evidence)| (count, evidence.balance))
            .fold((0, 0.0), |best, other| if other.1 > best.1 { other } else { best });
        let keep_alive = config.keep_alive
            && conversations >= MIN_CONVERSATIONS
            && best > self.one_hour.balance.max(0.0);
        let lifetime = if keep_alive || holds_up(&self.five_minutes, &self.one_hour) {
            Some(CacheLifetime::FiveMinutes)
        } else {
            holds_up(&self.one_hour, &self.five_minutes).then_some(CacheLifetime::OneHour)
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
    /// When the last request was sent. A cache's lifetime counts from then.
    last_at: Option<f64>,
    /// When the next one was, for a host that says so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    next_at: Option<f64>,
    /// Known once the provider has billed a write.
    lifetime: Option<CacheLifetime>,
}

impl Clock {
    pub fn request(&mut self, now: Option<f64>) {
        self.next_at = now;
    }

    /// The cache's state for a request at `now`, or for the one that is on its way.
    pub fn warmth(&self, now: Option<f64>, meter: &Meter) -> Warmth {
        let life = self.life(meter) + GRACE_SECONDS;
        let pause = self.pause(self.next_at.or(now));
        if pause.is_some_and(|pause| pause > life) { Warmth::Cold } else { Warmth::Warm }
    }

    fn life(&self, meter: &Meter) -> f64 {
        match (self.lifetime, meter.prices().cache_seconds) {
            (Some(lifetime @ CacheLifetime::OneHour), _) | (Some(lifetime), None) => {
                lifetime.seconds()
            }
            (_, Some(seconds)) => seconds.into(),
            (None, None) => AUTOMATIC_CACHE_SECONDS,
        }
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
        let at = self.next_at.take().or(at);
        let pause = self.pause(at).unwrap_or(0.0);
        self.last_at = at.or(self.last_at);
        self.lifetime = CacheLifetime::of(usage).or(self.lifetime);
        let five = CacheLifetime::FiveMinutes.seconds();
        let has_choice = meter.prices().cache_seconds.is_none_or(|usual| f64::from(usual) <= five);
        if self.lifetime.is_none() || at.is_none() || !has_choice {
            return CacheTally::default();
        }
        let prices = *meter.prices();
        let resent = meter.size().min(f64::from(usage.prompt()));
        let written = f64::from(usage.cache_write);
        let hour = CacheLifetime::OneHour.seconds();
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
        let interval = f64::from(CacheAdvice::KEEP_ALIVE_SECONDS);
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
