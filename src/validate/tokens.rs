//! Sealed values and tokens. Code makes a sealed value only if it is a claim's token, whose goal is raised there, or
//! in the token's door. A boundary gives back no more tokens than it is sure to have been given.

use super::contents::{Channels, contents, enclosing_types, find_data, moves};
use super::markers::Wanted;
use super::needs::Subject;
use super::{Checked, Items, refuse};
use crate::diagnostic::Code;
use crate::ir::{Body, DataType, Expr, ExprKind, Function, Local, Marker, Name, Passing, Token, Type};

const FROM_A_BOUNDARY: &str = "get one from a `#[boundary]` that returns it";

/// Stands for the count of a collection, and of anything else that has no bound.
const MANY: u32 = u32::MAX;

pub fn check(subject: &Subject, wanted: &mut Wanted) -> Checked {
    if matches!(subject.function.body, Body::Boundary { .. }) && !subject.function.name.is_built_in() {
        return check_boundary(subject, wanted);
    }
    subject.code.iter().try_for_each(|node| check_node(subject, node))
}

fn check_node(Subject { items, function, .. }: &Subject, node: &Expr) -> Checked {
    let refuse = |message: String, help: &str| refuse(Code::Type, function, node.site, message, help);
    let sealed = |ty: &Type| match ty {
        Type::Data(name, _) if !name.is_function_value() => items.data(*name).filter(|data| data.sealed),
        _ => None,
    };
    for place in node.places().into_iter().filter(|place| !place.steps.is_empty()) {
        if let Some(data) = enclosing_types(*items, function, place).iter().find_map(sealed) {
            let help = data.token.map_or(FROM_A_BOUNDARY, |_| "change a copy of its `.value`, and `establish` that");
            return refuse(format!("`{}` is sealed, so its fields cannot be changed", data.name), help);
        }
    }
    match &node.kind {
        ExprKind::Construct(..) if let Some(DataType { name, token, .. }) = sealed(&node.ty) => match token {
            None => refuse(format!("`{name}` is sealed, so it cannot be made here"), FROM_A_BOUNDARY),
            Some(Token::Door(door)) if *door != function.name => {
                let help = format!("call `{door}`, or take the token as a parameter");
                refuse(format!("only `{door}` can make an `{name}`"), &help)
            }
            Some(Token::Door(_) | Token::Claim) => Ok(()),
        },
        // A spec function can build anything, and the prompt can call one.
        ExprKind::Call(call) if items.function(call.callee).is_spec() => {
            let is_held = |local: Local| !function.local(local).ghost && moves(*items, &function.local(local).ty, &[]);
            if moves(*items, &node.ty, &[]) && node.descendants().filter_map(Expr::as_local).any(is_held) {
                return refuse("a spec function may copy a value that moves".into(), "call code instead");
            }
            match find_data(*items, &node.ty, |data| data.sealed && data.token != Some(Token::Claim)) {
                Some(name) => {
                    refuse(format!("`{name}` is sealed, so code cannot take one from a spec function"), FROM_A_BOUNDARY)
                }
                None => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

fn check_boundary(Subject { items, function, .. }: &Subject, wanted: &mut Wanted) -> Checked {
    // What it is given of a channel, it can send on.
    let is_channel = |data: &DataType| data.name == Name::prelude("chan");
    let params = function.params.iter().map(|param| (param.passing, &function.local(param.local).ty));
    let channels = params.clone().filter(|(_, ty)| find_data(*items, ty, is_channel).is_some()).map(|(_, ty)| ty);
    // And it can call a function that it is given, any number of times.
    let callbacks = function.ties.parameters.iter().map(|contract| items.function(*contract)).map(|contract| {
        let arity = contract.ties.forward.as_ref().map_or(0, |forward| forward.arity);
        Type::Seq(Type::Tuple(contract.locals[1..=arity].iter().map(|argument| argument.ty.clone()).collect()).into())
    });
    let callbacks: Vec<Type> = callbacks.collect();
    let outputs = function.outputs().map(|output| &function.local(output).ty);
    let outputs: Vec<&Type> = outputs.chain(channels).chain(&callbacks).collect();
    let is_forged = |token: &Type, copies: bool| {
        let count = |ty: &Type| count(*items, ty, token, &mut Vec::new());
        let given = params.clone().filter(|(passing, _)| copies || *passing != Passing::Ref).map(|(_, ty)| count(ty).0);
        let (given, most) = (given.fold(0, u32::saturating_add), outputs.iter().map(|ty| count(ty).1));
        if copies { given == 0 } else { most.fold(0, u32::saturating_add) > given }
    };
    for held in outputs.iter().map(|ty| contents(*items, ty, Channels::Entered)) {
        for param in held.params.into_iter().filter(|param| is_forged(&Type::Param(*param), false)) {
            wanted.add(param, Marker::TokenFree, Function::NAME_SITE);
        }
        let mut tokens =
            held.data.into_iter().filter(|data| data.token.is_some_and(|token| token != Token::Door(function.name)));
        if let Some(data) = tokens.find(|data| is_forged(&Type::Data(data.name, [].into()), !data.unique)) {
            let message = format!("a boundary cannot make an `{}`, or give more than it is sure to get", data.name);
            let help = "return the plain value, and test it and `establish` it in code; or make this the prop's door";
            return refuse(Code::Type, function, Function::NAME_SITE, message, help);
        }
    }
    Ok(())
}

/// The fewest and the most values of `token` that a value of `ty` holds. `around` has the data types being counted.
fn count(items: &dyn Items, ty: &Type, token: &Type, around: &mut Vec<Name>) -> (u32, u32) {
    let held = contents(items, ty, Channels::Entered);
    let can_hold = match token {
        Type::Param(param) => held.params.contains(param),
        _ => held.data.iter().any(|data| matches!(token, Type::Data(name, _) if *name == data.name)),
    };
    let variants: Vec<Vec<Type>> = match ty {
        _ if ty == token => return (1, 1),
        _ if !can_hold => return (0, 0),
        Type::Tuple(parts) => vec![parts.to_vec()],
        Type::Data(name, arguments)
            if let Some(data) =
                items.data(*name).filter(|_| !around.contains(name) && *name != Name::prelude("chan")) =>
        {
            let fields = |variant: &crate::ir::Variant| {
                variant.fields.iter().map(|field| field.ty.substitute(arguments)).collect()
            };
            data.variants.iter().map(fields).collect()
        }
        _ => return (0, MANY),
    };
    let depth = around.len();
    around.extend(if let Type::Data(name, _) = ty { Some(*name) } else { None });
    let sums = variants.iter().map(|fields| {
        let each = fields.iter().map(|field| count(items, field, token, around));
        each.fold((0_u32, 0_u32), |sum, next| (sum.0.saturating_add(next.0), sum.1.saturating_add(next.1)))
    });
    let range = sums.reduce(|range, next| (range.0.min(next.0), range.1.max(next.1))).unwrap_or_default();
    around.truncate(depth);
    range
}
