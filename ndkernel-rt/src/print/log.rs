//! Arrays for defmt. The host formats the numbers, so columns cannot be lined up.

use defmt::{Format, Formatter, write};

use super::array::{Shown, shown_values};
use crate::{DType, Element, View, ViewMut};

/// Logs the block that has the last `axes` of the array.
fn block<T: Format>(f: Formatter<'_>, axes: &[Shown], values: &mut impl Iterator<Item = T>) {
    let Some((axis, inner)) = axes.split_first() else {
        return values.take(1).for_each(|value| write!(f, "{}", value));
    };
    write!(f, "[");
    for position in 0..axis.count {
        if axis.gap_before(position) {
            write!(f, " ...");
        }
        if position > 0 {
            write!(f, " ");
        }
        block(f, inner, values);
    }
    write!(f, "]");
}

/// Logs one line, such as `[[1 2 3] [4 5 6]]`. A large array is summarised as by `Display`.
impl<T: Element + Format, const N: usize, L> Format for View<'_, T, N, L> {
    fn format(&self, f: Formatter<'_>) {
        if self.is_empty() {
            return write!(f, "[]");
        }
        let axes = self.shape().map(|len| Shown::new(len, self.size()));
        block(f, &axes, &mut shown_values(*self, axes));
    }
}

impl<T: Element + Format, const N: usize, L> Format for ViewMut<'_, T, N, L> {
    fn format(&self, f: Formatter<'_>) {
        self.view().format(f);
    }
}

impl Format for DType {
    fn format(&self, f: Formatter<'_>) {
        write!(f, "{=str}", self.name());
    }
}
