//! Expressions that the back ends match as a whole, which random operators would seldom spell.

use super::{Generator, Typed};
use crate::tree::{Binary::*, *};

impl Generator {
    pub(super) fn idiom(&mut self, a: Typed, depth: u32) -> Typed {
        match self.rng.u8(..15) {
            0 | 1 => self.packed_fields(a, depth),
            2 => self.unpacked_field(a),
            3..=5 => self.fixed_point_product(a, depth),
            6 => {
                let difference = a.binary(Sub, self.expr(Kind::Int, depth));
                self.product(difference.clone(), difference)
            }
            7 | 8 => self.alpha_blend(a, depth),
            9 if !self.scope.in_helper => self.scaled_down(a),
            10..=12 if !self.scope.in_helper => self.two_word_sum(a, depth),
            _ => self.weighted_sum(a, depth),
        }
    }

    /// `value`, spread over 32 bits.
    fn word(&mut self, value: Typed) -> Typed {
        let ty = self.pick(&[Ty::I32, Ty::I32, Ty::U32]);
        match self.rng.u8(..6) {
            _ if value.magnitude() > 1 << 30 => value.converted(ty, self.chance(50), true),
            0 => self.parameter(ty, None),
            1 | 2 => value.binary(Mul, Typed::int(0x9e37_79b1)).converted(ty, false, true),
            3 | 4 => value.binary(Shl, Typed::int(25)).converted(ty, true, true),
            _ => value,
        }
    }

    /// Words and their products, added up past 32 bits and brought back.
    fn two_word_sum(&mut self, a: Typed, depth: u32) -> Typed {
        let mut total = self.word(a);
        for _ in 0..self.pick(&[1, 1, 1, 2, 3]) {
            let term = self.partner(&total, depth.min(1));
            let term = self.word(term);
            let op = self.pick(&[Add, Add, Sub, Mul, Mul]);
            let fits = op != Mul || total.magnitude().saturating_mul(term.magnitude()) < 1 << 66;
            total = total.binary(if fits { op } else { Add }, term);
        }
        self.scaled_back(total)
    }

    /// `sat(((value + half) >> count) + zero_point)`, and its neighbours.
    pub(super) fn scaled_back(&mut self, mut value: Typed) -> Typed {
        if !self.scope.in_helper && self.chance(20) {
            let data = self.chance(30).then(|| self.leaf(Kind::Int));
            let count = self.rounding_count(data);
            return self.rounded(value, count);
        }
        let excess = i128::from((value.magnitude() >> 31).max(1).ilog2());
        let count = (excess + self.pick(&[-3, 0, 1, 1, 2, 8, 17, 24, 31])).clamp(0, 50);
        if count > 0 && self.chance(40) {
            value = value.binary(Add, Typed::int(1 << (count - 1)));
        }
        let count = match self.chance(30) {
            true => {
                let bounds = self.pick(&[(0, 31), (1, 31), (0, 63), (count, count + 9)]);
                self.parameter(Ty::U8, Some(bounds))
            }
            false => Typed::int(count),
        };
        value = value.binary(Shr, count);
        if self.chance(25) {
            value = value.binary(Add, self.parameter(Ty::I8, None));
        }
        value.converted(self.pick(&Ty::INTEGERS[..6]), self.chance(80), true)
    }

    /// `value`, made unsigned if it is not.
    fn unsigned(&mut self, value: Typed) -> Typed {
        if value.least >= 0 && value.most <= u32::MAX.into() {
            return value;
        }
        let ty = self.pick(&[Ty::U8, Ty::U8, Ty::U16]);
        value.converted(ty, self.chance(50), true)
    }

    /// `(r >> 3) << 11 | (g & 0xfc) << 3 | b >> 3`, sometimes with a gap or an overlap.
    fn packed_fields(&mut self, a: Typed, depth: u32) -> Typed {
        let lengths = self.pick(&[&[5, 6, 5][..], &[4, 4], &[2, 3, 3], &[8, 8], &[1, 7], &[8; 4]]);
        let (op, mut at, mut fields) = (self.pick(&[Or, Or, Or, Add]), 0, Vec::new());
        for &length in lengths {
            let value = if fields.is_empty() { a.clone() } else { self.expr(Kind::Int, depth) };
            let value = self.unsigned(value);
            let spare = (i128::from(value.most.max(1).ilog2()) + 1 - length).max(0);
            let mask = (1 << length) - 1;
            let (field, low) = match self.rng.u8(..3) {
                0 if spare <= at => (value.binary(And, Typed::int(mask << spare)), spare),
                1 => {
                    let skipped = Typed::int(self.rng.i128(0..=spare));
                    (value.binary(Shr, skipped).binary(And, Typed::int(mask)), 0)
                }
                _ => (value.binary(Shr, Typed::int(spare)), 0),
            };
            fields.push(field.binary(Shl, Typed::int(at - low)));
            at += length + self.pick(&[0, 0, 0, 0, 0, 0, 1, -1]);
        }
        if self.chance(70) {
            fields.reverse();
        }
        fields.into_iter().reduce(|word, field| word.binary(op, field)).unwrap_or(a)
    }

