//! From a sensor's Bayer mosaic to a model's input tensor.

use ndkernel::ndkernel;

ndkernel! { <3, RowMajor>
    /// What an RGGB sensor keeps of a scene: one colour at each site.
    pub fn mosaic(scene: &[u8; H, W, 3], raw: &mut [u8; H, W]) {
        raw[y, x] = scene[y, x, y % 2 + x % 2];
    }

    /// Gives each site the mean of its nearest neighbours in the two colours that it lacks.
    pub fn debayer(raw: &[u8; H, W], rgb: &mut [u8; H, W, 3]) {
        // Reflection keeps the colour of the site that is missing at a border.
        let site[y, x] = raw[reflect(y), reflect(x)];
        let sides[y, x] = site[y, x - 1] + site[y, x + 1];
        for y, x {
            let here = raw[y, x];
            let ends = site[y - 1, x] + site[y + 1, x];
            let (row, column) = (sides[y, x] >> 1, ends >> 1);
            let cross = (sides[y, x] + ends) >> 2;
            let corners = (sides[y - 1, x] + sides[y + 1, x]) >> 2;
            let (blue_row, blue_column) = (y % 2 == 1, x % 2 == 1);
            rgb[y, x, 0] = if blue_row {
                if blue_column { corners } else { column }
            } else if blue_column { row } else { here };
            rgb[y, x, 1] = if blue_row == blue_column { cross } else { here };
            rgb[y, x, 2] = if blue_row {
                if blue_column { here } else { row }
            } else if blue_column { column } else { corners };
        }
    }

    /// Bilinear, between pixel centres, in 1/256ths of a pixel. `src` may be a crop.
    pub fn resize(src: &[u8; H, W, 3] as Pitched, out: &mut [u8; OH, OW, 3])
    where H <= 16_384, W <= 16_384, OH <= 16_384, OW <= 16_384 {
        let (step_y, step_x) = ((H << 16) / max(OH, 1), (W << 16) / max(OW, 1));
        let pixel[y, x, c] = src[edge(y), edge(x), c];
        for y, x {
            let at_y = ((2 * y + 1) * step_y - 65_536) >> 9;
            let at_x = ((2 * x + 1) * step_x - 65_536) >> 9;
            let (top, down) = (at_y >> 8, at_y & 255);
            let (left, right) = (at_x >> 8, at_x & 255);
            let across[v, c] = (256 - right) * pixel[v, left, c] + right * pixel[v, left + 1, c];
            out[y, x, c] =
                sat(((256 - down) * across[top, c] + down * across[top + 1, c] + 32_768) >> 16);
        }
    }

    /// Standardises each channel, and quantises it as a model's `scale` and `zero_point` say.
    pub fn quantize(
        rgb: &[u8; H, W, 3], centre: &[f32; 3], spread: &[f32; 3], scale: f32, zero_point: i8,
        tensor: &mut [i8; H, W, 3],
    ) {
        tensor[..] = sat(round((rgb - centre) / (spread * scale)) + zero_point);
    }

    /// Makes a tensor visible.
    pub fn unsign(tensor: &[i8; H, W, 3], out: &mut [u8; H, W, 3] as Pitched) {
        out[..] = tensor + 128;
    }
}
