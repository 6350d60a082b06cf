//! Runs the text of an instruction, so that the tests check what the assembler will be given.

/// The lanes of `word`, lowest first.
fn lanes(word: u32, bits: u32, signed: bool) -> Vec<i64> {
    let lane = |at: u32| {
        let top = word << (32 - bits - at);
        if signed { i64::from(top as i32 >> (32 - bits)) } else { i64::from(top >> (32 - bits)) }
    };
    (0..32 / bits).map(|at| lane(at * bits)).collect()
}

fn joined(bits: u32, lanes: impl DoubleEndedIterator<Item = i64>) -> u32 {
    lanes.rfold(0, |word, lane| word << bits | lane & ((1 << bits) - 1)) as u32
}

fn clamped(value: i64, bits: u32, signed: bool) -> i64 {
    let lo = if signed { -(1 << (bits - 1)) } else { 0 };
    value.clamp(lo, lo + (1 << bits) - 1)
}

fn shifted(name: &str, value: u32, count: u32) -> Option<u32> {
    Some(match name {
        "lsl" => value << count,
        "lsr" => value >> count,
        "asr" => (value as i32 >> count) as u32,
        "ror" => value.rotate_right(count),
        _ => return None,
    })
}

pub fn execute(text: &str, registers: &[u32]) -> u32 {
    let (name, rest) = text.split_once(" {r}, ").unwrap();
    let mut args: Vec<u32> = Vec::new();
    for part in rest.replace("\nsel {r}", "").split(", ") {
        let value = match part.split_once('#') {
            None => registers[part.trim_matches(['{', '}']).parse::<usize>().unwrap()],
            Some(("", number)) => {
                number.parse().or_else(|_| u32::from_str_radix(&number[2..], 16)).unwrap()
            }
            Some((shift, count)) => {
                shifted(shift.trim(), args.pop().unwrap(), count.parse().unwrap()).unwrap()
            }
        };
        args.push(value);
    }
    let [a, b, c, d] = [0, 1, 2, 3].map(|at| args.get(at).copied().unwrap_or(0));
    let (signed, bits) = (!name.starts_with('u'), if name.ends_with('8') { 8 } else { 16 });
    let pairs = |bits| lanes(a, bits, signed).into_iter().zip(lanes(b, bits, signed));
    let (base, source) = if args.len() > 1 { (a, b) } else { (0, a) };
    match name {
        "add" => a.wrapping_add(b),
        "sub" => a.wrapping_sub(b),
        "rsb" => b.wrapping_sub(a),
        "and" => a & b,
        "bic" => a & !b,
        "orr" => a | b,
        "eor" => a ^ b,
        "lsl" | "lsr" | "asr" | "ror" => shifted(name, a, b).unwrap(),
        "rev" => a.swap_bytes(),
        "mul" | "mla" => c.wrapping_add(a.wrapping_mul(b)),
        "mls" => c.wrapping_sub(a.wrapping_mul(b)),
        "ubfx" | "sbfx" => lanes(a >> b, c, signed)[0] as u32,
        "pkhbt" => a & 0xffff | b & !0xffff,
        "pkhtb" => a & !0xffff | b & 0xffff,
        "usad8" | "usada8" => c.wrapping_add(pairs(8).map(|(a, b)| a.abs_diff(b) as u32).sum()),
        "smuad" | "smlad" => c.wrapping_add(pairs(16).map(|(a, b)| a * b).sum::<i64>() as u32),
        "usat" | "ssat" => clamped((b as i32).into(), a, signed) as u32,
        "usat16" | "ssat16" => {
            joined(16, lanes(b, 16, true).into_iter().map(|lane| clamped(lane, a, signed)))
        }
        "uxtab" | "sxtab" => a.wrapping_add(lanes(b, 8, signed)[0] as u32),
        "uxtah" | "sxtah" => a.wrapping_add(lanes(b, 16, signed)[0] as u32),
        "uxtb16" | "sxtb16" | "uxtab16" | "sxtab16" => joined(
            16,
            [0, 1]
                .into_iter()
                .map(|at| lanes(base, 16, signed)[at] + lanes(source, 8, signed)[2 * at]),
        ),
        _ if name.starts_with("sm") => {
            let half = |word, at: usize| lanes(word, 16, true)[usize::from(&name[at..=at] == "t")];
            c.wrapping_add((half(a, 4) * half(b, 5)) as u32)
        }
        _ if text.contains("sel") => {
            let arms = lanes(c, bits, false).into_iter().zip(lanes(d, bits, false));
            joined(
                bits,
                pairs(bits).zip(arms).map(|((a, b), (yes, no))| if a >= b { yes } else { no }),
            )
        }
        _ => {
            let (prefix, sign) = match (name.split_once("add"), name.split_once("sub")) {
                (Some((prefix, _)), _) => (prefix, 1),
                (_, other) => (other.expect(name).0, -1),
            };
            let lane = |(a, b): (i64, i64)| match prefix {
                "q" | "uq" => clamped(a + sign * b, bits, signed),
                "sh" | "uh" => (a + sign * b) >> 1,
                _ => a + sign * b,
            };
            joined(bits, pairs(bits).map(lane))
        }
    }
}
