//! Runs a kernel on the cases that generate.py wrote for it.

use std::collections::HashMap;
use std::fmt::Debug;
use std::str::FromStr;

use ndkernel::{Element, View, ViewMut};

/// The shape and the values of each argument, and under `=name` of each result.
pub struct Case(HashMap<&'static str, (&'static str, &'static str)>);

/// Those of `kernel` in the text of a file of goldens/.
pub fn cases(goldens: &'static str, kernel: &str) -> Vec<Case> {
    let entry = |line: &'static str| {
        let (name, rest) = line.split_once(';').unwrap();
        (name, rest.split_once(';').unwrap())
    };
    let own = goldens.split("fn ").filter(|case| case.lines().next() == Some(kernel));
    let cases: Vec<_> = own.map(|case| Case(case.lines().skip(1).map(entry).collect())).collect();
    assert!(!cases.is_empty(), "generate.py has no reference for `{kernel}`");
    cases
}

fn list<T: FromStr<Err: Debug>>(text: &str) -> Vec<T> {
    text.split_whitespace().map(|item| item.parse().unwrap()).collect()
}

pub trait Scalar: Element + FromStr<Err: Debug> + Debug + PartialEq {
    /// What an output holds before the call.
    const STALE: Self;

    fn agrees(self, expected: Self) -> bool {
        self == expected
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(impl Scalar for $ty { const STALE: Self = 0x5b; })*};
}
integers!(u8 i8 u16 i16 u32 i32 u64 i64);

impl Scalar for bool {
    const STALE: Self = true;
}

impl Scalar for f32 {
    const STALE: Self = -1234.5;

    fn agrees(self, expected: Self) -> bool {
        (self - expected).abs() <= 2e-5 * expected.abs() + 1e-6
            || self.is_nan() && expected.is_nan()
    }
}

pub trait Argument {
    type Passed<'a>
    where
        Self: 'a;

    fn load(case: &Case, name: &str) -> Self;
    fn pass(&mut self) -> Self::Passed<'_>;
    fn check(&self, _: &mut Case, _: &str) {}
}

impl<T: Scalar> Argument for T {
    type Passed<'a>
        = T
    where
        T: 'a;

    fn load(case: &Case, name: &str) -> Self {
        case.0[name].1.parse().unwrap()
    }

    fn pass(&mut self) -> T {
        *self
    }
}

pub struct In<T, const N: usize>([usize; N], Vec<T>);
pub struct Out<T, const N: usize>(In<T, N>);

impl<T: Scalar, const N: usize> Argument for In<T, N> {
    type Passed<'a>
        = View<'a, T, N>
    where
        T: 'a;

    fn load(case: &Case, name: &str) -> Self {
        let (shape, values) = case.0[name];
        Self(list(shape).try_into().unwrap(), list(values))
    }

    fn pass(&mut self) -> View<'_, T, N> {
        View::new(&self.1, self.0).unwrap()
    }
}

impl<T: Scalar, const N: usize> Argument for Out<T, N> {
    type Passed<'a>
        = ViewMut<'a, T, N>
    where
        T: 'a;

    fn load(case: &Case, name: &str) -> Self {
        if case.0.contains_key(name) {
            return Self(In::load(case, name));
        }
        let mut output = In::load(case, &format!("={name}"));
        output.1.fill(T::STALE);
        Self(output)
    }

    fn pass(&mut self) -> ViewMut<'_, T, N> {
        ViewMut::new(&mut self.0.1, self.0.0).unwrap()
    }

    fn check(&self, case: &mut Case, name: &str) {
        let (shape, values) = case.0.remove(&*format!("={name}")).unwrap();
        for (at, (&found, expected)) in self.0.1.iter().zip(list(values)).enumerate() {
            assert!(
                found.agrees(expected),
                "`{name}` ({shape}) at {at}: {found:?}, not {expected:?}"
            );
        }
    }
}

pub trait Returned: Debug {
    fn agrees_with(&self, expected: &[&str]) -> bool;
}

impl<T: Scalar> Returned for T {
    fn agrees_with(&self, expected: &[&str]) -> bool {
        matches!(expected, [only] if self.agrees(only.parse().unwrap()))
    }
}

macro_rules! tuples {
    ($(($($part:ident $at:tt),*))*) => {$(
        impl<$($part: Scalar),*> Returned for ($($part,)*) {
            fn agrees_with(&self, expected: &[&str]) -> bool {
                expected.len() == <[usize]>::len(&[$($at),*])
                    $(&& self.$at.agrees_with(&expected[$at..=$at]))*
            }
        }
    )*};
}
tuples!(() (A 0, B 1) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4, F 5));

impl Case {
    /// Checks what the kernel returned, and that no other result is left unchecked.
    pub fn finish(mut self, returned: impl Returned) {
        let expected = self.0.remove("=return").unwrap_or_default().1;
        let parts: Vec<_> = expected.split_whitespace().collect();
        assert!(returned.agrees_with(&parts), "returned {returned:?}, not {expected}");
        assert_eq!(self.0.keys().find(|name| name.starts_with('=')), None);
    }
}

/// A test for each of the kernels of `$module`.
macro_rules! against_numpy {
    ($module:ident: $($kernel:ident($($name:ident: $ty:ty),*);)*) => {
        mod $module {
            use super::*;

            const GOLDENS: &str = include_str!(concat!("goldens/", stringify!($module), ".txt"));

            $(#[test]
            fn $kernel() {
                for mut case in cases(GOLDENS, stringify!($kernel)) {
                    $(let mut $name = <$ty>::load(&case, stringify!($name));)*
                    let returned = crate::$module::$kernel($($name.pass()),*).unwrap();
                    $($name.check(&mut case, stringify!($name));)*
                    case.finish(returned);
                }
            })*
        }
    };
}

pub(crate) use against_numpy;
