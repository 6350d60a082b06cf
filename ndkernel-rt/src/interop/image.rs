//! Views to and from the image crate's buffers. An image has the shape `[height, width, channels]`,
//! and a gray one also `[height, width]`.

use core::ops::{Deref, DerefMut};

use image::{ImageBuffer, Luma, Pixel};

use crate::{Element, Error, View, ViewMut};

fn shape_of<P: Pixel, C: Deref<Target = [P::Subpixel]>>(image: &ImageBuffer<P, C>) -> [usize; 3] {
    [image.height() as usize, image.width() as usize, P::CHANNEL_COUNT.into()]
}

fn image_of<P: Pixel, C: Deref<Target = [P::Subpixel]>>(
    [height, width, found]: [usize; 3],
    samples: C,
) -> Result<ImageBuffer<P, C>, Error> {
    let expected = P::CHANNEL_COUNT.into();
    if found != expected {
        return Err(Error::ChannelMismatch { expected, found });
    }
    let sides = u32::try_from(width).ok().zip(u32::try_from(height).ok());
    sides.and_then(|(w, h)| ImageBuffer::from_raw(w, h, samples)).ok_or(Error::Overflow)
}

macro_rules! conversions {
    ($view:ident, $deref:ident, $samples:ident $(, $mut:tt)?) => {
        /// The shape is `[height, width, channels]`.
        impl<'a, T: Element, P, C> TryFrom<&'a $($mut)? ImageBuffer<P, C>> for $view<'a, T, 3>
        where
            P: Pixel<Subpixel = T>,
            C: $deref<Target = [T]>,
        {
            type Error = Error;

            fn try_from(image: &'a $($mut)? ImageBuffer<P, C>) -> Result<Self, Error> {
                let shape = shape_of(image);
                // An image's container may be longer than its pixels.
                let len = image.len().min(shape.into_iter().fold(1, usize::saturating_mul));
                let samples: &'a $($mut)? [T] = image;
                Self::new(&$($mut)? samples[..len], shape)
            }
        }

        /// The shape is `[height, width]`.
        impl<'a, T: Element, C> TryFrom<&'a $($mut)? ImageBuffer<Luma<T>, C>> for $view<'a, T, 2>
        where
            Luma<T>: Pixel<Subpixel = T>,
            C: $deref<Target = [T]>,
        {
            type Error = Error;

            fn try_from(image: &'a $($mut)? ImageBuffer<Luma<T>, C>) -> Result<Self, Error> {
                let [height, width, _] = shape_of(image);
                $view::<T, 3>::try_from(image)?.reshape([height, width])
            }
        }

        /// The last axis must have the pixel's count of channels.
        impl<'a, T: Element, P> TryFrom<$view<'a, T, 3>> for ImageBuffer<P, &'a $($mut)? [T]>
        where
            P: Pixel<Subpixel = T>,
        {
            type Error = Error;

            fn try_from(view: $view<'a, T, 3>) -> Result<Self, Error> {
                image_of(view.shape(), view.$samples())
            }
        }

        /// Fails only if a side exceeds `u32::MAX`.
        impl<'a, T: Element> TryFrom<$view<'a, T, 2>> for ImageBuffer<Luma<T>, &'a $($mut)? [T]>
        where
            Luma<T>: Pixel<Subpixel = T>,
        {
            type Error = Error;

            fn try_from(view: $view<'a, T, 2>) -> Result<Self, Error> {
                view.insert_axis(2)?.try_into()
            }
        }
    };
}

conversions!(View, Deref, as_slice);
conversions!(ViewMut, DerefMut, into_slice, mut);
