//! Int8 layers as TensorFlow Lite has them: zero points, padding, strides and requantisation.

use super::by_hand::where_on;
use super::reduce::Span;
use super::{Generator, Typed};
use crate::tree::{Binary::*, Ty::*, *};

/// What the terms of a layer's sums are made of.
struct Layer {
    types: [Ty; 2],
    /// The sizes of the image, and of the window on each of its axes.
    image: Vec<(Size, Option<Size>)>,
    channels: Size,
    filters: Size,
    is_depthwise: bool,
    /// Whether the output has a size of its own, so that windows may lie anywhere.
    is_padded: bool,
}

impl Generator {
    pub(super) fn quantised_layer(&mut self) -> Stmt {
        self.layout = if self.chance(85) { Layout::RowMajor } else { Layout::Pitched };
        let (is_wide, rank) = (self.chance(25), self.pick(&[0, 1, 2, 2, 2, 2]));
        let (has_window, is_depthwise) = (rank > 0 && self.chance(70), rank > 0 && self.chance(30));
        let (is_padded, is_literal) = (has_window && self.chance(80), self.chance(70));
        let mut count = |name: &str, usual: i64, literals: &[i64]| match self.chance(30) {
            true => Size::literal(self.pick(literals)),
            false => self.size(name, usual),
        };
        let channels = match is_wide == is_depthwise || !is_wide {
            true if is_wide => count("C", 70, &[65, 72]),
            true => count("C", if rank == 0 { 70 } else { 17 }, &[3, 8, 9, 16]),
            false => count("C", 4, &[1, 3, 8]),
        };
        let filters = match is_wide {
            _ if is_depthwise => channels.clone(),
            true => count("F", 70, &[65, 68]),
            false => count("F", 9, &[8, 9, 12]),
        };
        let axis = |&(name, taps, usual): &(&str, &str, i64)| {
            let window = match is_literal || !is_padded {
                _ if !has_window => None,
                true => Some(Size::literal(self.pick(&[1, 2, 3, 3, 3]))),
                false => Some(self.size(taps, 3)),
            };
            (self.size(name, usual), window)
        };
        let image = Vec::from_iter([("H", "M", 3), ("W", "N", 4)][2 - rank..].iter().map(axis));
        let types =
            self.pick(&[[I8, I8], [I8, I8], [I8, I8], [I8, I8], [U8, U8], [U8, I8], [I16, I8]]);
        let layer = Layer { types, image, channels, filters, is_depthwise, is_padded };

        let output = |(size, window): &(Size, Option<Size>)| match window {
            Some(window) if !is_padded => size.plus(1 - window.offset),
            _ if is_padded && self.chance(40) => Size { divisor: 2, ..size.plus(1) },
            _ => size.clone(),
        };
        let mut shape = Vec::from_iter(layer.image.iter().map(output));
        shape.push(layer.filters.clone());
        if self.chance(15) {
            return self.layer_in_loops(&layer, &shape);
        }
        self.store_each(&shape, |this| {
            let total = this.layer_sum(&layer);
            this.requantised(&layer, total)
        })
    }

    fn spans(layer: &Layer) -> Vec<Span> {
        let windows = layer.image.iter().filter_map(|axis| axis.1.as_ref());
        windows.chain((!layer.is_depthwise).then_some(&layer.channels)).map(Span::over).collect()
    }

    fn layer_sum(&mut self, layer: &Layer) -> Typed {
        match &Self::spans(layer)[..] {
            [] => self.layer_term(layer),
            spans => self.reduce(Reduction::Sum, spans, |this| this.layer_term(layer)),
        }
    }

    /// The same with a variable, which loops of the author's add to.
    fn layer_in_loops(&mut self, layer: &Layer, shape: &[Size]) -> Stmt {
        let (output, extents) =
            (self.output(shape), Self::spans(layer).into_iter().map(|span| span.extent));
        let extents = Vec::from_iter(extents);
        self.for_loop(shape, |this| {
            let var = this.global_var("total");
            let total = Typed::of_type(Expr::index(var), I32);
            let step = |this: &mut Self| {
                let value =
                    total.clone().binary(Add, this.layer_term(layer)).converted(I32, false, false);
                vec![Stmt::Store {
                    target: total.expr.clone(),
                    fresh: Vec::new(),
                    value: value.expr,
                    ty: I32,
                }]
            };
            let steps =
                if extents.is_empty() { step(this) } else { vec![this.for_loop(&extents, step)] };
            let indices =
                Vec::from_iter(this.scope.loops.iter().map(|open| Some(Expr::index(open.var))));
            let store = this.looping_store(&output, &indices, |this, _, ty| {
                let value = this.requantised(layer, total.clone());
                this.fitted(value, ty).expr
            });
            [vec![Stmt::LetMut { var, ty: I32, value: Expr::int(0) }], steps, vec![store]].concat()
        })
    }

