//! A label for each block, and the turns that those make.

use super::Run;

/// Each stretch of one label.
pub fn runs(labels: &[usize]) -> impl Iterator<Item = (usize, Run)> {
    labels.chunk_by(|a, b| a == b).scan(0, |end, run| {
        *end += run.len();
        Some((run[0], *end - run.len()..*end))
    })
}

pub fn speaker_count(labels: &[usize]) -> usize {
    labels.iter().max().map_or(0, |last| last + 1)
}

/// The turns of each speaker.
pub fn turns_of(labels: &[usize]) -> Vec<Vec<Run>> {
    let mut turns = vec![Vec::new(); speaker_count(labels)];
    runs(labels).for_each(|(label, run)| turns[label].push(run));
    turns
}

/// Numbers the speakers by first appearance, with no gaps.
pub fn renumbered(mut labels: Vec<usize>) -> Vec<usize> {
    let (mut numbers, mut next) = (vec![None; speaker_count(&labels)], 0);
    for label in &mut labels {
        *label = *numbers[*label].get_or_insert(next);
        next = next.max(*label + 1);
    }
    labels
}

/// The labels for speakers whose turns cover all blocks.
pub fn labels_of(speakers: &[Vec<Run>]) -> Vec<usize> {
    let mut labels = vec![0; speakers.iter().flatten().map(Run::len).sum()];
    for (label, turns) in speakers.iter().enumerate() {
        turns.iter().for_each(|turn| labels[turn.clone()].fill(label));
    }
    renumbered(labels)
}

/// Joins the groups of turns that have the same label.
pub fn joined(groups: &[Vec<Run>], labels: &[usize]) -> Vec<Vec<Run>> {
    let mut joined = vec![Vec::new(); speaker_count(labels)];
    groups.iter().zip(labels).for_each(|(group, &label)| joined[label].extend_from_slice(group));
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_and_turns_convert_both_ways() {
        let labels = renumbered(vec![4, 4, 1, 4, 7, 7]);
        assert_eq!(labels, [0, 0, 1, 0, 2, 2]);
        assert_eq!(turns_of(&labels), [vec![0..2, 3..4], vec![2..3], vec![4..6]]);
        assert_eq!(labels_of(&turns_of(&labels)), labels);
        assert_eq!(labels_of(&joined(&turns_of(&labels), &[1, 0, 1])), [0, 0, 1, 0, 0, 0]);
    }
}
