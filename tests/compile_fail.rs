//! Programs that must not compile, each beside the message that it must get.
//!
//! `TRYBUILD=overwrite cargo test --test compile_fail` rewrites the messages.

#[test]
fn mistakes_get_their_messages() {
    let cases = trybuild::TestCases::new();
    // One passing case makes trybuild build instead of check, and only a build evaluates the
    // assertions in generic code.
    cases.pass("tests/ui/strict_crate.rs");
    cases.compile_fail("tests/ui/*/*.rs");
}
