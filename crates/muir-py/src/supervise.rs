//! Native work with the GIL released, with progress and Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;

use crate::convert::raise;

const POLL: Duration = Duration::from_millis(50);

/// What the work and its supervisor share.
#[derive(Default)]
pub struct Link {
    pub cancel: Arc<AtomicBool>,
    progress: Option<Py<PyAny>>,
    /// Whether the work is on the calling thread, and so must do the polling itself.
    is_inline: bool,
    is_wanted: AtomicBool,
    status: Mutex<Option<(f64, String)>>,
    exception: Mutex<Option<PyErr>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Link {
    /// Passes on the share that is done and a message, if it is time for them.
    pub fn report(&self, status: impl FnOnce() -> (f64, String)) {
        if self.is_wanted.swap(false, Relaxed) {
            *lock(&self.status) = Some(status());
        }
        if self.is_inline {
            self.poll();
        }
    }

    /// Each exception cancels what is under way: the first the search, and a second its report.
    fn poll(&self) {
        let status = lock(&self.status).take();
        let progress = self.progress.as_ref().filter(|_| lock(&self.exception).is_none());
        let polled = Python::attach(|py| {
            py.check_signals()?;
            progress
                .zip(status)
                .map_or(Ok(()), |(progress, status)| progress.call1(py, status).map(drop))
        });
        self.is_wanted.store(progress.is_some(), Relaxed);
        if let Err(exception) = polled {
            lock(&self.exception).get_or_insert(exception);
            self.cancel.store(true, Relaxed);
        }
    }
}

/// Where work runs.
pub enum Place {
    /// On the calling thread, which a user's environment may be bound to.
    Here,
    /// In a pool of this many threads, while the calling one polls.
    Pool(Option<usize>),
}

impl Place {
    pub fn of(host: &Bound<PyAny>, threads: Option<usize>) -> PyResult<Self> {
        Ok(
            if host.getattr("functions")?.is_truthy()?
                && host.call_method0("is_local")?.is_truthy()?
            {
                Self::Here
            } else {
                Self::Pool(threads)
            },
        )
    }
}

/// An exception that polling meets is raised once the work has saved itself.
pub fn supervise<T: Send>(
    py: Python,
    place: Place,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(&Link) -> muir::Result<T> + Send,
) -> PyResult<T> {
    let link = &Link {
        is_wanted: progress.is_some().into(),
        progress,
        is_inline: matches!(place, Place::Here),
        ..Link::default()
    };
    let result = py.detach(|| {
        let Place::Pool(threads) = place else { return work(link) };
        std::thread::scope(|scope| {
            let (sender, receiver) = channel::<()>();
            let worker = scope.spawn(move || {
                let _open = sender;
                muir::with_threads(threads, || work(link))
            });
            while receiver.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                link.poll();
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    });
    lock(&link.exception).take().map_or_else(|| result.map_err(raise), Err)
}
