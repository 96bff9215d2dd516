//! The bands that are coded as noise. The standard leaves the numbers open, and these are the full decoder's.

/// In a band.
const MOST_LINES: usize = 96;

/// The factor and the term that take a linear congruential generator 1, 2 and more steps on.
const STEPS: [(u32, u32); MOST_LINES] = {
    let (mut steps, mut count) = ([(1_664_525u32, 1_013_904_223u32); MOST_LINES], 1);
    while count < MOST_LINES {
        let (factor, term) = steps[count - 1];
        steps[count] = (steps[0].0.wrapping_mul(factor), steps[0].0.wrapping_mul(term).wrapping_add(steps[0].1));
        count += 1;
    }
    steps
};

pub struct Noise(u32);

impl Default for Noise {
    fn default() -> Self {
        Self(0x1f2e_3d4c)
    }
}

impl Noise {
    /// With a root sum of squares of `size`.
    pub fn fill(&mut self, lines: &mut [f32], size: f32) {
        lines.iter_mut().zip(STEPS).for_each(|(line, step)| *line = (self.after(step) as i32 >> 16) as f32);
        self.skip(lines.len());
        let gain = size / lines.iter().map(|line| line * line).sum::<f32>().sqrt();
        lines.iter_mut().for_each(|line| *line *= gain);
    }

    pub fn skip(&mut self, lines: usize) {
        self.0 = self.after(STEPS[lines - 1]);
    }

    fn after(&self, (factor, term): (u32, u32)) -> u32 {
        self.0.wrapping_mul(factor).wrapping_add(term)
    }
}
