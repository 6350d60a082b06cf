//! Random text from a small grammar, and random arguments.

/// Each rule's letters are expanded in turn. `$V` is a name in scope, and `$B` binds one for the
/// rest of its rule, in which `$L` is the latest. `$S` saves an `$I`, and `$R` repeats it.
pub type Grammar = &'static [(char, &'static [&'static str])];

pub struct Generator {
    grammar: Grammar,
    state: u64,
    names: Vec<String>,
    saved: Vec<String>,
}

impl Generator {
    pub fn new(grammar: Grammar, seed: u64, names: Vec<String>) -> Self {
        Self { grammar, state: seed, names, saved: Vec::new() }
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % limit
    }

    pub fn expand(&mut self, letter: char, depth: usize) -> String {
        let rules = self.grammar.iter().find(|rules| rules.0 == letter).unwrap().1;
        // The first rules are the ones that end.
        let rule = rules[self.below(if depth == 0 { 2 } else { rules.len() })];
        let (names, saved, depth) = (self.names.len(), self.saved.len(), depth.saturating_sub(1));
        let mut parts = rule.split('$');
        let mut text = parts.next().unwrap().to_owned();
        let mut unbound = None;
        for part in parts {
            text += &match part.as_bytes()[0] as char {
                'V' => {
                    let back = self.below(self.names.len()).min(self.below(self.names.len()));
                    self.names[self.names.len() - 1 - back].clone()
                }
                'B' => unbound.insert(format!("i{}", self.names.len())).clone(),
                'L' => format!("i{names}"),
                'S' => {
                    let index = self.expand('I', depth.min(1));
                    self.saved.push(index.clone());
                    index
                }
                'R' => self.saved[saved].clone(),
                'A' | 'K' | 'G' => self.expand(part.as_bytes()[0] as char, 1),
                letter => self.expand(letter, depth),
            };
            text += &part[1..];
            // A name is in scope only after its range or its value.
            if !part.ends_with(" in ")
                && !part.starts_with("B = ")
                && !part.contains("if ")
                && !part.contains("n = 2")
                && !part.contains("else")
            {
                self.names.extend(unbound.take());
            }
        }
        self.names.truncate(names);
        self.saved.truncate(saved);
        text
    }

    pub fn value(&mut self) -> i128 {
        [0, 0, 1, 1, 2, 3, 4, 5, 254, 255][self.below(10)]
    }

    pub fn array(&mut self, shape: &[i128]) -> (Vec<i128>, Vec<i128>) {
        (shape.to_vec(), (0..shape.iter().product()).map(|_| self.value()).collect())
    }
}
