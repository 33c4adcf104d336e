//! Small programs, and what running and searching them gives.

mod interpreter;
mod searching;

use std::sync::Arc;

use forge::check::{self, ModuleSource, NoImports};
use forge::diagnostic::Sources;
use forge::eval::{Counterexample, Outcome, Settings, Value, literal};
use forge::ir::{Function, Name, Program};
use forge::search::{self, Search};

struct Source {
    sources: Sources,
    program: Arc<Program>,
}

const SETTINGS: Settings = Settings { fuel: 100_000_000, annotations: true, trap_overflow: false };

impl Source {
    fn new(text: &str) -> Source {
        let mut sources = Sources::new();
        let root = ModuleSource::new("test", sources.add("test.th", text));
        let checked = check::check(&mut sources, &[root], &mut NoImports);
        assert!(!checked.has_errors(), "{:#?}", checked.diagnostics);
        Source { sources, program: checked.program }
    }

    fn function(&self, name: &str) -> &Function {
        self.program.function(Name { module: "test".into(), item: name.into() })
    }

    fn run_with(&self, name: &str, inputs: &[Value], settings: Settings) -> Outcome {
        search::runner(&self.program, self.function(name), settings, &|| false).run(inputs, &[]).outcome
    }

    fn run(&self, name: &str, inputs: &[Value]) -> Outcome {
        self.run_with(name, inputs, SETTINGS)
    }

    /// The result as a literal, or the fault's kind and text, or why there is neither.
    fn gives(&self, name: &str, inputs: &[Value]) -> String {
        match self.run(name, inputs) {
            Outcome::Returned(returned) => literal(&self.program, &returned.result, self.function(name).result_type()),
            Outcome::Fault(fault) => {
                let text = self.sources.snippet(self.program.function(fault.function).span(fault.obligation.site));
                format!("{} in {}: {text}", fault.obligation.kind.label(), fault.function)
            }
            other => format!("{other:?}"),
        }
    }

    fn search(&self, name: &str) -> Vec<Counterexample> {
        let mut search = Search::new(&self.program, self.function(name), false, &|| false);
        search.quick();
        if !search.found_any() {
            search.thorough();
        }
        search.finish()
    }

    /// Each counterexample as `kind(inputs)`.
    fn breaks(&self, name: &str) -> Vec<String> {
        let word = |found: &Counterexample| {
            let inputs = found.inputs().iter().zip(&self.function(name).locals);
            let inputs: Vec<String> = inputs.map(|(value, local)| literal(&self.program, value, &local.ty)).collect();
            format!("{}({})", found.obligation().kind.label(), inputs.join(", "))
        };
        self.search(name).iter().map(word).collect()
    }
}

fn ints<const N: usize>(values: [i128; N]) -> [Value; N] {
    values.map(Value::int)
}

fn list(values: impl IntoIterator<Item = i128>) -> Value {
    Value::sequence(values.into_iter().map(Value::int).collect())
}
