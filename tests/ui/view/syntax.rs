use ndkernel::view;

fn main() {
    let a = [[0u8; 3]; 2];
    let _ = view!([1:]);
    let _ = view!(&a[1:]);
    let _ = view!(a[]);
    let _ = view!(a[1, , 2]);
    let _ = view!(a[1..3]);
    let _ = view!(a[..., 0, ...]);
    let _ = view!(a[::0]);
    let _ = view!(a[u8::MAX:9]);
    let _ = view!(a[1:].sum());
    let _ = view!(a.transpose(0, -2));
    let _ = view!(a.transpose(0, 2));
    let _ = view!(a.reshape(1, 1, 1, 2, 3));
}
