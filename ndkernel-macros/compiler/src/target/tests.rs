//! What is made of each spelling of a target.

use super::*;

const V7: &str = "thumbv7em-none-eabihf";
const V8: &str = "thumbv8m.main-none-eabihf";
const SOFT: &str = "thumbv8m.main-none-eabi";

fn arm(name: &str, more: &str) -> Target {
    let abi = if name.ends_with("hf") { "eabihf" } else { "eabi" };
    Target::built_with(&format!(r#"arch: "arm", name: "{name}", abi: "{abi}", {more}"#))
}

fn flags(cpu: &str, switches: &str) -> String {
    format!(r#"cpu: "{cpu}", switches: "{switches}","#)
}

fn summary(target: Target) -> String {
    let Target { backend, fpu, float_operands, vector_floats, .. } = target;
    let [double, vectors] = [(float_operands, " double"), (vector_floats, " vectors")]
        .map(|(has, word)| if has { word } else { "" });
    format!("{backend:?} {fpu:?}{double}{vectors}")
}

#[test]
fn the_instructions_follow_the_name_the_core_and_each_switch_in_order() {
    for (name, cpu, switches, expected) in [
        (V7, "", "", "Dsp V4"),
        (V7, "cortex-m7", "", "Dsp V5 double"),
        (V7, "cortex-m7", "-fp64", "Dsp V5"),
        (V7, "cortex-m7", "-dsp", "Portable V5 double"),
        (V7, "cortex-m7", "+soft-float", "Dsp None"),
        (V7, "cortex-m55", "", "Helium V5 double vectors"),
        ("thumbv7em-nuttx-eabihf", "cortex-m7", "", "Dsp V5 double"),
        ("thumbv7em-none-eabi", "cortex-m7", "", "Dsp None"),
        ("thumbv7m-none-eabi", "cortex-m3", "", "Portable None"),
        ("thumbv6m-none-eabi", "", "", "Portable None"),
        (V8, "", "", "Portable V5"),
        (V8, "", "+dsp", "Dsp V5"),
        (V8, "", "+mve", "Helium V5"),
        (V8, "", "+mve.fp", "Helium V5 vectors"),
        (V8, "cortex-m33", "", "Dsp V5"),
        (V8, "star-mc1", "", "Dsp V5"),
        (V8, "star-mc3", "", "Helium V5 double vectors"),
        (V8, "cortex-m85", "-mve.fp", "Helium V5 double"),
        (V8, "cortex-m55", "-fp64", "Helium V5 vectors"),
        (V8, "cortex-m55", "-d32", "Helium V5 double"),
        (V8, "cortex-m55", "+mve,-mve", "Dsp V5 double"),
        (V8, "cortex-m55", "-dsp", "Portable V5 double"),
        (V8, "cortex-m55", "-dsp,+mve", "Helium V5 double"),
        (V8, "cortex-m55", "-vfp2sp", "Helium None"),
        (V8, "cortex-m55", "-fp-armv8d16sp", "Helium V4 double"),
        (V8, "cortex-m55", "-fpregs", "Dsp None"),
        (V8, "cortex-m55", "+aapcs-frame-chain", "Dsp V5 double"),
        (SOFT, "cortex-m55", "", "Dsp None"),
        (SOFT, "", "+mve", "Helium None"),
        ("thumbv8.1m.main-none-eabihf", "cortex-m55", "", "Helium V5 double vectors"),
        ("thumbv8.1m.main-none-eabihf", "", "+mve.fp", "Helium V5 vectors"),
        ("camera-hf", "cortex-m7", "", "Dsp V5 double"),
        ("camera-hf", "", "", "Portable None"),
        ("armv7r-none-eabihf", "cortex-r5", "+dsp", "Portable None"),
        ("thumbv7neon-unknown-linux-gnueabihf", "", "", "Portable None"),
    ] {
        let flags = flags(cpu, switches);
        assert_eq!(summary(arm(name, &flags)), expected, "{name} {flags}");
        for plain in ["portable: true", "big_endian: true"] {
            assert_eq!(summary(arm(name, &format!("{flags} {plain}"))), "Portable None");
        }
    }
}

#[test]
fn the_features_that_nightly_reports_outweigh_the_name_of_a_json_file() {
    assert_eq!(summary(arm("camera", r#"features: "dsp,mclass,thumb2""#)), "Dsp None");
    assert_eq!(summary(arm("thumbv7em-x", r#"features: "mclass,thumb2""#)), "Portable None");
    assert_eq!(summary(arm("camera", r#"features: "aclass,dsp,vfp2""#)), "Portable None");
}

#[test]
fn the_faults_of_llvm_are_worked_round_on_every_arm() {
    for name in [V7, "thumbv7em-nuttx-eabihf", "camera", "armv7r-none-eabi", "armv7a-none-eabi"] {
        for more in ["", "portable: true", r#"cpu: "cortex-m4""#] {
            let target = arm(name, more);
            assert!(target.microcontroller && target.may_have_minnm(), "{name} {more}");
        }
    }
    assert!(Target::built_with(r#"arch: "aarch64", portable: true"#).may_have_minnm());
}

#[test]
fn only_helium_without_an_fpu_converts_through_f64() {
    for (name, cpu, switches, expected) in [
        (V8, "cortex-m55", "-vfp2sp,-fp64", true),
        (SOFT, "", "+mve", true),
        (V8, "cortex-m55", "-mve.fp", false),
        (SOFT, "cortex-m33", "-vfp2sp", false),
    ] {
        for more in ["", "portable: true"] {
            let target = arm(name, &format!("{} {more}", flags(cpu, switches)));
            assert_eq!(target.cannot_convert_f32, expected, "{name} {switches} {more}");
        }
    }
}

#[test]
fn x86_has_its_back_end_only_with_std() {
    let host = |more| Target::built_with(&format!(r#"arch: "x86_64", pointer_bits: 64, {more}"#));
    assert_eq!((host("std: true").backend, host("").word.bits), (Backend::X86, 64));
    for more in ["", "std: true, portable: true"] {
        assert_eq!(host(more).backend, Backend::Portable);
    }
}

#[test]
fn the_line_of_the_back_end_says_what_the_build_may_lack() {
    let line = |name, more: &str| arm(name, more).back_end_line();
    for name in [V7, V8, SOFT, "thumbv8.1m.main-none-eabihf", "camera"] {
        assert!(line(name, "").contains("`-Ctarget-cpu`"), "{name}");
        assert_eq!(line(name, &flags("cortex-m33", "")), "dsp");
        assert_eq!(line(name, "portable: true"), "portable");
    }
    assert!(line(SOFT, &flags("cortex-m55", "")).contains("Helium needs the `eabihf` target"));
    assert_eq!(line(V8, &flags("", "+mve.fp")), "helium");
    for name in ["thumbv6m-none-eabi", "armv7r-none-eabi"] {
        assert_eq!(line(name, ""), "portable");
    }
}
