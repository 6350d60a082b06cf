//! Chooses how wide each operation's lanes are.
//!
//! Four terms can be held in several [`Form`]s. For each form that a user asks for, the operation is
//! tried in every form that it has, followed by a conversion, and the cheapest is kept.

use super::columns::Columns;
use super::opcode::{I16, Opcode, low_bits, splat};
use super::shuffle::{Order, Place};
use super::term::{Kind, Spot, Term, Terms, holder};
use super::word::{Inst, Word, Words};
use crate::ir::{IntTy, Range};
use std::collections::{BTreeSet, HashMap};

/// A lane holds its term modulo its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Bytes,
    /// Lanes 0 and 2 in one word and 1 and 3 in another, as bytes widen most cheaply.
    Spread,
    Halves,
    Words,
}

impl Form {
    pub const ALL: [Self; 4] = [Self::Bytes, Self::Spread, Self::Halves, Self::Words];

    pub fn bits(self) -> u32 {
        match self {
            Self::Bytes => 8,
            Self::Spread | Self::Halves => 16,
            Self::Words => 32,
        }
    }

    /// The form in which elements of `ty` lie in memory.
    pub fn of(ty: IntTy) -> Self {
        match ty.bits {
            8 => Self::Bytes,
            16 => Self::Halves,
            _ => Self::Words,
        }
    }

    /// The lanes of each word.
    pub fn layout(self, lanes: usize) -> Vec<Vec<usize>> {
        let all: Vec<_> = (0..lanes).collect();
        match self {
            Self::Spread => vec![vec![0, 2], vec![1, 3]],
            _ => all.chunks(32 / self.bits() as usize).map(Vec::from).collect(),
        }
    }

    pub fn place(self, words: &[Word], lane: usize) -> Place {
        let (word, at) = match self {
            Self::Bytes => (0, lane),
            Self::Spread => (lane % 2, lane / 2 * 2),
            Self::Halves => (lane / 2, lane % 2 * 2),
            Self::Words => (lane, 0),
        };
        (words[word], at as u32)
    }
}

/// What is decided for a whole block, because the cost of one value does not show what others share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// Without packed instructions, selection prices the scalar loop.
    pub packs: bool,
    /// A form that is computed in only for want of another.
    pub avoided: Option<Form>,
    /// Whether what several iterations need is moved between lanes instead of computed again.
    pub realigns: bool,
    /// Whether a packed instruction is priced at a whole cycle, in which two plain ones could run.
    pub shuns_packed: bool,
}

impl Style {
    pub const PACKED: Self =
        Self { packs: true, avoided: None, realigns: false, shuns_packed: false };
    pub const SCALAR: Self = Self { packs: false, ..Self::PACKED };
}

pub struct Selector<'t> {
    pub terms: &'t mut Terms,
    pub words: Words,
    pub style: Style,
    /// Every byte that the block's iterations read.
    read: BTreeSet<Spot>,
    pub columns: Columns,
    best: HashMap<(Vec<Term>, Form), Vec<Word>>,
    direct: HashMap<(Vec<Term>, Form), Option<Vec<Word>>>,
}

impl<'t> Selector<'t> {
    pub fn new(terms: &'t mut Terms, roots: Vec<Term>, style: Style) -> Self {
        let mut read = BTreeSet::new();
        for term in terms.reachable(roots) {
            if let Kind::Load(spot, ty) = terms[term].kind {
                read.extend((0..i64::from(ty.bits / 8)).map(|byte| spot.plus(byte)));
            }
        }
        let (words, (columns, best, direct)) = (Words::new(style.shuns_packed), Default::default());
        Self { terms, words, style, read, columns, best, direct }
    }

