//! Ctrl-C, SIGTERM and SIGHUP ask the work to save itself and stop.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use muir::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

#[derive(Default)]
pub struct Signals {
    cancel: Arc<AtomicBool>,
    ctrl_c: Arc<AtomicBool>,
}

impl Signals {
    /// From now on the signals set the flag that this gives.
    pub fn listen(&self) -> Result<Arc<AtomicBool>> {
        let listen = || {
            flag::register(SIGINT, self.ctrl_c.clone())?;
            for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
                flag::register(signal, self.cancel.clone())?;
            }
            std::io::Result::Ok(self.cancel.clone())
        };
        listen().map_err(|cause| Error::Failed(format!("cannot listen for Ctrl-C: {cause}")))
    }

    /// The exit status of work that was interrupted.
    pub fn exit_status(&self) -> u8 {
        if self.ctrl_c.load(Ordering::SeqCst) { 130 } else { 1 }
    }
}

/// SIGHUP, unless it is being ignored: under `nohup` a run must outlive its terminal.
#[cfg(unix)]
#[allow(unsafe_code)]
fn hang_up() -> Option<c_int> {
    // SAFETY: ignoring a signal installs no code, and has no precondition.
    let before = unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    (before != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<c_int> {
    None
}
