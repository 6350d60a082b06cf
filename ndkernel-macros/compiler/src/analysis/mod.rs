//! Questions about loops that both the plan and the vector layer ask.

pub mod dependence;
pub mod exits;
pub mod walk;
