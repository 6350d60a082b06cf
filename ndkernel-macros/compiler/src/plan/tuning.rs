//! The numbers that shape loops on each kind of target.

use crate::target::{Backend, Target};

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The most operations in the body of a scalar loop that the macro unrolls; 0 leaves it to LLVM.
    pub unrolled_operations: usize,
    /// The most iterations by which such a loop reads ahead, to hide the core's latencies.
    pub longest_lead: usize,
    /// The bytes of accumulators in one row of a register tile, alone and when rows are jammed.
    pub tile_bytes: i128,
    pub jammed_tile_bytes: i128,
    /// How many rows of a tile share their loads.
    pub tile_rows: i128,
    /// The most of them where the sums are integers, which may have fewer registers than floats do.
    pub integer_tile_rows: i128,
    /// How many reductions along a last axis share their loads.
    pub jam: i128,
    pub cheap_rows: Option<CheapRows>,
    /// How many rows a transposition of narrow elements fills at once.
    pub transposed_rows: i128,
    /// The bytes of side-by-side partial results of a float reduction; 0 leaves it to the back end.
    pub spread_bytes: i128,
    /// The most terms that a float sum adds up before it starts a fresh partial sum.
    pub float_block: i128,
    /// Whether a nest of float sums gets a second version, for when each fits in one block.
    pub versions_short_sums: bool,
    /// Whether vectors reach a 64-bit sum only along it, by adding their products to one total.
    pub has_long_dot_products: bool,
    /// Whether products of bytes are summed twice as fast as wider ones.
    pub has_byte_dot_products: bool,
    /// Whether a loop over channels is worth vectorising where its pixel lacks some neighbours.
    pub vectorises_rims: bool,
    /// Whether a short row inside a longer reduction stays a loop, for packed multiply-adds.
    pub keeps_short_rows: bool,
}

/// The lengths of row at which jammed sums start and end cheaply.
#[derive(Clone, Copy, Debug)]
pub enum CheapRows {
    /// So many bytes fill a vector, which can start the sums in place of clearing them.
    AtLeast(i128),
    /// So many terms fill a block, and leave no remainder.
    MultiplesOf(i128),
}

impl Tuning {
    pub fn of(target: Target) -> Self {
        let small_core = Self {
            unrolled_operations: 128,
            longest_lead: match target.backend {
                _ if target.dual_issue => 3,
                Backend::Dsp | Backend::Helium => 1,
                _ => 0,
            },
            tile_bytes: 32,
            jammed_tile_bytes: 16,
            tile_rows: 4,
            integer_tile_rows: 4,
            jam: 1,
            cheap_rows: None,
            transposed_rows: 1,
            spread_bytes: 0,
            float_block: 2048,
            versions_short_sums: false,
            has_long_dot_products: false,
            has_byte_dot_products: false,
            vectorises_rims: false,
            keeps_short_rows: false,
        };
        match target.backend {
            Backend::Helium => Self {
                tile_bytes: 64,
                jammed_tile_bytes: 32,
                tile_rows: 3,
                versions_short_sums: true,
                has_long_dot_products: true,
                has_byte_dot_products: true,
                vectorises_rims: true,
                keeps_short_rows: true,
                jam: 4,
                cheap_rows: Some(CheapRows::AtLeast(16)),
                float_block: 4096,
                ..small_core
            },
            Backend::Dsp => Self {
                jam: 3,
                cheap_rows: Some(CheapRows::MultiplesOf(8)),
                transposed_rows: 4,
                integer_tile_rows: 2,
                keeps_short_rows: true,
                ..small_core
            },
            _ if target.microcontroller => Self { tile_rows: 1, ..small_core },
            _ => Self {
                unrolled_operations: 0,
                longest_lead: 0,
                tile_bytes: 256,
                jammed_tile_bytes: 64,
                tile_rows: 4,
                integer_tile_rows: 4,
                jam: 1,
                cheap_rows: None,
                transposed_rows: 1,
                spread_bytes: 128,
                float_block: 4096,
                versions_short_sums: false,
                has_long_dot_products: false,
                has_byte_dot_products: false,
                vectorises_rims: false,
                keeps_short_rows: false,
            },
        }
    }
}
