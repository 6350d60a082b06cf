//! Binds a kernel's parameters and sizes, and makes the checks on their shapes.
//!
//! Each size has two nodes. The checks read the one that is as the caller passed it; the body reads
//! the one whose range the checks have narrowed. Sharing one would fold the checks away.

use super::*;
use crate::limits::ELEMENTS;
use crate::syntax::{Expr, ExprKind, Name, Operator, Part, TypeKind};

#[derive(Clone, Copy)]
pub(super) struct Symbol {
    pub passed: NodeId,
    pub checked: NodeId,
    pub is_size: bool,
}

#[derive(Default)]
pub(super) struct Symbols {
    pub named: HashMap<String, Symbol>,
    pub arrays: Vec<String>,
    /// Where each size was first seen, for messages.
    origins: HashMap<NodeId, String>,
}

/// One axis of an operand. `size` is `None` under `..`.
struct Axis<'a> {
    array: ArrayId,
    position: usize,
    size: Option<&'a Expr>,
    length: NodeId,
}

impl Axis<'_> {
    fn name(&self) -> Option<String> {
        match self.size {
            Some(size) => size.as_name().map(|name| name.text.clone()),
            None => Some(format!("shape[{}]", self.position)),
        }
    }
}

/// The name in `size` that `is_unknown` accepts, if there is just one, and nothing is divided by it.
pub(super) fn only_unknown(size: &Expr, is_unknown: impl Fn(&str) -> bool) -> Option<&Name> {
    let (mut found, mut divides) = (Vec::new(), false);
    size.walk(&mut |part| {
        let Part::Expr(part) = part else { return };
        found.extend(part.as_name().filter(|name| is_unknown(&name.text)));
        if let ExprKind::Binary(Operator::Div, _, divisor) = &*part.kind {
            divides |= divisor.names().iter().any(|name| is_unknown(name));
        }
    });
    found
        .first()
        .copied()
        .filter(|first| !divides && found.iter().all(|name| name.text == first.text))
}

impl<'a> Checker<'a> {
    pub(super) fn bind_parameters(&mut self, function: &'a Function, interface: &Interface) {
        let mut symbols = Symbols::default();
        let (mut axes, mut arrays) = (Vec::new(), Vec::new());
        for (position, (param, (_, kind))) in
            function.params.iter().zip(&interface.params).enumerate()
        {
            let name = param.name.text.clone();
            self.scope.bind(&name, Binding::Broken);
            match (*kind, &param.ty.kind) {
                (ParamKind::Scalar(elem), _) => {
                    let passed = self.graph.input(
                        name.clone(),
                        elem.ty(),
                        Source::Argument(position, elem),
                        elem.range(),
                    );
                    symbols.named.insert(name.clone(), self.symbol(passed, name, false));
                }
                (
                    ParamKind::Array { elem, rank, layout, writable },
                    TypeKind::Array { sizes, .. },
                ) => {
                    let storage = Storage::Operand(position);
                    let array = self.graph.add_array(Array {
                        name: name.clone(),
                        elem,
                        shape: Vec::new(),
                        layout,
                        writable,
                        storage,
                    });
                    arrays.push((array, rank));
                    symbols.arrays.push(name.clone());
                    for position in 0..rank {
                        let source = Source::Length(array, position);
                        let length = self.graph.input(
                            format!("{name}.shape[{position}]"),
                            Ty::Int,
                            source,
                            Range::SIZE,
                        );
                        axes.push(Axis {
                            array,
                            position,
                            size: sizes.as_ref().map(|sizes| &sizes[position]),
                            length,
                        });
                    }
                }
                (_, TypeKind::Array { sizes, .. }) => {
                    sizes
                        .iter()
                        .flatten()
                        .flat_map(Expr::names)
                        .for_each(|size| self.scope.bind(&size, Binding::Broken));
                }
                (_, kind) => self.sizes_unknown |= matches!(kind, TypeKind::Broken),
            }
        }
        axes.iter().for_each(|axis| self.name_size(axis, function, &mut symbols));
        self.solve_sizes(&axes, &mut symbols);
        let valid: Vec<_> = axes.iter().map(|axis| self.check_axis(axis, &symbols)).collect();
        for bound in &function.bounds {
            if self.where_bound(bound, &symbols).is_err() {
                self.tainted.extend(symbols.named.values().map(|symbol| symbol.checked));
                self.tainted.extend(self.outside.iter().map(|outside| outside.1.node));
            }
        }

        for (axis, _) in axes.iter().zip(valid).filter(|(_, valid)| valid.is_ok()) {
            if let Ok(size) = self.axis_size(axis, &symbols, false) {
                self.learn_size(size);
                self.graph.arrays[axis.array.0].shape.push(size);
            }
        }
        self.state.facts = self.given.clone();
        for (array, rank) in arrays {
            if self.graph.arrays[array.0].shape.len() == rank {
                self.bind_operand(array);
            }
        }
        for (name, symbol) in &symbols.named {
            let lineage = match self.graph.source(symbol.passed) {
                Some(Source::Argument(_, elem)) => Lineage::of_type(elem),
                _ => Lineage::default(),
            };
            self.bind_item(name, Item::One(Value { lineage, ..Value::scalar(symbol.checked) }));
        }
        for (Outside { path, kind }, value) in self.outside.clone() {
            let name = path.to_string();
            if kind == OutsideKind::Size && !name.contains("::") && !self.is_defined(&name) {
                self.bind_scalar(&name, value.node);
            }
        }
        for (param, (_, kind)) in function.params.iter().zip(&interface.params) {
            if let (true, ParamKind::Scalar(elem)) = (param.mutable, *kind) {
                self.bind_variable(&param.name.text, elem, symbols.named[&param.name.text].checked);
            }
        }
    }

