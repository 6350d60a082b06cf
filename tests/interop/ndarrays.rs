use ndarray::{Array, Array2, ArrayView2, ArrayView3, ArrayViewD, ArrayViewMut3, ShapeBuilder, s};
use ndkernel::{AsView, Error, Pitched, Strided, View, ViewMut, view};

#[test]
fn every_cut_converts_both_ways_in_place() -> Result<(), Error> {
    let mut array = Array::from_shape_fn((3, 4, 5), |(a, b, c)| (100 * a + 10 * b + c) as i32);
    for steps in ndarray::indices((6, 6, 6)) {
        let [a, b, c] = [steps.0, steps.1, steps.2].map(|at| [1, -1, 2, -2, 7, -7][at]);
        for (order, rows) in [([0, 1, 2], 3), ([2, 0, 1], 2), ([1, 2, 0], 0)] {
            let mut cut = array.slice_mut(s![..rows;a, 1..;b, ..;c]).permuted_axes(order);
            let (expected, first) = (cut.to_owned(), cut.as_ptr());

            let ours = View::<i32, 3, Strided>::try_from(cut.view())?;
            assert_eq!((&ours.shape()[..], ours.as_ptr()), (expected.shape(), first));
            assert!(ours.iter().eq(&expected));
            let back = ArrayView3::try_from(ours)?;
            assert_eq!((back, back.as_ptr()), (expected.view(), first));

            let ours = ViewMut::<i32, 3, Strided>::try_from(cut.view_mut())?;
            ArrayViewMut3::try_from(ours)?.mapv_inplace(|value| value + 1);
            assert_eq!(cut, expected + 1);
        }
    }
    Ok(())
}

#[test]
fn the_layout_and_a_dynamic_rank_are_checked() -> Result<(), Error> {
    let array = Array2::<f32>::zeros((2, 3));
    assert_eq!(View::<f32, 2>::try_from(array.view())?.strides(), [12, 4]);
    assert_eq!(View::<f32, 2, Pitched>::try_from(array.slice(s![..;-1, ..]))?.strides(), [-12, 4]);
    assert!(matches!(View::<f32, 2>::try_from(array.t()), Err(Error::LayoutMismatch { .. })));

    let dynamic = array.view().into_dyn();
    let wrong = View::<f32, 3>::try_from(dynamic.view());
    assert_eq!(wrong, Err(Error::RankMismatch { expected: 3, found: 2 }));
    assert_eq!(ArrayViewD::try_from(View::<f32, 2>::try_from(dynamic.view())?)?, dynamic);
    Ok(())
}

#[test]
fn broadcasts_and_scalars_convert() -> Result<(), Error> {
    let row = [1u8, 2];
    let repeated = ArrayView2::try_from(view!(row[::-1])?.broadcast_to([2, 2])?)?;
    assert_eq!(repeated, ndarray::array![[2, 1], [2, 1]]);
    assert_eq!(View::<u8, 2, Strided>::try_from(repeated)?.strides(), [0, -1]);
    assert_eq!(ndarray::ArrayView0::try_from(view!(row[1])?)?.into_scalar(), &2);
    Ok(())
}

#[test]
fn strides_and_lengths_that_lead_to_no_element_do_not_overflow() -> Result<(), Error> {
    let data = [1u32, 2];
    let theirs = ArrayView2::from_shape((1, 2).strides((isize::MAX as usize, 1)), &data).unwrap();
    assert_eq!(View::<u32, 2>::try_from(theirs)?.as_slice(), data);
    assert_eq!(ArrayView2::try_from(View::with_strides(&data, [1, 2], [isize::MIN, 4])?)?, theirs);
    let endless = [[0u8; 0]; usize::MAX];
    assert_eq!(ArrayView2::try_from(endless.view()).err(), Some(Error::Overflow));
    Ok(())
}
