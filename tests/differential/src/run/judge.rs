//! Holds what a compiled kernel did against the interpreter.

use super::wire::{Answer, little_endian};
use ndkernel_differential::cases::Case;
use ndkernel_differential::interpret::{self, Scalar, Stop, Tensor};
use ndkernel_differential::tree::{Kernel, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    SameValues,
    /// `Err`, with nothing written.
    SameRefusal,
    /// The language allows several answers, so only the memory around the outputs was compared.
    Open,
}

pub fn judge(
    kernel: &Kernel,
    case: &Case,
    answer: &Answer,
    flushes_subnormals: bool,
) -> Result<Verdict, String> {
    let before = &case.arguments.operands;
    let untouched =
        || same_memory(kernel, case, answer, Some(before)).map(|()| Verdict::SameRefusal);
    let open = || same_memory(kernel, case, answer, None).map(|()| Verdict::Open);
    match interpret::run(kernel, &case.arguments) {
        Err(Stop::Unproven(cause)) => Err(format!("it compiles, yet {cause}")),
        Err(Stop::Refused(_)) if answer.refused => untouched(),
        Err(Stop::Refused(cause)) => Err(format!("it returns Ok, yet {cause}")),
        _ if answer.refused && interpret::may_refuse(kernel, &case.arguments) => untouched(),
        _ if answer.refused => Err("it returns Err for good arguments".into()),
        Err(Stop::Undecided) => open(),
        Ok(outcome) if outcome.met_subnormal && flushes_subnormals => open(),
        Ok(outcome) => {
            same_memory(kernel, case, answer, Some(&outcome.operands))?;
            for (place, (expected, (ty, _))) in
                outcome.results.iter().zip(&kernel.results).enumerate()
            {
                let found = Scalar::from_bits(answer.results[place], *ty);
                if !expected.admits(found) {
                    return Err(format!("result {place} is {found}, not {expected}"));
                }
            }
            Ok(Verdict::SameValues)
        }
    }
}

/// Without `expected`, the outputs' elements may hold anything.
fn same_memory(
    kernel: &Kernel,
    case: &Case,
    answer: &Answer,
    expected: Option<&Vec<Tensor>>,
) -> Result<(), String> {
    for (place, array) in kernel.operands().enumerate() {
        let (placed, before) = (&case.placements[place], &case.arguments.operands[place]);
        let (original, mut image) = (placed.image(before, array.ty), answer.images[place].clone());
        let offsets =
            if array.role == Role::Output { placed.offsets(&before.shape) } else { Vec::new() };
        for (flat, offset) in offsets.into_iter().enumerate() {
            let bytes = offset..offset + array.ty.bytes();
            let found = Scalar::from_bits(little_endian(&image[bytes.clone()]), array.ty);
            if let Some(expected) = expected.map(|operands| operands[place].elements[flat])
                && !expected.admits(found)
            {
                let (name, index) = (&array.name, unravel(flat, &before.shape));
                return Err(format!(
                    "{name}{index:?} is {found}, not {expected}{}",
                    inputs_at(kernel, case, place, flat)
                ));
            }
            image[bytes.clone()].copy_from_slice(&original[bytes]);
        }
        if let Some(offset) = image.iter().zip(&original).position(|(now, then)| now != then) {
            let from_first = offset as isize - placed.first as isize;
            return Err(format!(
                "it writes {from_first} bytes from the start of {}, where it may not",
                array.name
            ));
        }
    }
    Ok(())
}

fn unravel(flat: usize, shape: &[usize]) -> Vec<usize> {
    (0..shape.len())
        .map(|axis| flat / shape[axis + 1..].iter().product::<usize>() % shape[axis])
        .collect()
}

/// What the operands of the same shape held at the same index.
fn inputs_at(kernel: &Kernel, case: &Case, place: usize, flat: usize) -> String {
    let operands = &case.arguments.operands;
    let alike =
        kernel.operands().zip(operands).filter(|(_, tensor)| tensor.shape == operands[place].shape);
    alike
        .map(|(array, tensor)| format!("; {} held {}", array.name, tensor.elements[flat]))
        .collect()
}

pub fn describe(kernel: &Kernel, case: &Case) -> String {
    let mut text = String::new();
    for ((array, tensor), placed) in
        kernel.operands().zip(&case.arguments.operands).zip(&case.placements)
    {
        let first =
            Vec::from_iter(tensor.elements.iter().take(12).map(Scalar::to_string)).join(", ");
        let (name, shape, strides) = (&array.name, &tensor.shape, &placed.strides);
        let fence = if placed.at_end { "after" } else { "before" };
        text += &format!(
            "  {name}: shape {shape:?}, strides {strides:?}, fence {fence}, starts {first}\n"
        );
    }
    for (parameter, value) in kernel.parameters.iter().zip(&case.arguments.scalars) {
        text += &format!("  {} = {value}\n", kernel.vars[parameter.var]);
    }
    text
}
