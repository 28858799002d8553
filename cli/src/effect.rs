//! Puts the measured difference between two groups of conversations into words.

use economizer::{Effect, Estimate};

/// The change in cost. `names` are the groups', and `amount` shows a cost.
pub fn cost(effect: &Effect, names: [&str; 2], amount: impl Fn(f64) -> String) -> String {
    match effect.change {
        Some(change) => {
            let verdict = verdict(change);
            format!(
                "Cost: {verdict}, {}.\n  {}",
                interval(change, "%"),
                means(effect, names, amount)
            )
        }
        None => format!("Cost: {}", shortfall(effect, names)),
    }
}

/// The change in success.
pub fn success(effect: &Effect, names: [&str; 2]) -> String {
    match effect.change {
        Some(change) => {
            let (verdict, interval) = (verdict(change), interval(change, " points"));
            let means = means(effect, names, |rate| format!("{:.1}%", 100.0 * rate));
            format!("Success: {verdict}, {interval}.\n  {means}")
        }
        None => format!("Success: {}", shortfall(effect, names)),
    }
}

fn verdict(change: Estimate) -> &'static str {
    match (change.high < 0.0, change.low > 0.0) {
        (true, _) => "lower",
        (_, true) => "higher",
        _ => "no clear change",
    }
}

fn interval(Estimate { value, low, high }: Estimate, unit: &str) -> String {
    format!("{value:+.1}{unit} (95% interval {low:+.1} to {high:+.1}{unit})")
}

fn means(effect: &Effect, names: [&str; 2], show: impl Fn(f64) -> String) -> String {
    let [before, after] = [(effect.baseline, names[0]), (effect.treated, names[1])]
        .map(|(group, name)| format!("{} over {} {name}", show(group.mean), group.conversations));
    format!("The mean is {before}, and {after}.")
}

fn shortfall(effect: &Effect, names: [&str; 2]) -> String {
    let short = [effect.baseline, effect.treated].into_iter().zip(names);
    let short: Vec<_> = (short.filter(|(group, _)| group.missing > 0))
        .map(|(group, name)| format!("{} more {name}", group.missing))
        .collect();
    if short.is_empty() {
        return "not measured, since one side reported no usage.".into();
    }
    format!("not measured yet. It needs {}.", short.join(" and "))
}
