//! A definition as a function's contract, so that two versions of it are compared like any other.

use super::validity::{blank, call, node};
use crate::ir::{BinaryOp, Clause, ExprKind, Function, FunctionKind, LocalInfo, Name, Program, Type};

/// It may give any valid value of this type.
pub fn giving_any_value(program: &Program, ty: Name) -> Option<Function> {
    let data = program.get_data(ty)?;
    let like = program.get(*data.invariants.first().unwrap_or(&program.functions().next()?.name))?;
    let result = Type::Data(ty, Type::parameters(data.type_params.len()).into());
    let probe = blank(like, probe_of(ty), FunctionKind::Code, Vec::new(), result);
    Some(Function { type_params: data.type_params.clone(), ..probe })
}

/// It gives what this spec function does. None if a call of that needs evidence.
pub fn giving_its_value(program: &Program, name: Name) -> Option<Function> {
    let spec = program.get(name).filter(|it| it.is_spec() && it.bounds.is_empty())?;
    let params = spec.params.iter().map(|param| LocalInfo { ghost: false, ..spec.local(param.local).clone() });
    let mut probe = blank(spec, probe_of(name), FunctionKind::Code, params.collect(), spec.result_type().clone());
    let arguments = Vec::from_iter(probe.params.iter().map(|param| probe.read(param.local)));
    let value = call(name, Type::parameters(spec.type_params.len()), &arguments, spec.result_type().clone());
    let expr = node(ExprKind::Binary(BinaryOp::Eq, probe.read(probe.result).into(), value.into()), Type::Bool);
    probe.ensures.push(Clause { site: Function::NAME_SITE, number: 1, part: None, inferred: false, expr });
    Some(probe)
}

fn probe_of(name: Name) -> Name {
    Name { module: "\0definition".into(), ..name }
}
