//! `ndkernel explain`.

use crate::Result;
use crate::kernels::Kernels;
use crate::machine::Machine;
use crate::source::Source;
use ndkernel_compiler::Estimate;
use ndkernel_compiler::standalone::Kernel;
use std::io::{ErrorKind, Write};

pub fn run(source: &Source, machine: &Machine, sizes: &[(String, i128)]) -> Result<()> {
    let kernels = Kernels::compile(source, machine, Some(sizes))?;
    let estimates = Vec::from_iter(kernels.all().flat_map(|kernel| &kernel.estimate));
    for (name, _) in sizes {
        if estimates.is_empty() {
            return Err(
                "`--size` is for the cycles of a microcontroller: name one with `--cpu`".into()
            );
        }
        if !estimates.iter().flat_map(|it| &it.assumed).any(|assumed| assumed.0 == *name) {
            return Err(format!("no kernel has a size or an integer parameter named `{name}`"));
        }
    }
    let text = Vec::from_iter(kernels.all().map(described)).join("\n");
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot print: {error}"))
        }
        _ => Ok(()),
    }
}

fn described(Kernel { signature, plan, estimate, .. }: &Kernel) -> String {
    let cycles = format!("\ncycles: {}\nloops:\n", cycles(estimate.as_ref()));
    format!("{signature}\n{}", plan.replacen("\nloops:\n", &cycles, 1))
}

fn cycles(estimate: Option<&Estimate>) -> String {
    let Some(Estimate { assumed, operand, cycles_per_element }) = estimate else {
        return "estimated only for a microcontroller, such as `--cpu cortex-m7`".into();
    };
    let values = Vec::from_iter(assumed.iter().map(|(name, value)| format!("{name} = {value}")));
    let at = if values.is_empty() { String::new() } else { format!(", at {}", values.join(", ")) };
    match *cycles_per_element {
        Some(cycles) => {
            // Two digits are as many as an estimate has.
            let decimals = usize::from(cycles < 10.0) + usize::from(cycles < 1.0);
            format!("about {cycles:.decimals$} for each element of `{operand}`{at}")
        }
        None => {
            format!("no estimate: data decides how often a loop runs, or `{operand}` is empty{at}")
        }
    }
}
