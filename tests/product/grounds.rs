//! The evidence that is shown: the scores of changes, and `count --explain`.

use crate::common::*;

#[test]
fn each_change_says_from_whom_to_whom_with_odds_in_its_favour() {
    let (folder, truth) = (Folder::new(), reference());
    for criterion in ["elbo", "bic"] {
        let found = folder.json(&format!("changes SAMPLE --criterion {criterion}"));
        let changes = found["changes"].as_array().unwrap();
        assert_eq!(changes.len(), truth.len() - 1);
        for (change, pair) in changes.iter().zip(truth.windows(2)) {
            assert!(
                change["from"] == *pair[0].2 && change["to"] == *pair[1].2 && change["score"].as_f64() > Some(3.0),
                "{change}"
            );
        }
    }
    assert!(folder.ok("changes SAMPLE").lines().next().unwrap().ends_with("\tS1\tS2"));
    assert!(folder.json("changes SAMPLE --raw bic")["changes"][0].get("from").is_none());
}

#[test]
fn the_curve_is_above_zero_only_at_changes_and_a_false_one_gets_odds_against() {
    let mut options = whospoke::Options::default();
    options.explain = true;
    let found = whospoke::Diarizer::default().diarize_file(SAMPLE, &options).unwrap();
    let scores = &found.curve.as_ref().unwrap().scores;
    let is_near =
        |time: std::time::Duration| found.changes.iter().any(|own| own.time.abs_diff(time).as_secs_f64() < 0.7);
    assert!(scores.len() > 150 && scores.iter().all(|own| own.score < 0.0 || is_near(own.time)));
    // S2's turn from 7.5 s is cut in two, and its second half is given to S1.
    let at = std::time::Duration::from_secs_f64;
    let halves = reference().into_iter().flat_map(|(start, end, who)| match (7.0..8.0).contains(&start) {
        true => vec![(at(start)..at(11.0), who), (at(11.0)..at(end), "S1".into())],
        false => vec![(at(start)..at(end), who)],
    });
    options.turns = Some(whospoke::Timeline::from_turns(halves).unwrap());
    let judged = whospoke::Diarizer::default().diarize_file(SAMPLE, &options).unwrap().changes;
    assert!(judged[0].score > 0.0 && judged[1].time == at(11.0) && judged[1].score < 0.0, "{judged:?}");
}

#[test]
fn the_explanation_has_the_scores_behind_the_posterior_and_where_to_hear_each_pair() {
    let (folder, number) = (Folder::new(), |value: &serde_json::Value| value.as_f64().unwrap());
    let found = folder.json("count SAMPLE --explain");
    let (posterior, pairs) = (found["posterior"].as_array().unwrap(), found["pairs"].as_array().unwrap());
    let total: f64 = posterior.iter().map(|count| number(&count["score"]).exp()).sum();
    assert_eq!(Vec::from_iter(posterior.iter().take(4).map(|count| count["speakers"].clone())), [1, 2, 3, 4]);
    assert!(
        posterior.iter().all(|own| (number(&own["score"]).exp() / total - number(&own["probability"])).abs() < 1e-9)
    );
    assert!(pairs.len() == 3 && pairs.is_sorted_by_key(|pair| -number(&pair["log_ratio"])));
    // Merging the closest pair is what gives two speakers.
    assert!((number(&pairs[0]["log_ratio"]) - number(&posterior[1]["score"])).abs() < 1.5, "{found}");
    for (pair, side) in pairs.iter().flat_map(|pair| [(pair, 0), (pair, 1)]) {
        let time = number(&pair["times"][side]) + 1.0;
        assert!(reference().iter().any(|turn| (turn.0..turn.1).contains(&time) && pair["speakers"][side] == *turn.2));
    }
    assert!(folder.ok("count SAMPLE --explain").contains("to 1 for two people; hear S"));
    folder.fails("count SAMPLE --explain --format csv", 2, &["--explain", "json"]);
}

#[test]
fn a_speaker_too_many_does_not_split_someone_who_is_surely_one() {
    let found = turns(&Folder::new().ok("diarize SAMPLE --speakers 4"));
    let time = |label: &str| found.iter().filter(|turn| turn.2 == label).map(|turn| turn.1 - turn.0).sum::<f64>();
    let mut times = ["S1", "S2", "S3", "S4"].map(time);
    times.sort_by(f64::total_cmp);
    assert!(times[0] > 0.0 && times[0] < 2.5 && times[1] > 12.0, "{times:?}");
}
