mod dependence;
pub mod lanes;
pub mod walk;
