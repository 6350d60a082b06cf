//! The operations on a float's bits from which the plan builds `exp`, `ln` and their kin.

use super::opcode::{Lane, Opcode::*};
use super::select::*;
use crate::ir::*;
use crate::plan::functions::{COPYSIGN, EXPONENT, POWER_OF_TWO};

impl Selector<'_> {
    pub fn float_bits(&mut self, math: Math, args: &[NodeId]) -> Selected<Parts> {
        let value = self.at(args[0], 32)?;
        let (words, down) = (Lane::Int(32), |count, signed| {
            Vshr { count, rounds: false }.on(Lane::exact(signed, 32))
        });
        if math == POWER_OF_TWO {
            return Ok(self.each(Vshl(23).on(words), &[&value]));
        } else if math == COPYSIGN {
            let signed = self.at(args[1], 32)?;
            let (sign, size) = (
                self.each(down(31, false), &[&signed]),
                self.each(Vabs.on(Lane::Float), &[&value]),
            );
            return Ok(self.each_onto(Vsli(31).on(Lane::Bits(32)), &size, &[&sign]));
        }
        let root = self.graph.int(std::f32::consts::FRAC_1_SQRT_2.to_bits().into());
        let root = self.operand(root, 32)?;
        let above = self.each(Vsub.on(words), &[&value, &root]);
        let exponent = self.each(down(23, true), &[&above]);
        if math == EXPONENT {
            return Ok(self.each(ToFloat.on(Lane::exact(true, 32)), &[&exponent]));
        }
        let doublings = self.each(Vshl(23).on(words), &[&exponent]);
        Ok(self.each(Vsub.on(words), &[&value, &doublings]))
    }
}
