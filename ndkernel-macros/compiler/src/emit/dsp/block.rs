//! The instructions for several iterations of a loop, chosen a group of four iterations at a time.

use super::across::Tally;
use super::body::{Body, Store, Total, combining};
use super::channel_sums::ChannelSums;
use super::select::{Form, Selector, Style};
use super::shuffle::{Order, Place};
use super::term::{Kind, Spot, Term, holder};
use super::word::{Inst, UNIT, Word, Words};
use crate::ir::IntTy;
use crate::vector::neutral;
use std::collections::BTreeMap;

pub const GROUP: i64 = 4;

/// Stores the low `bits` of `word`.
#[derive(Clone, Copy, Debug)]
pub struct Write {
    pub spot: Spot,
    pub bits: u32,
    pub word: Word,
}

pub struct Group {
    pub writes: Vec<Write>,
    /// The totals and the extreme, as far as they have got.
    pub running: Vec<Word>,
}

/// The register that holds a total from one block to the next.
pub struct Accumulator {
    /// Its first value. A sum has none: it goes on from the value of its variable.
    pub identity: Option<u32>,
    pub next: Word,
    /// The total, from the register as the last block left it.
    pub result: Word,
}

pub struct Block {
    pub iterations: i64,
    pub words: Words,
    pub groups: Vec<Group>,
    pub accumulators: Vec<Accumulator>,
    /// The best of the terms that are searched.
    pub extreme: Option<Word>,
    /// For each word that comes from the block before, its value for the first block.
    pub first_columns: BTreeMap<Word, Word>,
}

impl Block {
    pub fn of(body: &mut Body, iterations: i64, style: Style) -> Self {
        let (roots, terms) = (body.roots(), &mut body.terms);
        let runs = if style.realigns { terms.recurring(&roots, iterations) } else { Vec::new() };
        let all = (0..iterations).flat_map(|by| roots.iter().map(move |&root| (root, by)));
        let all = all.map(|(root, by)| terms.later(root, by)).collect();
        let mut selector = Selector::new(terms, all, style);
        selector.columns.runs = runs;

        let carried = |(at, total): (usize, &Total)| Tally {
            word: selector.words.intern(Inst::Carried(at)),
            owed: 0,
            long: total.long,
        };
        let mut tallies: Vec<_> = body.totals.iter().enumerate().map(carried).collect();
        let mut channels = ChannelSums::of(selector.terms, &mut selector.words, &body.totals)
            .filter(|_| style.packs);
        let (mut groups, mut extreme) = (Vec::new(), None);
        for first in (0..iterations).step_by(GROUP as usize) {
            let mut writes = Vec::new();
            for stream in 0..selector.terms.streams.len() {
                let own: Vec<_> =
                    body.stores.iter().copied().filter(|s| s.spot.stream == stream).collect();
                let chosen = selector.writes(&own, first);
                selector.words.pay(&values(&chosen));
                writes.extend(chosen);
            }
            let mut running = Vec::new();
            for (at, (total, tally)) in body.totals.iter().zip(&mut tallies).enumerate() {
                if !channels.as_ref().is_some_and(|channels| channels.totals.contains(&at)) {
                    *tally = selector.totalled(total, *tally, first);
                    selector.words.pay(&[tally.word]);
                    running.push(tally.word);
                }
            }
            if let Some(channels) = &mut channels {
                channels.add_group(&mut selector.words, first);
                running.extend(&channels.halves);
            }
            if let Some((search, term)) = body.search {
                let kind = combining(search.op).expect("a search is for a minimum or a maximum");
                extreme = Some(selector.folded(&kind, term, extreme, first));
                selector.words.pay(extreme.as_slice());
            }
            running.extend(extreme);
            groups.push(Group { writes, running });
        }
        channels.iter().for_each(|channels| channels.finish(&mut selector.words, &mut tallies));

        let totals = body.totals.iter().zip(tallies).enumerate();
        let accumulators: Vec<_> =
            totals.map(|(at, (total, tally))| selector.accumulator(at, total, tally)).collect();
        let extreme = extreme.zip(body.search).and_then(|(word, (search, term))| {
            Some(selector.fold_lanes(&combining(search.op)?, selector.lane_type(term), word))
        });
        let last: Vec<_> = accumulators.iter().map(|total| total.next).chain(extreme).collect();

        groups.push(Group { writes: Vec::new(), running: last });
        let first_columns = selector.first_columns();
        Self { iterations, words: selector.words, groups, accumulators, extreme, first_columns }
    }
}

fn values(writes: &[Write]) -> Vec<Word> {
    writes.iter().map(|write| write.word).collect()
}

/// An element that a group stores to, and which lane of which store that is.
#[derive(Clone, Copy)]
struct Element {
    spot: Spot,
    store: usize,
    lane: usize,
}

