//! Takes kernels through the macro, rustc and a machine, and judges each.

mod hostile;
mod judge;
mod package;
mod wire;

pub use judge::Verdict;
pub use package::{Package, Target};

use ndkernel_differential::cases::Case;
use ndkernel_differential::tree::Kernel;
use std::io;
use wire::{Answers, encode_calls};

#[derive(Clone)]
pub struct Trial {
    pub kernel: Kernel,
    pub cases: Vec<Case>,
}

#[derive(Clone)]
pub struct Fault {
    pub message: String,
    /// `None` if the kernel does not compile.
    pub case: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Report {
    pub plan: String,
    pub verdicts: Vec<Verdict>,
    pub fault: Option<Fault>,
}

impl Report {
    pub fn is_vectorised(&self) -> bool {
        let names_a_back_end =
            |line: &str| ["helium", "dsp", "avx2"].iter().any(|name| line.contains(name));
        self.plan.lines().any(|line| line.contains("lanes") && names_a_back_end(line))
    }
}

/// cargo repeats the compiler's own warnings at each run.
fn without_warnings(log: &str) -> String {
    Vec::from_iter(log.split("\n\n").filter(|part| !part.starts_with("warning"))).join("\n\n")
}

/// rustc's errors about the file of this kernel.
fn errors_in(log: &str, number: usize) -> String {
    let file = format!("--> src/k{number}.rs:");
    let errors = log.split("\nerror").filter(|error| error.contains(&file));
    errors.take(2).map(|error| format!("error{}\n", error.trim_start_matches("error"))).collect()
}

pub fn run(package: &Package, trials: &[Trial]) -> io::Result<Vec<Report>> {
    let mut reports = vec![Report::default(); trials.len()];
    let mut built = Vec::new();
    let mut waiting = Vec::from_iter(0..trials.len());
    while !waiting.is_empty() {
        if built.is_empty() {
            built.clone_from(&waiting);
            package.write(&Vec::from_iter(
                built.iter().map(|&number| (number, &trials[number].kernel)),
            ))?;
        }
        let calls_of = |&number: &usize| {
            trials[number].cases.iter().map(move |case| (number, &trials[number].kernel, case))
        };
        let (output, answers) =
            package.run(&encode_calls(&Vec::from_iter(waiting.iter().flat_map(calls_of))))?;
        let log = without_warnings(&String::from_utf8_lossy(&output.stderr))
            + &format!("\n{}", output.status);
        let Some(answers) = answers else {
            for &number in &waiting {
                let message = Some(errors_in(&log, number)).filter(|errors| !errors.is_empty());
                reports[number].fault = message.map(|message| Fault { message, case: None });
            }
            waiting.retain(|&number| reports[number].fault.is_none());
            if waiting == std::mem::take(&mut built) {
                return split(package, trials, &log);
            }
            continue;
        };
        let mut answers = Answers(&answers);
        for (number, plan) in built.iter().map_while(|_| answers.plan()) {
            reports[number].plan = plan;
        }
        let flushes_subnormals = package.target.machine == "m55";
        // A crash ends the program, so the kernels after it wait for another run.
        let mut crashed = false;
        waiting.retain(|&number| {
            let (Trial { kernel, cases }, report) = (&trials[number], &mut reports[number]);
            let waits = crashed;
            for (place, case) in cases.iter().enumerate().take_while(|_| !waits) {
                let answer = answers.answer(case);
                crashed = answer.is_none();
                let answer = answer.ok_or_else(|| format!("it crashes: {log}"));
                match answer
                    .and_then(|answer| judge::judge(kernel, case, &answer, flushes_subnormals))
                {
                    Ok(verdict) => report.verdicts.push(verdict),
                    Err(cause) => {
                        let message = format!("{cause}\n{}", judge::describe(kernel, case));
                        report.fault.get_or_insert(Fault { message, case: Some(place) });
                    }
                }
                if crashed {
                    break;
                }
            }
            waits
        });
    }
    Ok(reports)
}

/// Halves a batch that failed as a whole: too large for flash, or with an error that has no place.
fn split(package: &Package, trials: &[Trial], log: &str) -> io::Result<Vec<Report>> {
    package.write(&[])?;
    if !package.run(&encode_calls(&[]))?.0.status.success() {
        return Err(io::Error::other(format!("even a batch of no kernels fails:\n{log}")));
    }
    if let [_] = trials {
        return Ok(vec![Report {
            fault: Some(Fault { message: log.into(), case: None }),
            ..Report::default()
        }]);
    }
    let (first, second) = trials.split_at(trials.len() / 2);
    Ok([run(package, first)?, run(package, second)?].concat())
}
