use std::hint::black_box;
use std::mem::MaybeUninit;

use embedded_dma::{ReadBuffer, WriteBuffer};
use ndkernel::Buffer;

#[test]
fn a_transfer_covers_the_elements_and_not_the_padding() {
    let mut frame: &'static mut Buffer<[[u16; 5]; 3]> = Box::leak(Box::default());
    // SAFETY: nothing else touches the buffer until the words are written.
    unsafe {
        let (words, len) = frame.write_buffer();
        assert_eq!(len, 15);
        (0..len).for_each(|at| words.add(at).write(at as u16));
    }
    assert_eq!(frame[2], [10, 11, 12, 13, 14]);
    // SAFETY: the pointer is only compared.
    assert_eq!(unsafe { frame.read_buffer() }, (frame.view().as_ptr(), 15));
}

#[test]
fn a_shared_or_boxed_buffer_is_transferred_too() {
    static TABLE: Buffer<[u8; 100]> = Buffer::zeroed();
    let mut boxed = Box::<Buffer<[[u32; 5]; 5]>>::default();
    // SAFETY: no pointer is followed.
    let lengths = unsafe { [(&TABLE).read_buffer().1, boxed.write_buffer().1] };
    assert_eq!(lengths, [100, 25]);
}

/// Whether `$ty` implements `$bound`: an inherent constant wins only if its `impl` applies.
macro_rules! implements {
    ($ty:ty: $bound:path) => {{
        struct Probe<T>(T);
        #[allow(dead_code)]
        trait Otherwise {
            const IMPLEMENTS: bool = false;
        }
        impl<T> Otherwise for Probe<T> {}
        #[allow(dead_code)]
        impl<T: $bound> Probe<T> {
            const IMPLEMENTS: bool = true;
        }
        <Probe<$ty>>::IMPLEMENTS
    }};
}

#[test]
fn whatever_would_count_the_padding_is_refused() {
    type Padded = Buffer<[u8; 100]>;
    macro_rules! accepted {
        ($($ty:ty),*) => {
            [$(implements!(&'static mut $ty: ReadBuffer) | implements!(&'static mut $ty: WriteBuffer)),*]
        };
    }
    assert_eq!(accepted!(Padded, MaybeUninit<[u8; 100]>), [true; 2]);
    let nested = accepted!(MaybeUninit<Padded>, [Padded; 2], [Padded], [MaybeUninit<Padded>; 1]);
    assert_eq!(nested, [false; 4]);
    assert!(!black_box(implements!(Padded: bytemuck::NoUninit)), "its padding is not data");
}
