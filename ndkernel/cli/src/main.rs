//! The `ndkernel` program. It compiles the macros of a Rust file by itself, and has Cargo build only
//! the code that they expand to.

mod arguments;
mod c;
mod explain;
mod items;
mod kernels;
mod link;
mod machine;
mod micropython;
mod names;
mod output;
mod rust_build;
mod source;
mod tools;

/// Each file's path within its folder, and its text.
mod bundled {
    include!(concat!(env!("OUT_DIR"), "/bundled.rs"));
}

use arguments::{Action, Arguments, Language};
use machine::Machine;
use source::Source;
use std::process::ExitCode;

/// An error is the text that follows `error: `.
type Result<T> = std::result::Result<T, String>;

/// The compiler recurses as deep as its limits allow, and expects a stack like rustc's.
const STACK_BYTES: usize = 64 << 20;

fn run(Arguments { file, machine, action }: Arguments) -> Result<()> {
    let source = Source::read(&file)?;
    match action {
        Action::Explain { sizes } => explain::run(&source, &Machine::new(machine)?, &sizes),
        Action::Build { language, name, opt_level, out } => {
            let name = names::of_library(name.as_deref(), &file)?;
            let files = match language {
                Language::C => c::build(&source, &name, &Machine::new(machine)?, &opt_level)?,
                Language::MicroPython(folder) => {
                    micropython::build(&source, &name, machine, &opt_level, &folder)?
                }
            };
            output::write_all(&out, &files)
        }
    }
}

fn main() -> ExitCode {
    let arguments = arguments::parse();
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| run(arguments));
    match worker.expect("a thread can start").join() {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(cause)) => eprintln!("error: {cause}"),
        Err(_) => eprintln!("error: that is a bug in ndkernel"),
    }
    ExitCode::FAILURE
}
