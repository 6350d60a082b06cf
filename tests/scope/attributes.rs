//! Rust's own attributes on a kernel.

use ndkernel::ndkernel;

ndkernel! {
    #[explain]
    #[cfg_attr(test, cfg(any()))]
    fn twin(_a: &[u8; 1]) -> u8 { 0 }

    #[explain]
    #[cfg_attr(test, inline, must_use)]
    #[track_caller]
    #[cold]
    fn twin(a: &[u8; 1]) -> u8 { a[0] }

    #[deprecated]
    fn old(a: &[u8; N], b: &[u8; N]) -> bool { all(a == b) }
}

#[test]
fn a_condition_removes_the_plan_with_its_kernel() {
    assert_eq!(twin(&[5u8]), Ok(5));
    assert!(TWIN_PLAN.contains("a[0]"), "{}", TWIN_PLAN);
}

#[test]
#[expect(deprecated)]
fn only_the_caller_is_warned_of_a_deprecated_kernel() {
    assert_eq!(old(&[1u8], &[1u8]), Ok(true));
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod placed {
    use ndkernel::kernel::x86::Level;

    extern "C" {
        // The linker defines these.
        static __start_fast: u8;
        static __stop_fast: u8;
    }

    /// Whether the code that this is inlined into lies in the section `fast`.
    #[inline(always)]
    fn is_placed(_: u8) -> bool {
        let here: *const u8;
        // SAFETY: this only reads the instruction pointer.
        unsafe { std::arch::asm!("lea {}, [rip]", out(reg) here) };
        (&raw const __start_fast..&raw const __stop_fast).contains(&here)
    }

    ndkernel::ndkernel! {
        extern fn is_placed(value: u8) -> bool;

        #[link_section = "fast"]
        fn plainly(a: &[u8; N]) -> u32 { count(is_placed(a)) }

        #[cfg_attr(test, inline, cfg_attr(all(), unsafe(link_section = concat!("fa", "st"))))]
        fn conditionally(a: &[u8; N]) -> u32 { count(is_placed(a)) }

        #[cfg_attr(not(test), link_section = "fast")]
        fn elsewhere(a: &[u8; N]) -> u32 { count(is_placed(a)) }
    }

    #[test]
    fn the_loops_of_every_level_are_in_the_section() {
        let data = [1u8, 2, 3];
        for level in Level::available() {
            level.force();
            assert_eq!(
                [plainly(&data), conditionally(&data), elsewhere(&data)],
                [Ok(3), Ok(3), Ok(0)]
            );
        }
    }
}
