//! Cuts Rust's static library down to one object that has only what the kernels need.
//!
//! That library also defines `memcpy`, `sinf` and the like, which would take the place of the
//! firmware's own, and symbols that a second library would define again.

use crate::Result;
use crate::machine::Machine;
use crate::tools::{self, rustc};
use std::path::{Path, PathBuf};
use std::process::Command;

const REMEDY: &str = "install Rust with rustup, whose toolchains include it";

/// A folder for the files between the steps of one build.
pub struct Workshop {
    folder: tempfile::TempDir,
    is_for_linux: bool,
}

impl Workshop {
    pub fn new(machine: &Machine) -> Result<Self> {
        let folder = tempfile::tempdir()
            .map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        Ok(Self { folder, is_for_linux: machine.value("target_os") == "linux" })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        std::fs::read(self.path().join(name))
            .map_err(|error| format!("cannot read {name}: {error}"))
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.path().join(name);
        std::fs::write(&path, text)
            .map_err(|error| format!("cannot write {}: {error}", path.display()))
    }

    /// A command that runs in the folder.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path());
        command
    }

    fn rust_tool(&self, name: &str) -> Result<Command> {
        let libraries = PathBuf::from(rustc(&["--print=target-libdir"])?);
        let mut command = self.command(libraries.with_file_name("bin").join(name));
        // It shares rustc's copy of LLVM, and is usually started by rustc, which says where that is.
        let llvm = libraries.join("../../..");
        command.env("LD_LIBRARY_PATH", &llvm).env("DYLD_FALLBACK_LIBRARY_PATH", &llvm);
        Ok(command)
    }

    /// Links into `object` all of `inputs` that `roots` reach. With `hides_the_rest`, they are the
    /// only symbols that it exports.
    pub fn link(
        &self,
        inputs: &[&str],
        roots: &[String],
        hides_the_rest: bool,
        object: &str,
    ) -> Result<()> {
        let mut lld = self.rust_tool("rust-lld")?;
        lld.args(["-flavor", "gnu", "--relocatable", "--gc-sections", "--force-group-allocation"]);
        lld.args(roots.iter().map(|root| format!("--undefined={root}")));
        tools::run(lld.args(inputs).args(["-o", object]), REMEDY)?;

        let mut objcopy = self.rust_tool("rust-objcopy")?;
        // Nothing unwinds, and these tables would ask the firmware for an unwinder.
        objcopy.args([
            "--wildcard",
            "--remove-section=*.ARM.exidx*",
            "--remove-section=*.ARM.extab*",
        ]);
        objcopy.args(["--remove-section=.llvm*", "--strip-debug"]);
        // Firmware's own objects have no such note, and GNU ld warns of a mixture.
        objcopy.args((!self.is_for_linux).then_some("--remove-section=.note.GNU-stack"));
        match hides_the_rest {
            true => objcopy.args(roots.iter().map(|root| format!("--keep-global-symbol={root}"))),
            // mpy_ld.py refuses an undefined symbol, even one that only discarded code named.
            false => objcopy.arg("--strip-unneeded"),
        };
        tools::run(objcopy.arg(object), REMEDY).map(drop)
    }

    /// An object that exports just `symbols`, of those in `library`.
    pub fn private_object(&self, library: &str, symbols: &[String]) -> Result<Vec<u8>> {
        self.link(&[library], symbols, true, "kernels.o")?;
        self.read("kernels.o")
    }
}

/// An `ar` file in GNU's format: an index of `symbols`, and then the object that has them all.
pub fn archive(object: &[u8], symbols: &[String]) -> Vec<u8> {
    const MAGIC: &[u8] = b"!<arch>\n";
    let member = |name: &str, contents: &[u8]| {
        let head = format!("{name:<16}{0:<12}{0:<6}{0:<6}{1:<8}{2:<10}`\n", 0, 644, contents.len());
        [head.as_bytes(), contents, &b"\n"[..contents.len() % 2]].concat()
    };
    let index = |object_at: usize| {
        let numbers = [symbols.len()].into_iter().chain(symbols.iter().map(|_| object_at));
        let numbers = numbers.flat_map(|number| (number as u32).to_be_bytes());
        let names = symbols.iter().flat_map(|symbol| symbol.bytes().chain([0]));
        member("/", &Vec::from_iter(numbers.chain(names)))
    };
    [MAGIC, &index(MAGIC.len() + index(0).len()), &member("kernels.o/", object)].concat()
}
