//! Puts each packet's sound where a player would: a gap becomes silence, and an overlap is dropped.

use super::time::{MILLISECOND, Nanos, SECOND, seconds};
use crate::Warning;

/// Timestamps are rounded, and a browser's jitter. Sound that is no further than this from its time is left whole.
const TOLERANCE: Nanos = 50 * MILLISECOND;
/// A longer step back is no overlap, but a clock that starts again.
const RESTART: Nanos = 500 * MILLISECOND;
/// All gaps together may last this long, plus a multiple of the sound. A wrong timestamp would otherwise fill the memory.
const MOST_SILENCE: Nanos = 3600 * SECOND;
const SILENCE_PER_SOUND: Nanos = 100;
/// A sound card's drift is far less than one part in this many. Timestamps that would drop more are wrong.
const SOUND_PER_OVERLAP: Nanos = 20;

#[derive(Default)]
pub struct Clock {
    sound: Nanos,
    silence: Nanos,
    dropped: Nanos,
    /// The time at which the timestamps are 0.
    zero: Nanos,
    last_stamp: Option<Nanos>,
    keeps_overlaps: bool,
    /// About the first timestamp that was not followed.
    pub warning: Option<Warning>,
}

impl Clock {
    /// The end of all that has been placed.
    pub fn now(&self) -> Nanos {
        self.sound + self.silence
    }

    /// The timestamp of a packet that would follow with no gap.
    pub fn stamp(&self) -> Nanos {
        self.now() - self.zero
    }

    /// The timestamps of a file that is joined on count from here.
    pub fn restart(&mut self) {
        (self.zero, self.last_stamp) = (self.now(), None);
    }

    /// Places a sound of this `length`. Gives the silence that goes before it, or, if negative, what it loses at its front.
    pub fn place(&mut self, stamp: Option<Nanos>, length: Nanos, follows_loss: bool) -> Nanos {
        // Packets that share a timestamp follow one another.
        let stamp = stamp.filter(|&stamp| Some(stamp) != self.last_stamp);
        let shift = stamp.map_or(0, |stamp| self.shift_to(stamp, follows_loss)).max(-length);
        self.silence += shift.max(0);
        self.dropped -= shift.min(0);
        self.sound += length + shift.min(0);
        shift
    }

    fn shift_to(&mut self, stamp: Nanos, follows_loss: bool) -> Nanos {
        let (shift, last) = (stamp - self.stamp(), self.last_stamp.replace(stamp));
        let is_exact = last.is_none() || (follows_loss && shift > 0);
        let fault = if !is_exact && shift.abs() <= TOLERANCE {
            return 0;
        } else if self.silence + shift > MOST_SILENCE + SILENCE_PER_SOUND * self.sound {
            format!("jump ahead by {:.0} s", seconds(shift))
        } else if shift >= 0 {
            return shift;
        } else if last.is_some_and(|last| stamp < last - RESTART) {
            format!("go back by {:.2} s", seconds(-shift))
        } else if self.keeps_overlaps || self.dropped > RESTART + self.sound / SOUND_PER_OVERLAP {
            self.keeps_overlaps = true;
            "run slower than its sound".into()
        } else {
            return shift;
        };
        self.zero -= shift;
        let time = seconds(self.now());
        self.warning.get_or_insert_with(|| {
            Warning::content(format!(
                "its timestamps {fault} at {time:.2} s, and it was read straight on, so a player may show other times"
            ))
        });
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The shifts of packets of 100 ms with these timestamps, in milliseconds, and the warning.
    fn shifts(stamps: &[Nanos]) -> (Vec<Nanos>, String) {
        let mut clock = Clock::default();
        let shifts =
            stamps.iter().map(|stamp| clock.place(Some(stamp * MILLISECOND), 100 * MILLISECOND, false) / MILLISECOND);
        (shifts.collect(), clock.warning.map_or(String::new(), |warning| warning.to_string()))
    }

    #[test]
    fn a_late_start_and_a_gap_are_filled_but_jitter_is_not() {
        assert_eq!(shifts(&[7, 130, 190, 5307, 5307, 5507]), (vec![7, 0, 0, 5000, 0, 0], String::new()));
    }

    #[test]
    fn an_overlap_is_dropped() {
        assert_eq!(shifts(&[0, 100, 200, 120, 220, 320]), (vec![0, 0, 0, -100, -80, 0], String::new()));
    }

    #[test]
    fn timestamps_that_start_again_or_leap_lose_no_sound() {
        let (back, warning) = shifts(&[0, 9000, 0, 100, 1200]);
        assert!(back == [0, 8900, 0, 0, 1000] && warning.contains("go back by 9.10 s at 9.10 s"), "{warning}");
        let (ahead, warning) = shifts(&[0, 90_000_100, 90_000_200]);
        assert!(ahead == [0; 3] && warning.contains("jump ahead by 90000 s at 0.10 s"), "{warning}");
    }

    #[test]
    fn timestamps_in_the_wrong_unit_are_given_up() {
        let (shifts, warning) = shifts(&(0..1000).map(|index| index * 33).collect::<Vec<_>>());
        assert!(shifts.iter().sum::<Nanos>() > -700 && warning.contains("slower"), "{warning}");
    }
}
