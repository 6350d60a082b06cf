//! Valid kernels from a seed.
//!
//! Each expression carries the range that the manual promises the compiler can prove, so a kernel
//! from here must compile. Operands are made on demand, with axes that suit the enclosing loops.

mod by_hand;
mod chains;
mod control;
mod floats;
mod functions;
mod guards;
mod habits;
mod idioms;
mod index;
mod inner_loops;
mod integers;
mod jobs;
mod layers;
mod matching;
mod patterns;
mod quantised;
mod quotients;
mod reduce;
mod regions;
mod roundings;
mod row_sums;
mod scales;
mod stmt;
mod typed;
mod whole;

use crate::tree::*;
use fastrand::Rng;
use typed::Typed;

/// The harness has this many fenced regions.
pub const MAX_OPERANDS: usize = 6;

/// The main work of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Elementwise,
    Stencil,
    Resample,
    Channels,
    Lookup,
    Reduce,
    Rows,
    Product,
    Sequential,
    Mixed,
    Chains,
    Scales,
    Layer,
    Matching,
}

impl Family {
    pub const ALL: [Self; 14] = {
        use Family::*;
        [
            Elementwise,
            Stencil,
            Resample,
            Channels,
            Lookup,
            Reduce,
            Rows,
            Product,
            Sequential,
            Mixed,
            Chains,
            Scales,
            Layer,
            Matching,
        ]
    };
}

#[derive(Clone, Copy, Debug)]
pub struct Lean {
    pub family: Option<Family>,
    /// How many kernels in 100 keep to the types, layouts and operations that SIMD code has.
    pub simd: u32,
}

pub fn kernel(seed: u64, lean: Lean) -> Kernel {
    let mut rng = Rng::with_seed(seed);
    let family = lean.family.unwrap_or(Family::ALL[(seed % Family::ALL.len() as u64) as usize]);
    let simd = rng.u32(0..100) < lean.simd;
    loop {
        let mut generator = Generator::new(rng.fork(), family, simd);
        generator.job();
        generator.name_every_size();
        if (1..=MAX_OPERANDS).contains(&generator.kernel.operands().count()) {
            quotients::spell_conversions(&mut generator.kernel);
            return generator.kernel;
        }
    }
}

/// A value under each of three trial assignments of the sizes. An index that fits its axis in all
/// three nearly always passes its entry check, and cannot be one that fails at every size.
type Trials = [i64; 3];

#[derive(Clone, Debug)]
struct Loop {
    var: usize,
    first: Trials,
    last: Trials,
    /// What can be proved of the index.
    range: (i128, i128),
    extent: Size,
    /// A window's index, which is added to the index of the axes of this size.
    tap_of: Option<usize>,
    data: bool,
}

/// Something that can be indexed: an array, a named view or expression, or a stage.
#[derive(Clone, Debug)]
struct Source {
    base: Typed,
    axes: Vec<Size>,
    /// The output that it is, or is a view of.
    output: Option<usize>,
    /// How far past its axes a stage may be used.
    margin: i64,
}

#[derive(Clone, Default)]
struct Scope {
    names: Vec<String>,
    loops: Vec<Loop>,
    values: Vec<Typed>,
    variables: Vec<(usize, Ty)>,
    /// Recent subexpressions. Repeating them exercises sharing, and narrowing by conditions.
    recent: Vec<Typed>,
    /// The shape of the enclosing whole-array expression, and whether its arrays may broadcast.
    shape: Option<(Vec<Size>, bool)>,
    /// The part of that shape which each of its arrays is cut to, if any.
    region: Vec<Subscript>,
    /// The output of a store that loops, and the one element of it that may be read.
    storing: Option<(usize, Option<Typed>)>,
    /// In something with no storage, which therefore reads nothing that is ever written.
    storageless: bool,
    in_helper: bool,
    /// How many lists and calls of functions of arrays this is within.
    nesting: u8,
    in_for: bool,
    /// Named views, whole-array expressions and stages.
    sources: Vec<Source>,
}

struct Generator {
    rng: Rng,
    family: Family,
    simd: bool,
    /// Most of the kernel's arrays have one of these.
    types: Vec<Ty>,
    layout: Layout,
    kernel: Kernel,
    trials: Vec<Trials>,
    scope: Scope,
}

