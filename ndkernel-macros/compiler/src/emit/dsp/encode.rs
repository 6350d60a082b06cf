//! Words as Thumb-2 instructions, with the shifts, products and constants that fit into them.

use super::opcode::{Opcode, Overflow};
use super::timing::Unit;
use super::word::{Word, Words};
use crate::ir::IntTy;

#[derive(Clone, Debug)]
pub struct Encoding {
    /// `{r}` is the result, and `{0}` and so on are the operands. A second line may write `{r}`
    /// after the first has, so there it must not share a register with an operand.
    pub text: String,
    pub operands: Vec<Word>,
    pub unit: Unit,
}

/// Whether `value` is a Thumb-2 modified immediate.
fn is_immediate(value: u32) -> bool {
    let byte = (value | value >> 8) & 0xff;
    [0x0001_0001, 0x0100_0100, 0x0101_0101].iter().any(|&pattern| value == byte * pattern)
        || value.leading_zeros() + value.trailing_zeros() >= 24
}

fn sign(signed: bool) -> char {
    if signed { 's' } else { 'u' }
}

/// `ssat` or `usat` of `{0}`.
pub fn saturating(shift: u32, to: IntTy) -> String {
    let shifted = if shift == 0 { String::new() } else { format!(", asr #{shift}") };
    format!("{}sat {{r}}, #{}, {{0}}{shifted}", sign(to.signed), to.bits)
}

fn mnemonic(opcode: Opcode) -> String {
    let lanewise = |what: &str, ty: IntTy, overflow: Overflow| {
        let prefix = match overflow {
            Overflow::Wrap => "u",
            Overflow::Saturate => ["uq", "q"][usize::from(ty.signed)],
            Overflow::Halve => ["uh", "sh"][usize::from(ty.signed)],
        };
        if ty.bits == 32 { format!("{prefix}{what}") } else { format!("{prefix}{what}{}", ty.bits) }
    };
    match opcode {
        Opcode::Or => "orr".into(),
        Opcode::Xor => "eor".into(),
        Opcode::Shl => "lsl".into(),
        Opcode::AddLanes(ty, overflow) => lanewise("add", ty, overflow),
        Opcode::SubLanes(ty, overflow) => lanewise("sub", ty, overflow),
        _ => format!("{opcode:?}").to_lowercase(),
    }
}

/// `name {r}, {0}, {1}, ..` and then `rest`.
fn line(unit: Unit, name: &str, operands: &[Word], rest: &str) -> Encoding {
    let slots: String = (0..operands.len()).map(|at| format!(", {{{at}}}")).collect();
    Encoding { text: format!("{name} {{r}}{slots}{rest}"), operands: operands.to_vec(), unit }
}

impl Words {
    /// The instruction for `word`, unless it is left to LLVM. `held` are constants that have a
    /// register, which frees an instruction's last operand for a shift.
    pub fn encode(&self, word: Word, held: &[Word]) -> Option<Encoding> {
        use Opcode::*;
        let (opcode, args) = (self.opcode(word)?, self.args(word));
        let (name, from_zero) = (mnemonic(opcode), self.as_constant(args[0]) == Some(0));
        let accumulating = |fresh: (Unit, &str), adding: (Unit, &str)| match from_zero {
            true => line(fresh.0, fresh.1, &args[1..], ""),
            false => line(adding.0, adding.1, &[args[1], args[2], args[0]], ""),
        };
        Some(match opcode {
            Add | Sub | And | Or | Xor => {
                self.folded(word, held).unwrap_or_else(|| self.plain(opcode, args))
            }
            Mul => self.product(args, None),
            Shl | Lsr | Asr | Ror => match self.as_constant(args[1]) {
                Some(count) => line(Unit::Shift, &name, &args[..1], &format!(", #{count}")),
                None => line(Unit::Shift, &name, args, ""),
            },
            Rev => line(Unit::Shuffle, &name, args, ""),
            Field { at, ty } => line(
                Unit::Shuffle,
                &format!("{}bfx", sign(ty.signed)),
                args,
                &format!(", #{at}, #{}", ty.bits),
            ),
            AddLanes(_, Overflow::Saturate) | SubLanes(_, Overflow::Saturate) => {
                line(Unit::SlowPacked, &name, args, "")
            }
            AddLanes(..) | SubLanes(..) => line(Unit::Packed, &name, args, ""),
            // Unlike `uxtb16`, this can be issued beside a packed instruction.
            Extend { signed: false, odd: false } if from_zero => {
                line(Unit::Plain, "and", &args[1..], ", #0xff00ff")
            }
            Extend { signed, odd } => {
                let name = format!("{}xt{}b16", sign(signed), if from_zero { "" } else { "a" });
                line(
                    if from_zero { Unit::Packed } else { Unit::Shuffle },
                    &name,
                    &args[from_zero.into()..],
                    if odd { ", ror #8" } else { "" },
                )
            }
            PackLeft(shift) => line(Unit::Shuffle, "pkhbt", args, &format!(", lsl #{shift}")),
            PackRight(shift) => line(Unit::Shuffle, "pkhtb", args, &format!(", asr #{shift}")),
            Saturate { lane, shift, to } => {
                let text =
                    saturating(shift, to).replace("sat", if lane == 16 { "sat16" } else { "sat" });
                Encoding { text, operands: args.to_vec(), unit: Unit::Saturate }
            }
            Choose(ty) if ty.bits < 32 => {
                let text = format!(
                    "{}sub{} {{r}}, {{0}}, {{1}}\nsel {{r}}, {{2}}, {{3}}",
                    sign(ty.signed),
                    ty.bits
                );
                Encoding { text, operands: args.to_vec(), unit: Unit::Packed }
            }
            AddDistances => accumulating((Unit::SlowPacked, "usad8"), (Unit::PackedSum, "usada8")),
            AddProducts => accumulating((Unit::Multiply, "smuad"), (Unit::MultiplyAdd, "smlad")),
            Choose(_) | AddProductsLong | AddProductLong { .. } | AddLong | Window(_) => {
                return None;
            }
        })
    }

