//! `Display` against NumPy's text, and `ndinfo` against the camera's.

use ndkernel::{AsView, Element, Error, View, view};

use crate::golden::{list, with_array};

fn printed<T: Element, const SIZE: usize>(
    lengths: &[usize],
    hex: &str,
    decode: fn([u8; SIZE]) -> T,
) -> String {
    let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
    let bytes: Vec<u8> = (0..hex.len()).step_by(2).map(byte).collect();
    let values = bytes.as_chunks().0.iter().copied().map(decode);
    let data: Vec<T> = values.cycle().take(lengths.iter().product()).collect();
    with_array!(lengths, |shape| View::new(&data, shape).unwrap().to_string())
}

#[test]
fn arrays_print_as_in_numpy() {
    let lines = include_str!("goldens/printing.txt").lines();
    assert_eq!(lines.clone().count(), 700);
    for line in lines {
        let [dtype, shape, hex, expected] = line.split(';').collect::<Vec<_>>()[..] else {
            panic!("malformed golden: {line}");
        };
        let shape = &list(shape);
        let found = match dtype {
            "b1" => printed(shape, hex, |[byte]| byte != 0),
            "u1" => printed(shape, hex, u8::from_le_bytes),
            "i1" => printed(shape, hex, i8::from_le_bytes),
            "u2" => printed(shape, hex, u16::from_le_bytes),
            "i2" => printed(shape, hex, i16::from_le_bytes),
            "u4" => printed(shape, hex, u32::from_le_bytes),
            "i4" => printed(shape, hex, i32::from_le_bytes),
            "u8" => printed(shape, hex, u64::from_le_bytes),
            "i8" => printed(shape, hex, i64::from_le_bytes),
            "f4" => printed(shape, hex, f32::from_le_bytes),
            "f8" => printed(shape, hex, f64::from_le_bytes),
            _ => panic!("unknown dtype: {line}"),
        };
        assert_eq!(found.replace('\n', "|"), expected, "{dtype} {shape:?} {hex}");
    }
}

#[test]
fn a_precision_limits_the_digits_of_floats() {
    assert_eq!(format!("{:.2}", [0.5f32, 1.0 / 3.0].view()), "[0.5  0.33]");
    assert_eq!(format!("{:.99}", [f64::MIN, 5e-324].view()).split_whitespace().count(), 2);
}

#[test]
fn a_huge_broadcast_prints_only_its_corners() -> Result<(), Error> {
    let huge = [7u8].view().broadcast_to([isize::MAX as usize])?;
    assert_eq!(huge.to_string(), "[7 7 7 ... 7 7 7]");
    Ok(())
}

#[test]
fn ndinfo_prints_the_descriptor() -> Result<(), Error> {
    let data = [[0f32; 3]; 2];
    let mirrored = view!(data[:, ::-1])?;
    let expected = format!(
        "class: ndarray\nshape: (2, 3)\nstrides: (12, -4)\nitemsize: 4\n\
         data pointer: {:p}\ntype: float",
        &data[0][2]
    );
    assert_eq!(mirrored.ndinfo().to_string(), expected);
    let flat = [0u8; 6].view().ndinfo().to_string();
    assert!(flat.contains("shape: (6,)\nstrides: (1,)\n") && flat.ends_with("type: uint8"));
    Ok(())
}

#[test]
fn the_alternate_form_leaves_no_element_out() {
    let data = [7u8; 1001];
    assert_eq!(format!("{:#}", data.view()).matches('7').count(), 1001);
    assert!(format!("{:#?}", data.view()).ends_with("[7 7 7 ... 7 7 7]"));
}

#[test]
fn widths_and_radixes_apply_to_each_element() {
    let (whole, real) = ([-5i16, 120], [-1.5f32, f32::NAN]);
    assert_eq!(format!("{0:5} {0:05}", whole.view()), "[   -5   120] [-0005 00120]");
    assert_eq!(format!("{0:x} {0:#07X}", whole.view()), "[fffb   78] [0x0FFFB 0x00078]");
    assert_eq!(format!("{0:6} {0:06}", real.view()), "[  -1.5    nan] [-001.5    nan]");
    assert_eq!(format!("{:b}", [u64::MAX].view()), format!("[{:b}]", u64::MAX));
}
