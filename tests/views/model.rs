//! Random trees of edits and splits of a writable view, against lists of positions in its buffer.

use fastrand::Rng;
use ndkernel::{Layout, Pitched, RowMajor, Slice, Strided, ViewMut};

/// Where each element of a view is in the buffer.
#[derive(Clone)]
struct Grid {
    rows: Vec<Vec<usize>>,
    width: usize,
}

impl Grid {
    fn transposed(&self) -> Self {
        let column = |x| self.rows.iter().map(|row: &Vec<usize>| row[x]).collect();
        Self { rows: (0..self.width).map(column).collect(), width: self.rows.len() }
    }

    /// Those of `wanted` that exist on `axis`.
    fn kept(&self, axis: usize, wanted: impl Iterator<Item = usize>) -> Self {
        if axis == 1 {
            return self.transposed().kept(0, wanted).transposed();
        }
        Self { rows: wanted.filter_map(|y| self.rows.get(y).cloned()).collect(), ..*self }
    }
}

struct Trial {
    rng: Rng,
    /// What the buffer must hold in the end.
    expected: Vec<u32>,
    writes: u32,
}

impl Trial {
    /// Goes on in any layout that `view` has, since each has its own promises to keep.
    fn visit<L: Layout>(&mut self, view: ViewMut<u32, 2, L>, grid: Grid, depth: u32) {
        let mut view = view.try_into_layout::<Strided>().unwrap();
        assert_eq!(view.shape(), [grid.rows.len(), grid.width]);
        if depth == 0 {
            return self.write(view, &grid);
        }
        match self.rng.u8(..4) {
            0 | 1 if let Ok(packed) = view.view_mut().try_into_layout::<RowMajor>() => {
                assert!(grid.rows.concat().windows(2).all(|pair| pair[0] + 1 == pair[1]));
                self.edit(packed, grid, depth - 1)
            }
            0..=2 if let Ok(pitched) = view.view_mut().try_into_layout::<Pitched>() => {
                self.edit(pitched, grid, depth - 1)
            }
            _ => self.edit(view, grid, depth - 1),
        }
    }

    fn edit<L: Layout>(&mut self, view: ViewMut<u32, 2, L>, grid: Grid, depth: u32) {
        let (shape, axis) = (view.shape(), self.rng.usize(..2));
        let [down, across] =
            shape.map(|len| self.rng.usize(..=len / 2)..self.rng.usize(len / 2..=len + 2));
        let cut = self.rng.usize(..=shape[axis]);
        let halves = [0..cut, cut..shape[axis]].map(|half| grid.kept(axis, half));
        match self.rng.u8(..8) {
            0 => self.visit(view.rows(down.clone()).unwrap(), grid.kept(0, down), depth),
            1 => {
                let crop = view.crop([down.clone(), across.clone()]).unwrap();
                self.visit(crop, grid.kept(0, down).kept(1, across), depth)
            }
            2 => self.visit(view.t(), grid.transposed(), depth),
            3 => {
                self.visit(view.flip(axis).unwrap(), grid.kept(axis, (0..shape[axis]).rev()), depth)
            }
            4 => {
                let stepped = view.slice_axis(axis, Slice::from(cut..).step_by(2)).unwrap();
                self.visit(stepped, grid.kept(axis, (cut..shape[axis]).step_by(2)), depth)
            }
            5 if axis == 0 && cut < shape[0] => {
                let row = view.row(cut).unwrap().insert_axis(0).unwrap();
                self.visit(row, grid.kept(0, cut..=cut), depth)
            }
            6 if axis == 0 => self.visit_both(view.split_rows(cut).unwrap().into(), halves, depth),
            _ => self.visit_both(view.split_at(axis, cut).unwrap().into(), halves, depth),
        }
    }

    fn visit_both<L: Layout>(
        &mut self,
        views: [ViewMut<u32, 2, L>; 2],
        grids: [Grid; 2],
        depth: u32,
    ) {
        assert!(!views[0].shares_memory(&views[1]));
        views.into_iter().zip(grids).for_each(|(view, grid)| self.visit(view, grid, depth));
    }

    fn write(&mut self, mut view: ViewMut<u32, 2, Strided>, grid: &Grid) {
        let places = grid.rows.concat();
        assert!(view.iter().all(|&old| old == 0), "an element is reached twice");
        let mut values = Vec::from_iter((self.writes + 1..).take(places.len()));
        self.writes += places.len() as u32;
        match self.rng.u8(..4) {
            0 => {
                values.fill(self.writes);
                view.fill(self.writes);
            }
            1 => view.iter_mut().zip(&values).for_each(|(element, &value)| *element = value),
            2 => view.assign(ndkernel::View::new(&values, view.shape()).unwrap()).unwrap(),
            _ => {
                for (at, &value) in values.iter().enumerate() {
                    *view.get_mut([at / grid.width, at % grid.width]).unwrap() = value;
                }
            }
        }
        places.into_iter().zip(values).for_each(|(place, value)| self.expected[place] = value);
    }
}

#[test]
fn edits_and_splits_write_exactly_their_own_elements() {
    let mut writes = 0;
    for seed in 0..5000 {
        let mut rng = Rng::with_seed(seed);
        let (height, width) = (rng.usize(..9), rng.usize(..9));
        let (pitch, depth) = (width + rng.usize(..3), rng.u32(..6));
        let mut buffer = vec![0; height * pitch + 4];
        let rows = (0..height).map(|y| (2 + y * pitch..).take(width).collect()).collect();
        let mut trial = Trial { rng, expected: buffer.clone(), writes: 0 };
        let frame = ViewMut::with_pitch(&mut buffer[2..], [height, width], 4 * pitch).unwrap();
        trial.visit(frame, Grid { rows, width }, depth);
        assert_eq!(buffer, trial.expected, "seed {seed}");
        writes += trial.writes;
    }
    assert!(writes > 30_000, "only {writes} elements were written");
}
