//! What the two criteria do differently. All else in the pipeline is the same for both.

use crate::Warning;
use crate::frontend::features::Scaling;
use crate::frontend::speech::Speech;
use crate::frontend::{Needs, Summary};
use crate::speakers::cepstral_means::CepstralMeans;
use crate::speakers::cluster::{
    EmbeddedBlocks, EmbeddingSpeakers, GaussianBlocks, GaussianSpeakers, Grid, Observations, Opinion, SpeakerModel,
    TurnTaking, with_evidence,
};
use crate::speakers::tuning::{Transitions, Tuning};
use crate::speakers::turns::Smoothing;
use rayon::prelude::*;
use std::mem::take;

/// From this share of noisy speech, the result is in doubt.
const NOISY: f32 = 0.5;

/// The speech that a model of speakers is fitted to.
#[derive(Clone, Copy)]
pub struct Blocks<'a> {
    pub speech: &'a Speech,
    pub scaling: &'a Scaling,
    pub grid: &'a Grid,
}

pub trait Method {
    const NEEDS: Needs;

    /// What it keeps of each block.
    type Observed: Sync;

    fn detect(summary: &Summary, tuning: &Tuning) -> Speech;

    fn transitions(tuning: &Tuning) -> Transitions;

    fn smoothing(tuning: &Tuning) -> Smoothing;

    /// It takes the features and the embeddings out of `summary`, and frees each after its last use.
    fn observe(summary: &mut Summary, blocks: Blocks, tuning: &Tuning) -> Self::Observed;

    fn model<'a>(
        observed: (&'a Grid, &'a Self::Observed),
        opinion: Option<&'a Opinion>,
        penalty: Option<f64>,
        tuning: &'a Tuning,
    ) -> impl SpeakerModel + use<'a, Self>;

    fn doubt(summary: &Summary, speech: &Speech) -> Option<Warning>;
}

pub struct Elbo;

impl Method for Elbo {
    const NEEDS: Needs = Needs { features: true, embeddings: true, ..Needs::NOTHING };

    type Observed = EmbeddedBlocks;

    fn detect(summary: &Summary, tuning: &Tuning) -> Speech {
        Speech::by_network(&summary.activity, tuning.speech)
    }

    fn transitions(tuning: &Tuning) -> Transitions {
        tuning.transitions
    }

    fn smoothing(tuning: &Tuning) -> Smoothing {
        tuning.turns
    }

    fn observe(summary: &mut Summary, Blocks { speech, scaling, grid }: Blocks, tuning: &Tuning) -> EmbeddedBlocks {
        let (features, embeddings, activity) =
            (take(&mut summary.features), take(&mut summary.embeddings), &summary.activity);
        let means = CepstralMeans::new(&features.cepstra(&speech.frames, scaling), speech, activity);
        drop(features);
        let of_blocks = grid.blocks.par_iter().with_min_len(256).map(|block| means.mean(speech.span(block))).collect();
        drop(means);
        let blocks = Observations { activity, embeddings: &embeddings }.of_blocks(grid, speech, tuning.blocks);
        drop(embeddings);
        EmbeddedBlocks::new(blocks, of_blocks, scaling.telephone, tuning.search)
    }

    fn model<'a>(
        observed: (&'a Grid, &'a EmbeddedBlocks),
        opinion: Option<&'a Opinion>,
        penalty: Option<f64>,
        tuning: &'a Tuning,
    ) -> impl SpeakerModel + use<'a> {
        let turn_taking = TurnTaking::new(observed.0, tuning.counting(opinion.is_some()));
        with_evidence(EmbeddingSpeakers::new(observed, opinion, penalty, tuning), Some(turn_taking))
    }

    fn doubt(summary: &Summary, speech: &Speech) -> Option<Warning> {
        Some(speech.noisy_share(&summary.activity))
            .filter(|&share| share >= NOISY)
            .map(|share| Warning::Noisy { share })
    }
}

pub struct Bic;

impl Method for Bic {
    // Its speech may lie where the activity network hears none.
    const NEEDS: Needs = Needs { features: true, untrained: true, everywhere: true, ..Needs::NOTHING };

    type Observed = GaussianBlocks;

    fn detect(summary: &Summary, _: &Tuning) -> Speech {
        Speech::by_level(&summary.energies, &summary.features.groups)
    }

    fn transitions(_: &Tuning) -> Transitions {
        Transitions::UNTRAINED
    }

    fn smoothing(_: &Tuning) -> Smoothing {
        Smoothing::UNTRAINED
    }

    fn observe(summary: &mut Summary, Blocks { speech, scaling, grid }: Blocks, _: &Tuning) -> GaussianBlocks {
        take(&mut summary.embeddings);
        GaussianBlocks::new(grid, &take(&mut summary.features).cepstra(&speech.frames, scaling))
    }

    fn model<'a>(
        observed: (&'a Grid, &'a GaussianBlocks),
        _: Option<&'a Opinion>,
        penalty: Option<f64>,
        _: &'a Tuning,
    ) -> impl SpeakerModel + use<'a> {
        GaussianSpeakers::new(observed.0, observed.1, penalty)
    }

    fn doubt(_: &Summary, _: &Speech) -> Option<Warning> {
        None
    }
}
