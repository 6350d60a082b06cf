//! Questions about loops that both the plan and the vector layer ask.

pub mod dependence;
pub mod doubts;
pub mod exits;
pub mod walk;
