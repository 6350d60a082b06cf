//! The stated limits on a kernel's text. docs/language.md lists them for users.

/// Brackets within brackets.
pub const NESTING: usize = 64;
/// Loops within loops: one for each index of a `for`, a reduction or a left side.
pub const LOOPS: usize = 32;
/// Operations within operations, with helpers and stages substituted.
pub const DEPTH: usize = 400;
/// Operations in one kernel, with helpers and stages substituted.
pub const EXPANSION: usize = 20_000;
/// Tokens in a function's body.
pub const TOKENS: usize = 40_000;
/// Parameters of one function.
pub const PARAMETERS: usize = 256;
/// How far from its own element a statement may read its own array, or a ring be read.
pub const OFFSET: i128 = 4096;
/// Rings in one loop nest.
pub const RINGS: usize = 128;
pub const RANK: usize = 4;
/// An operand holds at most this many elements.
pub const ELEMENTS: i128 = (1 << 31) - 1;
/// Entries in one `const`.
pub const TABLE: usize = 65_536;
/// Bytes of `#[scratch]`, and of one kernel's local arrays together.
pub const STACK_BYTES: usize = 1 << 20;
/// Modules that one macro uses. Each takes a level of rustc's limit on macros within macros.
pub const USES: usize = 32;
/// Modules that one macro brings in, with those that they use.
pub const MODULES: usize = 128;
/// Entries in a list within a function, each of which is a choice in the code.
pub const LIST: usize = 64;
/// Terms of a `median`, whose code grows faster than their number.
pub const MEDIAN: usize = 81;