    pub(super) fn symbol(&mut self, passed: NodeId, name: String, is_size: bool) -> Symbol {
        let (ty, range) =
            (self.graph[passed].ty, if is_size { Range::SIZE } else { self.graph[passed].range });
        Symbol {
            passed,
            checked: self.graph.input(name, ty, Source::Checked(passed), range),
            is_size,
        }
    }

    fn learn_size(&mut self, size: NodeId) {
        if self.graph[size].range.lo < 0 {
            self.given.learn_not_negative(&self.graph, size);
            self.known.push(size);
        }
        self.graph.restrict(size, Range::SIZE);
    }

    fn bind_operand(&mut self, array: ArrayId) {
        let Array { name, shape, .. } = self.graph.arrays[array.0].clone();
        let literal = shape.iter().filter_map(|&size| self.graph[size].as_int());
        let literal = literal.fold(1, |product: i128, size| product.saturating_mul(size.max(1)));
        let sizes = shape.into_iter().filter(|&size| self.graph[size].as_int().is_none()).collect();
        self.graph.bounds.products.push((sizes, (ELEMENTS / literal).max(1)));
        let value = self.whole_array(array);
        self.bind_item(&name, Item::One(value));
    }

    /// A name takes its value from the first axis on which it stands alone.
    fn name_size(&mut self, axis: &Axis, function: &Function, symbols: &mut Symbols) {
        let Some(name) = axis.name() else { return };
        if let Some(size) =
            axis.size.filter(|_| function.params.iter().any(|param| param.name.text == name))
        {
            let fix = "give the size a name of its own; names of sizes are usable as values";
            self.error(size.loc, &format!("`{name}` is a parameter, so it cannot be a size"), fix);
        } else if self.is_free_size(&name, symbols) {
            let array = &self.graph.arrays[axis.array.0].name;
            let origin = format!("axis {} of `{array}`", axis.position);
            let origin = if axis.size.is_some() {
                format!("`{name}`, from {origin}")
            } else {
                format!("as {origin}")
            };
            symbols.origins.insert(axis.length, origin);
            let symbol = self.symbol(axis.length, name.clone(), true);
            symbols.named.insert(name, symbol);
        }
    }

    fn is_free_size(&self, name: &str, symbols: &Symbols) -> bool {
        !symbols.named.contains_key(name)
            && !symbols.arrays.iter().any(|array| array == name)
            && self.may_name_a_size(name)
    }

    /// Whether no item has `name`, so that a signature may give it to a size.
    pub(super) fn may_name_a_size(&self, name: &str) -> bool {
        !self.is_constant(name) && self.find_outside(name).is_none() && !name.contains("::")
    }

