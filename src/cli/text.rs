//! Lines for people, and for `cut` and `grep`.

use super::summary::padded;
use crate::annotation::text::{minutes, seconds};
use crate::annotation::{Statistics, Talk};
use crate::{Change, Comparison, Count, Diarization, Pair};

/// Counts that would print as 0.00 are left out.
const LEAST_SHOWN: f64 = 0.005;
/// Under this, the best count is a guess.
const SURE: f64 = 0.6;
const SHOWN_PAIRS: usize = 5;

/// For instance `talk: 3 speakers (0.81); 4 (0.15); 2 (0.04)`.
pub fn count(id: &str, found: &Diarization) -> String {
    let posterior = found.posterior.iter().map(|count| (count.speakers, count.probability));
    ranked(id, found.timeline.speakers(), posterior.collect())
}

pub fn is_unsure(found: &Diarization) -> bool {
    found.posterior.iter().all(|count| count.probability < SURE)
}

/// The same, with the score of each count and the closest pairs.
pub fn explained_count(id: &str, found: &Diarization) -> String {
    let row = |own: &Count| format!("{:10}{:9.2}{:13.4}\n", own.speakers, found.score(own), own.probability);
    let pair = |Pair { speakers, log_ratio, times, .. }: &Pair| {
        let ([a, b], [at_a, at_b]) =
            (speakers.each_ref().map(|own| own.replace(char::is_control, "?")), times.map(minutes));
        let (odds, likelier) = (log_ratio.abs().exp(), if *log_ratio < 0.0 { "two people" } else { "one person" });
        let odds = if odds < 1e4 { format!("{odds:.*}", usize::from(odds < 10.0)) } else { "over 10,000".into() };
        format!("  {a} and {b}: {odds} to 1 for {likelier}; hear {a} at {at_a} and {b} at {at_b}\n")
    };
    let (rows, pairs) = (found.posterior.iter().map(row), found.pairs.iter().take(SHOWN_PAIRS).map(pair));
    count(id, found) + "  speakers    score  probability\n" + &rows.chain(pairs).collect::<String>()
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

pub fn changes(id: &str, found: &Diarization) -> String {
    let line = |(change, speakers): (&Change, Option<[&str; 2]>)| {
        let speakers =
            speakers.into_iter().flatten().map(|label| format!("\t{}", label.replace(char::is_control, " ")));
        format!("{id}\t{}\t{:.2}{}\n", seconds(change.time), change.score, speakers.collect::<String>())
    };
    found.handovers().map(line).collect()
}

pub fn statistics(id: &str, figures: &Statistics) -> String {
    let (speech, overlap, pauses) = (minutes(figures.speech), figures.overlap.as_secs_f64(), figures.pauses.len());
    let mean = figures.pause_time().checked_div(pauses as u32);
    let mean = mean.map_or(String::new(), |mean| format!(", {:.2} s on average", mean.as_secs_f64()));
    let names = padded(["speaker"].into_iter().chain(figures.talk.iter().map(|talk| &*talk.speaker)));
    let row = |(talk, name): (&Talk, &String)| {
        let (time, share, longest) = (minutes(talk.time), 100.0 * talk.share, talk.longest.as_secs_f64());
        let interruptions = figures.interruptions(talk).map_or("-".into(), |count| count.to_string());
        format!("  {name}{time:>9}{share:6.0}%{:7}{longest:8.1} s{interruptions:>15}\n", talk.turns)
    };
    format!(
        "{id}: {speech} of speech; {overlap:.1} s of overlap; pauses between speakers: {pauses}{mean}\n  \
         {}     time  share  turns   longest  interruptions\n{}",
        names[0],
        figures.talk.iter().zip(&names[1..]).map(row).collect::<String>()
    )
}

/// Of each person's [`appearances`](crate::tasks::appearances).
pub fn people(all: &[Vec<(&str, Talk)>]) -> String {
    let names = padded(["speaker"].into_iter().chain(all.iter().map(|own| own[0].1.speaker.as_str())));
    let line = |(own, name): (&Vec<(&str, Talk)>, &String)| {
        format!("{name}{:12}{:>10}\n", own.len(), minutes(own.iter().map(|(_, talk)| talk.time).sum()))
    };
    format!("{}  recordings      time\n{}", names[0], all.iter().zip(&names[1..]).map(line).collect::<String>())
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
