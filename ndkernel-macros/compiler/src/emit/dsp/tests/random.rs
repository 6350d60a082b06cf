//! Random loops, on values that crowd the ends of their types.

use super::super::block::Block;
use super::super::body::Body;
use super::super::select::{Form, Style};
use super::machine::State;
use crate::diagnostics::Loc;
use crate::ir::*;

struct Maker {
    seed: u64,
    graph: Graph,
    index: NodeId,
    /// Each with its step, and whether that is down its rows.
    sources: Vec<(ArrayId, i128, bool)>,
    parameters: Vec<NodeId>,
    made: Vec<NodeId>,
    /// A source's columns are this far apart, and start here.
    spacing: i128,
    channel: i128,
}

const SIDE: i128 = 152;
const NARROW: [&str; 8] = ["u8", "u8", "u8", "u8", "i8", "i8", "u16", "i16"];

impl Maker {
    fn below(&mut self, limit: usize) -> usize {
        self.seed = self.seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.seed >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn int_type(&mut self, names: &[&str]) -> IntTy {
        let Some(Elem::Int(ty)) = Elem::named(self.pick(names)) else { unreachable!() };
        ty
    }

    fn array(&mut self, ty: IntTy, rows: i128) -> ArrayId {
        let (shape, at) =
            (vec![self.graph.int(rows), self.graph.int(SIDE)], self.graph.arrays.len());
        let (name, elem, storage) = (format!("a{at}"), Elem::Int(ty), Storage::Operand(at));
        self.graph.add_array(Array {
            name,
            elem,
            shape,
            layout: Layout::RowMajor,
            writable: true,
            storage,
        })
    }

    fn access(
        &mut self,
        (array, step, down): (ArrayId, i128, bool),
        row: i128,
        column: i128,
    ) -> NodeId {
        let moved = self.graph.with_int(Op::Mul, self.index, step);
        let column = if self.sources.contains(&(array, step, down)) {
            column * self.spacing + self.channel
        } else {
            column
        };
        let moved = self.graph.add_int(moved, column + if step < 0 { 64 } else { 0 });
        let row = self.graph.int(row);
        self.graph.load(array, &if down { [moved, row] } else { [row, moved] }, false)
    }

    fn literal(&mut self) -> NodeId {
        let value = self.pick(&[
            0, 1, 1, 2, 3, 4, 7, 8, 9, 16, 77, 127, 128, 255, 256, 4095, 32767, -1, -2, -128,
        ]);
        self.graph.int(value)
    }

    fn leaf(&mut self) -> NodeId {
        let (source, row, column) =
            (self.pick(&self.sources.clone()), self.below(2), self.below(4));
        match self.below(24) {
            0 => self.index,
            1..=3 => self.pick(&self.parameters.clone()),
            4..=6 => self.literal(),
            _ => self.access(source, row as i128, column as i128),
        }
    }

    fn window(&mut self) -> NodeId {
        let (source, op) =
            (self.pick(&self.sources.clone()), self.pick(&[Op::Add, Op::Add, Op::Min, Op::Max]));
        let [down, along] = [3, 5].map(|most| {
            (0..=self.below(most))
                .map(|_| self.pick(&[1, 1, 1, 2, 2, 3, -1]))
                .collect::<Vec<i128>>()
        });
        let (mut terms, kind) = (Vec::new(), self.below(4));
        for (row, column) in
            (0..down.len()).flat_map(|row| (0..along.len()).map(move |at| (row, at)))
        {
            let value = self.access(source, row as i128, column as i128);
            let other = self.access(self.sources[0], row as i128 + 1, column as i128);
            terms.push(match kind {
                0 => self.graph.binary(Op::AbsDiff, value, other),
                1 if op == Op::Add => self.graph.binary(Op::Mul, value, other),
                _ if op == Op::Add => {
                    self.graph.with_int(Op::Mul, value, down[row] * along[column])
                }
                _ => value,
            });
        }
        terms.into_iter().reduce(|all, next| self.graph.binary(op, all, next)).unwrap()
    }

    fn condition(&mut self, depth: u32) -> NodeId {
        use Comparison::*;
        if depth > 0 && self.below(4) == 0 {
            let [a, b] = [(); 2].map(|()| self.condition(depth - 1));
            let op = self.pick(&[Op::And, Op::Or, Op::Xor, Op::Not]);
            return if op == Op::Not {
                self.graph.unary(op, a)
            } else {
                self.graph.binary(op, a, b)
            };
        }
        let ([a, b], how) =
            ([(); 2].map(|()| self.value(depth)), self.pick(&[Less, LessEqual, Equal, NotEqual]));
        self.graph.binary(Op::Compare(how), a, b)
    }

    fn value(&mut self, depth: u32) -> NodeId {
        if depth == 0 || self.below(8) == 0 {
            return match self.below(12) {
                0 => self.window(),
                1 | 2 if !self.made.is_empty() => self.pick(&self.made.clone()),
                _ => self.leaf(),
            };
        }
        let ([a, b], ty) = ([(); 2].map(|()| self.value(depth - 1)), self.int_type(&NARROW));
        let (op, b) = match self.below(17) {
            0..=3 => (self.pick(&[Op::Add, Op::Add, Op::Sub]), b),
            4..=6 => {
                (self.pick(&[Op::Mul, Op::And, Op::Or, Op::Xor, Op::Min, Op::Max, Op::AbsDiff]), b)
            }
            7 | 8 => (self.pick(&[Op::Mul, Op::Mul, Op::Min, Op::Max, Op::And]), self.literal()),
            9 | 10 => {
                let count = self.pick(&[1, 1, 2, 3, 4, 7, 8, 11, 15, 16, 33]);
                (self.pick(&[Op::Shr, Op::Shr, Op::Shl]), self.graph.int(count))
            }
            11 => (self.pick(&[Op::Shr, Op::Shr, Op::Shl, Op::Mul]), self.parameters[0]),
            12 => {
                let divisor = self.pick(&[2, 3, 5, 7, 9, 25, 255, 1000, 1023, 100_003]);
                (self.pick(&[Op::Div, Op::Div, Op::Mod]), self.graph.int(divisor))
            }
            13 | 14 => {
                (self.pick(&[Op::Sat(ty), Op::Sat(ty), Op::Wrap(ty), Op::Abs, Op::Neg, Op::Not]), a)
            }
            15 => (Op::Select, b),
            _ => return self.blend(a, b),
        };
        let node = match op {
            Op::Select => {
                let condition = self.condition(depth - 1);
                self.graph.select(condition, a, b)
            }
            Op::Sat(_) | Op::Wrap(_) | Op::Abs | Op::Neg | Op::Not => self.graph.unary(op, a),
            _ => self.graph.binary(op, a, b),
        };
        self.made.push(if self.graph[node].range.abs().hi >> 50 == 0 { node } else { a });
        self.made[self.made.len() - 1]
    }

    fn blend(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let count = 1 + self.below(4);
        let [weight, rounding] = [(); 2].map(|()| self.below(1 << count) as i128);
        let (a, b) = (
            self.graph.with_int(Op::Mul, a, weight),
            self.graph.with_int(Op::Mul, b, (1 << count) - weight),
        );
        let sum = self.graph.binary(Op::Add, a, b);
        let sum = self.graph.add_int(sum, rounding);
        self.graph.with_int(Op::Shr, sum, count as i128)
    }

    fn statements(&mut self, state: &mut State) -> Vec<Stmt> {
        let (depth, ty) = (self.below(4) as u32, self.int_type(&NARROW));
        if self.below(3) == 0 {
            let (value, op) = (
                self.value(depth),
                self.pick(&[Op::Add, Op::Add, Op::Add, Op::Min, Op::Max, Op::Or, Op::And]),
            );
            let names: &[&str] =
                if op == Op::Add { &["u32", "i32", "i64", "u64", "u8"] } else { &["i64"] };
            let range = self.int_type(names).range();
            let place = self.graph.variable("total", Ty::Int, range).1;
            state.values.insert(place, 77);
            return vec![Stmt::Set { place, combine: Some(op), value }];
        }
        let step = self.pick(&[1, 1, 1, 2, 3, 4, -1, self.spacing, self.spacing]);
        let out = (self.array(ty, 1), step, false);
        // Half of the time the channels are treated alike.
        let (alike, seed) = (self.below(2) == 0, self.seed);
        let store = |channel: i128| {
            let place = self.access(out, 0, channel);
            if alike {
                (self.seed, self.channel, self.made) = (seed, channel, Vec::new());
            }
            let mut value = self.value(depth);
            if self.below(5) == 0 {
                value = self.blend(place, value);
            }
            if self.below(2) == 0 {
                value = self.graph.unary(Op::Sat(ty), value);
            }
            let then = vec![Stmt::set(place, value)];
            match self.below(10) {
                0 => vec![Stmt::If { condition: self.condition(0), then, otherwise: Vec::new() }],
                1 if channel > 0 => Vec::new(),
                _ => then,
            }
        };
        (0..step.abs()).flat_map(store).collect()
    }

    fn shuffle(&mut self, state: &mut State) {
        state.arrays.clear();
        for array in self.graph.arrays.clone() {
            let count = self.graph[array.shape[0]].as_int().unwrap()
                * SIDE
                * i128::from(array.elem.bits() / 8);
            let byte = |_| [0, 255, 127, 128, 1, self.below(256) as u8][self.below(10).min(5)];
            state.arrays.push((0..count).map(byte).collect());
        }
        for parameter in self.parameters.clone() {
            let Range { lo, hi } = self.graph[parameter].range;
            let any = lo + self.below((hi - lo + 1) as usize) as i128;
            state.values.insert(parameter, self.pick(&[lo, hi, any, any, any % 200]).clamp(lo, hi));
        }
    }
}

/// Whether the loop made from `seed` could be taken. Panics if its instructions are wrong.
fn check(seed: u64) -> bool {
    let loc = Loc::at(proc_macro2::Span::call_site());
    let mut graph = Graph::new(loc);
    let (zero, end) = (graph.int(0), graph.int(32 << (seed % 3 * 6)));
    let index = graph.new_index("x", zero, end);
    let seed = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut maker = Maker {
        seed,
        graph,
        index,
        sources: vec![],
        parameters: vec![],
        made: vec![],
        spacing: 1,
        channel: 0,
    };
    for _ in 0..=maker.below(2) {
        let (ty, down) = (maker.int_type(&NARROW), maker.below(12) == 0);
        let source = (
            maker.array(ty, if down { SIDE } else { 5 }),
            maker.pick(&[1, 1, 1, 1, 1, 2, 3, 4, -1, -2]),
            down,
        );
        maker.sources.push(source);
    }
    maker.spacing = maker.pick(&[1, maker.sources[0].1.abs()]);
    let wide = maker.int_type(&["u8", "i8", "i16", "u16", "i32"]).range();
    for range in [Range::new(0, maker.pick(&[3, 7, 15, 40])), Range::new(0, 255), wide] {
        maker.parameters.push(maker.graph.opaque(Ty::Int, range));
    }
    let mut state = State::default();
    let body = (0..=maker.below(2)).flat_map(|_| maker.statements(&mut state)).collect();
    let nest = Loop { index, kind: LoopKind::Elements, role: Role::Whole, loc, body };
    let Ok(mut body) = Body::of(&mut maker.graph, &nest) else { return false };
    let (iterations, avoided) = (
        maker.pick(&[4, 4, 8, 16]),
        maker.pick(&[None, Some(Form::Halves), Some(Form::Spread), Some(Form::Words)]),
    );
    let [realigns, shuns_packed] = [2, 4].map(|odds| maker.below(odds) == 0);
    let style = Style { avoided, realigns, shuns_packed, packs: maker.below(20) != 0 };
    let block = Block::of(&mut body, iterations, style);
    for _ in 0..3 {
        maker.shuffle(&mut state);
        let graph = &maker.graph;
        let expected = state.clone().after_statements(graph, &nest, 2 * iterations);
        let found = state.clone().after_blocks(graph, &nest, &body, &block);
        let shown = || {
            statements(&nest.body).into_iter().flat_map(Stmt::nodes).map(|node| graph.show(node))
        };
        let types = || graph.arrays.iter().map(|array| array.elem.to_string());
        assert!(found == expected, "{:#?}", shown().chain(types()).collect::<Vec<_>>());
    }
    true
}

/// `NDKERNEL_DSP_LOOPS` asks for a longer search.
#[test]
fn random_loops_compute_what_their_statements_do() {
    let count = std::env::var("NDKERNEL_DSP_LOOPS").map_or(300, |count| count.parse().unwrap());
    let passes = |&seed: &u64| {
        std::panic::catch_unwind(|| check(seed)).unwrap_or_else(|_| panic!("seed {seed}"))
    };
    let taken = (0..count).filter(passes).count() as u64;
    assert!(taken > count * 3 / 4, "only {taken} loops were taken");
}
