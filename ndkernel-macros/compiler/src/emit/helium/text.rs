//! Instructions over real registers, in the assembler's syntax.

use super::machine::*;
use super::opcode::{Opcode::*, *};
use crate::ir::IntTy;

/// The lines of `insts`, with a `vpt` or a `vpst` before each run of predicated ones.
pub fn lines(mut insts: &[Inst]) -> Vec<String> {
    let mut lines = Vec::new();
    while let [inst, after @ ..] = insts {
        let run = |insts: &[Inst]| insts.iter().take(4).take_while(|inst| inst.predicated).count();
        let (opening, body) = match (run(insts), run(after)) {
            (0, count @ 1..) if matches!(inst.opcode(), Vcmp(_)) => {
                (vec![line(inst, &format!("vp{}", "t".repeat(count)))], &after[..count])
            }
            (0, _) => (own_lines(inst), &after[..0]),
            (count, _) => (vec![format!("vps{}", "t".repeat(count))], &insts[..count]),
        };
        insts = &insts[body.len() + usize::from(!inst.predicated)..];
        lines.extend(opening);
        lines.extend(body.iter().map(|inst| line(inst, &(mnemonic(inst) + "t"))));
    }
    lines
}

/// The scalar unit's name for a float lane of operand `at`.
fn lane(inst: &Inst, at: usize, lane: usize) -> String {
    format!("s{}", 4 * inst.operands[at].0.0 + lane)
}

fn own_lines(inst: &Inst) -> Vec<String> {
    let name = mnemonic(inst);
    let on_lanes = |lanes: &mut dyn Iterator<Item = (usize, usize)>| {
        format!("{name}.f32 {}", Vec::from_iter(lanes.map(|(at, n)| lane(inst, at, n))).join(", "))
    };
    match inst.opcode() {
        DivideEachLane | RootOfEachLane => {
            (0..4).map(|n| on_lanes(&mut (0..inst.operands.len()).map(|at| (at, n)))).collect()
        }
        AddLanesUp => {
            let sums = [[0, 0, 1], [2, 2, 3], [0, 0, 2]];
            sums.map(|lanes| on_lanes(&mut lanes.into_iter().map(|n| (0, n)))).into()
        }
        Interleave { stage: None, .. } => inst.stages().iter().flat_map(own_lines).collect(),
        _ => vec![line(inst, &name)],
    }
}

fn line(inst: &Inst, mnemonic: &str) -> String {
    let lane = match inst.operation.lane {
        Lane::Whole => String::new(),
        Lane::Bits(bits) => format!(".{bits}"),
        Lane::Int(bits) => format!(".i{bits}"),
        Lane::Exact(IntTy { bits, signed }) => format!(".{}{bits}", if signed { 's' } else { 'u' }),
        Lane::Float => ".f32".into(),
    };
    let types = match inst.opcode() {
        ToInteger(_) => lane + ".f32",
        ToFloat => format!(".f32{lane}"),
        _ => lane,
    };
    format!("{mnemonic}{types} {}", operands(inst).join(", ")).trim_end().into()
}

fn mnemonic(inst: &Inst) -> String {
    let letter = |holds: bool, letter: &'static str| if holds { letter } else { "" };
    let half = |half: Half| if half == Half::Top { 't' } else { 'b' };
    let size = |bits: u32| ['b', 'h', 'w'][bits as usize / 16];
    let direction = |rounding: Rounding| ["n", "m", "p", "z"][rounding as usize];
    let name = match inst.opcode() {
        Vhadd { rounds } => return format!("v{}hadd", letter(rounds, "r")),
        Vmulh { rounds } => return format!("v{}mulh", letter(rounds, "r")),
        Vqdmulh { rounds } => return format!("vq{}dmulh", letter(rounds, "r")),
        Vshr { rounds, .. } => return format!("v{}shr", letter(rounds, "r")),
        Vmull(which) => return format!("vmull{}", half(which)),
        Vmovl(which) => return format!("vmovl{}", half(which)),
        Narrow(which, Narrowing { shift, rounds, saturates, drops_sign }) => {
            let [q, r, u] = [letter(saturates, "q"), letter(rounds, "r"), letter(drops_sign, "u")];
            return format!("v{q}{r}{}{u}n{}", if shift > 0 { "shr" } else { "mov" }, half(which));
        }
        Vrint(rounding) => return format!("vrint{}", direction(rounding)),
        ToFloat | ToInteger(Rounding::ToZero) => "vcvt",
        ToInteger(rounding) => return format!("vcvt{}", direction(rounding)),
        SumAcross { products, long, adds } => {
            let stem = if products { "vmla" } else { "vadd" };
            return format!("{stem}{}v{}", letter(long, "l"), letter(adds, "a"));
        }
        Load(bits) | Gather { bits, .. } => return format!("vldr{}", size(bits)),
        Store(bits) | Scatter { bits, .. } => return format!("vstr{}", size(bits)),
        Interleave { stores, size, stage } => {
            return format!("{}{size}{}", if stores { "vst" } else { "vld" }, stage.unwrap_or(0));
        }
        LoadScalar(IntTy { bits: 32, .. }) => "ldr",
        LoadScalar(IntTy { bits, signed }) => {
            return format!("ldr{}{}", letter(signed, "s"), size(bits));
        }
        Enter(Counting::Lanes(bits), _) => return format!("wlstp.{bits}"),
        Enter(Counting::Turns, _) => "wls",
        Enter(Counting::Flags, _) => "beq",
        Repeat(Counting::Lanes(_), _) => "letp",
        Repeat(Counting::Turns, _) => "le",
        Repeat(Counting::Flags, _) => "bne",
        Copy if inst.operands[0].0.is_vector() => "vorr",
        Copy | Set(_) => "mov",
        Offset(..0) | Advance(..0) => "subw",
        Offset(_) | Advance(_) => "addw",
        Fill(_) | FromLane(_) | ToLane(_) => "vmov",
        FillInverted(_) => "vmvn",
        Vshl(_) | VshlBy => "vshl",
        Vqshl(_) => "vqshl",
        Vsli(_) => "vsli",
        Vsri(_) => "vsri",
        Vshlc(_) => "vshlc",
        Vidup(_) => "vidup",
        Vcmp(_) => "vcmp",
        DivideEachLane => "vdiv",
        RootOfEachLane => "vsqrt",
        AddLanesUp => "vadd",
        StoreScalar => "str",
        AddScalar => "add",
        ShiftLong(_) => "asrl",
        CountDown(_) => "subs",
        ReadFpscr => "vmrs",
        WriteFpscr => "vmsr",
        ClearInvalidFlag => "bic",
        named_as_in_assembly => return format!("{named_as_in_assembly:?}").to_lowercase(),
    };
    name.into()
}

