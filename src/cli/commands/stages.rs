//! `whospoke stages`, which is hidden and serves `make bench`: the seconds of each stage on one thread.

use crate::cli::failure::Outcome;
use crate::cli::options::{Method, Naming, Running};
use crate::cli::sink::print;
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
        let (batch, console) =
            self.method.batch(&[self.input], None, (&Running::on_one_thread(), &Naming::default()))?;
        let totals = Totals::default();
        tracing::subscriber::with_default(tracing_subscriber::registry().with(totals.clone()), || {
            batch.diarize(None, None, &console, |_, _| Ok(()))
        })?;
        let line = |(stage, time): &(&str, Duration)| format!("{stage}\t{:.4}\n", time.as_secs_f64());
        print(&totals.0.lock().expect("no holder panics").iter().map(line).collect::<String>())?;
        console.outcome()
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
