//! What a run says when it is done.

use crate::Timeline;
use crate::annotation::text::minutes;
use crate::tasks::Tally;
use console::{Alignment, Color, measure_text_width, pad_str, style};
use indicatif::HumanDuration;
use std::time::Duration;

/// From silent to talking all through a cell.
const LEVELS: [char; 5] = ['·', '▂', '▄', '▆', '█'];
const COLOURS: [Color; 6] = [Color::Blue, Color::Yellow, Color::Green, Color::Magenta, Color::Cyan, Color::Red];
/// The columns before the timeline besides the name, and the most that the timeline takes.
const MARGIN: usize = 18;
const MOST_CELLS: usize = 60;

/// Names as a column on a terminal.
pub fn padded<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let names: Vec<String> = names.map(|name| name.replace(char::is_control, "?")).collect();
    let width = names.iter().map(|name| measure_text_width(name)).fold(4, usize::max);
    names.iter().map(|name| pad_str(name, width, Alignment::Left, None).into()).collect()
}

/// A line for each speaker that fits in `columns`.
pub fn lanes(timeline: &Timeline, duration: Duration, columns: usize) -> String {
    let names = padded(timeline.labels().iter().map(String::as_str));
    let cells = columns
        .saturating_sub(MARGIN + names.first().map_or(0, |name| measure_text_width(name)))
        .min(MOST_CELLS) as u32;
    let all: Duration = timeline.turns().iter().map(|turn| turn.duration()).sum();
    let line = |speaker: usize| {
        let cell = |index: u32| {
            let (start, end) = (duration * index / cells, duration * (index + 1) / cells);
            let heard = timeline.turns_of(speaker).map(|turn| turn.end.min(end).saturating_sub(turn.start.max(start)));
            LEVELS[((4.0 * heard.sum::<Duration>().div_duration_f64(end - start)).ceil() as usize).min(4)]
        };
        let (time, strip) = (timeline.talk_time(speaker), (0..cells).map(cell).collect::<String>());
        let (share, strip) = (100.0 * time.div_duration_f64(all), style(strip).fg(COLOURS[speaker % COLOURS.len()]));
        format!("  {}{:>8} {share:3.0}%  {}\n", names[speaker], minutes(time), strip.for_stderr())
    };
    (0..timeline.speakers()).map(line).collect()
}

pub fn speed(audio: Duration, spent: Duration) -> String {
    format!(
        "{} of audio in {:.2} s, {:.0}× real time\n",
        minutes(audio),
        spent.as_secs_f64(),
        audio.div_duration_f64(spent)
    )
}

pub fn batch(Tally { done, skipped, failed, passed_over, audio, .. }: Tally, spent: Duration) -> String {
    let others = match passed_over {
        0 => String::new(),
        1 => "; 1 file skipped for its extension".into(),
        files => format!("; {files} files skipped for their extension"),
    };
    let (audio, spent) = (HumanDuration(audio), spent.as_secs_f64());
    format!("{done} done, {skipped} skipped as finished, {failed} failed; {audio} of audio in {spent:.1} s{others}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_speaker_has_talk_time_and_a_timeline() {
        let at = Duration::from_secs;
        let timeline = Timeline::from_turns([(at(0)..at(45), "S1"), (at(45)..at(60), "S2")]).unwrap();
        assert_eq!(
            console::strip_ansi_codes(&lanes(&timeline, at(80), 30)),
            "  S1      0:45  75%  ████▄···\n  S2      0:15  25%  ····▄█··\n"
        );
        assert_eq!(
            speed(Duration::from_secs(3725), Duration::from_secs(2)),
            "1:02:05 of audio in 2.00 s, 1862× real time\n"
        );
    }
}
