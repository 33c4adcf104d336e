//! What a hole's code may be made of: the variables in scope and their parts, the function's own numbers,
//! operators, constructors, and the module's pure functions.

use dashu_int::IBig;
use indexmap::IndexSet;

use crate::formula::{fields, node};
use crate::ir::{
    Arg, BinaryOp, Call, Expr, ExprKind, Function, FunctionKind, IntType, Local, Name, Prim, Program, Spelling, Type,
};

const MAX_CONSTANTS: usize = 7;
const MAX_CALLEES: usize = 12;
const FIELD_DEPTH: usize = 2;

#[derive(Clone, Copy)]
pub enum Form {
    Binary(BinaryOp),
    Not,
    Negate,
    Cast(IntType),
    Index,
    Construct(u32),
    Call(Name),
}

/// Its types index `Grammar::types`.
pub struct Production {
    pub form: Form,
    pub operands: Vec<usize>,
    pub result: usize,
}

#[derive(Default)]
pub struct Grammar {
    pub types: IndexSet<Type>,
    pub wanted: Vec<usize>,
    pub leaves: Vec<Expr>,
    pub productions: Vec<Production>,
}

impl Grammar {
    pub fn new(program: &Program, function: &Function, scope: &[Local], wanted: &[Type]) -> Grammar {
        let mut grammar = Grammar::default();
        let index = if function.spelling == Spelling::Mumei { Type::Int(IntType::I64) } else { Type::U64 };
        for local in scope.iter().filter(|local| !function.local(**local).ghost) {
            grammar.add_with_parts(program, function.read(*local), &index, FIELD_DEPTH);
        }
        grammar.wanted = wanted.iter().map(|ty| grammar.types.insert_full(ty.clone()).0).collect();
        wanted.iter().for_each(|ty| grammar.add_constructors(program, ty));
        let held: Vec<Type> = grammar.types.iter().cloned().collect();
        for ty in &held {
            if let Type::Seq(element) | Type::Array(element, _) = ty {
                grammar.add(Form::Index, &[ty, &index], element);
            }
        }
        grammar.add_calls(program, function);

        let written = function.nodes().filter_map(|node| node.as_int().cloned());
        let constants: IndexSet<IBig> = [0, 1, 2].map(IBig::from).into_iter().chain(written).collect();
        for ty in grammar.types.clone() {
            if let Type::Int(int) = ty {
                let fitting = constants.iter().filter(|constant| int.contains(constant)).take(MAX_CONSTANTS);
                grammar.leaves.extend(fitting.map(|constant| node(ExprKind::Int(constant.clone()), ty.clone())));
                grammar.add_arithmetic(int, wanted);
            }
        }
        grammar.leaves.extend([true, false].map(|truth| node(ExprKind::Bool(truth), Type::Bool)));
        grammar.add(Form::Not, &[&Type::Bool], &Type::Bool);
        for op in [BinaryOp::And, BinaryOp::Or] {
            grammar.add(Form::Binary(op), &[&Type::Bool; 2], &Type::Bool);
        }
        grammar
    }

    pub fn index(&self, ty: &Type) -> usize {
        self.types.get_index_of(ty).expect("a leaf's type is listed")
    }

    fn add(&mut self, form: Form, operands: &[&Type], result: &Type) {
        let mut index = |ty: &Type| self.types.insert_full(ty.clone()).0;
        let production =
            Production { form, result: index(result), operands: operands.iter().map(|ty| index(ty)).collect() };
        self.productions.push(production);
    }

    fn add_with_parts(&mut self, program: &Program, whole: Expr, length: &Type, depth: usize) {
        self.types.insert(whole.ty.clone());
        self.leaves.push(whole.clone());
        if whole.ty.element().is_some() {
            self.add_with_parts(program, whole.prim(Prim::Len, &[], length.clone()), length, 0);
        }
        for part in fields(program, &whole).into_iter().filter(|_| depth > 0) {
            self.add_with_parts(program, part, length, depth - 1);
        }
    }

    fn add_constructors(&mut self, program: &Program, ty: &Type) {
        if matches!(ty, Type::Data(name, _) if program.data(*name).sealed) {
            return;
        }
        for (variant, fields) in (0..).zip(program.variants(ty)) {
            match fields.is_empty() {
                true => self.leaves.push(node(ExprKind::Construct(variant, Vec::new()), ty.clone())),
                false => self.add(Form::Construct(variant), &fields.iter().collect::<Vec<_>>(), ty),
            }
        }
    }

    fn add_calls(&mut self, program: &Program, function: &Function) {
        let is_usable = |callee: &&std::sync::Arc<Function>| {
            callee.name.module == function.name.module
                && callee.kind == FunctionKind::Code
                && callee.type_params.is_empty()
                && callee.outputs().count() == 1
                && callee.is_silent()
                && callee.name != function.name
                && callee.locals[..=callee.result.index()].iter().all(|local| self.types.contains(&local.ty))
                && !callee.code_nodes().any(|node| matches!(node.kind, ExprKind::Hole { .. }))
        };
        for callee in program.functions().filter(is_usable).take(MAX_CALLEES).collect::<Vec<_>>() {
            let params: Vec<&Type> = callee.params.iter().map(|param| &callee.local(param.local).ty).collect();
            self.add(Form::Call(callee.name), &params, callee.result_type());
        }
    }

    fn add_arithmetic(&mut self, int: IntType, wanted: &[Type]) {
        use BinaryOp::*;
        let ty = &Type::Int(int);
        for op in [Add, Sub, Mul, Div, Rem] {
            self.add(Form::Binary(op), &[ty; 2], ty);
        }
        for op in [Lt, Le, Eq, Ne] {
            self.add(Form::Binary(op), &[ty; 2], &Type::Bool);
        }
        if int.signed {
            self.add(Form::Negate, &[ty], ty);
        }
        for other in wanted {
            if let Type::Int(to) = other
                && *to != int
            {
                self.add(Form::Cast(*to), &[ty], other);
            }
        }
    }

    pub fn build(&self, production: &Production, mut operands: Vec<Expr>) -> Expr {
        let mut next = || Box::new(operands.remove(0));
        let kind = match production.form {
            Form::Binary(op) => ExprKind::Binary(op, next(), next()),
            Form::Not => ExprKind::Not(next()),
            Form::Negate => ExprKind::Negate(next()),
            Form::Cast(to) => ExprKind::Cast(next(), to),
            Form::Index => ExprKind::Prim(Prim::Index, operands),
            Form::Construct(variant) => ExprKind::Construct(variant, operands),
            Form::Call(callee) => ExprKind::Call(
                Call {
                    callee,
                    type_args: Vec::new(),
                    evidence: Vec::new(),
                    args: operands.into_iter().map(Arg::Value).collect(),
                }
                .into(),
            ),
        };
        node(kind, self.types[production.result].clone())
    }
}
