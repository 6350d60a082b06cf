//! Compares generated kernels with the reference interpreter. See docs/guarantees.md.

mod run;

use ndkernel_differential::generate::{self, Family, Lean};
use ndkernel_differential::{cases::cases, print, shrink};
use run::{Package, Report, Target, Trial, Verdict};
use std::error::Error;
use std::io;
use std::process::ExitCode;
use std::time::Instant;

const USAGE: &str = "\
Usage: cargo differential [OPTIONS]

  --on MACHINE     host (default), m3, m4, m7 or m55
  --opt-level L    0 (a debug build), 1, 2, 3 (default), s or z
  --seed N         the first kernel's seed (default 0); the others follow it
  --count N        how many kernels (default 100)
  --cases N        how many calls of each (default 12)
  --family NAME    only elementwise, stencil, resample, channels, lookup, reduce, rows, product,
                   sequential, mixed, chains, scales, layer or matching kernels
  --simd PERCENT   how many kernels lean towards SIMD code (default 40 on the host, else 85)
  --portable       use ndkernel's `portable` feature, which builds fastest
  --valgrind       run under valgrind, with every byte that is not an element forbidden
  --shrink N       how many of the failures to reduce (default 1)
  --plans          print every kernel and its plan
  --print          print the kernels, and stop
";

struct Options {
    target: Target,
    lean: Lean,
    seed: u64,
    count: u64,
    cases: usize,
    shrink: usize,
    plans: bool,
    print: bool,
}

fn family(name: &str) -> Result<Family, &'static str> {
    Family::ALL.into_iter().find(|family| print::word(family) == name).ok_or("no such family")
}

fn options(mut arguments: pico_args::Arguments) -> Result<Options, Box<dyn Error>> {
    let machine: String = arguments.opt_value_from_str("--on")?.unwrap_or("host".into());
    let count = arguments.opt_value_from_str("--count")?.unwrap_or(100);
    let simd =
        arguments.opt_value_from_str("--simd")?.unwrap_or(if machine == "host" { 40 } else { 85 });
    let opt_level = arguments.opt_value_from_str("--opt-level")?.unwrap_or("3".into());
    let valgrind = arguments.contains("--valgrind");
    let portable = arguments.contains("--portable");
    if valgrind && (machine != "host" || !cfg!(target_arch = "x86_64")) {
        return Err("--valgrind works only on an x86-64 host".into());
    }
    let options = Options {
        target: Target {
            machine,
            opt_level,
            valgrind,
            portable,
            optimised_compiler: count >= 1000,
        },
        lean: Lean { family: arguments.opt_value_from_fn("--family", family)?, simd },
        seed: arguments.opt_value_from_str("--seed")?.unwrap_or(0),
        count,
        cases: arguments.opt_value_from_str("--cases")?.unwrap_or(12),
        shrink: arguments.opt_value_from_str("--shrink")?.unwrap_or(1),
        plans: arguments.contains("--plans"),
        print: arguments.contains("--print"),
    };
    match arguments.finish().first() {
        Some(unknown) => Err(format!("unknown argument {unknown:?}\n\n{USAGE}").into()),
        None => Ok(options),
    }
}

impl Options {
    fn trial(&self, seed: u64) -> Trial {
        let kernel = generate::kernel(seed, self.lean);
        Trial { cases: cases(&kernel, seed, self.cases), kernel }
    }

    fn command_for(&self, seed: u64) -> String {
        let Target { machine, opt_level, valgrind, portable, .. } = &self.target;
        let family = self.lean.family.map(|family| format!(" --family {}", print::word(family)));
        let extras = family.unwrap_or_default() + if *valgrind { " --valgrind" } else { "" };
        let extras = extras + if *portable { " --portable" } else { "" };
        let (simd, cases) = (self.lean.simd, self.cases);
        format!(
            "cargo differential --on {machine} --opt-level {opt_level} --simd {simd} --cases {cases}{extras} \
             --count 1 --seed {seed}"
        )
    }

