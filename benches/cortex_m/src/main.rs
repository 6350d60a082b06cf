//! Firmware that runs each kernel once, for run.py to trace.
#![no_std]
#![no_main]

#[macro_use]
mod measure;
mod arena;
mod cases;
mod larger_cases;
#[cfg(feature = "plain")]
mod plain;

#[path = "../../../tests/kernels/acceptance.rs"]
mod acceptance;
#[path = "../../../tests/kernels/cousins.rs"]
mod cousins;
#[path = "../../../tests/kernels/everyday.rs"]
mod everyday;
#[path = "../../../tests/kernels/layers.rs"]
mod layers;
#[allow(dead_code, reason = "only the fused layer and its two halves are measured")]
#[path = "../../../examples/network/layers.rs"]
mod network;
#[allow(dead_code, reason = "only the convolutions are measured")]
#[path = "../../../tests/kernels/nn.rs"]
mod nn;
#[path = "../../../tests/kernels/pipelines.rs"]
mod pipelines;
#[path = "../../../tests/kernels/scales.rs"]
mod scales;

/// The acceptance kernels again, with `Pitched` operands.
#[allow(dead_code, reason = "only some kernels are measured on crops")]
mod cropped {
    mod ndkernel {
        macro_rules! pitched {
            (<$rank:tt, RowMajor> $($items:tt)*) => { ::ndkernel::ndkernel! { <$rank, Pitched> $($items)* } };
            ($($items:tt)*) => { ::ndkernel::ndkernel! { $($items)* } };
        }
        pub(super) use pitched as ndkernel;
    }

    include!("../../../tests/kernels/acceptance.rs");
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // Together they would not fit the 512 KiB that the M55's board has for code.
    if cfg!(feature = "larger") {
        larger_cases::run();
    } else {
        cases::run();
    }
    semihosting::process::exit(0)
}
