//! Praat's TextGrid in its long form, with a tier for each speaker.

use super::{seconds, speaker_name};
use crate::annotation::Timeline;
use std::time::Duration;

pub fn turns(duration: Duration, timeline: &Timeline) -> String {
    // Praat opens no grid without a length or without a tier.
    let (end, tiers) = (duration.max(Duration::from_millis(1)), timeline.speakers().max(1));
    let mut grid = format!(
        "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\nxmin = 0\nxmax = {}\ntiers? <exists>\nsize = {tiers}\nitem []:\n",
        seconds(end)
    );
    for speaker in 0..tiers {
        // A tier has no gaps, so the time between turns is empty intervals.
        let (name, mut intervals, mut now) = (speaker_name(speaker), Vec::new(), Duration::ZERO);
        for turn in timeline.turns_of(speaker) {
            intervals.extend([(now..turn.start, ""), (turn.start..turn.end, &*name)]);
            now = turn.end;
        }
        intervals.push((now..end, ""));
        intervals.retain(|(span, _)| !span.is_empty());
        grid += &format!(
            "    item [{}]:\n        class = \"IntervalTier\"\n        name = \"{name}\"\n        xmin = 0\n        xmax = {}\n        intervals: size = {}\n",
            speaker + 1,
            seconds(end),
            intervals.len()
        );
        for ((span, text), number) in intervals.iter().zip(1..) {
            grid += &format!(
                "        intervals [{number}]:\n            xmin = {}\n            xmax = {}\n            text = \"{text}\"\n",
                seconds(span.start),
                seconds(span.end)
            );
        }
    }
    grid
}
