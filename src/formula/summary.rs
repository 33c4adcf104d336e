//! Follows the code from one loop's head, on formulas over the variables there: what a turn does, and what the code
//! after it asks for. Other loops are followed for one turn and then taken to have changed nothing.

use super::{Bindings, Reader, conjuncts, not, unknown};
use crate::formula;
use crate::ir::{Arg, Expr, ExprKind, Loop, Place, Prim, Step, Type};

const MOST_PATHS: usize = 24;

#[derive(Clone, Default)]
pub struct Path {
    pub bindings: Bindings,
    /// The branches taken since the head.
    pub guards: Vec<Expr>,
    /// Each sequence that grew at its end, with the new element.
    pub appended: Vec<(Expr, Expr)>,
    has_begun: bool,
}

/// An assertion, a callee's precondition or a postcondition, and the branches that lead to it.
pub struct Demand {
    pub guards: Vec<Expr>,
    pub claim: Expr,
}

#[derive(Default)]
pub struct Summary {
    /// The ways back to the head.
    pub turns: Vec<Path>,
    pub demands: Vec<Demand>,
    /// What the function gives, after each list of branches.
    pub results: Vec<(Vec<Expr>, Expr)>,
    /// What the loop tests, in its condition and its body.
    pub tests: Vec<Expr>,
    /// From the function's start only: each operation that may fault, with a way to it.
    pub operations: Vec<(Path, Expr)>,
}

/// From the head of a loop, or without one from the function's start.
pub fn summary(reader: Reader, from: Option<&Loop>) -> Summary {
    let mut walk = Walk { reader, from, summary: Summary::default(), jumps: Vec::new(), is_inside: false };
    if let Some(body) = reader.function.code() {
        for (path, result) in walk.run(body, Path { has_begun: from.is_none(), ..Path::default() }) {
            walk.leave(&path, result);
        }
    }
    walk.summary
}

#[derive(Default)]
struct Jumps {
    breaks: Vec<Path>,
    continues: Vec<Path>,
}

struct Walk<'a> {
    reader: Reader<'a>,
    from: Option<&'a Loop>,
    summary: Summary,
    jumps: Vec<Jumps>,
    is_inside: bool,
}

fn acts(expr: &Expr) -> bool {
    use ExprKind::*;
    let acts = |node: &Expr| {
        matches!(node.kind, Loop(_) | Break | Continue | Return(_) | Assert { .. }) || !node.places().is_empty()
    };
    expr.descendants().any(acts)
}