fn operands(inst: &Inst) -> Vec<String> {
    let mut all = Vec::from_iter(inst.operands.iter().map(|operand| operand.0.name()));
    let (opcode, count) = (inst.opcode(), all.len());
    // An instruction that works in place still names its result as its first argument.
    let repeats_result = match opcode {
        Vadd | Vmul | Vmin | Vmax | Vminnm | Vmaxnm | Vand | Vorr | Veor => count == 2,
        Offset(_) | Advance(_) | CountDown(_) | ClearInvalidFlag => count == 1,
        _ => false,
    };
    if repeats_result {
        all.insert(0, all[0].clone());
    }
    match opcode {
        Vshl(count)
        | Vqshl(count)
        | Vshr { count, .. }
        | Vsli(count)
        | Vsri(count)
        | Vshlc(count)
        | Narrow(_, Narrowing { shift: count @ 1.., .. })
        | ShiftLong(count)
        | CountDown(count) => all.push(format!("#{count}")),
        Fill(bits) | FillInverted(bits) => all.push(format!("#{bits:#x}")),
        Vidup(step) => all.push(format!("#{step}")),
        Set(value) => all.push(format!("#{value}")),
        Offset(by) | Advance(by) => all.push(format!("#{}", by.abs())),
        ClearInvalidFlag => all.push("#1".into()),
        Copy if inst.operands[0].0.is_vector() => all.push(all[1].clone()),
        Vcmp(condition) => {
            all.extend((count == 1).then(|| "zr".into()));
            all.insert(0, format!("{condition:?}").to_lowercase());
        }
        FromLane(n) => all[1] = lane(inst, 1, n),
        ToLane(n) => all[0] = lane(inst, 0, n),
        ReadFpscr => all.push("fpscr".into()),
        WriteFpscr => all.insert(0, "fpscr".into()),
        Gather { bits, scaled } | Scatter { bits, scaled } => {
            let scale =
                if scaled && bits > 8 { format!(", uxtw #{}", bits / 16) } else { String::new() };
            all = vec![all[0].clone(), format!("[{}, {}{scale}]", all[2], all[1])];
        }
        Interleave { size, .. } => {
            all = vec![format!("{{{}}}", all[..size].join(", ")), address(inst)]
        }
        Load(_) | Store(_) | LoadScalar(_) | StoreScalar => all[1] = address(inst),
        Enter(counting, label) | Repeat(counting, label) => {
            if counting != Counting::Flags {
                all.insert(0, "lr".into());
            }
            all.push(format!("{label}{}", if matches!(opcode, Enter(..)) { 'f' } else { 'b' }));
        }
        _ => {}
    }
    all
}

fn address(inst: &Inst) -> String {
    let base = inst.operands.last().expect("an access has a base").0.name();
    let Memory { offset, writeback, .. } = inst.memory.expect("an access touches memory");
    match writeback {
        Writeback::After if matches!(inst.opcode(), Interleave { .. }) => format!("[{base}]!"),
        Writeback::After => format!("[{base}], #{offset}"),
        Writeback::Before => format!("[{base}, #{offset}]!"),
        Writeback::None if offset == 0 => format!("[{base}]"),
        Writeback::None => format!("[{base}, #{offset}]"),
    }
}
