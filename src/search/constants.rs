//! The literals that a function and its dependencies mention, which are where its behaviour is likely to change.

use std::sync::Arc;

use dashu_int::IBig;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::ir::{Expr, ExprKind, Float, FloatOp, Function, Name, Origin, Prim, Program};

/// In order of first mention, so that names and the order of items do not matter.
pub(super) struct Constants {
    pub integers: Vec<IBig>,
    pub floats: Vec<Float>,
    pub texts: Vec<Arc<[u8]>>,
}

const MAX_DEPENDENCIES: usize = 32;

impl Constants {
    pub fn of(program: &Program, function: &Function) -> Constants {
        let mut integers = IndexSet::<IBig, FxBuildHasher>::default();
        let mut texts = IndexSet::<Arc<[u8]>, FxBuildHasher>::default();
        let mut reached = IndexSet::<Name, FxBuildHasher>::from_iter([function.name]);
        let (mut floats, mut next) = (Vec::new(), 0);
        while let Some(&name) = reached.get_index(next).filter(|_| next < MAX_DEPENDENCIES) {
            let current = if next == 0 { function } else { program.function(name) };
            // A callee's body is left out, so that editing it does not change what its callers are tried on.
            let body = current.code().filter(|_| next == 0 || current.is_spec());
            for root in current.contract().chain(body) {
                reached.extend(root.callees());
                for expr in root.descendants() {
                    match &expr.kind {
                        ExprKind::Int(value) => drop(integers.insert(value.clone())),
                        ExprKind::Negate(operand) if let Expr { kind: ExprKind::Int(value), .. } = &**operand => {
                            integers.insert(-value);
                        }
                        ExprKind::Prim(Prim::Float(FloatOp::Constant(value)), _) => floats.push(*value),
                        ExprKind::Text(bytes) => drop(texts.insert(bytes.clone())),
                        _ => {}
                    }
                }
            }
            if next == 0 || current.origin == Origin::Generated {
                reached.extend(program.types_of(current).into_iter().flat_map(|name| &program.data(name).invariants));
            }
            next += 1;
        }
        Constants { integers: integers.into_iter().collect(), floats, texts: texts.into_iter().collect() }
    }
}
