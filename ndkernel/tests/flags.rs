//! How the build script reads rustc's flags.

#[path = "../build/flags.rs"]
mod flags;

#[test]
fn an_option_is_found_in_each_spelling_and_only_as_an_option() {
    for (flags, expected) in [
        ("", &[][..]),
        ("-Ctarget-cpu=a", &["a"]),
        ("-C target-cpu=a -Copt-level=3", &["a"]),
        ("--codegen target_cpu=a --codegen=target-cpu=b", &["a", "b"]),
        ("--cfg target-cpu=a -Clink-arg=target-cpu=b -C", &[]),
    ] {
        assert_eq!(flags::values(&flags.replace(' ', "\x1f"), "target-cpu"), expected, "{flags}");
    }
}
