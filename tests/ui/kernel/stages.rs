ndkernel::ndkernel! {
    fn unbounded_rows(image: &mut [u8; H, W]) {
        image[y, x] = min(|i in -1..=1, j in -1..=1| image[edge(y + i), edge(x + j)]);
    }

    #[scratch(256)]
    fn rows_too_long(image: &mut [u8; H, W]) where W <= 640 {
        image[y, x] = min(|i in -1..=1, j in -1..=1| image[edge(y + i), edge(x + j)]);
    }

    #[scratch(0)]
    fn no_room_at_all(signal: &mut [f32; N]) {
        signal[1:] += signal[:-1];
    }

    fn along_the_first_of_three(frames: &mut [u8; N, H, W]) where W <= 64 {
        frames[n, y, x] = frames[edge(n - 1), y, x];
    }

    fn too_far(signal: &mut [u8; N]) {
        signal[n] = signal[edge(n - 5000)];
    }

    #[scratch(0)]
    fn chain_without_room(a: &[u8; H, W], out: &mut [u8; H, W]) {
        let b[y in 0..H, x in 0..W] = median(|i in -2..=2, j in -2..=2| a[edge(y + i), edge(x + j)]);
        let c[y in 0..H, x in 0..W] = median(|i in -2..=2, j in -2..=2| b[edge(y + i), edge(x + j)]);
        out[y, x] = median(|i in -2..=2, j in -2..=2| c[edge(y + i), edge(x + j)]);
    }

    fn chain_without_rows(a: &[u8; H, W], out: &mut [u8; H, W]) {
        let b[y in 0..H, x in 0..W] = median(|i in -2..=2, j in -2..=2| a[periodic(y + i), periodic(x + j)]);
        let c[y in 0..H, x in 0..W] = median(|i in -2..=2, j in -2..=2| b[periodic(y + i), periodic(x + j)]);
        out[y, x] = median(|i in -2..=2, j in -2..=2| c[periodic(y + i), periodic(x + j)]);
    }

    fn half_a_shape(a: &[u8; H, W], out: &mut [u8; H, W]) {
        let s[y in 0..H, x] = a[y, x];
        out[..] = s;
    }

    fn late_start(a: &[u8; N], out: &mut [u8; N]) {
        let s[x in 1..N] = a[x];
        out[..] = s;
    }

    fn no_shape(a: &[u8; N], out: &mut [u8; N]) {
        let s[x] = a[x];
        out[..] = s;
    }

    fn reads_outside(a: &[u8; N], out: &mut [u8; N]) {
        let s[x in 0..N] = a[x + 1];
        out[..] = s;
    }

    #[scratch(2_000_000)]
    fn too_much(a: &mut [u8; N]) { a[..] = 0; }

    #[scratch(64)]
    #[scratch(128)]
    fn twice(a: &mut [u8; N]) { a[..] = 0; }
}

fn main() {}