    /// A field of `word`, perhaps stretched to a byte by repeating its top bits.
    fn unpacked_field(&mut self, word: Typed) -> Typed {
        let (at, length) = (self.pick(&[0, 3, 5, 8, 11]), self.pick(&[4, 5, 6]));
        let field = word.binary(Shr, Typed::int(at)).binary(And, Typed::int((1 << length) - 1));
        let raised = field.clone().binary(Shl, Typed::int(8 - length));
        match self.chance(50) {
            true => raised.binary(Or, field.binary(Shr, Typed::int(2 * length - 8))),
            false => raised,
        }
    }

    /// `sat((a * b + 0x4000) >> 15)`, and its neighbours.
    fn fixed_point_product(&mut self, a: Typed, depth: u32) -> Typed {
        let b = self.partner(&a, depth);
        let holds_both = |ty: &Ty| a.fits(*ty) && b.fits(*ty);
        let ty = Ty::INTEGERS[..6].iter().copied().find(holds_both).unwrap_or(Ty::I32);
        let count = 8 * ty.bytes() as i128 + self.pick(&[-1, -1, -1, 0, 0, 0, -2, 1, 3]);
        let mut product = self.product(a, b);
        if self.chance(50) {
            product = product.binary(Add, Typed::int(1 << (count - 1)));
        }
        let scaled = product.binary(Shr, Typed::int(count));
        if self.chance(60) { scaled.converted(ty, true, true) } else { scaled }
    }

    /// `(a * w + b * (255 - w) + 127) / 255`, or the same over 256.
    fn alpha_blend(&mut self, a: Typed, depth: u32) -> Typed {
        let b = self.expr(Kind::Int, depth);
        let weight = match self.chance(50) && !self.scope.in_helper {
            true => self.parameter(Ty::U8, None),
            false => self.leaf(Kind::Int),
        };
        let weight =
            if weight.fits(Ty::U8) { weight } else { weight.converted(Ty::U8, false, true) };
        let (a, b, whole) = (self.unsigned(a), self.unsigned(b), self.pick(&[255, 256]));
        let mut total = a.binary(Mul, weight.clone());
        if self.chance(75) {
            total = total.binary(Add, b.binary(Mul, Typed::int(whole).binary(Sub, weight)));
        }
        let total = total.binary(Add, Typed::int(self.pick(&[0, 127, 128])));
        if whole == 255 {
            total.binary(Div, Typed::int(255))
        } else {
            total.binary(Shr, Typed::int(8))
        }
    }

    /// A quotient or a remainder by something that no loop changes.
    fn scaled_down(&mut self, a: Typed) -> Typed {
        if a.least < 0 {
            let function = self.pick(&[Function::DivFloor, Function::ModFloor, Function::DivTrunc]);
            return a.call(function, Typed::int(self.pick(&[2, 3, 8, 9, 255])));
        }
        let (a, ty) = (self.unsigned(a), self.pick(&[Ty::U8, Ty::U16, Ty::U32]));
        let divisor = self.parameter(ty, Some((1, ty.limits().1)));
        a.binary(self.pick(&[Div, Div, Rem]), divisor)
    }

    fn weighted_sum(&mut self, a: Typed, depth: u32) -> Typed {
        let mut total = a;
        for _ in 0..self.rng.u8(2..=5) {
            let weight = self.pick(&[1, 1, 1, 2, 3, 4, 29, 77, 127, 128, 150, 256]);
            let term = self.expr(Kind::Int, depth.min(1));
            let term = if weight == 1 { term } else { Typed::int(weight).binary(Mul, term) };
            total = total.binary(self.pick(&[Add, Add, Sub]), term);
        }
        total
    }
}
