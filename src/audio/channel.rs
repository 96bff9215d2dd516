//! Which channels of a file are analysed.

use crate::numeric::simd::vectorised;
use crate::{Error, Result, Warning};

/// A recording with more channels is refused.
pub const MOST_CHANNELS: usize = 64;

/// Which channels of a recording are used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Channel {
    /// The mean of all.
    #[default]
    Mix,
    /// Each by itself, as for a call with a party on each channel.
    Split,
    /// The one with this number, counted from 1.
    One(usize),
}

/// Makes the signals that a [`Channel`] asks for.
pub struct Mixer {
    channel: Channel,
    /// At the start of the recording. A later part with another number is read as this many.
    channels: usize,
    /// The largest number that had to be mixed down to that.
    most: usize,
    mix: Vec<Vec<f32>>,
    /// The energy of the channels and of their mix, which differ when channels cancel.
    energies: [f64; 2],
}

impl Mixer {
    pub fn new(channel: Channel, channels: usize) -> Self {
        Self { channel, channels, most: channels, mix: vec![Vec::new()], energies: [0.0; 2] }
    }

    pub fn count(&self) -> usize {
        if self.channel == Channel::Split { self.channels } else { 1 }
    }

    /// Takes a plane of samples for each channel.
    pub fn signals<'a>(&'a mut self, planes: &'a [Vec<f32>]) -> Result<&'a [Vec<f32>]> {
        match (self.channel, planes) {
            (Channel::One(channel), _) if !(1..=self.channels).contains(&channel) => {
                Err(Error::NoSuchChannel { channel, channels: self.channels })
            }
            (Channel::One(channel), _) if planes.len() == self.channels => Ok(&planes[channel - 1..channel]),
            (Channel::Split, _) if planes.len() == self.channels => Ok(planes),
            (Channel::Mix, [mix]) => {
                let energy = energy(mix);
                self.energies = self.energies.map(|sum| sum + energy);
                Ok(planes)
            }
            _ => {
                // Where the layout has changed, no channel is the one that it was, so each signal takes them all.
                self.most = self.most.max(planes.len());
                self.take_mean(planes);
                Ok(&self.mix)
            }
        }
    }

    fn take_mean(&mut self, planes: &[Vec<f32>]) {
        self.mix.truncate(1);
        let (count, mix, share) = (self.count(), &mut self.mix[0], 1.0 / planes.len() as f32);
        mix.resize(planes[0].len(), 0.0);
        vectorised!(if let [left, right] = planes {
            mix.iter_mut().zip(left).zip(right).for_each(|((mean, left), right)| *mean = (left + right) * share);
        } else {
            mix.fill(0.0);
            for plane in planes {
                mix.iter_mut().zip(plane).for_each(|(mean, sample)| *mean += sample * share);
            }
        });
        self.energies[0] += planes.iter().map(|plane| energy(plane)).sum::<f64>() * f64::from(share * share);
        self.energies[1] += energy(mix);
        (1..count).for_each(|_| self.mix.push(self.mix[0].clone()));
    }

    /// Gives a warning if channels that were to be kept apart had to be mixed.
    pub fn finish(self) -> Result<Option<Warning>> {
        let Self { channel, channels, most, energies, .. } = self;
        if channel == Channel::Mix {
            return if energies[1] < 1e-3 * energies[0] { Err(Error::ChannelsCancel) } else { Ok(None) };
        }
        Ok((most > channels)
            .then(|| Warning::content(format!("its channels go from {channels} to {most}, and were mixed from there"))))
    }
}

/// A sparse look is enough to notice that a whole file cancels.
fn energy(plane: &[f32]) -> f64 {
    plane.iter().step_by(61).map(|&x| f64::from(x).powi(2)).sum()
}
