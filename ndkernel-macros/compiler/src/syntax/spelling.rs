//! Signatures as text, for messages and documentation.

use super::*;

/// The widest signature that stays on one line.
const WIDTH: usize = 90;

impl Function {
    /// All that comes before the body, laid out as rustfmt would.
    pub fn signature(&self) -> String {
        let param = |param: &Param| format!("{}: {}", param.name.text, param.ty.spelled());
        let params = Vec::from_iter(self.params.iter().map(param));
        let result =
            String::from_iter(self.result.iter().map(|ty| format!(" -> {}", ty.spelled())));
        let mut text = format!("fn {}({}){result}", self.name.text, params.join(", "));
        if text.len() > WIDTH {
            text = format!("fn {}(\n    {},\n){result}", self.name.text, params.join(",\n    "));
        }
        if !self.bounds.is_empty() {
            text += &format!("\nwhere {}", listed(&self.bounds, Expr::spelled));
        }
        text
    }
}

impl Type {
    pub fn spelled(&self) -> String {
        match &self.kind {
            TypeKind::Scalar(name) => name.text.clone(),
            TypeKind::Tuple(parts) => format!("({})", listed(parts, Self::spelled)),
            TypeKind::Array { borrow, elem, sizes, layout } => {
                let borrow = match borrow {
                    Some(Borrow::Shared) => "&",
                    Some(Borrow::Mutable) => "&mut ",
                    None => "",
                };
                let sizes = sizes.as_ref().map_or("..".into(), |all| listed(all, Expr::spelled));
                let layout = layout.as_ref().map(|layout| format!(" as {}", layout.text));
                format!("{borrow}[{}; {sizes}]{}", elem.text, layout.unwrap_or_default())
            }
            TypeKind::Broken => "_".into(),
        }
    }
}

impl Expr {
    /// For a size or a `where` bound. What neither may contain comes out as `..`.
    pub fn spelled(&self) -> String {
        match &*self.kind {
            ExprKind::Binary(operator, a, b) => {
                let level = operator.precedence();
                format!("{} {} {}", a.operand(level), operator.spelling(), b.operand(level + 1))
            }
            ExprKind::Negate(a) => format!("-{}", a.operand(u8::MAX)),
            ExprKind::Name(name) => name.text.clone(),
            ExprKind::TypeConstant(ty, name) => format!("{}::{}", ty.text, name.text),
            ExprKind::Braced(path) => format!("{{{}}}", spelled(path)),
            ExprKind::Literal(literal) => quote::ToTokens::to_token_stream(literal).to_string(),
            _ => "..".into(),
        }
    }

    /// In parentheses if its operator has less than this precedence.
    fn operand(&self, precedence: u8) -> String {
        match &*self.kind {
            ExprKind::Binary(own, ..) if own.precedence() < precedence => {
                format!("({})", self.spelled())
            }
            _ => self.spelled(),
        }
    }
}

fn listed<T>(items: &[T], spell: fn(&T) -> String) -> String {
    Vec::from_iter(items.iter().map(spell)).join(", ")
}

#[test]
fn a_signature_reads_as_it_was_written() {
    let signatures = [
        "fn f(a: &[u8; H, {sensor::W}] as Strided, out: &mut [u8; H - (2 - K)]) -> (u8, f32)",
        "fn f(a: &[_; ..], b: &[u8; 2 * (N / 2), (N + 7) / 8], k: i8)\nwhere N <= 1_000, k > -3",
    ];
    for signature in signatures {
        let source = format!("{signature} {{}}").parse().unwrap();
        assert_eq!(parse(source, &mut Diagnostics::default()).functions[0].signature(), signature);
    }
}