    pub fn forms(&self, lanes: usize) -> &'static [Form] {
        match lanes {
            4 if self.style.packs => &Form::ALL,
            2 if self.style.packs => &Form::ALL[2..],
            _ => &Form::ALL[3..],
        }
    }

    /// Lets every choice be made again.
    pub fn forget(&mut self) {
        self.best.clear();
        self.direct.clear();
    }

    pub fn scalar(&mut self, term: Term) -> Word {
        self.vector(&[term], Form::Words)[0]
    }

    /// The cheapest words that hold one, two or four `lanes` in `form`.
    pub fn vector(&mut self, lanes: &[Term], form: Form) -> Vec<Word> {
        let key = (lanes.to_vec(), form);
        if let Some(known) = self.best.get(&key) {
            return known.clone();
        }
        let is_load = matches!(self.terms[lanes[0]].kind, Kind::Load(..));
        let mut sources = self.forms(lanes.len()).to_vec();
        sources.sort_by_key(|&source| {
            (Some(source) == self.style.avoided && !is_load, source != form)
        });
        let mut candidates = Vec::new();
        for source in sources {
            // Loads that are read in the form that is asked for are the ones that neighbours share.
            let is_settled = if is_load {
                form != Form::Words && self.direct(lanes, form).is_some()
            } else {
                Some(source) == self.style.avoided
            };
            if !is_settled || candidates.is_empty() {
                candidates.extend(self.converted(lanes, source, form));
            }
        }
        let words = self.words.cheapest(candidates).expect("every term has a scalar form");
        self.note_ranges(lanes, form, &words);
        self.best.insert(key, words.clone());
        words
    }

    /// `lanes`, computed in `source` and then moved to `form`.
    fn converted(&mut self, lanes: &[Term], source: Form, form: Form) -> Option<Vec<Word>> {
        let range = self.terms.hull(lanes);
        (source.bits() >= form.bits() || holder(source.bits(), range).is_some()).then_some(())?;
        let words = self.direct(lanes, source)?;
        if source == form {
            return Some(words);
        }
        let ty = IntTy { bits: source.bits(), signed: range.lo < 0 };
        let word = |held: Vec<usize>| {
            self.gather(
                &held.into_iter().map(|lane| source.place(&words, lane)).collect::<Vec<_>>(),
                ty,
            )
        };
        Some(form.layout(lanes.len()).into_iter().map(word).collect())
    }

    fn note_ranges(&mut self, lanes: &[Term], form: Form, words: &[Word]) {
        for (lane, &term) in lanes.iter().enumerate() {
            let ((word, at), Range { lo, hi }) = (form.place(words, lane), self.terms[term].range);
            if form == Form::Words && I16.range().contains(Range { lo, hi }) {
                self.words.restrict_to_half(word);
            }
            if lo >= 0 && hi >> form.bits() == 0 {
                let clear = low_bits(form.bits()) & !low_bits(128 - hi.leading_zeros());
                self.words.restrict(word, !(clear << (8 * at)));
            }
        }
    }

    /// One word, whose lanes are the values of type `ty` at `places`.
    pub fn gather(&mut self, places: &[Place], ty: IntTy) -> Word {
        match *places {
            [a, b, c, d] => self.words.bytes([a, b, c, d], Order::HalvesFirst),
            [low, high] if ty.bits == 8 => {
                let spread = self.words.spread(low, high);
                self.words.widen(spread, ty.signed)
            }
            [low, high] => self.words.pair(low, high),
            _ => self.words.extract(places[0], ty),
        }
    }

    /// `lanes`, with their last operation done in `form`.
    pub fn direct(&mut self, lanes: &[Term], form: Form) -> Option<Vec<Word>> {
        let key = (lanes.to_vec(), form);
        if let Some(known) = self.direct.get(&key) {
            return known.clone();
        }
        let words = match form {
            Form::Words => Some(self.in_words(lanes)),
            _ if lanes.iter().all(|&lane| self.terms[lane].uniform) => None,
            _ => match self.terms[lanes[0]].kind {
                Kind::Load(..) => self.loads(lanes, form),
                Kind::Index(_) => self.indices(lanes, form),
                _ => self.realigned(lanes, form).unwrap_or_else(|| self.lockstep(lanes, form)),
            },
        };
        words.iter().for_each(|words| self.note_ranges(lanes, form, words));
        self.direct.insert(key, words.clone());
        words
    }

    fn in_words(&mut self, lanes: &[Term]) -> Vec<Word> {
        let together = self.lockstep(lanes, Form::Words);
        let apart = match (lanes, &self.terms[lanes[0]].kind) {
            (&[_], &Kind::Const(value)) => Some(vec![self.words.constant(value as u32)]),
            (&[_], &Kind::Uniform(node)) => Some(vec![self.words.intern(Inst::Uniform(node))]),
            (&[_], &Kind::Load(spot, ty)) => Some(vec![self.words.intern(Inst::Load(spot, ty))]),
            (&[_], &Kind::Foreign { node, iteration, cost }) => {
                Some(vec![self.words.intern(Inst::Foreign { node, iteration, cost })])
            }
            (&[_], &Kind::Index(iteration)) => {
                let position = self.words.intern(Inst::Position);
                Some(vec![self.words.with(Opcode::Add, position, iteration as u32)])
            }
            (&[term], Kind::Sum(_)) if self.style.packs => Some(vec![self.sum_across(term)]),
            (&[_], _) => None,
            (_, kind) if together.is_some() && !matches!(kind, Kind::Sum(_)) => None,
            _ => Some(lanes.iter().map(|&lane| self.scalar(lane)).collect()),
        };
        self.words.cheapest(together.into_iter().chain(apart)).expect("a scalar form")
    }

    fn indices(&mut self, lanes: &[Term], form: Form) -> Option<Vec<Word>> {
        holder(form.bits(), self.terms.hull(lanes)).filter(|ty| !ty.signed)?;
        let iteration = |lane: usize| match self.terms[lanes[lane]].kind {
            Kind::Index(iteration) => Some(iteration as u32),
            _ => None,
        };
        let packed = |held: Vec<usize>| {
            held.into_iter()
                .try_rfold(0, |word, lane| Some((word << form.bits()) + iteration(lane)?))
        };
        let offsets: Vec<_> =
            form.layout(lanes.len()).into_iter().map(packed).collect::<Option<_>>()?;
        let ones = splat(form.bits(), 1);
        let (position, start) =
            (self.words.intern(Inst::Position), offsets[0].wrapping_sub(ones * iteration(0)?));
        let first = self.words.with(Opcode::Mul, position, ones);
        // What is added to this is the same in each lane, and so an immediate.
        let first = self.words.with(Opcode::Add, first, start);
        Some(
            offsets
                .into_iter()
                .map(|offset| self.words.with(Opcode::Add, first, offset.wrapping_sub(start)))
                .collect(),
        )
    }

    /// The first and the last start of a word that lies among the bytes read round `spot`. Only a
    /// gap of one or two bytes is crossed, and the bytes of such a gap belong to the operand.
    fn word_starts(&self, spot: Spot) -> Option<(i64, i64)> {
        let end = |direction: i64| {
            let next = |from: &Spot| {
                (1..=3)
                    .rev()
                    .map(|gap| from.plus(gap * direction))
                    .find(|to| self.read.contains(to))
            };
            std::iter::successors(Some(spot), next).last().unwrap_or(spot).offset
        };
        Some((end(-1), end(1) - 3)).filter(|(first, last)| first <= last)
    }

    fn loads(&mut self, lanes: &[Term], form: Form) -> Option<Vec<Word>> {
        let Kind::Load(_, ty) = self.terms[lanes[0]].kind else { return None };
        let spot = |&lane: &Term| match self.terms[lane].kind {
            Kind::Load(spot, own) if own == ty && ty.bits < 32 => Some(spot),
            _ => None,
        };
        let spots: Vec<_> = lanes.iter().map(spot).collect::<Option<_>>()?;
        // A column is read just once, so its own word is the best.
        let is_column =
            self.columns.is_computing && spots == [0, 1, 2, 3].map(|at| spots[0].plus(at));
        let layout = form.layout(lanes.len()).into_iter();
        let word = |held: Vec<usize>| {
            if is_column {
                let word = self.words.intern(Inst::Load(spots[0], IntTy::U32));
                return Some(self.gather(
                    &held.iter().map(|&lane| (word, lane as u32)).collect::<Vec<_>>(),
                    ty,
                ));
            }
            self.load_word(&held.iter().map(|&lane| spots[lane]).collect::<Vec<_>>(), ty)
        };
        layout.map(word).collect()
    }

    fn load_word(&mut self, spots: &[Spot], ty: IntTy) -> Option<Word> {
        let (low, high) = (*spots.iter().min()?, *spots.iter().max()?);
        let span = high.offset + i64::from(ty.bits / 8) - low.offset;
        let together = span <= 4 && high == Spot { offset: high.offset, ..low };
        let mut places = Vec::new();
        for &spot in spots {
            let (first, last) = self.word_starts(spot)?;
            // Starts are rounded so that neighbouring lanes and columns choose the same words.
            let start = match together {
                true => low.offset - ((low.offset - first) % 2).min(4 - span),
                false => spot.offset - (spot.offset - first) % 4,
            };
            let start = Spot { offset: start.min(last), ..spot };
            let word = self.words.intern(Inst::Load(start, IntTy::U32));
            places.push((word, (spot.offset - start.offset) as u32));
        }
        Some(self.gather(&places, ty))
    }
}
