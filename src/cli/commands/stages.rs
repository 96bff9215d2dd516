//! `whospoke stages`, which is hidden and serves `make bench`: the seconds of each stage on one thread.

use crate::batch::Batch;
use crate::failure::Outcome;
use crate::options::{Method, Options};
use crate::running::Running;
use crate::sink::print;
use clap::Args;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tracing::{Subscriber, span::Id};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::LookupSpan;

#[derive(Args)]
pub struct Arguments {
    input: PathBuf,
    #[command(flatten)]
    method: Method,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let options = Options::of_one(std::slice::from_ref(&self.input), &Running::on_one_thread(), &self.method)?;
        let (batch, diarizer, totals) = (Batch::new(&options)?, self.method.diarizer()?, Totals::default());
        tracing::subscriber::with_default(tracing_subscriber::registry().with(totals.clone()), || {
            batch.list(None, false, "", |decoded| decoded.diarize(&diarizer).map(|_| String::new()))
        })?;
        let line = |(stage, time): &(&str, Duration)| format!("{stage}\t{:.4}\n", time.as_secs_f64());
        print(&totals.0.lock().expect("no holder panics").iter().map(line).collect::<String>())
    }
}

/// The time inside the spans of each name, in order of their first end. The stages' spans do not nest.
#[derive(Clone, Default)]
struct Totals(Arc<Mutex<Vec<(&'static str, Duration)>>>);

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Totals {
    fn on_enter(&self, id: &Id, context: Context<S>) {
        context.span(id).map(|span| span.extensions_mut().replace(Instant::now()));
    }

    fn on_exit(&self, id: &Id, context: Context<S>) {
        let Some(span) = context.span(id) else { return };
        let spent = span.extensions().get::<Instant>().map_or(Duration::ZERO, Instant::elapsed);
        let mut totals = self.0.lock().expect("no holder panics");
        match totals.iter_mut().find(|(stage, _)| *stage == span.name()) {
            Some((_, total)) => *total += spent,
            None => totals.push((span.name(), spent)),
        }
    }
}
