//! The two files that pass between this program and the harness. All words are little-endian.
//!
//! `calls.bin` is a count of calls. Each is a kernel's number, a count of operands and one of
//! scalars; for each operand 12 words and its image; and each scalar in 8 bytes.
//! `answers.bin` is each kernel's number and plan, and then for each call that returned: whether
//! it gave `Err`, 16 results of 8 bytes, and the images.

use ndkernel_differential::cases::Case;
use ndkernel_differential::tree::Kernel;

pub struct Answer {
    pub refused: bool,
    pub results: Vec<u64>,
    pub images: Vec<Vec<u8>>,
}

pub fn encode_calls(calls: &[(usize, &Kernel, &Case)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let put = |bytes: &mut Vec<u8>, words: &[usize]| {
        bytes.extend(words.iter().flat_map(|&word| (word as u32).to_le_bytes()));
    };
    put(&mut bytes, &[calls.len()]);
    for &(number, kernel, Case { arguments, placements }) in calls {
        put(&mut bytes, &[number, arguments.operands.len(), arguments.scalars.len()]);
        for ((array, tensor), placed) in kernel.operands().zip(&arguments.operands).zip(placements)
        {
            put(&mut bytes, &[placed.at_end.into(), placed.length, placed.first, array.ty.bytes()]);
            put(&mut bytes, &[0, 1, 2, 3].map(|axis| tensor.shape.get(axis).copied().unwrap_or(1)));
            put(
                &mut bytes,
                &[0, 1, 2, 3].map(|axis| placed.strides.get(axis).map_or(0, |&by| by as usize)),
            );
            bytes.extend(placed.image(tensor, array.ty));
        }
        for (scalar, parameter) in arguments.scalars.iter().zip(&kernel.parameters) {
            bytes.extend(scalar.to_bits(parameter.ty).to_le_bytes());
        }
    }
    bytes
}

/// Reads `answers.bin`, which ends early if a kernel crashed.
pub struct Answers<'a>(pub &'a [u8]);

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

impl Answers<'_> {
    pub fn plan(&mut self) -> Option<(usize, String)> {
        let number = little_endian(self.0.split_off(..4)?) as usize;
        let length = little_endian(self.0.split_off(..4)?) as usize;
        Some((number, String::from_utf8_lossy(self.0.split_off(..length)?).into_owned()))
    }

    pub fn answer(&mut self, case: &Case) -> Option<Answer> {
        let refused = *self.0.split_off_first()? == 1;
        let results = self.0.split_off(..16 * 8)?.chunks(8).map(little_endian).collect();
        let images =
            case.placements.iter().map(|placed| Some(self.0.split_off(..placed.length)?.to_vec()));
        Some(Answer { refused, results, images: images.collect::<Option<_>>()? })
    }
}
