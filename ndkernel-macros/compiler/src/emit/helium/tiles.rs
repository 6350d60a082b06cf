//! Vector lanes outside a loop that runs in order, with each variable in a vector register.
//!
//! ```text
//! for t in 0..8 { s[t] = 0 }  for k { for t in 0..8 { s[t] += a[k] * b[k, t] } }  ..
//! ```
//! A tile of a literal length is written out. Any other is one tail-predicated loop around it all.

use super::machine::*;
use super::memory::Pointer;
use super::opcode::Counting;
use super::select::*;
use crate::ir::*;
use crate::vector::VectorLoop;
use crate::vector::tiles::can_stand_for;

/// The most vectors along a tile that is written out.
const LONGEST_TILE: i128 = 8;

/// How the loops across a tile are done.
#[derive(Clone, Copy)]
struct Across {
    lanes: u32,
    copies: i128,
    is_predicated: bool,
}

impl Selector<'_> {
    pub fn tile(&mut self, body: &[Stmt], lanes: u32) -> Selected<()> {
        let across: Vec<_> = loops(body).into_iter().filter(|nest| nest.is_innermost()).collect();
        let index = across.first().ok_or("it has no tile")?.index;
        let bounds = self.graph.loop_bounds(index);
        if across
            .iter()
            .any(|nest| nest.role != Role::Lanes || self.graph.loop_bounds(nest.index) != bounds)
        {
            return Err("it has no tile".into());
        }
        self.forms.varying = self.graph.changed_by(body);
        let whole =
            self.graph.literal_count(index).filter(|length| length % i128::from(lanes) == 0);
        let copies =
            whole.map(|length| length / i128::from(lanes)).filter(|&copies| copies <= LONGEST_TILE);
        let how = Across { lanes, copies: copies.unwrap_or(1), is_predicated: copies.is_none() };
        for changed in self.graph.changed_by(body) {
            let Dep::Array(array) = changed else { continue };
            let Array { storage: Storage::Scratch(_), elem, .. } = self.graph.arrays[array.0]
            else {
                continue;
            };
            if elem.bits() * lanes > 128 {
                return Err("its variables need wider lanes".into());
            }

            for copy in 0..how.copies {
                let reg = self.program.register(VECTORS);
                self.resident.insert((array, copy * i128::from(lanes)), vec![reg]);
            }
        }
        if how.is_predicated {
            let count = self.count(index);
            self.needs_work_to_read.push(count);
            let count = self.scalar(count);
            let open = self.open(Counting::Lanes(128 / lanes), count, 4.0);
            let inner = self.tile_block(body, how)?;
            for Pointer { reg, step, moved, .. } in
                inner.into_iter().chain(std::mem::take(&mut self.pointers))
            {
                let onward = self.graph.with_int(Op::Mul, step, lanes.into());
                let bytes = self.graph.gap(onward, moved, 0);
                self.advance(reg, bytes);
            }
            self.close(open)?;
        } else {
            self.tile_block(body, how)?;
        }
        let is_resident = |array| self.resident.keys().any(|key| Some(key.0) == array);
        let mut accesses = self
            .program
            .blocks
            .iter()
            .flat_map(|block| &block.insts)
            .filter_map(|inst| inst.memory);
        if accesses.any(|memory| is_resident(memory.array)) {
            return Err("its tile is read out of order".into());
        }
        Ok(())
    }

    /// Gives the pointers of the loops that run in order, with how far those moved them.
    fn tile_block(&mut self, body: &[Stmt], how: Across) -> Selected<Vec<Pointer>> {
        let mut passed = Vec::new();
        for (at, stmt) in body.iter().enumerate() {
            match *stmt {
                // The plan hoists invariant loads out of the loops across the tile.
                Stmt::Let { local, value, guard: None }
                    if can_stand_for(self.graph, local, value) =>
                {
                    let local = self.graph.local(local);
                    let rest = Substitution::of(self.graph, [(local, value)])
                        .block(self.graph, &body[at + 1..]);
                    self.forms.varying.extend(self.graph.changed_by(&rest));
                    passed.extend(self.tile_block(&rest, how)?);
                    break;
                }
                Stmt::For(ref nest) if nest.is_innermost() => self.across(nest, how)?,
                Stmt::For(ref nest) if self.outer.is_none() => {
                    let (lo, hi) = self.graph.loop_bounds(nest.index);
                    if !self.is_fixed(lo) || !self.is_fixed(hi) {
                        return Err("its inner loop's length varies".into());
                    }
                    let inside =
                        &mut |selector: &mut Self| selector.tile_block(&nest.body, how).map(drop);
                    let earlier = self.program.inputs.len();
                    passed.extend(self.around(nest.index, how.is_predicated, inside)?);
                    let inputs = self.program.inputs[earlier..].iter().map(|input| input.1.node());
                    let reads = !self.graph.accesses(self.graph.reachable(inputs)).is_empty();
                    if reads && self.graph.count_range(&[nest.index]).lo < 1 {
                        return Err("it reads an element that need not exist".into());
                    }
                }
                _ => return Err("its tile has more than one loop around it".into()),
            }
        }
        Ok(passed)
    }

    fn across(&mut self, nest: &Loop, how: Across) -> Selected<()> {
        let flow = VectorLoop::of(self.graph, nest)?;
        if !flow.totals.is_empty() || !flow.searches.is_empty() {
            return Err("its tile has a total".into());
        }
        let may_fuse = !statements(&nest.body)
            .iter()
            .any(|stmt| matches!(stmt, Stmt::Set { combine: None, .. }));
        let (first, before) = (self.graph.loop_bounds(flow.index).0, self.program.blocks.len() - 1);
        self.begin(Body {
            before,
            is_tail: true,
            may_fuse,
            ..Body::new(flow.index, first, how.lanes)
        });
        let start = self.program.blocks[before].insts.len();
        self.copies(&flow, how.copies)?;
        if how.is_predicated && self.body.needs_whole_vectors {
            return Err("no lane width suits all of it".into());
        }
        let mut insts = self.program.blocks[before].insts.split_off(start);
        let homes: Vec<_> = self.resident.values().flatten().copied().collect();
        for &home in &homes {
            work_in_place(&mut insts, home, &homes).into_iter().for_each(|gone| self.forget(gone));
        }
        self.program.blocks[before].insts.extend(insts);
        Ok(())
    }
}

