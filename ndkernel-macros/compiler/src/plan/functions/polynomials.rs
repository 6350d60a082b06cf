//! Minimax polynomials, from the highest power down. None adds more than a quarter of an epsilon
//! to the relative error of its function.

/// `(ln(1 + f) - f) / f^2`, for `1 + f` between `sqrt(1/2)` and `sqrt(2)`.
pub const LN: [f32; 8] = [
    0.087_348_364,
    -0.143_075_18,
    0.149_179_74,
    -0.165_705_08,
    0.199_620_72,
    -0.250_017_55,
    0.333_339_5,
    -0.499_999_9,
];
/// `(exp(r) - 1 - r) / r^2`, for `r` within `ln(2) / 2` of 0.
pub const EXP: [f32; 5] =
    [0.001_388_248_9, 0.008_366_692, 0.041_667_204, 0.166_665_42, 0.499_999_97];
/// `(sin(r) - r) / r^3` and `(cos(r) - 1) / r^2` in `r^2`, for `r` within `pi / 4` of 0.
pub const SIN: [f32; 3] = [-0.000_195_135_22, 0.008_332_151, -0.166_666_55];
pub const COS: [f32; 4] = [2.438_565_6e-5, -0.001_388_671_3, 0.041_666_623, -0.5];
/// `(atan(t) - t) / t^3` in `t^2`, for `t` up to 1.
pub const ATAN: [f32; 8] = [
    0.002_920_688_6,
    -0.016_367_914,
    0.043_211_836,
    -0.075_522_125,
    0.106_660_04,
    -0.142_110_56,
    0.199_937_73,
    -0.333_331_53,
];
