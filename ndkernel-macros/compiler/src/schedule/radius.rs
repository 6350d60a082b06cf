//! Gives a nest whose window has a radius that is a parameter a version for the radii that fit.
//!
//! ```text
//! out[y, x] = sum(|i in -r..=r, j in -r..=r| a[edge(y + i), edge(x + j)])      (r is a u8)
//!     if r <= 63 { the nest with rings } else { the nest as it was }
//! ```

use super::*;
use std::collections::HashMap;

/// The bounds that are tried, in turn.
const BOUNDS: [i128; 5] = [63, 31, 15, 7, 3];

impl Scheduler<'_> {
    /// Gives `None` if rings have room for any radius, or for none. `nest` is how `outer` is read.
    pub(super) fn by_radius(
        &mut self,
        outer: &Loop,
        nest: &Nest,
        facts: &Facts,
    ) -> Option<Vec<Stmt>> {
        let radii = radii(self.graph, &nest.innermost.body);
        let greatest = radii.iter().map(|&radius| self.graph[radius].range.hi).max()?;
        if greatest <= crate::limits::OFFSET && self.roomy_choice(nest).is_some() {
            return None;
        }
        BOUNDS.into_iter().filter(|&bound| bound < greatest).find_map(|bound| {
            let (graph, mut facts) = (&mut *self.graph, facts.clone());
            let (mut narrowing, mut tests) = (Narrowing::default(), Vec::new());
            for &radius in &radii {
                let range = graph[radius].range;
                (range.lo <= bound).then_some(())?;
                let small =
                    narrowing.restrict(graph, radius, Range::new(range.lo, range.hi.min(bound)));
                tests.push(graph.with_int(Op::Compare(Comparison::LessEqual), radius, bound));
                // This always holds, and lets proofs use what the entry has checked of the radius.
                tests.push(graph.binary(Op::Compare(Comparison::Equal), radius, small));
            }
            let condition = graph.all(tests);
            facts.learn(graph, condition, true);
            let narrowed = narrowing.copy(graph, outer);
            let nests = Nest::readings(graph, narrowed[0].as_loop()?, None, (&facts, self.checks));
            let nest = nests.into_iter().next()?;
            let (choice, width) = self.roomy_choice(&nest)?;
            let then = self.loops_of(&nest, &choice, width)?;
            // Knowing that one radius is large spares the other arm a version for short windows.
            let mut rest = Narrowing::default();
            if let [radius] = radii[..] {
                rest.restrict(self.graph, radius, Range::new(bound + 1, greatest));
            }
            Some(vec![Stmt::If { condition, then, otherwise: rest.copy(self.graph, outer) }])
        })
    }

    /// All the rings that `nest` wants, if they fit in strips that are no narrower than they overlap.
    fn roomy_choice(&mut self, nest: &Nest) -> Option<(Choice, i128)> {
        let choice =
            Choice::new(self.graph, self.target, nest, 0).filter(|it| it.readers.len() > 1)?;
        let width = strips::width(self.graph, self.target, nest, &choice, self.share())?;
        let least = choice.overlap().max(WORTH_ASKING_FOR).min(nest.widest(self.graph));
        (width >= least).then_some((choice, width))
    }
}

/// The scalar parameters and constants in the ranges of the reductions that `body` comes to.
fn radii(graph: &Graph, body: &[Stmt]) -> Vec<NodeId> {
    let roots = Vec::from_iter(statements(body).into_iter().flat_map(Stmt::nodes));
    let stages = graph.stages_behind(roots.clone());
    let nodes =
        graph.reachable(stages.iter().map(|stage| graph.stages[stage.0].value).chain(roots));
    let is_reduction = |node: &NodeId| matches!(graph[*node].op, Op::Reduce(_));
    let indices =
        nodes.into_iter().filter(is_reduction).flat_map(|it| graph[it].args[1..].to_vec());
    let is_scalar = |&node: &NodeId| {
        let sources = std::iter::successors(graph.source(node), |source| match *source {
            Source::Checked(passed) => graph.source(passed),
            _ => None,
        });
        graph[node].ty == Ty::Int
            && matches!(
                sources.last(),
                Some(Source::Argument(..) | Source::Constant(..) | Source::Outside(_))
            )
    };
    let ends = graph.reachable(indices.flat_map(|index| graph[index].args.to_vec()));
    ends.into_iter().filter(is_scalar).collect()
}

/// A substitution that also reaches into stages, by making copies of them.
#[derive(Default)]
struct Narrowing {
    nodes: HashMap<NodeId, NodeId>,
    stages: HashMap<StageId, StageId>,
}

impl Narrowing {
    /// Puts in place of the input `radius` one with the same value, for a branch where that is in `range`.
    fn restrict(&mut self, graph: &mut Graph, radius: NodeId, range: Range) -> NodeId {
        let narrow = graph.input(graph.show(radius), Ty::Int, Source::Checked(radius), range);
        self.nodes.insert(radius, narrow);
        narrow
    }

    fn copy(&mut self, graph: &mut Graph, nest: &Loop) -> Vec<Stmt> {
        let body =
            graph.map_nodes(vec![Stmt::For(nest.clone())], &mut |graph, it| self.node(graph, it));
        Substitution::default().block(graph, &body)
    }

    fn node(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        if let Some(&known) = self.nodes.get(&node) {
            return known;
        }
        let Node { op, ty, args, .. } = graph[node].clone();
        let args = Vec::from_iter(args.iter().map(|&arg| self.node(graph, arg)));
        let new = match op {
            Op::Stage { stage, guarded } => {
                let stage = self.stage(graph, stage);
                graph.make(Op::Stage { stage, guarded }, &args, ty)
            }
            _ => graph.with_args(node, &args),
        };
        self.nodes.insert(node, new);
        new
    }

    fn stage(&mut self, graph: &mut Graph, stage: StageId) -> StageId {
        if let Some(&known) = self.stages.get(&stage) {
            return known;
        }
        let mut copy = graph.stages[stage.0].clone();
        for node in copy.params.iter_mut().chain([&mut copy.value]) {
            *node = self.node(graph, *node);
        }
        graph.stages.push(copy);
        *self.stages.entry(stage).or_insert(StageId(graph.stages.len() - 1))
    }
}
