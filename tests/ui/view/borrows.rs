use ndkernel::{Error, View, ViewMut, view};

fn two_writers(mut a: ViewMut<u8, 2>) -> Result<(), Error> {
    let mut top = view!(mut a[:2])?;
    let mut bottom = view!(mut a[1:])?;
    top.fill(1);
    bottom.fill(2);
    Ok(())
}

fn reader_and_writer(mut a: ViewMut<u8, 2>) -> Result<(), Error> {
    let transposed = view!(a.T)?;
    a.assign(transposed)
}

fn outlives_its_data() -> Result<View<'static, u8, 1>, Error> {
    let data = [0u8; 3];
    view!(data[1:])
}

fn writer_is_not_copy(a: ViewMut<u8, 2>) {
    let _ = (a.t(), a.t());
}

fn writer_is_invariant<'a>(a: ViewMut<'a, &'static u8, 1>) -> ViewMut<'a, &'a u8, 1> {
    a
}

fn main() {}
