//! The demos, through the binary.

use crate::common::*;

#[test]
fn each_criterion_selects_its_highest_score() {
    let study = Folder::new().json("demo polynomial");
    let models = study["models"].as_array().unwrap();
    assert_eq!(
        models.iter().map(|model| model["weights"].as_array().unwrap().len()).collect::<Vec<_>>(),
        (1..=10).collect::<Vec<_>>()
    );
    for criterion in ["bic", "evidence", "elbo"] {
        let score = |degree: usize| models[degree]["scores"][criterion].as_f64().unwrap();
        let selected = study["selected"][criterion].as_u64().unwrap() as usize;
        assert!(selected >= 3 && (0..10).all(|degree| score(degree) <= score(selected)), "{criterion}");
    }
    assert!(
        models
            .iter()
            .all(|model| model["scores"]["elbo"].as_f64().unwrap() < model["scores"]["evidence"].as_f64().unwrap())
    );
}

fn numbers(list: &serde_json::Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

#[test]
fn without_flags_it_shows_the_textbooks_picture() {
    let folder = Folder::new();
    let (study, table) = (folder.json("demo polynomial"), folder.ok("demo polynomial"));
    let small = &study["small_sample"];
    let (training, test) = (numbers(&small["training_risk"]), numbers(&small["true_risk"]));
    assert!(training.is_sorted_by(|a, b| a >= b) && training[9] < 1e-12, "{training:?}");
    assert!(test[0] > 2.0 * test[3] && test[9] > 2.0 * test[3], "{test:?}");
    for view in [&study["orthogonal"], &small["orthogonal"]] {
        let evidence = numbers(&view["evidence"]);
        assert!(view["selected"] == 3 && evidence[3] > evidence[9] + 2.0, "{view}");
    }
    assert!(table.contains("orthogonal basis") && table.contains("test error"), "{table}");
}

#[test]
fn the_orthogonal_evidence_of_two_points_by_hand() {
    let folder = Folder::new();
    folder.write("two.csv", "x,y\n0,1\n1,3\n");
    let study = folder.json("demo polynomial --data two.csv --max-degree 1 --alpha 1 --beta 1");
    // The rows are (1, ∓√3), so y has the covariance [[5, −2], [−2, 5]], whose determinant is 21.
    let expected = -std::f64::consts::TAU.ln() - 21f64.ln() / 2.0 - (5.0 + 2.0 * 2.0 * 3.0 + 5.0 * 9.0) / 21.0 / 2.0;
    assert!((numbers(&study["orthogonal"]["evidence"])[1] - expected).abs() < 1e-12, "{}", study["orthogonal"]);
    assert!(study["small_sample"].is_null());
}

#[test]
fn a_perfect_fit_is_undefined_and_never_wins() {
    let folder = Folder::new();
    let study = folder.json("demo polynomial --points 10");
    assert!(study["models"][9]["scores"]["bic"].is_null() && study["selected"]["bic"].as_u64().unwrap() < 9);
    assert!(folder.ok("demo polynomial --points 10").contains("undefined"));
}

#[test]
fn own_points_are_mapped_to_the_unit_interval() {
    let folder = Folder::new();
    folder.write("line.csv", "\u{feff}Growth\r\n\r\nY;X\r\n6;10\r\n5,0;20\r\n7;30\r\n10;40\r\n");
    let study = folder.json("demo polynomial --data line.csv --max-degree 4");
    let weights = &study["models"][1]["weights"];
    assert!((weights[0].as_f64().unwrap() - 4.9).abs() < 1e-9 && (weights[1].as_f64().unwrap() - 4.2).abs() < 1e-9);
    assert_eq!(study["x_range"], serde_json::json!([10.0, 40.0]));
}

#[test]
fn bad_data_are_named_and_odd_data_are_drawn() {
    let folder = Folder::new();
    folder.write("typo.csv", "x,y\n1,2\n3,4o\n");
    folder.write("upright.csv", "1,2\n1,3\n");
    folder.fails("demo polynomial --data typo.csv --plot out", 1, &["typo.csv: line 3, column 2"]);
    folder.fails("demo polynomial --data upright.csv", 1, &["upright.csv: ", "two different x"]);
    folder.fails("demo polynomial --data missing.csv", 1, &["missing.csv: "]);
    folder.fails("demo polynomial --data typo.csv --noise 1", 2, &["cannot be used with"]);
    folder.fails("demo polynomial --max-degree 16", 2, &["0 to 15"]);
    for rows in ["1,0\n2,0\n3,0\n", "1,5\n2,5\n", "0,1e90\n1e-90,-1e90\n1e90,3\n", "1,1\n1,2\n2,1\n2,3\n1,0\n"] {
        // A picture from the rows before must not pass for this one.
        let folder = Folder::new();
        folder.write("odd.csv", rows);
        assert!(folder.ok("demo polynomial --data odd.csv --plot out").contains("undefined"));
        assert!(folder.read("out/fits.svg").contains("degree 9"));
    }
}

#[test]
fn each_occam_model_wins_in_turn() {
    let study = Folder::new().json("demo occam");
    let mut winners: Vec<u64> =
        study["data_sets"].as_array().unwrap().iter().map(|set| set["selected"].as_u64().unwrap()).collect();
    winners.dedup();
    assert_eq!(winners, [1, 2, 3]);
}

#[test]
fn the_svm_stays_in_its_ball_and_under_its_bound() {
    ["demo svm", "demo svm --points 2000"].into_iter().for_each(check_svm);
}

fn check_svm(line: &str) {
    let study = Folder::new().json(line);
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    for model in study["models"].as_array().unwrap() {
        let norm = model["weights"].as_array().unwrap().iter().map(|weight| number(weight).powi(2)).sum::<f64>().sqrt();
        assert!(norm <= number(&model["radius"]) * (1.0 + 1e-6) && number(&model["duality_gap"]) <= 1e-6, "{model}");
        assert!(number(&model["lambda"]) == 1e-8 || norm >= number(&model["radius"]) * (1.0 - 1e-6), "{model}");
        assert!(number(&model["true_risk"]) < -number(&model["scores"]["srm"]), "{model}");
        assert!((number(&model["true_risk"]) - number(&model["training_risk"])).abs() < 0.05, "{model}");
    }
    assert!(["k_fold", "srm"].iter().all(|criterion| number(&study["selected"][criterion]) >= 0.5));
}

#[test]
fn every_picture_has_labelled_axes_and_a_legend() {
    let folder = Folder::new();
    for demo in ["polynomial", "svm --points 40", "occam"] {
        assert!(folder.ok(&format!("demo {demo} --plot .")).contains('*'));
    }
    let pictures = [
        ("average", ["x", "y", "average of all degrees"]),
        ("criteria", ["degree", "nats (higher wins)", "its choice"]),
        ("evidence", ["degree", "log evidence (nats)", "its choice"]),
        ("excess", ["points", "excess risk", "estimation error"]),
        ("fits", ["x", "y", "least squares"]),
        ("occam-data", ["x", "y", "data"]),
        ("occam", ["data set: cycles c of sin(2πcx)", "log evidence (nats)", "degree 2"]),
        ("ridge", ["penalty λ", "mean squared error", "true risk"]),
        ("risk", ["degree", "mean squared error", "training risk"]),
        ("small-sample", ["degree", "root mean squared error", "test error"]),
        ("svm-boundaries", ["x₁", "x₂", "boundary"]),
        ("svm-risk", ["radius τ", "error rate", "risk bound"]),
    ];
    assert_eq!(folder.files(), pictures.map(|(name, _)| format!("{name}.svg")));
    for (name, labels) in pictures {
        let svg = folder.read(&format!("{name}.svg"));
        assert!(labels.iter().all(|label| svg.lines().any(|line| line == *label)), "{name}");
    }
}

#[test]
fn the_change_curve_is_drawn_and_a_name_stays_text() {
    let folder = Folder::new();
    folder.wav("a&b.wav", &sample());
    folder.wav("silent.wav", &[]);
    for (flags, label) in [("", "log odds of a change"), ("--raw evidence", "log Bayes factor")] {
        assert_eq!(
            folder.ok(&format!("changes a&b.wav {flags} --plot c.svg")),
            folder.ok(&format!("changes a&b.wav {flags}"))
        );
        assert!([label, "threshold", "a&amp;b"].iter().all(|text| folder.read("c.svg").contains(text)));
    }
    folder.ok("changes silent.wav --plot c.svg");
    folder.fails("changes a&b.wav silent.wav --plot c.svg", 2, &["one recording"]);
    folder.fails("changes a&b.wav --plot a&b.wav", 2, &[".svg"]);
}
