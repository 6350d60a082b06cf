//! Random chains of methods, against NumPy.

use ndkernel::{Error, Layout, Slice, Strided, View};

use crate::golden::{describe, list, with_array};

/// A view whose rank is known only at run time.
#[derive(Clone, Copy)]
pub enum Any<'a> {
    Rank0(View<'a, u16, 0, Strided>),
    Rank1(View<'a, u16, 1, Strided>),
    Rank2(View<'a, u16, 2, Strided>),
    Rank3(View<'a, u16, 3, Strided>),
    Rank4(View<'a, u16, 4, Strided>),
}

macro_rules! erase_rank {
    ($($variant:ident $rank:literal)*) => {$(
        impl<'a, L: Layout> From<View<'a, u16, $rank, L>> for Any<'a> {
            fn from(view: View<'a, u16, $rank, L>) -> Self {
                Self::$variant(view.try_into_layout().unwrap())
            }
        }
    )*};
}

erase_rank!(Rank0 0 Rank1 1 Rank2 2 Rank3 3 Rank4 4);

/// Evaluates `$body` with `$view` bound to the typed view, for all ranks or for those listed.
macro_rules! typed {
    ($any:expr, |$view:ident| $body:expr) => {
        typed!($any, [Rank0 Rank1 Rank2 Rank3 Rank4], |$view| $body)
    };
    ($any:expr, [$($variant:ident)*], |$view:ident| $body:expr) => {
        match $any {
            $(Any::$variant($view) => $body,)*
            #[allow(unreachable_patterns, reason = "reachable where some ranks are left out")]
            _ => panic!("the step does not apply at this rank"),
        }
    };
}

pub(crate) use typed;

fn slice(text: &str) -> Slice {
    let mut fields = text.split(':').map(|field| field.parse().ok());
    let mut next = || fields.next().flatten();
    Slice::new(next(), next(), next().unwrap_or(1))
}

fn step<'a>(any: Any<'a>, word: &str) -> Result<Any<'a>, Error> {
    let (kind, arguments) = word.split_at(1);
    let (axis, rest) = arguments.split_once(',').unwrap_or((arguments, ""));
    let axis = || axis.parse().unwrap();
    Ok(match kind {
        "s" => typed!(any, |view| view.slice_axis(axis(), slice(rest))?.into()),
        "i" => typed!(any, [Rank1 Rank2 Rank3 Rank4], |view| {
            view.index_axis(axis(), rest.parse::<isize>().unwrap())?.into()
        }),
        "n" => typed!(any, [Rank0 Rank1 Rank2 Rank3], |view| view.insert_axis(axis())?.into()),
        "f" => typed!(any, |view| view.flip(axis())?.into()),
        "T" => typed!(any, |view| view.t().into()),
        "t" => typed!(any, |view| view.transpose(list(arguments).try_into().unwrap())?.into()),
        "r" => typed!(any, |view| {
            with_array!(list::<isize>(arguments), |shape| view.reshape(shape)?.into())
        }),
        "b" => typed!(any, |view| {
            with_array!(list::<usize>(arguments), |shape| view.broadcast_to(shape)?.into())
        }),
        _ => panic!("unknown step {word}"),
    })
}

/// Each golden chain over the start of `counting`: its text, its result, and NumPy's.
pub fn run(counting: &[u16]) -> impl Iterator<Item = (&str, Result<Any<'_>, Error>, &str)> {
    include_str!("goldens/chains.txt").lines().map(|line| {
        let (chain, expected) = line.split_once('=').unwrap();
        let mut words = chain.split(' ');
        let lengths: Vec<usize> = list(words.next().unwrap());
        let data = &counting[..lengths.iter().product()];
        let start = with_array!(lengths, |shape| View::new(data, shape).unwrap().into());
        (chain, words.try_fold(start, step), expected)
    })
}

pub fn counting() -> Vec<u16> {
    (0..6 * 6 * 6 * 6).collect()
}

#[test]
fn chains_of_methods_agree_with_numpy() {
    let data = counting();
    let mut count = 0;
    for (chain, result, expected) in run(&data) {
        let found = result.map_or("error".into(), |any| typed!(any, |view| describe(view)));
        assert_eq!(found, expected, "{chain}");
        count += 1;
    }
    assert_eq!(count, 4000);
}
