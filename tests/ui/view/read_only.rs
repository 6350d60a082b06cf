use ndkernel::{AsView, view};

fn main() {
    let mut a = [0u8; 3];
    let _ = a.view_mut().broadcast_to([2, 3]);
    let mut read_only = a.view();
    let _ = view!(mut read_only[1:]);
}