    fn plain(&self, opcode: Opcode, args: &[Word]) -> Encoding {
        let (name, constants) = (mnemonic(opcode), [0, 1].map(|at| self.as_constant(args[at])));
        let forms = match (opcode, constants) {
            (Opcode::Add, [_, Some(value)]) => {
                vec![("add", 0, value), ("sub", 0, value.wrapping_neg())]
            }
            (Opcode::And, [_, Some(value)]) => vec![("and", 0, value), ("bic", 0, !value)],
            (_, [_, Some(value)]) => vec![(&*name, 0, value)],
            (Opcode::Sub, [Some(value), _]) => vec![("rsb", 1, value)],
            _ => vec![],
        };
        match forms.into_iter().find(|form| is_immediate(form.2)) {
            Some((name, at, value)) => {
                line(Unit::Plain, name, &[args[at]], &format!(", #{value:#x}"))
            }
            None => line(Unit::Plain, &name, args, ""),
        }
    }

    /// The constant that `word` would need in a register to shift its other operand on the way.
    pub fn worth_holding(&self, word: Word) -> Option<Word> {
        let (Opcode::Add | Opcode::And | Opcode::Or | Opcode::Xor, &[a, b]) =
            (self.opcode(word)?, self.args(word))
        else {
            return None;
        };
        (self.as_constant(b).is_some() && self.is_literal_shift(a)).then_some(b)
    }

    fn folded(&self, word: Word, held: &[Word]) -> Option<Encoding> {
        let (opcode, args) = (self.opcode(word)?, self.args(word));
        let has_register = |constant: &Word| {
            held.contains(constant) || self.plain(opcode, args).operands.len() == 2
        };
        let inner = self
            .folded_operand(word)
            .or(self.worth_holding(word).filter(has_register).map(|_| args[0]))?;
        let (other, parts) = (args[usize::from(args[0] == inner)], self.args(inner));
        Some(match self.opcode(inner)? {
            Opcode::Mul if opcode == Opcode::Add => self.product(parts, Some(other)),
            Opcode::Mul => line(Unit::MultiplyAdd, "mls", &[parts[0], parts[1], other], ""),
            Opcode::Field { at, ty } => {
                let name =
                    format!("{}xta{}", sign(ty.signed), if ty.bits == 8 { 'b' } else { 'h' });
                line(Unit::Shuffle, &name, &[other, parts[0]], &format!(", ror #{at}"))
            }
            shift => {
                let rest = format!(", {} #{}", mnemonic(shift), self.as_constant(parts[1])?);
                let is_reversed = opcode == Opcode::Sub && inner != args[1];
                let name = if is_reversed { "rsb".into() } else { mnemonic(opcode) };
                line(Unit::Shifted, &name, &[other, parts[0]], &rest)
            }
        })
    }

    fn product(&self, factors: &[Word], added: Option<Word>) -> Encoding {
        if let Some([(a, first), (b, second)]) = self.signed_halves(factors) {
            let (unit, name) =
                added.map_or((Unit::Multiply, "smul"), |_| (Unit::MultiplyAdd, "smla"));
            let operands: Vec<_> = [a, b].into_iter().chain(added).collect();
            return line(unit, &format!("{name}{first}{second}"), &operands, "");
        }
        let shifted = |name: &str, power: u32| {
            let both = [factors[0]; 2];
            (power > 1 && power.is_power_of_two())
                .then(|| line(Unit::Shifted, name, &both, &format!(", lsl #{}", power.ilog2())))
        };
        let by_shift = self.as_constant(factors[1]).and_then(|factor| {
            shifted("add", factor.wrapping_sub(1))
                .or_else(|| shifted("rsb", factor.wrapping_add(1)))
        });
        match added {
            Some(added) => line(Unit::MultiplyAdd, "mla", &[factors[0], factors[1], added], ""),
            None => by_shift.unwrap_or_else(|| line(Unit::Multiply, "mul", factors, "")),
        }
    }
}
