//! A batch of kernels as a cargo package, built and run on the host or under QEMU.

use super::hostile;
use ndkernel_differential::print::{outside_constants, source, word};
use ndkernel_differential::tree::{Kernel, Role};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

#[derive(Clone, Debug)]
pub struct Target {
    /// `host`, or a core of `cortex_m.py`.
    pub machine: String,
    /// At 0, overflow checks and debug assertions are on.
    pub opt_level: String,
    pub valgrind: bool,
    pub portable: bool,
    /// For long runs, which repay the slower build of the compiler.
    pub optimised_compiler: bool,
}

pub struct Package {
    pub target: Target,
    root: PathBuf,
    folder: PathBuf,
    /// Runs in one checkout share the folder, so they take turns.
    _lock: File,
}

impl Package {
    pub fn new(target: Target) -> io::Result<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
        let folder = root.join("target/differential").join(&target.machine);
        fs::create_dir_all(folder.join("src"))?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        let harness = root.join("tests/differential/harness");
        fs::copy(root.join("examples/firmware/Cargo.lock"), folder.join("Cargo.lock"))?;
        let compiler_level = u8::from(target.optimised_compiler);
        let features = Vec::from_iter(target.portable.then_some("portable"));
        let manifest = format!(
            r#"workspace = {{}}
package = {{ name = "batch-{machine}", edition = "2024" }}
dependencies.harness = {{ path = {harness:?}, features = {features:?} }}

[profile.release]
panic = "abort"
codegen-units = 1
package.harness = {{ opt-level = 1, debug-assertions = false, overflow-checks = false }}

build-override = {{ opt-level = {compiler_level}, debug-assertions = true, overflow-checks = true }}
"#,
            machine = target.machine,
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::write(folder.join("src/hostile.rs"), hostile::ITEMS)?;
        Ok(Self { target, root, folder, _lock: lock })
    }

    pub fn write(&self, kernels: &[(usize, &Kernel)]) -> io::Result<()> {
        let (mut modules, mut hostile_modules, mut entries) = <(String, String, String)>::default();
        for &(number, kernel) in kernels {
            let is_hostile = hostile::is_chosen(&source(kernel));
            fs::write(self.folder.join(format!("src/k{number}.rs")), module(kernel, is_hostile))?;
            *if is_hostile { &mut hostile_modules } else { &mut modules } +=
                &format!("mod k{number};\n");
            entries += &format!(
                "    harness::Entry({number}, k{number}::call, k{number}::KERNEL_PLAN),\n"
            );
        }
        let main = format!(
            r#"#![cfg_attr(target_os = "none", no_std, no_main)]
#![deny(warnings)]
// A random kernel may leave a name unread, or a `&mut` operand unwritten.
#![allow(unused_variables, deprecated)]
{modules}
#[macro_use]
mod hostile;
{hostile_modules}
static ENTRIES: &[harness::Entry] = &[
{entries}];

#[cfg_attr(target_os = "none", unsafe(export_name = "main"))]
fn main() -> ! {{
    harness::run(ENTRIES)
}}
"#
        );
        fs::write(self.folder.join("src/main.rs"), main)
    }

    /// Builds the package if it has changed, and runs it. A failed build leaves no answers.
    pub fn run(&self, calls: &[u8]) -> io::Result<(Output, Option<Vec<u8>>)> {
        let Target { machine, opt_level, valgrind, .. } = &self.target;
        let answers = self.folder.join("answers.bin");
        fs::write(self.folder.join("calls.bin"), calls)?;
        fs::write(&answers, [])?;
        let mut command = Command::new(if machine == "host" { "cargo" } else { "python3" });
        if machine != "host" {
            command.arg(self.root.join("examples/firmware/cortex_m.py"));
            command.args(["--core", machine, "--opt-level", opt_level, "run", "--quiet"]);
        } else {
            command.args(["run", "--release", "--quiet"]);
        }
        if *valgrind {
            let options =
                "'-q', '--partial-loads-ok=no', '--exit-on-first-error=yes', '--error-exitcode=1'";
            command.arg(format!("--config=target.'cfg(unix)'.runner=['valgrind', {options}]"));
        }
        let checks = (opt_level == "0").to_string();
        command.current_dir(&self.folder).envs([
            ("CARGO_PROFILE_RELEASE_OPT_LEVEL", opt_level.as_str()),
            ("CARGO_PROFILE_RELEASE_DEBUG_ASSERTIONS", &checks),
            ("CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS", &checks),
            ("CARGO_TERM_COLOR", "never"),
        ]);
        // The host shares no artefact with the cores, and with a folder of its own need not wait for them.
        let build = if machine == "host" { "build-host" } else { "build" };
        command.env("CARGO_TARGET_DIR", self.root.join("target/differential").join(build));
        let output = command.output()?;
        Ok((output, Some(fs::read(answers)?).filter(|bytes| !bytes.is_empty())))
    }
}

/// The kernel, and a function that calls it with the harness's arguments.
fn module(kernel: &Kernel, is_hostile: bool) -> String {
    let operands = kernel.operands().enumerate().map(|(place, array)| {
        let method = if array.role == Role::Output { "output" } else { "input" };
        format!(
            "call.{method}::<{}, {}, {:?}>({place})",
            word(array.ty),
            array.axes.len(),
            array.layout
        )
    });
    let scalars = (0..kernel.parameters.len()).map(|place| format!("call.scalar({place})"));
    let arguments = Vec::from_iter(operands.chain(scalars)).join(", ");
    let record = |place| match kernel.results.len() {
        1 => "call.result(0, _results);".into(),
        _ => format!("call.result({place}, _results.{place});"),
    };
    let records = String::from_iter((0..kernel.results.len()).map(record));
    let (constants, source) = (outside_constants(kernel), source(kernel));
    let mut definition = format!("ndkernel! {{ {source}}}");
    if is_hostile {
        definition = hostile::enclosed(&definition);
    }
    format!(
        "use harness::*;
{constants}{definition}

pub fn call(call: &mut Call) {{
    let result = unsafe {{ kernel({arguments}) }};
    if let Some(_results) = call.accepted(result) {{ {records} }}
}}
"
    )
}
