//! What is checked before the first write, what the error says, and what empty arrays do.

use ndkernel::{Error, View, ViewMut, ndkernel};

use crate::acceptance::*;

ndkernel! {
    fn crop(src: &[u8; H, W], top: i32, left: i32, out: &mut [u8; OH, OW]) {
        out[y, x] = src[y + top, x + left];
    }

    fn late(a: &[u8; N], b: &[u8; M], first: &mut [u8; N], second: &mut [u8; N]) {
        first[..] = a;
        second[..] = b;
    }

    fn bounded(a: &[u8; H, W], by: i8) -> i32 where H * W < 100, W > 1, by >= -2, by <= 2 {
        sum(a) * by
    }

    fn first(a: &[u8; A, B, C, D] as Strided) -> u8 {
        pad(a[0, 0, 0, 0], 9)
    }

    fn huge_product(_a: &[u8; A] as Strided, _b: &[u8; B] as Strided) -> u64
    where A * B * A * B * A * B <= 1000 {
        A * B
    }

    fn identities(a: &[f32; N], b: &[u8; N]) -> (f32, f32, u64, u8, u32, bool, bool) {
        (sum(a), prod(a), sum(b), wrap(prod(b)), count(b > 0), any(b > 0), all(b > 0))
    }

    fn row_means(a: &[u8; H, W], out: &mut [f32; H]) {
        out[..] = mean(a, axis = 1);
    }

    fn mirrored(a: &[u8; N], out: &mut [u8; M]) {
        out[i] = a[reflect(i - 2)];
    }

    fn borders_at(a: &[u8; N], at: i64) -> (u8, u8, u8) {
        (a[edge(at)], a[reflect(at)], a[periodic(at)])
    }
}

fn zeros<T: ndkernel::Element + Default, const N: usize>(shape: [usize; N]) -> View<'static, T, N> {
    View::new(vec![T::default(); shape.iter().product()].leak(), shape).unwrap()
}

fn blank<T: ndkernel::Element + Default, const N: usize>(
    shape: [usize; N],
) -> ViewMut<'static, T, N> {
    ViewMut::new(vec![T::default(); shape.iter().product()].leak(), shape).unwrap()
}

fn message<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn an_error_names_the_kernel_the_operand_the_axis_and_both_numbers() {
    let result = transpose(zeros::<u8, 2>([2, 3]), blank::<u8, 2>([3, 5]));
    let Err(Error::Entry(error)) = result else { panic!("{result:?}") };
    assert_eq!(
        (error.kernel(), error.operand(), error.axis()),
        ("transpose", Some("out"), Some(1))
    );
    assert_eq!((error.expected(), error.found()), (2, 5));
    assert_eq!(
        message(result),
        "kernel `transpose`, operand `out`, axis 1: \
         expected the length to be 2 (`H`, from axis 0 of `src`), found 5"
    );
}

#[test]
fn each_kind_of_check_explains_itself() {
    let image = zeros::<u8, 2>;
    let messages = [
        message(add_sat(image([2, 3]), image([2, 4]), blank::<u8, 2>([2, 3]))),
        message(pool2(image([4, 7]), blank::<u8, 2>([2, 4]))),
        message(lookup(image([1, 1]), zeros::<u8, 1>([255]), blank::<u8, 2>([1, 1]))),
        message(sobel(image([1, 5]), blank::<u8, 2>([0, 3]))),
        message(bounded(image([10, 10]), 0)),
        message(bounded(image([10, 1]), 0)),
        message(bounded(image([2, 2]), -3)),
        message(crop(image([4, 4]), 0, 3, blank::<u8, 2>([2, 2]))),
        message(crop(image([4, 4]), -1, 0, blank::<u8, 2>([2, 2]))),
        message(late(&[1u8, 2][..], &[3u8][..], blank::<u8, 1>([2]), blank::<u8, 1>([2]))),
        message(extremes(zeros::<f32, 2>([3, 0]))),
        message(best_class(zeros::<i8, 2>([1, 0]), blank::<u8, 1>([1]), blank::<i8, 1>([1]))),
        message(mirrored(zeros::<u8, 1>([0]), blank::<u8, 1>([1]))),
    ];
    assert_eq!(messages.join("\n") + "\n", include_str!("entry_messages.txt"));
}

#[test]
fn nothing_is_written_when_a_later_statement_would_fail() {
    let (mut first, mut second) = ([7u8; 2], [7u8; 2]);
    assert!(late(&[1u8, 2], &[3u8, 4, 5][..], &mut first, &mut second).is_err());
    assert_eq!((first, second), ([7; 2], [7; 2]));
    late(&[1u8, 2], &[3u8, 4][..], &mut first, &mut second).unwrap();
    assert_eq!((first, second), ([1, 2], [3, 4]));
}

#[test]
fn an_affine_index_is_refused_exactly_when_it_would_leave_its_axis() {
    let src: [[u8; 4]; 3] = [[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]];
    let offsets = [i32::MIN, -1, 0, 1, 2, 3, 4, i32::MAX];
    for (top, left) in offsets.iter().flat_map(|&top| offsets.map(|left| (top, left))) {
        for (h, w) in (0..=4).flat_map(|h| (0..=5).map(move |w| (h, w))) {
            let mut out = blank::<u8, 2>([h as usize, w as usize]);
            let fits = top >= 0 && left >= 0 && top <= 3 - h && left <= 4 - w;
            assert_eq!(crop(&src, top, left, &mut out).is_ok(), fits || h * w == 0);
            let expected = |at| if fits { 10 * (top + at / w) + left + at % w } else { 0 };
            assert!(out.iter().map(|&value| i32::from(value)).eq((0..h * w).map(expected)));
        }
    }
}