    fn layer_term(&mut self, layer: &Layer) -> Typed {
        let indices = Vec::from_iter(self.scope.loops.iter().map(|open| Expr::index(open.var)));
        let (outputs, inner) = indices.split_at(layer.image.len() + 1);
        let (filter, mut inner) = (outputs[layer.image.len()].clone(), inner.iter().cloned());
        let mut weight_axes =
            Vec::from_iter((!layer.is_depthwise).then(|| (layer.filters.clone(), filter.clone())));
        let mut pixel_axes = Vec::new();
        for ((size, window), output) in layer.image.iter().zip(outputs) {
            let mut at = output.clone();
            if let Some((window, tap)) =
                window.clone().and_then(|window| Some((window, inner.next()?)))
            {
                weight_axes.push((window, tap.clone()));
                let [stride, dilation] = [(); 2].map(|()| match self.rng.u8(..8) {
                    0 if layer.is_padded => self.parameter(U8, Some((1, 3))).expr,
                    1 if layer.is_padded => Expr::int(2),
                    _ => Expr::int(1),
                });
                at = at.binary(Mul, stride).binary(Add, tap.binary(Mul, dilation));
                at = at.binary(Sub, Expr::int(layer.is_padded && self.chance(75)));
            }
            pixel_axes.push((size.clone(), at));
        }
        let channel = (layer.channels.clone(), inner.next().unwrap_or(filter));
        pixel_axes.push(channel.clone());
        weight_axes.push(channel);

        let spelling = if layer.is_padded { self.rng.u8(..8) } else { 8 };
        if spelling == 0 {
            let border = Op::Border(self.any_border());
            let moved = pixel_axes.iter_mut().take(layer.image.len());
            moved.for_each(|axis| axis.1 = axis.1.clone().under(border.clone(), Kind::Int));
        }
        let pixel = self.new_element(layer.types[0], &pixel_axes);
        let mut weight = self.new_element(layer.types[1], &weight_axes);
        if layer.types[1] == U8 {
            weight = weight.binary(Sub, self.parameter(U8, None));
        }
        let zero = match self.rng.u8(..6) {
            0 => Typed::int(0),
            1 => Typed::int(self.pick(&[layer.types[0].limits().0, 3])),
            _ => self.parameter(layer.types[0], None),
        };
        let padded = |fill: Expr| {
            pixel.renamed(Expr::new(Op::Pad, Kind::Int, vec![pixel.expr.clone(), fill]))
        };
        let (inside, moved) = (
            pixel.expr.clone().under(Op::Inside, Kind::Bool),
            pixel.clone().binary(Sub, zero.clone()),
        );
        match spelling {
            1 => Typed::select(inside, moved.binary(Mul, weight), Typed::int(0)),
            2 => Typed::select(inside, moved, Typed::int(0)).binary(Mul, weight),
            3 => weight.binary(Mul, padded(Expr::int(0)).binary(Sub, zero)),
            4 | 5 => padded(zero.expr.clone()).binary(Sub, zero).binary(Mul, weight),
            6 | 7 => {
                where_on(&pixel_axes[..layer.image.len()], moved.binary(Mul, weight), spelling == 7)
            }
            _ => moved.binary(Mul, weight),
        }
    }

    fn requantised(&mut self, layer: &Layer, mut total: Typed) -> Typed {
        let filter = (layer.filters.clone(), Expr::index(self.scope.loops[layer.image.len()].var));
        let each = |this: &mut Self, percent: u32| {
            this.chance(percent).then(|| this.new_element(I32, std::slice::from_ref(&filter)))
        };
        total = each(self, 80).into_iter().fold(total, |total, bias| bias.binary(Add, total));
        if self.chance(15) {
            return self.scaled_back(total);
        }
        total = total.converted(I32, self.chance(15), true);
        let shift = each(self, 70);
        if let Some(shift) = shift.clone().filter(|_| self.chance(60)) {
            total = total.binary(Shl, shift.clamped(0, 31)).converted(I32, false, true);
        }
        let multiplier = each(self, 70).unwrap_or_else(|| self.parameter(I32, None));
        let (high, count) = (self.q31_product(total, multiplier), self.rounding_count(shift));
        let moved = self.rounded(high, count).binary(Add, self.parameter(I8, None));
        let [low, high] = [(-128, 0), (0, 127)].map(|limits| self.parameter(I8, Some(limits)).expr);
        let clamped = Expr::call(Function::Clamp, vec![moved.expr.clone(), low, high]);
        if self.chance(70) { Typed::of_type(clamped, I8) } else { moved }
    }
}
