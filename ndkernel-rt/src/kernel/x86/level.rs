//! Which instructions the machine has. It is asked once.

use core::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::arch::is_x86_feature_detected as has;

/// Each kernel is compiled once for each of these. The features are those that the compiler's
/// `emit/x86/levels.rs` enables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Baseline = 1,
    Avx2,
    Avx512,
}

/// A `Level` that the machine has, or 0 before the first call.
static CHOSEN: AtomicU8 = AtomicU8::new(0);

impl Level {
    /// The level that kernels run at.
    #[inline]
    pub fn chosen() -> Self {
        match CHOSEN.load(Relaxed) {
            1 => Self::Baseline,
            2 => Self::Avx2,
            3 => Self::Avx512,
            _ => Self::choose(),
        }
    }

    #[cold]
    fn choose() -> Self {
        // A level that another thread has just forced stays.
        let _ = CHOSEN.compare_exchange(0, Self::best() as u8, Relaxed, Relaxed);
        Self::chosen()
    }

    fn best() -> Self {
        let avx2 = has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2");
        let avx512 = has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl");
        match (avx2, avx512) {
            (true, true) => Self::Avx512,
            (true, false) => Self::Avx2,
            (false, _) => Self::Baseline,
        }
    }

    /// Those that the machine has, lowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::Baseline, Self::Avx2, Self::Avx512].into_iter().filter(|&it| it <= Self::best())
    }

    /// Makes every kernel in the process run at this level, for tests and benchmarks.
    ///
    /// # Panics
    ///
    /// If the machine does not have it.
    pub fn force(self) {
        assert!(self <= Self::best(), "this machine does not have {self:?}");
        CHOSEN.store(self as u8, Relaxed);
    }
}
