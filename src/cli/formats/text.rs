//! Lines for people, and for `cut` and `grep`.

use whospoke::annotation::text::seconds;
use whospoke::{Change, Comparison, Diarization};

/// Counts that would print as 0.00 are left out.
const LEAST_SHOWN: f64 = 0.005;
/// Under this, the best count is a guess.
const SURE: f64 = 0.6;

/// For instance `talk: 3 speakers (0.81); 4 (0.15); 2 (0.04)`.
pub fn count(id: &str, found: &Diarization) -> String {
    let posterior = found.posterior.iter().map(|count| (count.speakers, count.probability));
    ranked(id, found.timeline.speakers(), posterior.collect())
}

fn ranked(id: &str, speakers: usize, mut counts: Vec<(usize, f64)>) -> String {
    counts.retain(|&(count, probability)| count == speakers || probability >= LEAST_SHOWN);
    counts.sort_by(|a, b| b.1.total_cmp(&a.1));
    let noun = |rank: usize| match (rank, speakers) {
        (0, 1) => " speaker",
        (0, _) => " speakers",
        _ => "",
    };
    let listed: Vec<String> = counts
        .iter()
        .enumerate()
        .map(|(rank, (count, probability))| format!("{count}{} ({probability:.2})", noun(rank)))
        .collect();
    let doubt = if counts.iter().all(|&(_, probability)| probability < SURE) {
        "; uncertain: give --speakers if you know"
    } else {
        ""
    };
    format!("{id}: {}{doubt}\n", listed.join("; "))
}

pub fn comparison(&Comparison { log_ratio, probability, .. }: &Comparison) -> String {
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

    fn line(speakers: usize, posterior: &[(usize, f64)]) -> String {
        ranked("talk", speakers, posterior.to_vec())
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
