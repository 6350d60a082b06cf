use ndkernel::{AsView, View, view};

fn main() {
    let a = [[0u8; 3]; 2].view();
    let _ = view!(a[0, 0, 0]);
    let _ = view!(a[None, None, None]);
    let _ = view!(a.transpose(2, 0, 1));
    let _ = view!(a[1.5:]);
    let _ = View::new(&[0usize; 2], [2]);
    let _ = View::<bool, 1>::from_bytes(&[2], [1]);
    let _ = View::with_pitch(&[0u8; 4], [2], 2);
    let _ = [[[[0u8]]]].view().insert_axis(0);
}
