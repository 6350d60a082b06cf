//! The one string that has the words of all a kernel's checks. `kernel::entry` in ndkernel-rt reads
//! it, and has its format.

use crate::ir::{EntryCheck, Relation};

/// What the bytes from 1 up stand for. ndkernel-rt has the same list.
const PHRASES: [&str; 8] = [
    "as axis ",
    "`, from axis ",
    " of `",
    "declared as `",
    "it is a size",
    "to hold the index `",
    "the index `",
    "nothing has no value",
];

pub struct Wording {
    text: String,
    checks: u32,
}

impl Wording {
    pub fn new(kernel: &str) -> Self {
        Self { text: format!("{kernel}\0"), checks: 0 }
    }

    /// Like `check`, this gives the position by which an error finds its words.
    pub fn element_count(&mut self, operand: &str) -> u32 {
        self.add([&format!("#-{operand}"), "", ""])
    }

    pub fn check(&mut self, check: &EntryCheck) -> u32 {
        let relation = match check.relation {
            Relation::Equal => '=',
            Relation::AtLeast => '>',
            Relation::AtMost => '<',
        };
        let axis = check.axis.map_or("-".into(), |axis| axis.to_string());
        let place = format!("{relation}{axis}{}", check.operand.as_deref().unwrap_or_default());
        let subject = if check.subject == "the length" { "" } else { &check.subject };
        self.add([&place, subject, &check.reason])
    }

    fn add(&mut self, fields: [&str; 3]) -> u32 {
        for field in fields {
            // A byte literal in the user's text may hold a byte that has a meaning here.
            let plain = field.replace(|letter: char| letter.is_ascii_control(), "?");
            let abbreviate = |text: String, (phrase, code): (&str, char)| {
                text.replace(phrase, &code.to_string())
            };
            self.text += &PHRASES.into_iter().zip('\x01'..).fold(plain, abbreviate);
            self.text.push('\0');
        }
        self.checks += 1;
        self.checks - 1
    }

    pub fn finish(self) -> String {
        self.text
    }
}
