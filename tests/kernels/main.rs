//! Kernels as their callers see them. One binary, since each costs a link.
#![forbid(unsafe_code)]

mod acceptance;
mod control;
mod cousins;
mod entry;
mod everyday;
mod floats;
mod forms;
mod golden;
mod habits;
mod items;
mod jobs;
mod layers;
mod modules;
mod nn;
mod numpy;
mod pipelines;
mod scales;
mod types;
mod vision;