impl Walk<'_> {
    fn is_origin(&self, looped: &Loop) -> bool {
        self.from.is_some_and(|from| from.number == looped.number)
    }

    fn run(&mut self, expr: &Expr, mut path: Path) -> Vec<(Path, Expr)> {
        let nothing = unknown(&expr.ty);
        let is_origin = |node: &Expr| matches!(&node.kind, ExprKind::Loop(looped) if self.is_origin(looped));
        if !path.has_begun && !expr.descendants().any(is_origin) {
            return vec![(path, nothing)];
        }
        match &expr.kind {
            ExprKind::Block(parts) => parts.iter().fold(vec![(path, nothing)], |ways, part| {
                ways.into_iter().take(MOST_PATHS).flat_map(|(path, _)| self.run(part, path)).collect()
            }),
            ExprKind::Ghost(inner) => self.run(inner, path),
            ExprKind::Let(local, value) => {
                self.then(value, path, |path, value| _ = path.bindings.locals.insert(*local, value))
            }
            ExprKind::Assign(place, value) => {
                let reader = self.reader;
                self.then(value, path, |path, value| store(reader, path, place, value))
            }
            // Branches that only give a value stay one formula, unless a contract could not spell it.
            ExprKind::If(condition, then, otherwise)
                if acts(expr) || matches!(expr.ty, Type::Data(..) | Type::Bool) =>
            {
                let mut ways = Vec::new();
                for (path, test) in self.run(condition, path) {
                    self.note_test(&test);
                    for (guard, branch) in [(test.clone(), then), (not(&test), otherwise)] {
                        let mut path = path.clone();
                        path.guards.extend(conjuncts(&guard));
                        ways.extend(self.run(branch, path));
                    }
                }
                ways
            }
            ExprKind::Loop(looped) => {
                self.run_loop(looped, path).into_iter().map(|path| (path, nothing.clone())).collect()
            }
            ExprKind::Break | ExprKind::Continue => {
                if let Some(jumps) = self.jumps.last_mut() {
                    if matches!(expr.kind, ExprKind::Break) { &mut jumps.breaks } else { &mut jumps.continues }
                        .push(path);
                }
                Vec::new()
            }
            ExprKind::Return(value) => {
                self.run(value, path).into_iter().for_each(|(path, result)| self.leave(&path, result));
                Vec::new()
            }
            ExprKind::Assert { clauses, .. } => {
                clauses.iter().for_each(|clause| self.demand(&path, self.reader.value(&clause.expr, &path.bindings)));
                vec![(path, nothing)]
            }
            ExprKind::Mutate(place, Prim::Push, operands) => {
                let pushed = self.reader.value(&operands[0], &path.bindings);
                path.appended.push((read_place(self.reader, &path, place), pushed));
                vec![(path, nothing)]
            }
            _ => {
                self.note_operations(expr, &path);
                let value = if acts(expr) { nothing } else { self.reader.value(expr, &path.bindings) };
                for node in value.descendants() {
                    if let ExprKind::If(test, ..) = &node.kind {
                        self.note_test(test);
                    }
                }
                vec![(path, value)]
            }
        }
    }

    fn then(&mut self, value: &Expr, path: Path, act: impl Fn(&mut Path, Expr)) -> Vec<(Path, Expr)> {
        let mut ways = self.run(value, path);
        ways.iter_mut().for_each(|(path, value)| act(path, std::mem::replace(value, unknown(&Type::unit()))));
        ways
    }

    fn run_loop(&mut self, looped: &Loop, mut path: Path) -> Vec<Path> {
        let (is_origin, was_inside) = (self.is_origin(looped), self.is_inside);
        if is_origin {
            path = Path { has_begun: true, ..Path::default() };
            self.is_inside = true;
        }
        self.note_test(&self.reader.value(&looped.condition, &path.bindings));
        self.jumps.push(Jumps::default());
        let ends: Vec<Path> = self.run(&looped.body, path.clone()).into_iter().map(|(path, _)| path).collect();
        let Jumps { breaks, continues } = self.jumps.pop().unwrap_or_default();
        self.is_inside = was_inside;
        if is_origin {
            self.summary.turns = [ends, continues].concat();
            [vec![path], breaks].concat()
        } else if path.has_begun {
            vec![path]
        } else {
            [ends, continues, breaks].concat()
        }
    }

    fn note_test(&mut self, test: &Expr) {
        self.summary.tests.extend(self.is_inside.then(|| test.clone()));
    }

    fn note_operations(&mut self, expr: &Expr, path: &Path) {
        for node in expr.descendants() {
            if self.from.is_none()
                && matches!(node.kind, ExprKind::Binary(..) | ExprKind::Negate(_) | ExprKind::Prim(..))
            {
                self.summary.operations.push((path.clone(), node.clone()));
            }
            let ExprKind::Call(call) = &node.kind else { continue };
            let (reader, mut call) = (self.reader, (**call).clone());
            for arg in &mut call.args {
                *arg = Arg::Value(match arg {
                    Arg::Value(value) => reader.value(value, &path.bindings),
                    Arg::Place(place) => read_place(reader, path, place),
                });
            }
            for clause in &reader.program.function(call.callee).requires {
                self.demand(path, reader.instance(&clause.expr, &call, 0));
            }
        }
    }

    fn leave(&mut self, path: &Path, result: Expr) {
        let function = self.reader.function;
        let mut bindings = path.bindings.clone();
        self.summary.results.push((path.guards.clone(), result.clone()));
        bindings.locals.insert(function.result, result);
        for param in function.params.iter().filter(|param| !param.passing.is_mutable() && function.changes(param.local))
        {
            bindings.locals.insert(param.local, formula::old(param.local, &function.local(param.local).ty));
        }
        function.ensures.iter().for_each(|clause| self.demand(path, self.reader.value(&clause.expr, &bindings)));
    }

    fn demand(&mut self, path: &Path, claim: Expr) {
        if path.has_begun {
            let each = conjuncts(&claim).into_iter().map(|claim| Demand { guards: path.guards.clone(), claim });
            self.summary.demands.extend(each);
        }
    }
}

fn read_place(reader: Reader, path: &Path, place: &Place) -> Expr {
    let root = reader.value(&reader.function.read(place.root), &path.bindings);
    place.steps.iter().fold(root, |whole, step| match step {
        Step::Index(_, index) => formula::element(&whole, &reader.value(index, &path.bindings)),
        Step::Field(field) => {
            formula::fields(reader.program, &whole).get(*field as usize).cloned().unwrap_or(unknown(&whole.ty))
        }
        Step::Range(..) | Step::Payload(..) | Step::Key(..) => unknown(&whole.ty),
    })
}

fn store(reader: Reader, path: &mut Path, place: &Place, value: Expr) {
    let target = read_place(reader, path, place);
    if let ExprKind::Prim(Prim::Push, operands) = &value.kind
        && formula::same(&operands[0], &target)
    {
        path.appended.push((target, operands[1].clone()));
    } else if place.steps.is_empty() {
        path.bindings.locals.insert(place.root, value);
    } else {
        path.bindings.cells.retain(|(cell, _)| !formula::same(cell, &target));
        path.bindings.cells.push((target, value));
    }
}
