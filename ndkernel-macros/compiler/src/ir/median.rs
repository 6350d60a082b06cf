//! A median as a network of `min` and `max`, which has no branch and so suits lanes.
//!
//! The terms form a grid. Sorting its columns and then its rows leaves both sorted, and then only a
//! band round the anti-diagonal can hold the median. The columns come first and are sorted alike, so
//! neighbouring windows can share them.

use super::*;

/// The most word operations to spend on finding gates that can go.
const EFFORT: usize = 2_000_000;

impl Graph {
    /// The middle one of an odd number of `terms`, which are rows of `columns`. NaN wins.
    pub fn median(&mut self, terms: &[NodeId], columns: usize) -> NodeId {
        let (network, output) = Network::median(terms.len() / columns, columns);
        let (needed, mut wires) = (network.needed_by(&[output]), terms.to_vec());
        for (gate, &is_needed) in network.gates.iter().zip(&needed[terms.len()..]) {
            let [a, b] = gate.inputs.map(|wire| wires[wire]);
            wires.push(if is_needed { self.binary(gate.op, a, b) } else { a });
        }
        wires[output]
    }
}

/// An input, or after those the output of a gate.
type Wire = usize;

#[derive(Clone, Copy)]
struct Gate {
    op: Op,
    inputs: [Wire; 2],
}

#[derive(Clone)]
struct Network {
    inputs: usize,
    gates: Vec<Gate>,
}

/// A wire's value in each of some cases of 0s and 1s. A network that is right for all such inputs
/// is right for any.
type Cases = Vec<u64>;

/// The pairs of positions that Batcher's merge exchange compares to sort `count` values.
fn exchanges(count: usize) -> Vec<(usize, usize)> {
    let (mut pairs, top) = (Vec::new(), count.next_power_of_two() / 2);
    let halving = |from: usize| {
        std::iter::successors(Some(from), |bit| Some(bit / 2)).take_while(|&bit| bit > 0)
    };
    for bit in halving(top) {
        let later = halving(top).take_while(|&span| span > bit).map(|span| (span - bit, bit));
        for (distance, side) in [(bit, 0)].into_iter().chain(later) {
            let lows = (0..count - distance).filter(|low| low & bit == side);
            pairs.extend(lows.map(|low| (low, low + distance)));
        }
    }
    pairs
}

/// For each grid of 0s and 1s whose rows and columns rise, how many 0s each row has.
fn staircases(rows: usize, columns: usize) -> Vec<Vec<usize>> {
    (0..rows).fold(vec![Vec::new()], |above, _| {
        let longer = |zeros: &Vec<usize>| {
            Vec::from_iter(
                (0..=zeros.last().copied().unwrap_or(columns))
                    .map(|own| [&zeros[..], &[own]].concat()),
            )
        };
        above.iter().flat_map(longer).collect()
    })
}

impl Network {
    fn median(rows: usize, columns: usize) -> (Self, Wire) {
        let count = rows * columns;
        let mut network = Self { inputs: count, gates: Vec::new() };
        let sorted_columns = Vec::from_iter(
            (0..columns)
                .map(|column| network.sort((column..count).step_by(columns).collect(), false)),
        );
        // A place with more than half of the grid on one side of it cannot be the middle. As many
        // such places are high as low, so the median of the others is that of all.
        let may_be_median = |row: usize, column: usize| {
            ((row + 1) * (column + 1)).max((rows - row) * (columns - column)) <= count / 2 + 1
        };
        let mut band = Vec::new();
        for row in 0..rows {
            let places = Vec::from_iter((0..columns).filter(|&column| may_be_median(row, column)));
            let wires =
                network.select(sorted_columns.iter().map(|column| column[row]).collect(), &places);
            band.extend(places.into_iter().map(|column| (row, column)).zip(wires));
        }

        let grids = staircases(rows, columns);
        let cases_of = |(row, column): (usize, usize)| {
            let word = |grids: &[Vec<usize>]| {
                grids.iter().fold(0, |word, zeros| word << 1 | u64::from(column >= zeros[row]))
            };
            grids.chunks(64).map(word).collect()
        };
        let by_rows = band.clone();
        band.sort_by_key(|&((row, column), _)| row + column);
        let middles = [by_rows, band].map(|band| {
            let (middle, output) =
                Self::middle_of(band.iter().map(|place| cases_of(place.0)).collect());
            (middle.size(&[output]), middle, output, band)
        });
        let (_, middle, output, band) =
            middles.into_iter().min_by_key(|choice| choice.0).expect("there are two");
        let mut wires = Vec::from_iter(band.iter().map(|place| place.1));
        for Gate { op, inputs } in middle.gates {
            wires.push(network.gate(op, inputs.map(|wire| wires[wire])));
        }
        (network, wires[output])
    }

    /// The median of inputs that can take only `cases`, without the gates that those make needless.
    fn middle_of(inputs: Vec<Cases>) -> (Self, Wire) {
        let mut network = Self { inputs: inputs.len(), gates: Vec::new() };
        let (mut wires, mut cases) = (Vec::from_iter(0..inputs.len()), inputs);
        for (low, high) in exchanges(wires.len()) {
            let pair = [wires[low], wires[high]];
            for (at, op) in [(low, Op::Min), (high, Op::Max)] {
                let own = Gate { op, inputs: pair }.apply(&cases);
                wires[at] = cases.iter().position(|known| *known == own).unwrap_or_else(|| {
                    cases.push(own);
                    network.gate(op, pair)
                });
            }
        }
        let output = wires[wires.len() / 2];
        if network.gates.len().pow(2) * cases[0].len() <= EFFORT {
            network.bypass_gates(&cases, output);
        }
        (network, output)
    }

