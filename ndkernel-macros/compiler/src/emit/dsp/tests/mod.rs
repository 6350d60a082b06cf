mod machine;
mod random;
mod selection;
mod thumb;
