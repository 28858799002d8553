//! Prices a conversation's responses without loading the table of prices at each event.

use economizer::Turn;
use economizer_prices::{OwnPrices, Response, Tariffs};
use serde::{Deserialize, Serialize};

use super::record::Billed;
use crate::settings::Settings;

/// What a conversation knows of its prices.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Billing {
    /// The model and the service tier in use, for responses that do not name their own.
    pub model: Option<String>,
    pub tier: Option<String>,
    tariffs: Tariffs,
    /// Read when this event first needs them.
    #[serde(skip)]
    own: Option<OwnPrices>,
}

impl Billing {
    pub fn price(&mut self, Billed { turn, model, tier, speed }: Billed) -> Turn {
        let response = Response {
            model: model.as_deref().or(self.model.as_deref()).unwrap_or_default(),
            tier: tier.as_deref().or(self.tier.as_deref()),
            speed: speed.as_deref(),
            at: turn.at,
            prompt: turn.usage.prompt(),
        };
        // Settings that cannot be read are reported when a run begins, and when it is learned.
        let own = self.own.get_or_insert_with(|| Settings::of_user().unwrap_or_default().prices);
        let prices = own.quote_from(self.tariffs.of(&response), &response).prices;
        Turn { prices: Some(prices), ..turn }
    }
}
