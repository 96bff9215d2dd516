//! The library's `Listener`.

use crate::Result;
use crate::options::{Choices, span, told};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use whospoke::{ListenOptions, LiveTurn};

#[wasm_bindgen]
pub struct Listener(whospoke::Listener);

#[wasm_bindgen]
impl Listener {
    #[wasm_bindgen(constructor)]
    pub fn new(choices: &str) -> Result<Self> {
        let (choices, mut options) = (Choices::parse(choices)?, ListenOptions::default());
        (options.names, options.delay) =
            (choices.names()?, choices.delay.map_or(options.delay, |delay| span(0.0, delay).end));
        choices.diarizer()?.listen(choices.sample_rate, &options).map(Self).map_err(told)
    }

    pub fn push(&mut self, samples: &[f32]) -> Result<String> {
        self.0.push(samples).map(decided).map_err(told)
    }

    pub fn finish(self) -> String {
        decided(self.0.finish())
    }
}

fn decided(turns: Vec<LiveTurn>) -> String {
    let seconds = |time: std::time::Duration| time.as_millis() as f64 / 1000.0;
    let turn = |own: LiveTurn| json!({"start": seconds(own.start), "end": seconds(own.end), "speaker": own.speaker, "at": seconds(own.at)});
    turns.into_iter().map(turn).collect::<Value>().to_string()
}
