//! Progress on stderr: a bar in a terminal, and a line now and then in a log.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

const BAR_STEPS: f64 = 1000.0;
const BAR_INTERVAL: Duration = Duration::from_millis(50);
/// Lines in a log start this far apart, and the gap doubles up to a minute.
const FIRST_LINE: Duration = Duration::from_millis(100);
const LONGEST_GAP: Duration = Duration::from_secs(60);

pub struct Meter {
    bar: ProgressBar,
    shown: Option<Instant>,
    gap: Duration,
}

impl Meter {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:20.green/dim} {elapsed:>3} {wide_msg}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("━━─");
        let bar = ProgressBar::new(BAR_STEPS as u64).with_style(style);
        Self { gap: if bar.is_hidden() { FIRST_LINE } else { BAR_INTERVAL }, bar, shown: None }
    }

    /// `status` gives the share of the budget that is gone, and a message.
    pub fn update(&mut self, status: impl FnOnce() -> (f64, String)) {
        if self.shown.is_some_and(|shown| shown.elapsed() < self.gap) {
            return;
        }
        self.shown = Some(Instant::now());
        let (spent, message) = status();
        if self.bar.is_hidden() {
            crate::output::note(&format!(
                "{:6.1} s  {}",
                self.bar.elapsed().as_secs_f64(),
                message
            ));
            self.gap = LONGEST_GAP.min(2 * self.gap);
        } else {
            self.bar.set_position((spent * BAR_STEPS) as u64);
            self.bar.set_message(message);
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
