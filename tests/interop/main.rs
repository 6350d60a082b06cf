//! The features that join ndkernel to other crates. defmt needs a target: see tests/defmt.

mod dma;
mod images;
mod ndarrays;
mod plain_data;
