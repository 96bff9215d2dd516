//! Which channels of a file are analysed.

use crate::{Error, Result};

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
    mix: Vec<Vec<f32>>,
    /// The energy of the channels and of their mix, which differ when channels cancel.
    energies: [f64; 2],
}

impl Mixer {
    pub fn new(channel: Channel) -> Self {
        Self { channel, mix: vec![Vec::new()], energies: [0.0; 2] }
    }

    /// Takes a plane of samples for each channel.
    pub fn signals<'a>(&'a mut self, planes: &'a [Vec<f32>]) -> Result<&'a [Vec<f32>]> {
        match (self.channel, planes) {
            (Channel::One(channel), _) if (1..=planes.len()).contains(&channel) => Ok(&planes[channel - 1..channel]),
            (Channel::One(channel), _) => Err(Error::NoSuchChannel { channel, channels: planes.len() }),
            (Channel::Split, _) | (Channel::Mix, [] | [_]) => Ok(planes),
            (Channel::Mix, [first, others @ ..]) => {
                let (mix, share) = (&mut self.mix[0], 1.0 / planes.len() as f32);
                mix.clone_from(first);
                for plane in others {
                    mix.iter_mut().zip(plane).for_each(|(sum, sample)| *sum += sample);
                }
                mix.iter_mut().for_each(|sum| *sum *= share);
                // A sparse look is enough to notice that a whole file cancels.
                let energy = |plane: &Vec<f32>| plane.iter().step_by(61).map(|&x| f64::from(x).powi(2)).sum::<f64>();
                self.energies[0] += planes.iter().map(energy).sum::<f64>() * f64::from(share * share);
                self.energies[1] += energy(mix);
                Ok(&self.mix)
            }
        }
    }

    pub fn finish(self) -> Result<()> {
        if self.energies[1] < 1e-3 * self.energies[0] { Err(Error::ChannelsCancel) } else { Ok(()) }
    }
}
