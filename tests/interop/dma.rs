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
