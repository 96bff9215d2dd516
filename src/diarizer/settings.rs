//! What a user can set, and its checks.

use crate::error::check_setting;
use crate::speakers::change::{ChangeTest, Detector};
use crate::{Error, Result, SettingProblem};
use std::ops::RangeInclusive;

const MOST_SPEAKERS: usize = 1000;

/// The test that cuts the speech into segments. It cuts too often, since clustering can mend a cut but not add one.
const CUT_WINDOW: f64 = 1.5;
const CUT_PENALTY: f64 = 0.8;
const CUT_GAP: f64 = 1.0;
/// The tests whose peaks are reported as they are.
const RAW_WINDOW: f64 = 2.5;
const RAW_BIC_PENALTY: f64 = 1.25;
const RAW_EVIDENCE_PENALTY: f64 = 2.5;
const RAW_GAP: f64 = 2.0;

/// The criterion that clusters the speech and picks the count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clustering {
    /// The built-in networks' speech and embeddings, with merges decided by the evidence, which here equals the ELBO.
    #[default]
    Elbo,
    /// ΔBIC agglomeration of Gaussians, then resegmentation. It uses nothing that was trained.
    Bic,
}

/// Settings for a [`Diarizer`](crate::Diarizer). Start from the default, where `None` leaves a choice to us.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// How speakers are found.
    pub clustering: Clustering,
    /// The exact number of speakers, from 1 to 1000. It holds whenever there is about 0.2 s of speech for each.
    pub speakers: Option<usize>,
    /// The fewest speakers. It too needs about 0.2 s of speech for each.
    pub min_speakers: Option<usize>,
    /// The most speakers.
    pub max_speakers: Option<usize>,
    /// Seconds of speech on each side of the change test, from 0.5 to 60.
    pub window: Option<f64>,
    /// λ of the change test, from 0.01 to 100. Higher finds fewer changes.
    pub change_penalty: Option<f64>,
    /// The weight on the cost of a speaker, from 0.01 to 100: λ of BIC, or a factor on the ELBO's KL terms. Higher finds fewer.
    pub cluster_penalty: Option<f64>,
    /// The least seconds between two changes, from 0 to 3600.
    pub min_gap: Option<f64>,
    /// Gives a second speaker where the built-in network hears two at once. An `OverlapModel` in the options takes its
    /// place.
    pub fast_overlap: bool,
}

impl Settings {
    /// Says which setting [`Diarizer::new`](crate::Diarizer::new) would refuse.
    ///
    /// ```
    /// use whospoke::{Error, Settings};
    ///
    /// let mut settings = Settings::default();
    /// settings.max_speakers = Some(0);
    /// assert!(matches!(settings.check(), Err(Error::Setting { name: "max_speakers", value: 0.0, .. })));
    /// ```
    ///
    /// # Errors
    /// [`Error::Setting`] for the first that is out of range or contradicts another.
    pub fn check(&self) -> Result<()> {
        for (name, count) in
            [("speakers", self.speakers), ("min_speakers", self.min_speakers), ("max_speakers", self.max_speakers)]
        {
            count.map(|count| check_setting(name, count, 1..=MOST_SPEAKERS)).transpose()?;
        }
        for (name, value, range) in [
            ("window", self.window, 0.5..=60.0),
            ("change_penalty", self.change_penalty, 0.01..=100.0),
            ("cluster_penalty", self.cluster_penalty, 0.01..=100.0),
            ("min_gap", self.min_gap, 0.0..=3600.0),
        ] {
            value.map(|value| check_setting(name, value, range)).transpose()?;
        }
        let (least, most) = self.counts().into_inner();
        let bound = self.min_speakers.map(|_| "min_speakers").or(self.max_speakers.map(|_| "max_speakers"));
        let (name, problem) = match self.speakers.and(bound) {
            Some(other) => ("speakers", SettingProblem::Excludes { reason: "fixes the count", other, value: None }),
            None if least > most => ("min_speakers", SettingProblem::Above("max_speakers", most)),
            None => return Ok(()),
        };
        Err(Error::Setting { name, value: least as f64, problem })
    }

    pub(crate) fn counts(&self) -> RangeInclusive<usize> {
        self.speakers.or(self.min_speakers).unwrap_or(1)..=self.speakers.or(self.max_speakers).unwrap_or(MOST_SPEAKERS)
    }

    /// The counts of one call.
    pub(super) fn checked_counts(counts: RangeInclusive<usize>) -> Result<RangeInclusive<usize>> {
        let [least, most] =
            [counts.start(), counts.end()].map(|&count| check_setting("speakers", count, 1..=MOST_SPEAKERS));
        let (least, most) = (least?, most?);
        let cause = format!("runs from {least} down to {most}");
        if least > most {
            Err(Error::setting("speakers", least as f64, cause, "put the lower bound first"))
        } else {
            Ok(counts)
        }
    }

    pub(crate) fn cutting_test(&self) -> ChangeTest {
        self.applied_to(ChangeTest {
            detector: Detector::Bic,
            window: CUT_WINDOW,
            penalty: CUT_PENALTY,
            min_gap: CUT_GAP,
        })
    }

    pub(crate) fn raw_test(&self, detector: Detector) -> ChangeTest {
        let penalty = match detector {
            Detector::Bic => RAW_BIC_PENALTY,
            Detector::Evidence => RAW_EVIDENCE_PENALTY,
        };
        self.applied_to(ChangeTest { detector, window: RAW_WINDOW, penalty, min_gap: RAW_GAP })
    }

    fn applied_to(&self, default: ChangeTest) -> ChangeTest {
        ChangeTest {
            window: self.window.unwrap_or(default.window),
            penalty: self.change_penalty.unwrap_or(default.penalty),
            min_gap: self.min_gap.unwrap_or(default.min_gap),
            ..default
        }
    }
}
