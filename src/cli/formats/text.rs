//! Lines for people, and for `cut` and `grep`.

use crate::annotation::formats::seconds;
use crate::{Change, Comparison, Diarization};

/// Counts that would print as 0.00 are left out.
const LEAST_SHOWN: f64 = 0.005;
/// Under this, the best count is a guess.
const SURE: f64 = 0.6;

/// For instance `talk: 3 speakers (0.81); 4 (0.15); 2 (0.04)`.
pub fn count(id: &str, found: &Diarization) -> String {
    let speakers = found.timeline.speakers();
    let mut counts: Vec<_> =
        found.posterior.iter().filter(|count| count.speakers == speakers || count.probability >= LEAST_SHOWN).collect();
    counts.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let noun = |rank: usize| match (rank, speakers) {
        (0, 1) => " speaker",
        (0, _) => " speakers",
        _ => "",
    };
    let listed: Vec<String> = counts
        .iter()
        .enumerate()
        .map(|(rank, count)| format!("{}{} ({:.2})", count.speakers, noun(rank), count.probability))
        .collect();
    let doubt = if counts.iter().all(|count| count.probability < SURE) {
        "; uncertain: give --speakers if you know"
    } else {
        ""
    };
    format!("{id}: {}{doubt}\n", listed.join("; "))
}

pub fn comparison(&Comparison { log_ratio, probability }: &Comparison) -> String {
    let verdict = match probability {
        0.8.. => "probably the same person",
        ..0.2 => "probably different people",
        _ => "cannot tell",
    };
    format!("{verdict} (probability of one person {probability:.2}, log ratio {log_ratio:+.1})\n")
}

pub fn changes(id: &str, changes: &[Change]) -> String {
    changes.iter().map(|change| format!("{id}\t{}\t{:.2}\n", seconds(change.time), change.score)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Count;
    use crate::speakers::turns::assemble;
    use std::time::Duration;

    fn line(speakers: usize, posterior: &[(usize, f64)]) -> String {
        let timeline =
            assemble((0..speakers).map(|speaker| (speaker..speaker + 1, speaker)).collect(), Duration::from_secs(1));
        let posterior = posterior.iter().map(|&(speakers, probability)| Count { speakers, probability }).collect();
        count("talk", &Diarization { timeline, posterior, ..Diarization::silence(Duration::ZERO) })
    }

    #[test]
    fn counts_are_listed_by_probability_and_doubt_is_said() {
        assert_eq!(
            line(3, &[(2, 0.04), (3, 0.809), (4, 0.15), (5, 0.001)]),
            "talk: 3 speakers (0.81); 4 (0.15); 2 (0.04)\n"
        );
        assert_eq!(
            line(1, &[(1, 0.55), (2, 0.45)]),
            "talk: 1 speaker (0.55); 2 (0.45); uncertain: give --speakers if you know\n"
        );
        assert_eq!(line(0, &[(0, 1.0)]), "talk: 0 speakers (1.00)\n");
    }
}
