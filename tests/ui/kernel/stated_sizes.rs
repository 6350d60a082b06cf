use ndkernel::ndkernel;

ndkernel! {
    fn halve(src: &[u8; H, W], out: &mut [u8; H, W / 2]) { out[y, x] = src[y, 2 * x]; }
}

fn main() -> Result<(), ndkernel::Error> {
    halve(&[[0u8; 6]; 2], &mut [[0u8; 4]; 2])
}
