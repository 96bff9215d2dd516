//! Figures as SVG: panels with labelled axes, over one legend.

mod axis;
mod changes;
mod draw;

pub use axis::Axis;
pub use changes::change_curve;

/// Okabe and Ito's palette, which colour-blind readers can tell apart.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Colour {
    Blue,
    Red,
    Green,
    Orange,
    Purple,
    Grey,
    Black,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mark {
    /// Broken wherever a point is not finite.
    Line,
    Dashes,
    Dots,
    Crosses,
    /// Around a choice.
    Rings,
    /// The polygon through the points, lightly filled.
    Area,
    /// A vertical line at each point's x.
    Rules,
}

pub type Point = (f64, f64);

struct Series {
    /// Series without a name stay out of the legend.
    name: String,
    mark: Mark,
    colour: Colour,
    points: Vec<Point>,
}

pub struct Panel {
    title: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
}

impl Panel {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, series: Vec::new() }
    }

    pub fn with(mut self, name: &str, mark: Mark, colour: Colour, points: impl IntoIterator<Item = Point>) -> Self {
        let points: Vec<Point> = points.into_iter().collect();
        if !points.is_empty() {
            self.series.push(Series { name: name.into(), mark, colour, points });
        }
        self
    }

    /// The area between the lows and the highs of `(x, low, high)`.
    pub fn with_band(self, name: &str, colour: Colour, band: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let (lows, highs): (Vec<Point>, Vec<Point>) =
            band.into_iter().map(|(x, low, high)| ((x, low), (x, high))).unzip();
        self.with(name, Mark::Area, colour, lows.into_iter().chain(highs.into_iter().rev()))
    }
}

pub struct Figure {
    pub title: String,
    pub columns: usize,
    /// Of one panel, in pixels.
    pub size: (u32, u32),
    pub panels: Vec<Panel>,
}

/// `count` evenly spaced numbers, both ends included.
pub fn spaced(low: f64, high: f64, count: usize) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |i| low + (high - low) * (i as f64 / (count - 1) as f64))
}
