//! Rendering a figure through plotters.

use super::{Colour, Figure, Mark, Panel, Point, Series};
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use std::ops::Range;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;
type Pixel = (i32, i32);

const FONT: &str = "sans-serif";
const TITLE_HEIGHT: u32 = 40;
const LEGEND_ROW: i32 = 24;

impl Colour {
    fn rgb(self) -> RGBColor {
        match self {
            Self::Blue => RGBColor(0, 114, 178),
            Self::Red => RGBColor(213, 94, 0),
            Self::Green => RGBColor(0, 158, 115),
            Self::Orange => RGBColor(230, 159, 0),
            Self::Purple => RGBColor(204, 121, 167),
            Self::Grey => RGBColor(130, 130, 130),
            Self::Black => BLACK,
        }
    }
}

impl Figure {
    pub fn svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing into a string cannot fail");
        svg + "\n"
    }

    fn draw(&self, svg: &mut String) -> Drawn {
        let (rows, width) = (self.panels.len().div_ceil(self.columns), self.columns as u32 * self.size.0);
        let (body, legend) = (rows as u32 * self.size.1, self.legend(width as i32));
        let legend_height = legend.last().map_or(0, |(_, (_, y))| y + LEGEND_ROW) as u32;
        let root = SVGBackend::with_string(svg, (width, TITLE_HEIGHT + body + legend_height)).into_drawing_area();
        root.fill(&WHITE)?;
        // XML has no way to write most control characters.
        root.draw(&Text::new(self.title.replace(char::is_control, " "), (16, 14), (FONT, 21)))?;
        let (panels, below) = root.margin(TITLE_HEIGHT, 0, 0, 0).split_vertically(body);
        for (panel, area) in self.panels.iter().zip(panels.split_evenly((rows, self.columns))) {
            panel.draw(&area)?;
        }
        for (series, (x, y)) in legend {
            let sample = match series.mark {
                Mark::Line | Mark::Dashes => vec![(x, y), (x + 24, y)],
                Mark::Rules => vec![(x + 12, y - 8), (x + 12, y + 8)],
                Mark::Area => vec![(x, y - 6), (x + 24, y - 6), (x + 24, y + 6), (x, y + 6)],
                Mark::Dots | Mark::Crosses | Mark::Rings => vec![(x + 12, y)],
            };
            series.draw(&below, sample)?;
            below.draw(&Text::new(series.name.as_str(), (x + 30, y - 5), (FONT, 16)))?;
        }
        root.present()
    }

    /// Each name once, with its place, in rows that fit `width`.
    fn legend(&self, width: i32) -> Vec<(&Series, Pixel)> {
        let (mut entries, (mut x, mut y)): (Vec<(&Series, Pixel)>, _) = (Vec::new(), (24, LEGEND_ROW / 2));
        for series in self.panels.iter().flat_map(|panel| &panel.series) {
            if !series.name.is_empty() && entries.iter().all(|(other, _)| other.name != series.name) {
                let length = 52 + 7 * series.name.chars().count() as i32;
                (x, y) = if x + length > width { (24, y + LEGEND_ROW) } else { (x, y) };
                entries.push((series, (x, y)));
                x += length;
            }
        }
        entries
    }
}

