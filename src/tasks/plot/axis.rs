//! An axis: its range and its ticks.

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Ticks {
    Linear,
    Whole,
    Logarithmic,
}

#[derive(Debug, Clone)]
pub struct Axis {
    pub(super) label: String,
    ticks: Ticks,
    limits: Option<[f64; 2]>,
}

impl Axis {
    pub fn linear(label: &str) -> Self {
        Self { label: label.into(), ticks: Ticks::Linear, limits: None }
    }

    pub fn whole(label: &str) -> Self {
        Self { ticks: Ticks::Whole, ..Self::linear(label) }
    }

    pub fn log(label: &str) -> Self {
        Self { ticks: Ticks::Logarithmic, ..Self::linear(label) }
    }

    /// Shows this range, in place of one that holds all the points.
    pub fn within(self, low: f64, high: f64) -> Self {
        Self { limits: Some([low, high]), ..self }
    }

    /// Where a value lies along the axis.
    pub(super) fn place(&self, value: f64) -> f64 {
        if self.ticks == Ticks::Logarithmic { value.log10() } else { value }
    }

    pub(super) fn scale(&self, values: impl Iterator<Item = f64>) -> Scale {
        let (values, margin): (Vec<f64>, f64) =
            self.limits.map_or_else(|| (values.collect(), 0.05), |limits| (limits.into(), 0.0));
        let places = values.iter().map(|&value| self.place(value)).filter(|place| place.is_finite());
        let (low, high) = (places.clone().reduce(f64::min).unwrap_or(0.0), places.reduce(f64::max).unwrap_or(1.0));
        let margin =
            if high - low > 1e-9 * low.abs().max(1e-90) { margin * (high - low) } else { 0.5 * low.abs().max(1.0) };
        Scale { range: low - margin..high + margin, ticks: self.ticks }
    }
}

pub(super) struct Scale {
    pub range: Range<f64>,
    ticks: Ticks,
}

impl Ranged for Scale {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(value, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let (most, Range { start, end }) = (hint.max_num_points(), self.range());
        if most == 0 {
            return Vec::new();
        }
        let within = |place: &f64| (start..=end).contains(place);
        match self.ticks {
            Ticks::Logarithmic if end - start < 0.5 => {
                round_numbers(10f64.powf(start), 10f64.powf(end), most, 0.0).map(f64::log10).collect()
            }
            Ticks::Logarithmic if end - start < 2.5 => {
                let steps: &[f64] = if end - start < 1.0 { &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0] } else { &[1.0, 2.0, 5.0] };
                (0..4)
                    .flat_map(|decade| steps.iter().map(move |step| start.floor() + f64::from(decade) + step.log10()))
                    .filter(within)
                    .collect()
            }
            Ticks::Linear => round_numbers(start, end, most, 0.0).collect(),
            Ticks::Whole | Ticks::Logarithmic => round_numbers(start, end, most, 1.0).collect(),
        }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

/// At most `most` multiples of 1, 2 or 5 times a power of ten, at least `least_step` apart.
fn round_numbers(start: f64, end: f64, most: usize, least_step: f64) -> impl Iterator<Item = f64> {
    let rough = ((end - start) / most as f64).max(least_step);
    let decade = 10f64.powf(rough.log10().floor());
    let step =
        [1.0, 2.0, 5.0].map(|step| step * decade).into_iter().find(|&step| step >= rough).unwrap_or(10.0 * decade);
    (0..=most).map(move |i| ((start / step).ceil() + i as f64) * step).filter(move |&value| value <= end)
}

impl ValueFormatter<f64> for Scale {
    fn format_ext(&self, place: &f64) -> String {
        let value = if self.ticks == Ticks::Logarithmic { 10f64.powf(*place) } else { *place };
        // Rounded through text, so that 0.30000000000000004 is 0.3.
        let value: f64 = format!("{value:.11e}").parse().unwrap_or(value);
        if value == 0.0 || (1e-3..1e6).contains(&value.abs()) {
            format!("{}", value + 0.0)
        } else {
            format!("{value:e}")
        }
    }
}
