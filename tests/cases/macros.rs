//! Timers.
use std::time::Duration;

macro_rules! seconds {
    ($count:expr) => {
        Duration::from_secs($count as u64).saturating_add(Duration::from_millis(0))
    };
}

cfg_time! {
    /// Waits.
    pub async fn sleep(duration: Duration) {
        let deadline = Instant::now() + duration;
        Driver::current().wait_until(deadline).await
    }
}

impl<'a, T: Clock> Timer<'a, T> {
    #[inline]
    pub fn reset(&mut self, label: &'a str) -> char {
        self.label = label.trim_end_matches('}');
        self.started = self.clock.now();
        '{'
    }
}