    /// As many as fit the smallest flash.
    fn batch_size(&self) -> usize {
        match (self.target.machine.as_str(), self.target.opt_level.as_str()) {
            ("m55", "0") => 20,
            ("m55", _) => 100,
            _ => 200,
        }
    }
}

/// The smallest version of a kernel that still goes wrong with the same arguments.
fn shrunk(package: &Package, mut trial: Trial, mut report: Report) -> io::Result<(Trial, Report)> {
    let Some(case) = report.fault.as_ref().and_then(|fault| fault.case) else {
        return Ok((trial, report));
    };
    let cases = vec![trial.cases[case].clone()];
    let length = |trial: &Trial| print::source(&trial.kernel).len();
    loop {
        let candidates = shrink::candidates(&trial.kernel).into_iter();
        let mut smaller =
            Vec::from_iter(candidates.map(|kernel| Trial { kernel, cases: cases.clone() }));
        smaller.retain(|candidate| length(candidate) < length(&trial));
        smaller.sort_by_cached_key(length);
        smaller.truncate(40);
        let reports = run::run(package, &smaller)?;
        let goes_wrong =
            |report: &Report| report.fault.as_ref().is_some_and(|fault| fault.case.is_some());
        match smaller.into_iter().zip(reports).find(|(_, report)| goes_wrong(report)) {
            Some(found) => (trial, report) = found,
            None => return Ok((trial, report)),
        }
    }
}

/// Gives the number of faults.
fn test(options: &Options) -> io::Result<usize> {
    let (package, start) = (Package::new(options.target.clone())?, Instant::now());
    let (mut faults, mut vectorised, mut verdicts) = (0, 0, Vec::new());
    let seeds = Vec::from_iter(options.seed..options.seed + options.count);
    for batch in seeds.chunks(options.batch_size()) {
        let trials = Vec::from_iter(batch.iter().map(|&seed| options.trial(seed)));
        let reports = run::run(&package, &trials)?;
        for ((mut trial, mut report), &seed) in trials.into_iter().zip(reports).zip(batch) {
            vectorised += u64::from(report.is_vectorised());
            verdicts.append(&mut report.verdicts);
            if report.fault.is_some() && faults < options.shrink {
                (trial, report) = shrunk(&package, trial, report)?;
            }
            if let Some(fault) = &report.fault {
                faults += 1;
                println!(
                    "FAULT at seed {seed}: {}To repeat: {}",
                    fault.message,
                    options.command_for(seed)
                );
            }
            if report.fault.is_some() || options.plans {
                println!(
                    "// seed {seed}\nndkernel! {{ {}}}\n{}\n",
                    print::source(&trial.kernel),
                    report.plan
                );
            }
        }
        if batch.len() < seeds.len() {
            eprintln!(
                "up to seed {}: {faults} faults, {:.0?}",
                batch[batch.len() - 1],
                start.elapsed()
            );
        }
    }
    let Target { machine, opt_level, .. } = &options.target;
    let [values, refusals, open] = [Verdict::SameValues, Verdict::SameRefusal, Verdict::Open]
        .map(|kind| verdicts.iter().filter(|verdict| **verdict == kind).count());
    println!(
        "{machine}, opt-level {opt_level}: {} kernels, {faults} faults, {}% with a SIMD loop; calls: \
         {values} with the right values, {refusals} rightly refused, {open} with no single right answer",
        options.count,
        100 * vectorised / options.count.max(1),
    );
    Ok(faults)
}

fn main() -> ExitCode {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        print!("{USAGE}");
        return ExitCode::SUCCESS;
    }
    let faults = options(arguments).and_then(|options| {
        if !options.print {
            return Ok(test(&options)?);
        }
        for seed in options.seed..options.seed + options.count {
            let kernel = generate::kernel(seed, options.lean);
            println!("// seed {seed}\nndkernel! {{ {}}}\n", print::source(&kernel));
        }
        Ok(0)
    });
    match faults.inspect_err(|error| eprintln!("error: {error}")) {
        Ok(0) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}