impl Generator {
    fn new(mut rng: Rng, family: Family, simd: bool) -> Self {
        use {Layout::*, Ty::*};
        let narrow = [U8, U8, U8, U8, U8, I8, I8, U16, U16, I16, I16, I16, U32, I32, F32, F32, F32];
        let all = [Bool, U8, I8, U16, I16, U32, I32, U64, I64, F32, F32, F64];
        let (choices, count) = if simd { (&narrow[..], rng.usize(1..=2)) } else { (&all[..], 3) };
        let types = (0..count).map(|_| choices[rng.usize(..choices.len())]).collect();
        let layout = [RowMajor, Pitched, Strided][rng.usize(..if simd { 2 } else { 3 })];
        let kernel = Kernel {
            terse: rng.u8(..4) > 0,
            ordered: rng.u8(..12) == 0,
            has_module: rng.u8(..8) == 0,
            ..Kernel::default()
        };
        Self {
            rng,
            family,
            simd,
            types,
            layout,
            kernel,
            trials: Vec::new(),
            scope: Scope::default(),
        }
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(0..100) < percent
    }

    /// A chance of something that tends to keep a loop scalar.
    fn oddity(&mut self, percent: u32) -> bool {
        self.rng.u32(0..if self.simd { 800 } else { 100 }) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn pick_if_any<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        self.rng.choice(Vec::from_iter(choices))
    }

    fn scoped<T>(&mut self, f: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = f(self);
        self.scope = outer;
        result
    }