/// Drops the copies out of and into `home` that nothing needs. Gives the registers that it replaced.
fn work_in_place(insts: &mut Vec<Inst>, home: Reg, homes: &[Reg]) -> Vec<Reg> {
    let mut replaced = Vec::new();
    for at in 0..insts.len() {
        let (Kind::Copy, &[(to, _), (from, _)]) = (insts[at].kind(), &insts[at].operands[..])
        else {
            continue;
        };
        let other = if to == home { from } else { to };
        let uses = |inst: &Inst| inst.reads(other) || inst.writes(other);
        let (Some(first), Some(last)) = (insts.iter().position(uses), insts.iter().rposition(uses))
        else {
            continue;
        };
        let is_free = if from == home {
            first == at
                && !insts[at + 1..=last]
                    .iter()
                    .any(|inst| inst.writes(other) || matches!(inst.kind(), Kind::Group(_)))
                && !insts[at..last].iter().any(|inst| inst.writes(home))
        } else {
            to == home
                && last == at
                && matches!(insts[first].kind(), Kind::Plain | Kind::Copy)
                && insts[first].operands[0] == (other, Mode::Write)
                && !insts[first + 1..at].iter().any(|inst| inst.reads(home) || inst.writes(home))
        };
        // Another home lives on after its last use here.
        if is_free && !homes.contains(&other) {
            let operands = insts.iter_mut().flat_map(|inst| &mut inst.operands);
            operands.filter(|operand| operand.0 == other).for_each(|operand| operand.0 = home);
            replaced.push(other);
        }
    }
    insts.retain(|inst| inst.kind() != Kind::Copy || inst.operands[0].0 != inst.operands[1].0);
    replaced
}