    /// Gives a value to each name that one axis determines, as `3 * P` does.
    fn solve_sizes(&mut self, axes: &[Axis<'a>], symbols: &mut Symbols) {
        let next = |this: &Self, symbols: &Symbols, tried: &[usize]| {
            axes.iter().enumerate().filter(|(at, _)| !tried.contains(at)).find_map(|(at, axis)| {
                let name = only_unknown(axis.size?, |name| this.is_free_size(name, symbols))?;
                Some((at, axis.size?, name.text.clone()))
            })
        };
        let mut tried = Vec::new();
        while let Some((at, size, name)) = next(self, symbols, &tried) {
            tried.push(at);
            let (axis, trial) = (&axes[at], self.graph.opaque(Ty::Int, Range::SIZE));
            symbols
                .named
                .insert(name.clone(), Symbol { passed: trial, checked: trial, is_size: true });
            let formula = self.in_mode(Mode::Probe, |this| this.size(size, symbols, true));
            symbols.named.remove(&name);
            let Some(passed) =
                formula.ok().and_then(|formula| self.solved(formula, trial, axis.length))
            else {
                continue;
            };
            if self.graph[passed].range.hi > ELEMENTS {
                self.graph.loc = size.loc;
                self.signature_check(
                    passed,
                    Relation::AtMost,
                    ELEMENTS,
                    format!("`{name}`"),
                    "it is a size".into(),
                );
                self.blame(axis.array, axis.position);
            }
            let array = &self.graph.arrays[axis.array.0].name;
            symbols
                .origins
                .insert(passed, format!("`{name}`, from axis {} of `{array}`", axis.position));
            let symbol = self.symbol(passed, name.clone(), true);
            self.graph.restrict(symbol.checked, self.graph[passed].range);
            symbols.named.insert(name, symbol);
        }
    }

    /// The size `unknown` at which `formula` is `length`, if it has one term in it. Where there is no
    /// such size, the formula comes to another length, which the caller must check.
    pub(super) fn solved(
        &mut self,
        formula: NodeId,
        unknown: NodeId,
        length: NodeId,
    ) -> Option<NodeId> {
        let (form, graph) = (self.graph[formula].linear.clone(), &mut self.graph);
        let factor = form.coefficient(unknown);
        let rest = form.plus(-factor, &Linear::atom(unknown))?;
        let rest = graph.node_of(&rest);
        if factor < 1 || graph[rest].depends_on(graph.dep_of(unknown)) {
            return None;
        }
        let multiple = graph.gap(length, rest, 0);
        let multiple = graph.with_int(Op::Max, multiple, 0);
        Some(graph.with_int(Op::Div, multiple, factor))
    }

    pub(super) fn is_constant(&self, name: &str) -> bool {
        self.find_constant(name).is_some() || self.is_broken_item(name)
    }

    pub(super) fn signature_check(
        &mut self,
        found: NodeId,
        relation: Relation,
        limit: i128,
        subject: String,
        reason: String,
    ) {
        let expected = self.graph.int(limit);
        let check = EntryCheck {
            guards: Vec::new(),
            found,
            relation,
            expected,
            operand: None,
            axis: None,
            subject,
            reason,
            loc: self.graph.loc,
        };
        self.signature_checks.push(check);
    }

    /// Says which axis the last check is about.
    pub(super) fn blame(&mut self, array: ArrayId, axis: usize) {
        if let Some(check) = self.signature_checks.last_mut() {
            (check.operand, check.axis) =
                (Some(self.graph.arrays[array.0].name.clone()), Some(axis));
        }
    }

    fn check_axis(&mut self, axis: &Axis<'a>, symbols: &Symbols) -> Checked<()> {
        let expected = self.axis_size(axis, symbols, true)?;
        if expected == axis.length {
            return Ok(());
        }
        self.graph.loc = axis.size.map_or(self.graph.loc, |size| size.loc);
        let range = self.graph[expected].range;
        let spelled = axis.size.map(|size| size.spelled()).unwrap_or_default();
        if let Some(size) =
            axis.size.filter(|_| range.hi < 0 || range.lo > ELEMENTS || !range.is_bounded())
        {
            return self.fail(
                size.loc,
                &format!("`{spelled}` cannot be the length of an axis"),
                &format!("a length lies in {}", Range::SIZE),
            );
        }
        if range.lo < 0 {
            self.signature_check(
                expected,
                Relation::AtLeast,
                0,
                format!("`{spelled}`"),
                "it is a size".into(),
            );
            self.blame(axis.array, axis.position);
            // `H - 2` is a size, so `H` is at least 2.
            let form = self.graph[expected].linear.clone();
            let only = symbols.named.values().find(|symbol| form.terms == [(symbol.passed, 1)]);
            only.into_iter().for_each(|symbol| {
                self.graph.restrict(symbol.checked, Range::new(-form.constant, i128::MAX))
            });
        }
        let reason = symbols
            .origins
            .get(&expected)
            .cloned()
            .unwrap_or_else(|| format!("declared as `{spelled}`"));
        self.signature_check(axis.length, Relation::Equal, 0, "the length".into(), reason);
        self.signature_checks.last_mut().into_iter().for_each(|check| check.expected = expected);
        self.blame(axis.array, axis.position);
        Ok(())
    }

    fn axis_size(
        &mut self,
        axis: &Axis<'a>,
        symbols: &Symbols,
        as_passed: bool,
    ) -> Checked<NodeId> {
        match axis.size {
            Some(size) => self.size(size, symbols, as_passed),
            None => {
                let symbol = symbols.named[&axis.name().unwrap_or_default()];
                Ok(if as_passed { symbol.passed } else { symbol.checked })
            }
        }
    }

    pub(super) fn find_symbol(&mut self, expr: &Expr, symbols: &Symbols) -> Option<Symbol> {
        match &*expr.kind {
            ExprKind::Name(name) => symbols.named.get(&name.text).copied().or_else(|| {
                self.find_outside(&name.text)?;
                let checked = self.item_value(name).ok()?.node;
                self.outside_symbol(checked)
            }),
            ExprKind::Braced(path)
                if !path.get_ident().is_some_and(|name| self.is_constant(&name.to_string())) =>
            {
                let checked = self.outside_size(path).ok()?;
                self.outside_symbol(checked)
            }
            _ => None,
        }
    }

    fn size(&mut self, expr: &'a Expr, symbols: &Symbols, as_passed: bool) -> Checked<NodeId> {
        let forms = "a size is a literal, a name, `{CONST}`, or `+ - * /` of those";
        match (self.find_symbol(expr, symbols), &*expr.kind) {
            (Some(symbol), _) if symbol.is_size => {
                Ok(if as_passed { symbol.passed } else { symbol.checked })
            }
            (_, ExprKind::Name(name))
                if !symbols.named.contains_key(&name.text)
                    && self.find_outside(&name.text).is_some() =>
            {
                let fix = format!("a size from outside goes in braces: `{{{}}}`", name.ident);
                self.fail(expr.loc, "an `extern` item cannot be part of a size", &fix)
            }
            (Some(_), _) => self.fail(expr.loc, "a parameter cannot be part of a size", forms),
            (_, ExprKind::Name(name)) if symbols.arrays.contains(&name.text) => {
                self.fail(expr.loc, "an array cannot be part of a size", forms)
            }
            (_, ExprKind::Name(name)) if !self.is_defined(&name.text) && self.sizes_unknown => {
                self.follow_on()
            }
            (_, ExprKind::Name(name)) if !self.is_defined(&name.text) => {
                let cause = format!("no axis gives the size `{}` its value", name.text);
                let known = symbols
                    .named
                    .iter()
                    .filter(|symbol| symbol.1.is_size)
                    .map(|symbol| symbol.0.as_str());
                let fix = match crate::diagnostics::nearest(
                    &name.text,
                    std::collections::BTreeSet::from_iter(known),
                ) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!(
                        "give it an axis where it is the only new name and is not divided, as in `3 * {0} + 2`, or write `{{{0}}}` for a constant from outside",
                        name.text
                    ),
                };
                self.scope.bind(&name.text, Binding::Broken);
                self.fail(expr.loc, &cause, &fix)
            }
            (_, ExprKind::Literal(_) | ExprKind::Name(_) | ExprKind::Braced(_)) => {
                let value = self.literal_integer(expr, "a size")?;
                Ok(self.graph.int(value))
            }
            (
                _,
                ExprKind::Binary(
                    operator @ (Operator::Add | Operator::Sub | Operator::Mul | Operator::Div),
                    a,
                    b,
                ),
            ) => {
                let (left, right) =
                    (self.size(a, symbols, as_passed), self.size(b, symbols, as_passed));
                let (left, right) = (left?, right?);
                let op = operators::arithmetic(*operator);
                if op == Op::Div && self.graph[right].range.hi < 1 {
                    return self.fail(b.loc, "a size is divided by less than 1", "");
                }
                if op == Op::Div && as_passed && self.graph[right].range.lo < 1 {
                    self.graph.loc = b.loc;
                    self.signature_check(
                        right,
                        Relation::AtLeast,
                        1,
                        format!("`{}`", b.spelled()),
                        "a size is divided by it".into(),
                    );
                }
                let size = self.graph.binary(op, left, right);
                if !self.graph[size].range.is_bounded() {
                    return self.fail(
                        expr.loc,
                        "this size may not fit `i128`",
                        "give it a name of its own",
                    );
                }
                Ok(self.graph.collected(size))
            }
            _ => self.fail(expr.loc, "this cannot be a size", forms),
        }
    }
}
