//! Reporting errors as the mode allows, and holding a kernel to the limits.

use super::*;
use crate::diagnostics::{Reported, grouped};
use crate::limits::{DEPTH, EXPANSION};
use crate::syntax::Name;

/// Operations with rehearsals counted: each level of a nest rehearses all that is inside it.
const WORK: usize = 6 * EXPANSION;

impl Checker<'_> {
    /// A mistake whatever the ranges are. What it is in has no value.
    pub(super) fn error(&mut self, loc: Loc, cause: &str, fix: &str) -> Reported {
        self.failed = true;
        if self.mode == Mode::Probe || self.past_limit {
            return Reported;
        }
        let mut fix = fix.to_owned();
        if self.mode == Mode::Real {
            match self.calls.first().map(|open| &open.function.name.text) {
                Some(helper) if self.is_exported => {
                    fix +=
                        &format!("\nnote: Rust may pass any value to `{helper}`, since it is `pub`")
                }
                Some(helper) => {
                    let kernel = self.kernel_name;
                    fix +=
                        &format!("\nnote: with the arguments that `{kernel}` passes to `{helper}`");
                }
                None => {}
            }
            if let Some((stage, args)) = self.stages.uses.first() {
                let args: Vec<_> = args.iter().map(|&arg| self.graph.show(arg)).collect();
                fix += &format!("\nnote: where `{stage}[{}]` is substituted", args.join(", "));
            }
        }
        let reported = self.sink.error(loc, cause, &fix);
        self.point_at_call();
        reported
    }

    /// The function with the error may be far from the kernel, and right for other arguments.
    fn point_at_call(&mut self) {
        let outermost =
            self.calls.first().filter(|_| !self.is_linting_items() && !self.is_exported);
        if let Some(&helpers::Inlining { function, call }) = outermost
            && (function.is_over_arrays() || function.is_in_module)
        {
            let cause = format!("`{}` has an error with these arguments", function.name.text);
            self.sink.error(call, &cause, "note: the other error points at its cause");
        }
    }

    pub(super) fn fail<T>(&mut self, loc: Loc, cause: &str, fix: &str) -> Checked<T> {
        Err(self.error(loc, cause, fix))
    }

    /// Something that could not be proved. Checking goes on as if it had been.
    pub(super) fn unproven(&mut self, loc: Loc, message: impl FnOnce(&Self) -> (String, String)) {
        if self.mode == Mode::Real {
            let (cause, fix) = message(self);
            self.error(loc, &cause, &fix);
        }
    }

    /// A use of something whose own error has been reported.
    pub(super) fn follow_on<T>(&mut self) -> Checked<T> {
        self.failed = true;
        Err(Reported)
    }

    /// `name` is no `what`: offers `near`, or else `otherwise`.
    pub(super) fn unknown<T>(
        &mut self,
        name: &Name,
        what: &str,
        near: Option<&str>,
        otherwise: &str,
    ) -> Checked<T> {
        let fix =
            near.map_or_else(|| otherwise.to_owned(), |near| format!("did you mean `{near}`?"));
        self.fail(name.loc, &format!("cannot find {what} `{}`", name.text), &fix)
    }

    pub(super) fn spend(&mut self, operations: usize) {
        self.steps += operations;
        self.work += operations;
    }

    /// Runs `f` as one more operation, one level down.
    pub(super) fn step<T>(
        &mut self,
        loc: Loc,
        f: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        self.spend(1);
        if self.steps > EXPANSION || self.work > WORK {
            let cause =
                format!("this expands to more than {} operations", grouped(EXPANSION as i128));
            let fix = "a helper is substituted at each use, as is a stage whose indices are data, so a chain of them can double at each level\n\
                       store one level in an array argument, or name a repeated value with `let`";
            return self.over_limit(loc, &cause, fix);
        }
        if self.depth > DEPTH {
            return self.too_deep(loc);
        }
        if self.past_limit {
            return self.follow_on();
        }
        self.depth += 1;
        let result = f(self);
        self.depth -= 1;
        result
    }

    pub(super) fn too_deep<T>(&mut self, loc: Loc) -> Checked<T> {
        let cause = format!(
            "this is more than {DEPTH} operations deep, with helpers and stages substituted"
        );
        self.over_limit(loc, &cause, "name a part of it with `let` in the kernel's body")
    }

    /// Points at the use that started the substitution, and stops all further work on this kernel.
    pub(super) fn over_limit<T>(&mut self, loc: Loc, cause: &str, fix: &str) -> Checked<T> {
        if !std::mem::replace(&mut self.past_limit, true) {
            let outermost = self
                .stages
                .current
                .map(|stage| stage.2)
                .or(self.calls.first().map(|open| open.call));
            self.sink.error(outermost.unwrap_or(loc), cause, fix);
        }
        self.follow_on()
    }

    /// A mistake that most likely follows from another, and is reported only if no other is.
    pub(super) fn last_resort<T>(&mut self, loc: Loc, cause: String, fix: String) -> Checked<T> {
        self.unexplained.get_or_insert((loc, cause, fix));
        self.follow_on()
    }
}