impl Selector<'_> {
    fn lanes(&mut self, term: Term, first: i64) -> Vec<Term> {
        (first..first + GROUP).map(|by| self.terms.later(term, by)).collect()
    }

    /// The narrowest lanes that hold `term`.
    fn lane_type(&self, term: Term) -> IntTy {
        let mut types =
            self.forms(4).iter().map(|form| holder(form.bits(), self.terms[term].range));
        types.find_map(|ty| ty).expect("checked when the body was made")
    }

    /// `so_far`, combined lane by lane with a group's terms.
    fn folded(&mut self, kind: &Kind, term: Term, so_far: Option<Word>, first: i64) -> Word {
        let (ty, lanes) = (self.lane_type(term), self.lanes(term, first));
        let forms = self.forms(4).iter().filter(|form| form.bits() == ty.bits);
        let candidates: Vec<_> = forms.map(|&form| self.vector(&lanes, form)).collect();
        // It comes last, so that a group's own words need not wait for the group before.
        let words = self.words.cheapest(candidates).unwrap_or_default().into_iter().chain(so_far);
        words
            .reduce(|all, next| self.combine(kind, ty, &[all], &[next])[0])
            .expect("a group has terms")
    }

    fn totalled(&mut self, total: &Total, tally: Tally, first: i64) -> Tally {
        if let Some(kind) = combining(total.op) {
            return Tally {
                word: self.folded(&kind, total.term, Some(tally.word), first),
                ..tally
            };
        }
        let parts = self.terms.parts(total.term);
        // The channels of a pixel are best added as they lie in memory.
        if parts
            .iter()
            .all(|&(part, weight)| matches!(self.terms[part].kind, Kind::Load(..)) && weight == 1)
        {
            let lanes: Vec<_> = parts.iter().flat_map(|part| self.lanes(part.0, first)).collect();
            return self.add_up(tally, &Vec::from_iter(lanes.into_iter().map(|lane| (lane, 1))));
        }
        parts.into_iter().fold(tally, |tally, (part, weight)| {
            let lanes = self.lanes(part, first);
            self.add_up(tally, &lanes.into_iter().map(|lane| (lane, weight)).collect::<Vec<_>>())
        })
    }

    fn accumulator(&mut self, at: usize, total: &Total, tally: Tally) -> Accumulator {
        let carried = self.words.intern(Inst::Carried(at));
        let Some(kind) = combining(total.op) else {
            return Accumulator { identity: None, next: self.settle(tally), result: carried };
        };
        let ty = self.lane_type(total.term);
        let identity = Some(super::opcode::splat(ty.bits, neutral(total.op, ty.range())));
        Accumulator { identity, next: tally.word, result: self.fold_lanes(&kind, ty, carried) }
    }

    /// The cheapest way to make a group's `stores`, which are all to one stream.
    fn writes(&mut self, stores: &[Store], first: i64) -> Vec<Write> {
        let Some(&Store { ty, .. }) = stores.first() else { return Vec::new() };
        let lanes: Vec<_> = stores.iter().map(|store| self.lanes(store.value, first)).collect();
        let mut elements = Vec::new();
        for (store, Store { spot, .. }) in stores.iter().enumerate() {
            let spot = |lane: usize| self.terms.spot_later(*spot, first + lane as i64);
            elements.extend((0..GROUP as usize).map(|lane| Element {
                spot: spot(lane),
                store,
                lane,
            }));
        }
        elements.sort_by_key(|element| element.spot);
        let runs: Vec<_> =
            elements.chunk_by(|a, b| a.spot.plus((ty.bits / 8).into()) == b.spot).collect();

        let mut candidates = Vec::from_iter(self.as_they_lie(&runs, &lanes, ty));
        // One store to neighbouring elements has no other lanes than those, but may still be scalar.
        let narrowest = if stores.len() == 1 && !candidates.is_empty() { 32 } else { ty.bits };
        for &form in self.forms(4).iter().filter(|form| form.bits() >= narrowest) {
            let vectors: Vec<_> = lanes.iter().map(|lanes| self.vector(lanes, form)).collect();
            let place = |element: &Element| form.place(&vectors[element.store], element.lane);
            let orders = [Some(Order::BytesFirst), Some(Order::HalvesFirst), None];
            let skipped = match self.style.packs {
                true if ty.bits == 8 && form != Form::Words => 0,
                true if ty.bits < 32 => 1,
                _ => 2,
            };
            for order in orders.into_iter().skip(skipped) {
                let most = if order.is_some() { 32 / ty.bits as usize } else { 1 };
                let mut writes = Vec::new();
                for mut rest in runs.iter().copied() {
                    while let Some(piece) = rest.split_off(..1 << rest.len().clamp(1, most).ilog2())
                    {
                        let word =
                            self.joined(&piece.iter().map(place).collect::<Vec<_>>(), ty, order);
                        writes.push(Write {
                            spot: piece[0].spot,
                            bits: ty.bits * piece.len() as u32,
                            word,
                        });
                    }
                }
                candidates.push(writes);
            }
        }
        let cost = |writes: &Vec<Write>| {
            self.words.cost(&values(writes)) + (UNIT + 1) * writes.len() as u32
        };
        candidates.into_iter().min_by_key(cost).expect("single stores are always possible")
    }

    /// With neighbours in memory as the lanes, which suits channels that are all treated alike.
    fn as_they_lie(
        &mut self,
        runs: &[&[Element]],
        lanes: &[Vec<Term>],
        ty: IntTy,
    ) -> Option<Vec<Write>> {
        (self.style.packs && runs.iter().all(|run| run.len() % 4 == 0)).then_some(())?;
        let mut writes = Vec::new();
        for four in runs.iter().flat_map(|run| run.chunks(4)) {
            let terms: Vec<_> =
                four.iter().map(|element| lanes[element.store][element.lane]).collect();
            let words = (0..).step_by(4).zip(self.vector(&terms, Form::of(ty)));
            writes.extend(words.map(|(at, word)| Write {
                spot: four[0].spot.plus(at),
                bits: 32,
                word,
            }));
        }
        Some(writes)
    }

    /// A word that starts with the elements at `places`.
    fn joined(&mut self, places: &[Place], ty: IntTy, order: Option<Order>) -> Word {
        match (places, order) {
            (&[a, b, c, d], Some(order)) => self.words.bytes([a, b, c, d], order),
            (&[low, high], _) if ty.bits == 16 => self.words.pair(low, high),
            (&[low, high], _) => {
                let both = self.words.adjoin(low, high);
                self.words.lowered(both, 2)
            }
            _ => self.words.lowered(places[0], ty.bits / 8),
        }
    }
}
