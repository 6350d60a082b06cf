//! The command line.

use crate::machine::{CORES, HOST, Request};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, arg, value_parser};
use std::path::PathBuf;

pub struct Arguments {
    pub file: PathBuf,
    pub machine: Request,
    pub action: Action,
}

pub enum Action {
    Explain { sizes: Vec<(String, i128)> },
    Build { language: Language, name: Option<String>, opt_level: String, out: PathBuf },
}

pub enum Language {
    C,
    /// With the folder of MicroPython's source.
    MicroPython(PathBuf),
}

fn path(argument: Arg) -> Arg {
    argument.value_parser(value_parser!(PathBuf))
}

fn size(text: &str) -> Result<(String, i128), &'static str> {
    let size = text.split_once('=').and_then(|(name, value)| Some((name, value.parse().ok()?)));
    size.map(|(name, value)| (name.to_owned(), value)).ok_or("expected a name and a number: W=320")
}

fn command() -> Command {
    let cpus = Vec::from_iter([HOST].into_iter().chain(CORES.map(|core| core.0)));
    let shared = [
        path(arg!(<FILE> "A Rust file with `ndkernel!` macros in it")),
        arg!(--cpu <CPU> "The core that will run the kernels")
            .value_parser(cpus)
            .default_value(HOST),
        arg!(--target <TARGET> "Rust's target, if not the core's usual one: thumbv7em-none-eabi"),
        arg!(--features <LIST> "What the chip lacks or adds, as in `-Ctarget-feature`: -fp64")
            .allow_hyphen_values(true),
    ];
    let explain = Command::new("explain")
        .about("Prints each kernel's plan, with its scratch and estimated cycles")
        .args(&shared)
        .arg(
            arg!(--size <SIZE> "A size or an integer parameter to estimate at: W=320")
                .value_parser(size)
                .action(ArgAction::Append),
        );
    let build = Command::new("build")
        .about("Builds the `pub` kernels as a C library or a MicroPython module")
        .arg(
            arg!(--for <LANGUAGE> "What calls them")
                .value_parser(["c", "micropython"])
                .required(true),
        )
        .args(&shared)
        .args([
            path(arg!(--micropython <DIR> "MicroPython's source, 1.25 or later"))
                .required_if_eq("for", "micropython"),
            path(arg!(-o --out <DIR> "Where the files go")).default_value("."),
            arg!(--name <NAME> "The library's or module's name, if not the file's"),
            arg!(--"opt-level" <LEVEL> "Rust's optimisation level")
                .value_parser(["0", "1", "2", "3", "s", "z"])
                .default_value("3"),
            path(
                arg!(--sysroot <DIR> "A sysroot with the target's `core`, if rustup cannot add it"),
            ),
        ]);
    Command::new("ndkernel")
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .version(env!("CARGO_PKG_VERSION"))
        .subcommands([explain, build])
        .subcommand_required(true)
        .arg_required_else_help(true)
}

fn optional<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Option<T> {
    matches.get_one(name).cloned()
}

fn certain<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> T {
    optional(matches, name).expect("it is required, or has a default")
}

/// Exits with clap's message if they are wrong.
pub fn parse() -> Arguments {
    let all = command().get_matches();
    let (name, matches) = all.subcommand().expect("a subcommand is required");
    let (action, sysroot) = match name {
        "explain" => {
            let sizes = matches.get_many("size").into_iter().flatten().cloned().collect();
            (Action::Explain { sizes }, None)
        }
        _ => (build(matches), optional(matches, "sysroot")),
    };
    let machine = Request {
        cpu: certain(matches, "cpu"),
        target: optional(matches, "target"),
        features: optional(matches, "features").unwrap_or_default(),
        sysroot,
    };
    Arguments { file: certain(matches, "FILE"), machine, action }
}

fn build(matches: &ArgMatches) -> Action {
    let language = match (&*certain::<String>(matches, "for"), optional(matches, "micropython")) {
        (_, None) => Language::C,
        ("micropython", Some(folder)) => Language::MicroPython(folder),
        _ => {
            let cause = "`--micropython` goes with `--for micropython`";
            command().error(ErrorKind::ArgumentConflict, cause).exit()
        }
    };
    let (opt_level, out) = (certain(matches, "opt-level"), certain(matches, "out"));
    Action::Build { language, name: optional(matches, "name"), opt_level, out }
}