    /// For the inside of a loop within an expression, which sees no whole arrays.
    fn scalar_scope<T>(&mut self, f: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            this.scope.shape = None;
            this.scope.recent.clear();
            this.scope.storing = this.scope.storing.take().map(|(output, _)| (output, None));
            f(this)
        })
    }

    fn any_type(&mut self) -> Ty {
        self.types[self.rng.usize(..self.types.len())]
    }

    fn type_of(&mut self, kind: Kind) -> Ty {
        let favourites = self.types.clone().into_iter().filter(|ty| ty.kind() == kind);
        match kind {
            Kind::Bool => Ty::Bool,
            Kind::F32 => Ty::F32,
            Kind::F64 => Ty::F64,
            Kind::Int => {
                self.pick_if_any(favourites).unwrap_or_else(|| self.pick(&Ty::INTEGERS[..4]))
            }
        }
    }

    /// A variable with the first of `spellings` that is free here.
    fn var(&mut self, spellings: &[&str]) -> usize {
        let free = spellings.iter().find(|name| !self.scope.names.iter().any(|used| used == *name));
        let id = self.kernel.vars.len();
        let name = free.map_or_else(|| format!("{}{id}", spellings[0]), |name| name.to_string());
        self.scope.names.push(name.clone());
        self.kernel.vars.push(name);
        id
    }

    /// A variable whose name nothing can shadow.
    fn global_var(&mut self, prefix: &str) -> usize {
        self.kernel.vars.push(format!("{prefix}{}", self.kernel.vars.len()));
        self.kernel.vars.len() - 1
    }

    fn size(&mut self, letter: &str, usual: i64) -> Size {
        let id = self.kernel.sizes.len();
        let taken = self.kernel.sizes.iter().any(|size| size.name == letter);
        let name = if taken { format!("{letter}{id}") } else { letter.into() };
        let most =
            self.pick(&[None, None, Some(64), Some(256), Some(1024), Some(4096), Some(65_536)]);
        let least = self.chance(4).then(|| self.rng.i64(1..=3));
        let outside = self.chance(2).then(|| self.rng.i64(usual / 2..=usual).clamp(6, 40));
        let trials = match (outside, usual) {
            (Some(value), _) => [value; 3],
            (_, ..=5) => [self.rng.i64(6..=9), self.rng.i64(10..=14), self.rng.i64(6..=14)],
            _ => [self.rng.i64(18..=30), self.rng.i64(31..=50), self.rng.i64(18..=50)],
        };
        self.kernel.sizes.push(SizeName { name, least, most, outside, usual });
        self.trials.push(trials);
        Size::named(id)
    }

    fn tried(&self, size: &Size) -> Trials {
        [0, 1, 2].map(|trial| size.value(|id| self.trials[id][trial]))
    }

    /// The greatest value that interval arithmetic gives `size`.
    fn greatest(&self, size: &Size) -> i128 {
        let most = |id: usize| self.kernel.sizes[id].most.unwrap_or(i32::MAX.into());
        let rising = |id| size.terms.iter().any(|&(name, factor)| name == id && factor > 0);
        size.value(|id| if rising(id) { most(id) } else { 0 }).into()
    }

    fn operand(&mut self, ty: Ty, axes: Vec<Size>, role: Role) -> Source {
        let id = self.kernel.arrays.len();
        let name = match role {
            Role::Input => format!("a{id}"),
            Role::Output => format!("out{id}"),
            Role::Table(_) | Role::Static(_) => format!("TABLE{id}"),
            Role::Local => format!("local{id}"),
        };
        let layout = match self.rng.u8(..8) {
            0 => Layout::RowMajor,
            1 => Layout::Pitched,
            _ if self.oddity(12) => Layout::Strided,
            _ => self.layout,
        };
        self.kernel.arrays.push(Array { name, ty, axes, layout, role });
        self.array_source(id)
    }

    fn array_source(&self, id: usize) -> Source {
        let Array { ty, axes, role, .. } = &self.kernel.arrays[id];
        let base = Typed::of_type(Expr::leaf(Op::Array(id), ty.kind()), *ty);
        let output = matches!(role, Role::Output | Role::Local).then_some(id);
        Source { base, axes: axes.clone(), output, margin: 0 }
    }

    fn sources(&self) -> Vec<Source> {
        let is_plain = |array: &Array| array.is_operand() && array.axes[0].rows.is_none();
        let operands =
            (0..self.kernel.arrays.len()).filter(|&id| is_plain(&self.kernel.arrays[id]));
        operands.map(|id| self.array_source(id)).chain(self.scope.sources.clone()).collect()
    }

    /// The sources of `kind` that may be read at any index here.
    fn readable(&self, kind: Kind) -> Vec<Source> {
        let storing = self.scope.storing.as_ref().map(|storing| storing.0);
        let allowed = |source: &Source| {
            source.output.is_none() || !self.scope.storageless && source.output != storing
        };
        self.sources().into_iter().filter(|s| s.base.expr.kind == kind && allowed(s)).collect()
    }

    fn wants_new_operand(&mut self) -> bool {
        let count = self.kernel.operands().count();
        self.chance([100, 70, 45, 20, 5, 0][count.min(5)])
    }

    /// Gives each size an axis to stand alone on.
    fn name_every_size(&mut self) {
        let alone =
            |id: &usize| self.kernel.operands().any(|array| array.axes.contains(&Size::named(*id)));
        let missing = (0..self.kernel.sizes.len()).filter(|id| !alone(id));
        let missing = Vec::from_iter(missing.map(Size::named));
        for axes in missing.chunks(2) {
            self.operand(Ty::U8, axes.to_vec(), Role::Input);
        }
    }

    /// Opens a loop over `start..start + extent`, and gives its binder and bounds.
    fn open_loop(
        &mut self,
        extent: Size,
        start: i64,
        tap_of: Option<usize>,
    ) -> (Binder, [Expr; 2]) {
        let names: &[&str] = match (tap_of, extent.first_name()) {
            (None, Some(id)) if self.kernel.sizes[id].name == "W" => &["x", "u", "n"],
            (None, Some(id)) if self.kernel.sizes[id].name == "H" => &["y", "w", "m"],
            (None, _) => &["c", "k", "l"],
            _ => &["i", "j", "d"],
        };
        let var = self.var(names);
        let inclusive = start < 0 || self.chance(5);
        let end = extent.plus(start - i64::from(inclusive)).to_expr();
        self.scope.loops.push(Loop {
            var,
            first: [start; 3],
            last: self.tried(&extent).map(|count| start + count - 1),
            range: (start.into(), i128::from(start) + self.greatest(&extent).max(1) - 1),
            extent,
            tap_of,
            data: false,
        });
        (Binder { var, inclusive, data: false }, [Expr::int(start), end])
    }
}
