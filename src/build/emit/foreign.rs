//! Boundaries: the call of the Rust function that each names, and the check of what comes back.

use super::frame::{Frame, Held};
use super::text::identifier;
use crate::build::libraries::is_library_module;
use crate::build::runtime::os;
use crate::ir::{Function, GoalKind, IntType, Marking, Name, OPERATION_PREFIX, Type};

/// Ends each line on which an error from rustc is about the user's own Rust.
pub const MARK: &str = "// boundary: ";

/// How a data type crosses a boundary: as itself, and the library's `Failure` also from an error of Rust's.
pub fn conversions(name: Name, rust: &str) -> String {
    let convert = |from: &str, body: &str| {
        format!(
            "impl rt::Convert<{rust}> for {from} {{\nfn convert(self, _: &rt::Check) -> {rust} {{\n{body}\n}}\n}}\n\n"
        )
    };
    let failure = (name.module == "std/failure" && name.item == "Failure").then(|| {
        let named =
            ["NotFound", "Denied", "Refused", "TimedOut"].map(|each| format!("Some(\"{each}\") => {rust}::{each},\n"));
        let other = format!("_ => {rust}::Other(self.to_string().into()),\n");
        convert("std::io::Error", &format!("match rt::system::failure_name(&self) {{\n{}{other}}}", named.concat()))
    });
    convert(rust, "self") + &failure.unwrap_or_default()
}

/// A path is the user's text, so it may hold only names, `::` and type arguments.
fn is_path(path: &str) -> bool {
    path.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && path.chars().all(|c| c.is_ascii_alphanumeric() || "_:<>, ".contains(c))
}

impl Frame<'_, '_> {
    pub fn cross(&mut self, declared: &str) -> String {
        let (function, bindings) = (self.function, self.emitter.order.bindings);
        let operation = declared.strip_prefix(OPERATION_PREFIX);
        if let Some(operation) = operation.filter(|operation| !bindings.handlers.contains_key(*operation)) {
            return self.stand_in(operation);
        }
        let path = bindings.handlers.get(operation.unwrap_or(declared)).map_or(declared, String::as_str);
        let (head, rest) = path.split_once("::").unwrap_or((path, ""));
        let is_bound = bindings.crates.keys().chain(bindings.modules.keys()).any(|name| identifier(name) == head);
        let is_rust = matches!(
            head,
            "std"
                | "core"
                | "str"
                | "u8"
                | "u16"
                | "u32"
                | "u64"
                | "i8"
                | "i16"
                | "i32"
                | "i64"
                | "u128"
                | "i128"
                | "char"
                | "f64"
        );
        let callee = match head {
            _ if is_path(path) && (is_bound || is_rust || is_library_module(head)) => path.into(),
            _ if let Some(name) = path.strip_prefix(crate::ir::C_PREFIX)
                && let Some(wrapped) = self.c_function(name) =>
            {
                wrapped
            }
            "marks" if let Some(marking) = self.emitter.program.marking(rest, function) => return self.door(marking),
            "system" if is_path(path) => format!("rt::{path}"),
            _ if os::boundary(path).is_some() => self.os_boundary(path),
            _ => {
                let message =
                    format!("nothing provides `{}`, which `{}` stands for", path.escape_debug(), function.name);
                let help =
                    "name its crate under `[build.crates]` in forge.toml, or a Rust file under `[build.modules]`";
                return self.emitter.refuse(function.span(Function::NAME_SITE), message, help);
            }
        };
        let check = self.check(GoalKind::Conforms, Function::NAME_SITE);
        let arguments = function.params.iter().map(|param| {
            let ((name, held), ty) = (&self.variables[&param.local], &function.local(param.local).ty);
            // These have more than one type in Rust.
            let is_open =
                ty.element() == Some(&Type::U8) || [Type::U64, Type::Int(IntType::I64), Type::Float].contains(ty);
            if is_open && matches!(held, Held::Owned | Held::Shared) {
                format!("rt::Convert::convert({name}, &{check})")
            } else {
                name.clone()
            }
        });
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        let (result, ty) = (self.declare(function.result, Held::Owned), self.emitter.rust_type(function.result_type()));
        let mut lines =
            format!("let {result}: {ty} = rt::Convert::convert({callee}({arguments}), &{check}); {MARK}{path}\n");
        for output in function.outputs() {
            let ty = &function.local(output).ty;
            if self.emitter.program.has_invalid_values(ty) {
                lines +=
                    &format!("{check}.defined(rt::valid({}, {}));\n", self.view(output), self.emitter.descriptor(ty));
            }
        }
        format!("{lines}{result}\n")
    }

    /// A closure around one of the `os::` boundaries, which take at most a string.
    fn os_boundary(&mut self, path: &str) -> String {
        let (parameter, text) = if self.function.params.is_empty() { ("", "b\"\"") } else { ("text: &[u8]", "text") };
        let is_optional = matches!(self.function.result_type(), Type::Data(..));
        let check = self.check(GoalKind::Conforms, Function::NAME_SITE);
        format!("(|{parameter}| rt::foreign::perform_os({path:?}, {text}, {is_optional}, &{check}))")
    }

    /// A closure around a function of the C library. None unless it takes and gives only numbers and truth values.
    fn c_function(&mut self, name: &str) -> Option<String> {
        let c_type = |local: &crate::ir::LocalInfo| match &local.ty {
            Type::Int(int) => (!int.is_char()).then(|| int.by_width().to_string()),
            Type::Bool => Some("bool".into()),
            Type::Float => Some("f64".into()),
            ty => ty.is_unit().then(|| "()".into()),
        };
        let function = Some(self.function).filter(|function| function.outputs().count() == 1 && is_path(name))?;
        let mut types =
            function.locals[..=function.result.index()].iter().map(c_type).collect::<Option<Vec<String>>>()?;
        let result = types.pop()?;
        let names: Vec<String> = (0..types.len()).map(|position| format!("a{position}")).collect();
        let params: Vec<String> = names.iter().zip(types).map(|(name, ty)| format!("{name}: {ty}")).collect();
        let (params, names) = (params.join(", "), names.join(", "));
        Some(format!(
            "(|{params}| {{ unsafe extern \"C\" {{ #[link_name = {name:?}] fn outside({params}) -> {result}; }} unsafe {{ outside({names}) }} }})"
        ))
    }

    fn door(&mut self, marking: Marking) -> String {
        let param = self.function.params[0].local;
        let (place, given, result) =
            (self.variable(param), &self.function.local(param).ty, self.function.result_type());
        let value = match marking {
            Marking::Unwrap => {
                let content = self.field(place, given, (0, 0), "&");
                self.copy_of(content, result)
            }
            Marking::Wrap => {
                let content = self.copy_of(place, given);
                self.emitter.construct(result, 0, vec![content])
            }
        };
        value + "\n"
    }
}
