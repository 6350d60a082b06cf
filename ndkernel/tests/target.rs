//! The build script's choice of back end.

#[path = "../build/target.rs"]
mod target;

use target::{Build, describe};

#[test]
fn the_back_end_follows_the_target_and_its_flags() {
    let (v7, v8) = ("thumbv7em-none-eabihf", "thumbv8m.main-none-eabihf");
    for (triple, flags, expected) in [
        (v7, "", "dsp fpv4"),
        (v7, "-Ctarget-cpu=cortex-m7", "dsp fpv5 float_operands"),
        (v7, "-Ctarget-cpu=cortex-m7\x1f-Ctarget-feature=-fp64", "dsp fpv5"),
        ("thumbv7em-none-eabi", "-Ctarget-cpu=cortex-m7", "dsp"),
        ("thumbv7m-none-eabi", "-Ctarget-cpu=cortex-m3", "portable"),
        ("thumbv6m-none-eabi", "", "portable"),
        (v8, "", "portable fpv5"),
        (v8, "-C\x1ftarget-cpu=cortex-m33", "dsp fpv5"),
        (v8, "-Ctarget-cpu=cortex-m55\x1f-Ctarget-cpu=cortex-m33", "dsp fpv5"),
        (v8, "--codegen=target_cpu=cortex-m85", "helium fpv5 float_operands vector_floats"),
        (v8, "-Ctarget-cpu=cortex-m55\x1f-Ctarget-feature=-mve.fp", "helium fpv5 float_operands"),
        (v8, "-Ctarget-cpu=cortex-m55\x1f-Ctarget-feature=+mve,-mve", "dsp fpv5 float_operands"),
    ] {
        let build = Build { triple, flags, pointer_bits: "32", std: false, portable: false };
        assert_eq!(describe(&build), [expected, " microcontroller"].concat(), "{triple} {flags}");
        assert_eq!(describe(&Build { portable: true, ..build }), "portable microcontroller");
    }
    let triple = "x86_64-unknown-linux-gnu";
    let host = Build { triple, flags: "", pointer_bits: "64", std: true, portable: false };
    assert_eq!(describe(&host), "x86 wide");
    assert_eq!(describe(&Build { std: false, ..host }), "portable wide");
    assert_eq!(
        describe(&Build { triple: "aarch64-apple-darwin", ..host }),
        "portable big_arm wide"
    );
}
