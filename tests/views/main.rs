//! The array API. One binary, since each costs a link.

mod chains;
mod construct;
mod descriptor;
mod edits;
mod golden;
mod model;
mod operands;
mod printing;
mod sharing;
mod spellings;
mod uninit;

/// The elements in row-major order.
fn values<'a, T: Copy + 'a>(view: impl IntoIterator<Item = &'a T>) -> Vec<T> {
    view.into_iter().copied().collect()
}
