use image::{GrayImage, ImageBuffer, Luma, Rgb, RgbImage, Rgba};
use ndkernel::{AsView, Error, View, ViewMut, view};

#[test]
fn an_image_is_viewed_in_place() -> Result<(), Error> {
    let mut image = RgbImage::from_fn(4, 2, |x, y| Rgb([x as u8, y as u8, 9]));
    let pixels = View::try_from(&image)?;
    assert_eq!((pixels.shape(), pixels.as_ptr()), ([2, 4, 3], image.as_ptr()));
    assert_eq!(view!(pixels[1, 3])?.as_slice(), [3, 1, 9]);
    ViewMut::try_from(&mut image)?.index_axis(2, 2)?.fill(7);
    assert_eq!(image[(2, 1)], Rgb([2, 1, 7]));
    Ok(())
}

#[test]
fn a_gray_image_has_either_rank_and_may_have_a_longer_container() -> Result<(), Error> {
    let mut image = GrayImage::from_raw(3, 2, (1..10).collect()).unwrap();
    assert_eq!(View::<u8, 2>::try_from(&image)?, [[1, 2, 3], [4, 5, 6]].view());
    assert_eq!(View::<u8, 3>::try_from(&image)?.shape(), [2, 3, 1]);
    ViewMut::<u8, 2>::try_from(&mut image)?.fill(0);
    assert_eq!(image.into_raw(), [0, 0, 0, 0, 0, 0, 7, 8, 9]);
    assert_eq!(View::<u8, 2>::try_from(&GrayImage::new(0, 5))?.shape(), [5, 0]);
    Ok(())
}

#[test]
fn a_view_becomes_an_image_in_place() -> Result<(), Error> {
    let mut depth = [[1u16, 2, 3], [4, 5, 6]];
    let image: ImageBuffer<Luma<u16>, _> = depth.view().try_into()?;
    assert_eq!((image.dimensions(), image.as_ptr()), ((3, 2), depth.view().as_ptr()));
    let mut image: ImageBuffer<Rgb<u16>, _> = view!(mut depth[:, None])?.try_into()?;
    image[(0, 1)] = Rgb([7, 8, 9]);
    assert_eq!(depth[1], [7, 8, 9]);
    Ok(())
}

#[test]
fn a_view_that_is_no_such_image_is_an_error() -> Result<(), Error> {
    let error = ImageBuffer::<Rgba<u8>, _>::try_from([[[0u8; 3]; 4]; 2].view()).unwrap_err();
    assert_eq!(error.to_string(), "the pixels have 4 channels, but the last axis has length 3");
    let wide = View::<u8, 2>::new(&[], [0, 1 << 32])?;
    assert_eq!(ImageBuffer::<Luma<u8>, _>::try_from(wide), Err(Error::Overflow));
    Ok(())
}
