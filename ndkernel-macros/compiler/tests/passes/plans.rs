//! Each file of plans/ has kernels, a line such as `--- m55`, and their plans for that target.
//! With `PLANS=overwrite` set, the test writes the plans that it finds.

use crate::{TARGETS, plan};
use std::fs;

#[test]
fn each_file_has_the_plans_of_its_kernels() {
    let files = Vec::from_iter(
        fs::read_dir("tests/passes/plans").unwrap().map(|file| file.unwrap().path()),
    );
    assert!(!files.is_empty());
    let mut differences = String::new();
    for file in files {
        let text = fs::read_to_string(&file).unwrap();
        let (source, rest) = text.split_once("--- ").expect("a line that names the target");
        let (target, expected) = rest.split_once('\n').unwrap();
        let build = TARGETS.iter().find(|known| known.0 == target).expect("a known target").1;
        let found = plan(source, build) + "\n";
        assert!(!found.contains("unverified"), "{}\n{found}", file.display());
        if std::env::var("PLANS").is_ok_and(|wish| wish == "overwrite") {
            fs::write(&file, format!("{source}--- {target}\n{found}")).unwrap();
        } else if found != expected {
            differences += &format!("{} now gives\n{found}\n", file.display());
        }
    }
    assert!(differences.is_empty(), "{differences}Set PLANS=overwrite to accept that.");
}