#[test]
fn where_bounds_hold_to_the_last_value() {
    let image = zeros::<u8, 2>;
    assert_eq!(
        [-3, -2, 2, 3].map(|by| bounded(image([3, 33]), by).is_ok()),
        [false, true, true, false]
    );
    let shapes = [[1, 2], [0, 99], [0, 100], [1, 1]];
    assert_eq!(shapes.map(|shape| bounded(image(shape), 0).is_ok()), [true, true, false, false]);
}

#[test]
fn an_operand_holds_fewer_than_two_to_the_31_elements() {
    let repeated = |shape: [usize; 4]| View::new(&[3u8], [1]).unwrap().broadcast_to(shape).unwrap();
    assert_eq!(first(repeated([1, 1, 1, (1 << 31) - 1])), Ok(3));
    assert_eq!(first(repeated([0, 1 << 15, 1 << 15, 1])), Ok(9));
    for shape in [[1, 1, 1, 1 << 31], [1 << 8, 1 << 8, 1 << 8, 1 << 7], [0, 1 << 16, 1 << 15, 1]] {
        let Err(Error::Entry(error)) = first(repeated(shape)) else { panic!("{shape:?}") };
        assert_eq!((error.operand(), error.expected()), (Some("a"), (1 << 31) - 1));
    }
}

#[test]
fn the_checks_themselves_do_not_overflow() {
    let repeated = |length: usize| View::new(&[3u8], [1]).unwrap().broadcast_to([length]).unwrap();
    assert_eq!(huge_product(repeated(2), repeated(5)), Ok(10));
    for length in [1 << 11, 1 << 16, 1 << 30, (1 << 31) - 1] {
        assert!(huge_product(repeated(length), repeated(length)).is_err());
    }
}

#[test]
fn reducing_nothing_gives_the_identity() {
    let result = identities(zeros::<f32, 1>([0]), zeros::<u8, 1>([0]));
    assert_eq!(result, Ok((0.0, 1.0, 0, 1, 0, false, true)));
    let mut out = [[5.0f32; 2]; 2];
    matmul(zeros::<f32, 2>([2, 0]), zeros::<f32, 2>([0, 2]), &mut out).unwrap();
    assert_eq!(out, [[0.0; 2]; 2]);
}

#[test]
fn what_needs_an_element_fails_only_if_its_loops_run() {
    assert!(row_means(zeros::<u8, 2>([2, 0]), blank::<f32, 1>([2])).is_err());
    row_means(zeros::<u8, 2>([0, 0]), blank::<f32, 1>([0])).unwrap();
    mirrored(zeros::<u8, 1>([0]), blank::<u8, 1>([0])).unwrap();
    resize(zeros::<u8, 2>([0, 0]), blank::<u8, 2>([3, 0])).unwrap();
    assert!(resize(zeros::<u8, 2>([0, 4]), blank::<u8, 2>([3, 1])).is_err());
}

#[test]
fn empty_arrays_are_fine() {
    for [h, w] in [[0, 0], [0, 5], [5, 0]] {
        let (image, out) = (zeros::<u8, 2>([h, w]), || blank::<u8, 2>([h, w]));
        gaussian3(image, out()).unwrap();
        debayer(image, blank::<u8, 3>([h, w, 3])).unwrap();
        assert_eq!(motion(image, 0, out(), out()), Ok(0));
        assert_eq!(moments(image, 0), Ok((0, 0, 0, 0)));
        let mut bins = [9u32; 256];
        equalize(image, &mut bins, out()).unwrap();
        assert_eq!(bins, [0; 256]);
    }
}

#[test]
fn border_forms_work_at_any_distance() {
    let mut out = [0u8; 5];
    mirrored(&[8u8], &mut out).unwrap();
    assert_eq!(out, [8; 5]);
    for at in [i64::MIN, i64::MIN + 1, -(1 << 32) - 1, -7, 7, 1 << 31, i64::MAX] {
        let reflected = [0, 1, 2, 3, 2, 1][at.rem_euclid(6) as usize];
        let expected = (at.clamp(0, 3) as u8, reflected, at.rem_euclid(4) as u8);
        assert_eq!(borders_at(&[0u8, 1, 2, 3], at), Ok(expected), "{at}");
    }
}

#[test]
fn a_slice_is_known_to_be_no_longer_than_its_axis_whatever_its_step() {
    ndkernel! {
        fn lengths(a: &[u8; N], start: i8, step: u8) -> (u8, u8) where N <= 255, step >= 1 {
            (count(a[start::step] == 0), count(a[start::-step] == 0))
        }
    }
    assert_eq!(lengths(&[0; 255], 0, 1), Ok((255, 1)));
    assert_eq!(lengths(&[0; 255], -1, 1), Ok((1, 255)));
    assert_eq!(lengths(&[0; 10], 3, 3), Ok((3, 2)));
    assert_eq!(lengths(&[0; 10], 10, 255), Ok((0, 1)));
    assert_eq!(lengths(&[0; 10], -11, 4), Ok((3, 0)));
}