impl Panel {
    fn draw(&self, area: &Area) -> Drawn {
        let points = |rules: bool| {
            self.series
                .iter()
                .filter(move |series| rules || series.mark != Mark::Rules)
                .flat_map(|series| &series.points)
        };
        let (x, y) =
            (self.x.scale(points(true).map(|point| point.0)), self.y.scale(points(false).map(|point| point.1)));
        let (across, up) = (x.range.clone(), y.range.clone());
        let mut chart = ChartBuilder::on(area);
        chart.caption(&self.title, (FONT, 17)).margin(10).margin_right(20).x_label_area_size(40).y_label_area_size(66);
        let mut chart = chart.build_cartesian_2d(x, y)?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(&self.x.label).y_desc(&self.y.label).label_style((FONT, 14)).axis_desc_style((FONT, 15));
        mesh.x_labels(area.dim_in_pixel().0 as usize / 50)
            .y_labels(7)
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .draw()?;

        let (left, top) = area.get_base_pixel();
        for series in &self.series {
            let places: Vec<Point> = series.points.iter().map(|&(x, y)| (self.x.place(x), self.y.place(y))).collect();
            let paths = match series.mark {
                Mark::Line | Mark::Dashes => clipped(&places, &up),
                Mark::Rules => places
                    .iter()
                    .filter(|(x, _)| across.contains(x))
                    .map(|&(x, _)| vec![(x, up.start), (x, up.end)])
                    .collect(),
                Mark::Area => vec![
                    places.iter().filter(|(_, y)| !y.is_nan()).map(|&(x, y)| (x, y.clamp(up.start, up.end))).collect(),
                ],
                Mark::Dots | Mark::Crosses | Mark::Rings => {
                    vec![places.into_iter().filter(|(x, y)| across.contains(x) && up.contains(y)).collect()]
                }
            };
            for path in paths {
                let mut pixels: Vec<Pixel> =
                    path.iter().map(|point| chart.backend_coord(point)).map(|(x, y)| (x - left, y - top)).collect();
                pixels.dedup();
                series.draw(area, pixels)?;
            }
        }
        Ok(())
    }
}

impl Series {
    fn draw(&self, area: &Area, pixels: Vec<Pixel>) -> Drawn {
        let colour = self.colour.rgb();
        match self.mark {
            Mark::Line => area.draw(&PathElement::new(pixels, colour.stroke_width(2))),
            Mark::Rules => area.draw(&PathElement::new(pixels, colour.stroke_width(1))),
            Mark::Dashes => area.draw(&DashedPathElement::new(pixels, 6, 4, colour.stroke_width(2))),
            Mark::Area => area.draw(&Polygon::new(pixels, colour.mix(0.2))),
            Mark::Dots => {
                pixels.into_iter().try_for_each(|pixel| area.draw(&Circle::new(pixel, 3, colour.mix(0.8).filled())))
            }
            Mark::Crosses => pixels.into_iter().try_for_each(|pixel| area.draw(&Cross::new(pixel, 3, colour.mix(0.9)))),
            Mark::Rings => {
                pixels.into_iter().try_for_each(|pixel| area.draw(&Circle::new(pixel, 7, colour.stroke_width(2))))
            }
        }
    }
}

/// The parts of a line whose y lies in `range`. plotters would draw the rest along the frame.
fn clipped(line: &[Point], range: &Range<f64>) -> Vec<Vec<Point>> {
    let mut parts: Vec<Vec<Point>> = Vec::new();
    for pair in line.windows(2).filter(|pair| pair.iter().all(|(x, y)| x.is_finite() && y.is_finite())) {
        let [(x0, y0), (x1, y1)] = [pair[0], pair[1]];
        if y0.max(y1) < range.start || y0.min(y1) > range.end {
            continue;
        }
        let [start, end] = [pair[0], pair[1]].map(|(x, y)| match y.clamp(range.start, range.end) {
            edge if edge == y => (x, y),
            edge => (x0 + (x1 - x0) * (edge - y0) / (y1 - y0), edge),
        });
        match parts.last_mut() {
            Some(part) if part.last() == Some(&start) => part.push(end),
            _ => parts.push(vec![start, end]),
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_line_is_cut_where_it_leaves_the_frame_or_is_undefined() {
        let line =
            [(0.0, 0.0), (1.0, 2.0), (2.0, 3.0), (3.0, -1.0), (4.0, f64::NAN), (5.0, 0.5), (6.0, 0.5), (7.0, 0.0)];
        let parts = [vec![(0.0, 0.0), (0.5, 1.0)], vec![(2.5, 1.0), (2.75, 0.0)], line[5..].to_vec()];
        assert_eq!(super::clipped(&line, &(0.0..1.0)), parts);
    }
}
