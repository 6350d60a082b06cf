//! The operations on a float's bits from which the plan builds `exp`, `ln` and their kin.

use super::select::*;
use crate::ir::*;
use crate::plan::functions::{COPYSIGN, EXPONENT, POWER_OF_TWO};

impl Selector<'_> {
    pub fn float_bits(&mut self, math: Math, args: &[NodeId]) -> Selected<Parts> {
        let value = self.at(args[0], 32)?;
        if math == POWER_OF_TWO {
            return Ok(self.each("vshl.i32 #23", &[&value]));
        } else if math == COPYSIGN {
            let signed = self.at(args[1], 32)?;
            let (sign, size) =
                (self.each("vshr.u32 #31", &[&signed]), self.each("vabs.f32", &[&value]));
            return Ok(self.each_onto("vsli.32 #31", &size, &[&sign]));
        }
        let root = self.graph.int(std::f32::consts::FRAC_1_SQRT_2.to_bits().into());
        let root = self.operand(root, 32)?;
        let above = self.each("vsub.i32", &[&value, &root]);
        let exponent = self.each("vshr.s32 #23", &[&above]);
        if math == EXPONENT {
            return Ok(self.each("vcvt.f32.s32", &[&exponent]));
        }
        let doublings = self.each("vshl.i32 #23", &[&exponent]);
        Ok(self.each("vsub.i32", &[&value, &doublings]))
    }
}
