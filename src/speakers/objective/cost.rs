//! The prior against another speaker.

/// In nats, for someone who has n seconds in turns of n̄: `each` + `brief`/(1 + n̄²) + (`least`/n)² + `size`·ln n.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cost {
    pub each: f32,
    pub brief: f32,
    pub least: f32,
    pub size: f32,
}

impl Cost {
    /// From the sums of the turns' seconds and of their squares.
    pub fn of(self, seconds: f32, squares: f32) -> f32 {
        let size = if self.size == 0.0 { 0.0 } else { self.size * seconds.ln() };
        self.each + self.brief / (1.0 + (squares / seconds).powi(2)) + (self.least / seconds).powi(2) + size
    }
}
