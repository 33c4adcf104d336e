//! The macros of Rust's standard library that the language has.

use super::calls::require_arguments;
use super::{Lowerer, Mode};
use crate::check::failure::{Outcome, advise, did_you_mean};
use crate::diagnostic::{Code, Span};
use crate::ir::{Arg, BinaryOp, EffectKind, Expr, ExprKind, GoalKind, Name, Type};
use crate::syntax::ast;

const NEVER_RETURNING: [&str; 4] = ["panic", "unreachable", "todo", "unimplemented"];
const OTHERS: [&str; 13] = [
    "vec",
    "matches",
    "format",
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "print",
    "println",
    "eprint",
    "eprintln",
];

pub fn never_returns(name: ast::Ident) -> bool {
    NEVER_RETURNING.contains(&name.name.as_str())
}

fn unknown<T>(name: ast::Ident) -> Outcome<T> {
    let help = match name.name.as_str() {
        "write" | "writeln" => "join the text with `format!`, and add that to the string".into(),
        "dbg" => "write `eprintln!`, or ask for the value at the prompt".into(),
        "assume" => "write `assume claim;`".into(),
        other => did_you_mean(other, NEVER_RETURNING.into_iter().chain(OTHERS))
            .unwrap_or_else(|| "call a function instead".into()),
    };
    advise(Code::Name, name.span, format!("forge does not support the macro `{}!`", name.name), help)
}

impl Lowerer<'_> {
    pub(super) fn expand(
        &mut self,
        name: ast::Ident,
        args: &[ast::Expr],
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        let word = name.name.as_str();
        match (word, args) {
            ("vec", [ast::Expr { kind: ast::ExprKind::Array(elements), .. }]) => self.array(elements, want, span),
            ("vec", [ast::Expr { kind: ast::ExprKind::Repeat { value, count }, .. }]) => {
                self.repeat(value, count, want, span)
            }
            ("seq" | "set" | "multiset" | "map", [listed]) => {
                self.in_contract(span, &format!("`{word}!`"), |this| this.ghost_literal(word, listed, want, span))
            }
            ("matches", [test]) => {
                let test = self.condition(test)?;
                self.spans[test.site.0 as usize] = span;
                Ok(test)
            }
            ("format", _) => self.formatted(args, span),
            ("assert" | "debug_assert", _) => self.assertion(word, None, args, span),
            ("assert_eq" | "debug_assert_eq", _) => self.assertion(word, Some(BinaryOp::Eq), args, span),
            ("assert_ne" | "debug_assert_ne", _) => self.assertion(word, Some(BinaryOp::Ne), args, span),
            ("print" | "println" | "eprint" | "eprintln", _) => self.printed(word, args, span),
            _ if never_returns(name) => self.stopped(word, args, want, span),
            _ => unknown(name),
        }
    }

    /// A call of a function of the prelude, whose precondition is reported as an assertion.
    pub(super) fn asserting(&mut self, name: &str, type_args: Vec<Type>, args: Vec<Expr>, span: Span) -> Outcome<Expr> {
        let call = self.call_prelude(name, type_args, args, span)?;
        self.ties.goal_kinds.push((call.site, GoalKind::Assertion));
        Ok(call)
    }

    fn assertion(&mut self, word: &str, op: Option<BinaryOp>, args: &[ast::Expr], span: Span) -> Outcome<Expr> {
        let (name, takes) = (format!("{word}!"), 1 + usize::from(op.is_some()));
        self.require_statements(span, &format!("`{name}`"))?;
        require_arguments(&name, &args[..args.len().min(takes)], takes, span)?;
        let holds = match op {
            Some(op) => self.operation(op, &args[0], &args[1], None, args[0].span.to(args[1].span))?,
            None => self.expr(&args[0], None)?,
        };
        let mut holds = self.plain(holds, "a condition").and_then(|holds| self.coerce(holds, &Type::Bool))?;
        // It states what the code must do, so neither a mutant nor a repair may change it.
        holds.rewrite(&mut |node| node.written = false);
        self.check_message(&args[takes..])?;
        self.asserting("asserted", Vec::new(), vec![holds], span)
    }

    /// The message of a goal is never shown, so only its names and types are checked.
    fn check_message(&mut self, args: &[ast::Expr]) -> Outcome<()> {
        let (extent, loops) = (self.extent(), self.loop_count);
        for arg in args.iter().skip(1) {
            let value = if let ast::ExprKind::Assign { value, .. } = &arg.kind { &**value } else { arg };
            self.enclosed(self.mode, |this| this.expr(value, None))?;
        }
        self.truncate(extent);
        self.loop_count = loops;
        Ok(())
    }

    /// An expression with the goal that no run comes to it. Where it can, it also ends the function for later checks.
    pub(super) fn not_reached(&mut self, ty: Type, span: Span) -> Outcome<Expr> {
        match self.returns.clone() {
            Some(result) => {
                let value = self.asserting("not_reached", vec![result], Vec::new(), span)?;
                Ok(self.node(ExprKind::Return(value.into()), ty, span))
            }
            None => self.asserting("not_reached", vec![ty], Vec::new(), span),
        }
    }

    fn stopped(&mut self, word: &str, args: &[ast::Expr], want: Option<&Type>, span: Span) -> Outcome<Expr> {
        let row = self.environment.get_signature(self.name).map_or(&[][..], |own| &own.effects[..]);
        let may_stop = self.mode == Mode::Code && row.iter().any(|effect| effect.kind == EffectKind::Panic);
        let mut before = Vec::new();
        if word == "panic" && may_stop {
            let message =
                if args.is_empty() { self.text(b"explicit panic", span) } else { self.formatted(args, span)? };
            let message = self.coerce(message, &Type::Str)?;
            before.push(self.call_prelude("panic", Vec::new(), vec![message], span)?);
        } else {
            self.check_message(args)?;
        }
        let end = self.wanted_or_unknown(want, span).and_then(|ty| self.not_reached(ty, span))?;
        Ok(self.after(before, end, span))
    }

    /// What cannot be written is lost, as there is no `Result` to say so.
    fn printed(&mut self, word: &str, args: &[ast::Expr], span: Span) -> Outcome<Expr> {
        if !self.in_code() {
            return advise(Code::Effect, span, format!("only code can use `{word}!`"), "remove it");
        }
        let writer =
            Name { module: "std/io".into(), item: if word.starts_with('e') { "print_error" } else { "print" }.into() };
        if !self.environment.seen(self.module).any(|module| module.id == writer.module) {
            return advise(
                Code::Name,
                span,
                format!("`{word}!` needs the standard streams"),
                "add `import \"std/io\";`",
            );
        }
        let text = self.formatted_with(args, if word.ends_with("ln") { b"\n" } else { b"" }, span)?;
        let (text, signature) = (self.coerce(text, &Type::Str)?, self.signature(writer, span)?);
        let (call, unit) = (self.complete_call(signature, Vec::new(), vec![Arg::Value(text)], span)?, self.unit(span));
        Ok(self.after(vec![Expr { written: true, ..call }], unit, span))
    }
}
