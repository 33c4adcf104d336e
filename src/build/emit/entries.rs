//! The ways in: a program's `main`, which reads the arguments and enters the sandbox, or a library's functions.

use super::Emitter;
use super::frame::Frame;
use super::functions::{Form, Guard};
use super::text::{self, quoted};
use crate::build::sandbox::{Grantee, Sandbox};
use crate::build::{Refusal, runtime, system_calls};
use crate::check::type_name;
use crate::ir::{Function, Name, Passing, Type};

/// `name: type`.
pub fn parameter(function: &Function, position: usize) -> String {
    let local = &function.locals[position];
    format!("{}: {}", local.name.unwrap_or_default(), type_name(&local.ty, &function.type_params, function.spelling))
}

impl Emitter<'_> {
    fn entry(&mut self, name: Name) -> String {
        let ensures = self.checks_ensures(self.program.function(name));
        self.name(&super::Instance::new(name, &[]), Form { guard: Guard::Reject, ensures, is_measured: false })
    }

    pub fn library(self) -> Result<String, Refusal> {
        self.finish(|this| {
            this.is_library = true;
            this.order.entries.iter().for_each(|name| _ = this.entry(*name));
            "pub use rt::Rejected;\n\n".into()
        })
    }

    /// Each filter is a list of BPF instructions.
    pub fn program(self, entry: Name, sandbox: &Sandbox, filters: &[Vec<u64>]) -> Result<String, Refusal> {
        self.finish(|this| this.start(entry, sandbox, filters))
    }

    fn start(&mut self, entry: Name, sandbox: &Sandbox, filters: &[Vec<u64>]) -> String {
        let (called, function) = (self.entry(entry), self.instance(&super::Instance::new(entry, &[])));
        let filters_name = self.names.item("FILTERS");
        let main = Frame::new(self, &function).main(&called, sandbox, &filters_name);
        let rows = |filter: &Vec<u64>| -> String {
            filter
                .chunks(5)
                .map(|row| {
                    row.iter().map(|each| format!("{each:#x}, ")).collect::<String>().trim_end().to_owned() + "\n"
                })
                .collect()
        };
        let filters: Vec<String> = filters.iter().map(|filter| format!("&[\n{}]", rows(filter))).collect();
        self.tables +=
            &text::comment(&format!("The seccomp filters, which allow {}.", sandbox.system_calls().join(", ")));
        self.tables += &format!("static {filters_name}: &[&[u64]] = &[{}];\n\n", filters.join(", "));
        self.tables += runtime::OVERRIDES;
        main
    }
}

impl Frame<'_, '_> {
    fn main(&mut self, entry: &str, sandbox: &Sandbox, filters: &str) -> String {
        let (function, given, mut lines) = (self.function, self.fresh("arguments"), String::new());
        let (mut names, mut arguments) = (Vec::new(), Vec::new());
        for (position, param) in function.params.iter().enumerate() {
            let (ty, name) = (&function.local(param.local).ty, self.declare(param.local, super::frame::Held::Owned));
            let (rust, descriptor) = (self.emitter.rust_type(ty), self.emitter.descriptor(ty));
            lines += &format!("let mut {name}: {rust} = {given}.read({position}, {descriptor});\n");
            arguments.push(match param.passing {
                Passing::Mut | Passing::MutSlice => format!("&mut {name}"),
                Passing::Ref if !self.emitter.is_copy(ty) => format!("&{name}"),
                Passing::Ref | Passing::Value => name.clone(),
            });
            names.push(name);
        }
        let path = |grantee: &Grantee| match grantee {
            Grantee::Path(path) => format!("rt::sandbox::path({})", text::bytes(path.as_bytes())),
            Grantee::Argument(position) => format!("rt::sandbox::path(&{})", names[*position]),
            Grantee::EditedFile => "rt::os::edited_file()".into(),
        };
        let list = |paths: &[Grantee]| format!("&[{}]", paths.iter().map(path).collect::<Vec<_>>().join(", "));
        let [readable, writable] = [&sandbox.readable, &sandbox.writable]
            .map(|paths| paths.as_ref().map_or("None".into(), |paths| format!("Some({})", list(paths))));
        let Sandbox { needs_landlock, may_read_input, may_connect, has_tasks, .. } = sandbox;
        lines += &format!(
            "rt::sandbox::Sandbox {{\nreadable: {readable},\nwritable: {writable},\nfolders: {},\n\
             needs_landlock: {needs_landlock},\nmay_be_unconfined: {},\nmay_read_input: {may_read_input},\n\
             may_connect: {may_connect},\nhas_tasks: {has_tasks},\nfilters: {filters},\nown_process: {:#x},\n}}.enter();\n",
            list(&sandbox.folders()),
            self.emitter.order.bindings.allow_unconfined,
            system_calls::OWN_PROCESS
        );
        let result = self.bind("result", format!("{entry}({})?", arguments.join(", ")), &mut lines);
        // Without a result, it prints what the `&mut` parameters became.
        let changed: Vec<_> = function.outputs().skip(1).filter(|_| function.result_type().is_unit()).collect();
        let (shown, ty) = match changed[..] {
            [] => (result, function.result_type().clone()),
            [only] => (names[only.index()].clone(), function.local(only).ty.clone()),
            _ => (
                text::tuple(&changed.iter().map(|local| names[local.index()].clone()).collect::<Vec<_>>()),
                Type::Tuple(changed.iter().map(|local| function.local(*local).ty.clone()).collect()),
            ),
        };
        lines += &format!("rt::program::finish(rt::view(&{shown}), {})\n", self.emitter.descriptor(&ty));
        let parameters: Vec<String> = (0..names.len()).map(|at| quoted(&parameter(function, at))).collect();
        format!(
            "fn main() {{\nrt::program::run({}, &[{}], |{given}| {{\n{lines}}});\n}}\n\n",
            quoted(&function.name.item),
            parameters.join(", ")
        )
    }
}
