//! A state machine, read from the function that performs one of its runs: `M(init, steps)` makes the first state and
//! then takes each step whose guard holds. It keeps the state in a struct named `M`, whose invariants are the machine's.

use super::{Expr, ExprKind, Function, FunctionKind, Name, Program, Site, Type};

pub struct Machine<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    pub state: &'a Type,
    /// The `init`s and then the transitions.
    pub moves: Vec<MachineMove<'a>>,
}

#[derive(Clone, Copy)]
pub struct MachineMove<'a> {
    pub callee: &'a Function,
    pub is_init: bool,
    /// Of the function's first parameter, or of an element of its second.
    pub variant: u32,
    /// Of the goals that it keeps the invariants.
    pub site: Site,
}

/// A part of the state that is an enum or a `bool`.
pub struct Switch {
    /// Through structs, from the state.
    pub path: Vec<u32>,
    /// Empty for the state itself.
    pub name: String,
    pub ty: Type,
    /// By variant; `false` and then `true`.
    pub positions: Vec<String>,
}

impl Function {
    /// In a machine: the function whose result a node makes the state.
    pub fn move_at(&self, node: &Expr) -> Option<Name> {
        let ExprKind::Construct(_, fields) = &node.kind else { return None };
        fields.first().filter(|_| self.kind == FunctionKind::Machine)?.callees().next()
    }
}

impl<'a> Machine<'a> {
    pub fn of(program: &'a Program, function: &'a Function) -> Option<Machine<'a>> {
        let nodes = function.code().filter(|_| function.kind == FunctionKind::Machine)?.descendants();
        let inits = program.variants(&function.locals[0].ty).len() as u32;
        let made = nodes.filter_map(|node| Some((program.function(function.move_at(node)?), node.site)));
        let moves = (0..).zip(made).map(|(at, (callee, site))| MachineMove {
            callee,
            is_init: at < inits,
            variant: if at < inits { at } else { at - inits },
            site,
        });
        let state = &program.data(function.name).variants[0].fields[0].ty;
        Some(Machine { program, function, state, moves: moves.collect() })
    }

    /// The struct that holds the state.
    pub fn wrapper(&self) -> Type {
        Type::Data(self.function.name, [].into())
    }

    pub fn switches(&self) -> Vec<Switch> {
        let mut found = Vec::new();
        self.add_switches(self.state, Vec::new(), String::new(), &mut found);
        found
    }

    fn add_switches(&self, ty: &Type, path: Vec<u32>, name: String, found: &mut Vec<Switch>) {
        let positions = match ty {
            Type::Bool => vec!["false".into(), "true".into()],
            Type::Data(data, arguments) if self.program.data(*data).is_struct => {
                for (at, field) in (0..).zip(&self.program.data(*data).variants[0].fields) {
                    let name = format!("{name}{}{}", if name.is_empty() { "" } else { "." }, field.name);
                    self.add_switches(&field.ty.substitute(arguments), [&path[..], &[at]].concat(), name, found);
                }
                return;
            }
            Type::Data(data, _) => self.program.data(*data).variants.iter().map(|each| each.name.to_string()).collect(),
            _ => return,
        };
        found.push(Switch { path, name, ty: ty.clone(), positions });
    }
}

impl Switch {
    /// `status is Paid`.
    pub fn text(&self, position: usize) -> String {
        match (&self.name[..], &self.ty) {
            ("", _) => self.positions[position].clone(),
            (name, Type::Bool) => format!("{}{name}", if position == 0 { "!" } else { "" }),
            (name, _) => format!("{name} is {}", self.positions[position]),
        }
    }
}