    /// Makes a gate pass on one of its inputs wherever `output` stays the same in all `cases`.
    fn bypass_gates(&mut self, cases: &[Cases], output: Wire) {
        for (at, side) in (0..self.gates.len()).rev().flat_map(|at| [(at, 0), (at, 1)]) {
            let old = self.gates[at];
            self.gates[at].inputs = [old.inputs[side]; 2];
            if self.run(cases[..self.inputs].to_vec())[output] != cases[output] {
                self.gates[at] = old;
            }
        }
    }

    fn run(&self, mut cases: Vec<Cases>) -> Vec<Cases> {
        self.gates.iter().for_each(|gate| cases.push(gate.apply(&cases)));
        cases
    }

    fn gate(&mut self, op: Op, inputs: [Wire; 2]) -> Wire {
        if inputs[0] == inputs[1] {
            return inputs[0];
        }
        self.gates.push(Gate { op, inputs });
        self.inputs + self.gates.len() - 1
    }

    /// `wires` in rising order. The mirrored network spends its gates on the other end first.
    fn sort(&mut self, mut wires: Vec<Wire>, is_mirrored: bool) -> Vec<Wire> {
        let last = wires.len() - 1;
        for (low, high) in exchanges(wires.len()) {
            let (low, high) = if is_mirrored { (last - high, last - low) } else { (low, high) };
            let pair = [wires[low], wires[high]];
            [wires[low], wires[high]] = [Op::Min, Op::Max].map(|op| self.gate(op, pair));
        }
        wires
    }

    /// The wires at `places` once `wires` are sorted, by whichever network needs fewer gates for them.
    fn select(&mut self, wires: Vec<Wire>, places: &[usize]) -> Vec<Wire> {
        let cost = |&is_mirrored: &bool| {
            let mut alone = Self { inputs: wires.len(), gates: Vec::new() };
            let sorted = alone.sort((0..wires.len()).collect(), is_mirrored);
            alone.size(&Vec::from_iter(places.iter().map(|&place| sorted[place])))
        };
        let is_mirrored = cost(&true) < cost(&false);
        let sorted = self.sort(wires, is_mirrored);
        places.iter().map(|&place| sorted[place]).collect()
    }

    /// For each wire, whether `outputs` depend on it.
    fn needed_by(&self, outputs: &[Wire]) -> Vec<bool> {
        let mut needed = vec![false; self.inputs + self.gates.len()];
        outputs.iter().for_each(|&output| needed[output] = true);
        for (at, gate) in self.gates.iter().enumerate().rev() {
            gate.inputs.iter().for_each(|&input| needed[input] |= needed[self.inputs + at]);
        }
        needed
    }

    /// How many operations `outputs` take.
    fn size(&self, outputs: &[Wire]) -> usize {
        let gates = self.gates.iter().zip(self.needed_by(outputs).split_off(self.inputs));
        gates.filter(|(gate, is_needed)| *is_needed && gate.inputs[0] != gate.inputs[1]).count()
    }
}

impl Gate {
    fn apply(self, cases: &[Cases]) -> Cases {
        let pairs = cases[self.inputs[0]].iter().zip(&cases[self.inputs[1]]);
        pairs.map(|(a, b)| if self.op == Op::Min { a & b } else { a | b }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `cases` has one bit for each input.
    fn check(rows: usize, columns: usize, cases: &[u128]) {
        let (network, output) = Network::median(rows, columns);
        let of = |bit: &dyn Fn(u128) -> bool| -> Cases {
            let word = |cases: &[u128]| {
                cases.iter().fold(0, |word, &case| word << 1 | u64::from(bit(case)))
            };
            cases.chunks(64).map(word).collect()
        };
        let inputs = (0..network.inputs).map(|input| of(&|case| case >> input & 1 == 1)).collect();
        let majority = of(&|case| case.count_ones() as usize > network.inputs / 2);
        assert!(network.run(inputs)[output] == majority, "{rows} by {columns}");
    }

    #[test]
    fn small_networks_are_right_for_every_input() {
        for (rows, columns) in [(1, 1), (1, 3), (3, 1), (1, 7), (3, 3), (1, 13), (3, 5), (5, 3)] {
            check(rows, columns, &Vec::from_iter(0..1 << (rows * columns)));
        }
    }

    #[test]
    fn large_networks_are_right_where_one_input_decides() {
        let mut state = 1u64;
        for (rows, columns) in [(5, 5), (7, 7), (9, 9), (9, 3), (1, 81)] {
            let count = rows * columns;
            let cases = Vec::from_iter((0..2000).map(|case| {
                let mut bits = 0u128;
                while (bits.count_ones() as usize) < count / 2 + case % 2 {
                    state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                    bits |= 1 << ((state >> 33) as usize % count);
                }
                bits
            }));
            check(rows, columns, &cases);
        }
    }

    #[test]
    fn windows_take_few_operations() {
        let size = |side| {
            let (network, output) = Network::median(side, side);
            network.size(&[output])
        };
        assert_eq!([3, 5, 7].map(size), [30, 186, 538]);
    }
}
