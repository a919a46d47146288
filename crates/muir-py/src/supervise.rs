//! Native work with the GIL released, while the calling thread shows progress and hears Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;

use crate::convert::raise;

const POLL: Duration = Duration::from_millis(50);

/// What the work and its supervisor share.
#[derive(Default)]
pub struct Link {
    pub cancel: Arc<AtomicBool>,
    is_wanted: AtomicBool,
    status: Mutex<Option<(f64, String)>>,
}

impl Link {
    /// Passes on the share that is done and a message, if it is time for them.
    pub fn report(&self, status: impl FnOnce() -> (f64, String)) {
        if self.is_wanted.swap(false, Relaxed) {
            *self.status.lock().unwrap_or_else(PoisonError::into_inner) = Some(status());
        }
    }

    fn poll(&self, py: Python, progress: Option<&Py<PyAny>>) -> PyResult<()> {
        py.check_signals()?;
        let status = self.status.lock().unwrap_or_else(PoisonError::into_inner).take();
        self.is_wanted.store(progress.is_some(), Relaxed);
        progress
            .zip(status)
            .map_or(Ok(()), |(progress, status)| progress.call1(py, status).map(drop))
    }
}

/// After an exception on this thread, the work is cancelled, and the exception is raised once it has
/// saved itself.
pub fn supervise<T: Send>(
    py: Python,
    threads: Option<usize>,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(&Link) -> muir::Result<T> + Send,
) -> PyResult<T> {
    let link = &Link { is_wanted: progress.is_some().into(), ..Link::default() };
    py.detach(|| {
        std::thread::scope(|scope| {
            let ((sender, receiver), mut exception) = (channel::<()>(), None);
            let worker = scope.spawn(move || {
                let _open = sender;
                muir::with_threads(threads, || work(link))
            });
            while receiver.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                exception = exception
                    .or_else(|| Python::attach(|py| link.poll(py, progress.as_ref())).err());
                link.cancel.store(exception.is_some(), Relaxed);
            }
            let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            exception.map_or_else(|| result.map_err(raise), Err)
        })
    })
}
