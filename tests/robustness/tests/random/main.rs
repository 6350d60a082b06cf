//! Seeded property tests. `SEEDS=0..50000` chooses other seeds than the quick ones.

mod mutants;
mod ranges;
mod rustc;

use ndkernel_differential::generate::{self, Lean};
use ndkernel_differential::tree::Kernel;

fn seeds(quick: u64) -> std::ops::Range<u64> {
    let Ok(given) = std::env::var("SEEDS") else { return 0..quick };
    let (start, end) = given.split_once("..").expect("SEEDS=start..end");
    start.parse().unwrap()..end.parse().unwrap()
}

fn kernel(seed: u64) -> Kernel {
    generate::kernel(seed, Lean { family: None, simd: 50 })
}
