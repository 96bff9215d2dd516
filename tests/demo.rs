//! The demos, through the binary.

mod common;

use common::*;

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
    assert!(models.iter().all(|model| model["scores"]["elbo"].as_f64() < model["scores"]["evidence"].as_f64()));
}

#[test]
fn a_perfect_fit_is_undefined_and_never_wins() {
    let folder = Folder::new();
    let study = folder.json("demo polynomial --points 10");
    assert!(study["models"][9]["scores"]["bic"].is_null() && study["selected"]["bic"].as_u64().unwrap() < 9);
    assert!(folder.ok("demo polynomial --points 10").contains("undefined"));
}
