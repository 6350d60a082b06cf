//! A kernel as its callers see it. It is worked out even when the kernel has errors.

use super::*;
use crate::diagnostics::{grouped, mistyped};
use crate::limits::{RANK, STACK_BYTES};
use crate::syntax::{Borrow, Name, Type, TypeKind};
use proc_macro2::Ident;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;

pub struct Interface {
    pub name: Ident,
    pub visibility: syn::Visibility,
    /// Those that are not the kernel language's own.
    pub attributes: Vec<syn::Attribute>,
    pub options: Options,
    pub params: Vec<(Ident, ParamKind)>,
    pub result: Checked<Declared>,
    /// The positions of the operands that may be uninitialised, since the kernel fills them first.
    pub outputs: Vec<usize>,
}

impl Interface {
    /// Whether it has no attribute that might remove or rename it, as `cfg` does.
    pub(super) fn is_unconditional(&self) -> bool {
        let inert = ["allow", "doc", "inline", "must_use"];
        self.attributes.iter().all(|given| inert.iter().any(|name| given.path().is_ident(name)))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub explain: bool,
    pub ordered: bool,
    pub must_vectorize: bool,
    pub allow_strided_walk: bool,
    /// The bytes that `#[scratch(..)]` allows for rings and tables, in place of the target's default.
    pub scratch: Option<usize>,
}

#[derive(Clone, Copy)]
pub enum ParamKind {
    Scalar(Elem),
    Array {
        elem: Elem,
        rank: usize,
        layout: Layout,
        writable: bool,
    },
    /// Its type had an error, so it takes anything.
    Unknown,
}

/// The stated type of a value. The empty tuple is `()`.
#[derive(Clone)]
pub enum Declared {
    Scalar(Elem),
    Tuple(Vec<Declared>),
}

impl Declared {
    pub fn elems(&self) -> Vec<Elem> {
        match self {
            Self::Scalar(elem) => vec![*elem],
            Self::Tuple(parts) => parts.iter().flat_map(Self::elems).collect(),
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn interface(&mut self, function: &Function) -> Interface {
        let mut options = Options::default();
        let attributes = function
            .attributes
            .iter()
            .filter_map(|attribute| self.attribute(attribute, &mut options))
            .collect();
        let kinds: Vec<_> =
            function.params.iter().map(|param| self.param_kind(&param.ty)).collect();
        let names = function.params.iter().map(|param| param.name.ident.clone());
        self.refuse_repeats(function.params.iter().map(|param| &param.name), "parameter");
        Interface {
            name: function.name.ident.clone(),
            visibility: function.visibility.clone(),
            attributes,
            options,
            params: names
                .zip(kinds)
                .map(|(name, kind)| (name, kind.unwrap_or(ParamKind::Unknown)))
                .collect(),
            result: self.result_type(function),
            outputs: Vec::new(),
        }
    }

    pub(super) fn result_type(&mut self, function: &Function) -> Checked<Declared> {
        function.result.as_ref().map_or(Ok(Declared::Tuple(Vec::new())), |ty| self.declared(ty))
    }

    /// Gives whether there was one.
    pub(super) fn refuse_repeats<'n>(
        &mut self,
        names: impl Iterator<Item = &'n Name>,
        what: &str,
    ) -> bool {
        let (mut seen, mut repeated) = (std::collections::HashSet::new(), false);
        for name in names.filter(|name| name.text != "_") {
            if !seen.insert(&name.text) {
                repeated = true;
                self.refuse_repeat(name, what);
            }
        }
        repeated
    }

    pub(super) fn refuse_repeat(&mut self, name: &Name, what: &str) {
        let cause = format!("there is already a {what} named `{}`", name.text);
        self.error(name.loc, &cause, "rename one of them");
    }

    /// Takes what is the language's own, and gives back what is left for rustc.
    fn attribute(
        &mut self,
        attribute: &syn::Attribute,
        options: &mut Options,
    ) -> Option<syn::Attribute> {
        let name = attribute.path().get_ident().map(Ident::to_string).unwrap_or_default();
        let loc = Loc::at(attribute.path().span());
        if name == "scratch" {
            options.scratch = self.scratch_bytes(attribute, options.scratch).ok();
            return None;
        }
        let mut flags = [
            ("explain", &mut options.explain),
            ("ordered", &mut options.ordered),
            ("must_vectorize", &mut options.must_vectorize),
        ];
        if let Some((_, flag)) = flags.iter_mut().find(|flag| flag.0 == name) {
            **flag = true;
            if attribute.meta.require_path_only().is_err() {
                self.error(loc, &format!("`#[{name}]` takes no arguments"), "");
            }
            return None;
        }
        if let Some(near) = mistyped(&name, flags.iter().map(|flag| flag.0).chain(["scratch"])) {
            self.error(
                loc,
                &format!("cannot find the attribute `{name}`"),
                &format!("did you mean `{near}`?"),
            );
            return None;
        }
        let lints =
            attribute.parse_args_with(Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated);
        match lints {
            Ok(lints)
                if name == "allow"
                    && lints.iter().any(|lint| lint.path().is_ident("strided_walk")) =>
            {
                options.allow_strided_walk = true;
                let others: Vec<_> =
                    lints.iter().filter(|lint| !lint.path().is_ident("strided_walk")).collect();
                others
                    .iter()
                    .any(|lint| !lint.path().is_ident("reason"))
                    .then(|| syn::parse_quote!(#[allow(#(#others),*)]))
            }
            _ => Some(attribute.clone()),
        }
    }

    fn scratch_bytes(
        &mut self,
        attribute: &syn::Attribute,
        earlier: Option<usize>,
    ) -> Checked<usize> {
        let loc = Loc::at(attribute.path().span());
        let bytes = attribute.parse_args::<syn::LitInt>().and_then(|bytes| bytes.base10_parse());
        match bytes {
            Ok(_) if earlier.is_some() => self.fail(loc, "`#[scratch]` is given twice", "keep one"),
            Ok(bytes @ 0..=STACK_BYTES) => Ok(bytes),
            _ => {
                let most = grouped(STACK_BYTES as i128);
                let cause =
                    format!("`#[scratch]` takes a literal number of bytes, from 0 to {most}");
                self.fail(loc, &cause, "for example `#[scratch(4096)]`")
            }
        }
    }

    pub(super) fn elem(&mut self, name: &Name) -> Checked<Elem> {
        let fix = format!("the types are {}", Elem::NAMES.join(", "));
        match Elem::named(&name.text) {
            Some(elem) => Ok(elem),
            None if matches!(name.text.as_str(), "usize" | "isize") => {
                let cause =
                    format!("`{}` differs between targets, so kernels do not use it", name.text);
                self.fail(
                    name.loc,
                    &cause,
                    &format!("use `{}32`: every size and index fits it", &name.text[..1]),
                )
            }
            None => self.fail(name.loc, &format!("`{}` is not an element type", name.text), &fix),
        }
    }

    pub(super) fn declared(&mut self, ty: &Type) -> Checked<Declared> {
        match &ty.kind {
            TypeKind::Scalar(name) => self.elem(name).map(Declared::Scalar),
            TypeKind::Tuple(parts) => {
                all(parts.iter().map(|part| self.declared(part))).map(Declared::Tuple)
            }
            TypeKind::Array { .. } => {
                let fix = "a kernel never allocates: take the array as a `&mut` parameter";
                self.fail(ty.loc, "expected a scalar or a tuple of scalars, found an array", fix)
            }
            TypeKind::Broken => self.follow_on(),
        }
    }

    pub(super) fn scalar_type(&mut self, ty: &Type) -> Checked<Elem> {
        match self.declared(ty)? {
            Declared::Scalar(elem) => Ok(elem),
            Declared::Tuple(_) => self.fail(
                ty.loc,
                "expected a scalar type, found a tuple",
                "give each part its own name",
            ),
        }
    }

    fn layout(&mut self, name: &Name) -> Checked<Layout> {
        match Layout::ALL.iter().find(|layout| layout.0 == name.text) {
            Some(layout) => Ok(layout.1),
            None => {
                let fix = "the layouts are `RowMajor`, `Pitched` and `Strided`";
                self.unknown(
                    name,
                    "the layout",
                    mistyped(&name.text, Layout::ALL.map(|layout| layout.0)),
                    fix,
                )
            }
        }
    }

    pub(super) fn check_rank(&mut self, rank: usize, loc: Loc) -> Checked<usize> {
        if (1..=RANK).contains(&rank) {
            return Ok(rank);
        }
        self.fail(
            loc,
            &format!("an array has 1 to {RANK} axes, not {rank}"),
            if rank == 0 { "" } else { "merge two axes into one" },
        )
    }

    pub(super) fn check_header(&mut self) {
        let module = self.scope.home;
        let _ = module.ndim.map(|(ndim, loc)| self.check_rank(ndim, loc));
        let _ = module.layout.as_ref().map(|name| self.layout(name));
    }

    fn param_kind(&mut self, ty: &Type) -> Checked<ParamKind> {
        let TypeKind::Array { borrow, elem, sizes, layout } = &ty.kind else {
            return self.scalar_type(ty).map(ParamKind::Scalar);
        };
        let module = self.scope.home;
        let elem = self.elem(elem);
        let layout = layout
            .as_ref()
            .or(module.layout.as_ref())
            .map_or(Ok(Layout::Pitched), |name| self.layout(name));
        let rank = match (sizes, module.ndim) {
            (Some(sizes), _) => self.check_rank(sizes.len(), ty.loc),
            (None, Some((ndim, loc))) => self.check_rank(ndim, loc),
            (None, None) => {
                let fix = "open the macro with the rank, as in `ndkernel! { <2, Pitched>`, or name the sizes: `H, W`";
                self.fail(ty.loc, "`..` has no rank here", fix)
            }
        };
        let Some(borrow) = borrow else {
            return self.fail(
                ty.loc,
                "an array is passed by reference",
                "write `&[..]` to read it, or `&mut [..]` to store to it",
            );
        };
        Ok(ParamKind::Array {
            elem: elem?,
            rank: rank?,
            layout: layout?,
            writable: *borrow == Borrow::Mutable,
        })
    }
}
