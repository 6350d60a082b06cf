//! The ndkernel compiler.
