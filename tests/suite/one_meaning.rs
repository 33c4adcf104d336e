//! The interpreter and a built program give the same values and the same faults. Each file becomes one program, whose
//! argument picks a function, and goes past the gate so that faulty functions are built too.

use std::path::Path;
use std::process::Command;

use crate::generated::{self, Checked, MODULE, checked};
use crate::sandbox::{Sandbox, finish};
use forge::build::sandbox::Sandbox as Confinement;
use forge::build::{self, Bindings, Checks, Order, Rust};
use forge::check::type_name;
use forge::eval::{Evidence, Outcome, Settings, Value, literal};
use forge::ir::{Body, Expr, ExprKind, Function, FunctionKind, GoalKind, Name, Passing, Program, Spelling, Type};
use forge::report::wording::Wording;
use forge::search::{self, Generator};

const ENTRY: &str = "dispatch";
const ROW: [&str; 3] = ["alloc", "diverge", "panic"];

/// Those that the interpreter runs in full, on arguments that can be written down.
fn runnable(program: &Program) -> Vec<&Function> {
    let is_whole = |name: &Name| {
        let function = program.function(*name);
        let mut nodes = function.expressions().flat_map(Expr::descendants);
        matches!(function.body, Body::Code(_)) && !nodes.any(|node| matches!(node.kind, ExprKind::Hole { .. }))
    };
    let is_runnable = |function: &&Function| {
        function.name.module == MODULE
            && function.name.item != ENTRY
            && function.kind == FunctionKind::Code
            && function.type_params.is_empty()
            && function.effects.iter().all(|effect| ROW.contains(&effect.kind.keyword()))
            && program.types_of(function).iter().all(|name| !program.data(*name).sealed)
            && build::reachable(program, &[function.name]).iter().all(is_whole)
    };
    program.functions().map(|function| &**function).filter(is_runnable).collect()
}

fn outputs(function: &Function) -> Vec<&Type> {
    function.outputs().map(|local| &function.local(local).ty).collect()
}

/// `CaseN(arguments…)` calls the Nth function, and gives `GaveN(result, lent arguments…)`.
fn dispatcher(functions: &[&Function]) -> String {
    let (mut cases, mut answers, mut arms) = (String::new(), String::new(), String::new());
    let spelled = |ty: &Type| type_name(ty, &[], Spelling::Thermite);
    for (number, function) in functions.iter().enumerate() {
        let (mut types, mut names, mut copies, mut arguments, mut lent) =
            <(String, String, String, String, String)>::default();
        for (at, param) in function.params.iter().enumerate() {
            types += &format!(", {}", spelled(&function.local(param.local).ty));
            names += &format!(", given{at}");
            copies += &format!("let mut copy{at} = given{at}; ");
            arguments += &match param.passing {
                Passing::Value => format!("copy{at}, "),
                Passing::Ref => format!("&copy{at}, "),
                Passing::Mut | Passing::MutSlice => format!("&mut copy{at}, "),
            };
            lent.extend(param.passing.is_mutable().then(|| format!(", copy{at}")));
        }
        cases += &format!("Case{number}(u8{types}), ");
        answers +=
            &format!("Gave{number}({}), ", outputs(function).into_iter().map(spelled).collect::<Vec<_>>().join(", "));
        let call = format!("{}({arguments})", function.name);
        arms += &format!("Case{number}(_{names}) => {{ {copies}let given = {call}; Gave{number}(given{lent}) }}\n");
    }
    format!(
        "\nenum TestCase {{ {cases} }}\nenum TestAnswer {{ {answers} }}\n\
         fn {ENTRY}(case: TestCase) -> TestAnswer req true ens true fx {} {{ match case {{\n{arms}}} }}\n",
        ROW.join(", ")
    )
}

/// What a built program must say for a run of the interpreter.
enum Expected {
    Prints(String),
    /// Each is somewhere in its message.
    Stops(Vec<String>),
}

struct Trial {
    argument: String,
    expected: Expected,
}

impl Checked {
    fn trials(&self, number: usize, function: &Function, count: usize) -> Vec<Trial> {
        let settings = Settings { fuel: 200_000, annotations: true, trap_overflow: false };
        let runner = search::runner(&self.program, function, settings, &|| false);
        let mut generator = Generator::new(&self.program, function, &|| false);
        let trial = |turn: usize| {
            let inputs = generator.fresh(1 + turn % 6);
            let each = inputs.iter().zip(&function.locals).map(|(value, local)| self.literal(value, &local.ty));
            let argument = format!("Case{number}(0{})", each.map(|text| format!(", {text}")).collect::<String>());
            Some(Trial { argument, expected: self.expected(number, function, runner.run(&inputs, &[]).outcome)? })
        };
        (0..count).filter_map(trial).collect()
    }

    fn literal(&self, value: &Value, ty: &Type) -> String {
        literal(&self.program, value, ty)
    }

    fn expected(&self, number: usize, function: &Function, outcome: Outcome) -> Option<Expected> {
        let place = |function: &Function, site| {
            let (span, sources) = (function.span(site), &self.sources);
            format!("{}:{}:{}\n", sources.path(span.file), sources.position(span).line, sources.position(span).column)
        };
        Some(match outcome {
            Outcome::Returned(returned) if returned.certain => {
                let values = [&returned.result].into_iter().chain(&returned.changed).zip(outputs(function));
                let values: Vec<String> = values.map(|(value, ty)| self.literal(value, &ty.without_length())).collect();
                // Without its length an array is written out, as a built program writes it, and not as `[0; 100]`.
                Expected::Prints(format!("Gave{number}({})\n", values.join(", ")))
            }
            Outcome::Rejected(clause) => {
                Expected::Stops(vec![format!("required at {}", place(function, function.requires[clause].site))])
            }
            Outcome::Invalid(_) => Expected::Stops(vec!["argument 1 is not a valid".into()]),
            // Only the interpreter notices that a state has come back.
            Outcome::Fault(fault) if fault.evidence != Evidence::Repeats => {
                let (function, obligation) = (self.program.function(fault.function), fault.obligation);
                let mut said = vec![format!(" --> {}", place(function, obligation.site))];
                said.push(match obligation.kind {
                    GoalKind::Precondition { callee, clause } => {
                        let callee = self.program.function(callee);
                        format!("required at {}", place(callee, callee.requires[usize::from(clause)].site))
                    }
                    _ => format!("failed: {}\n", Wording::new(&self.program, function, &self.sources).text(obligation)),
                });
                if let Evidence::Arithmetic { exact: Some(exact), .. } = &fault.evidence {
                    said.push(format!("it is {exact}\n"));
                }
                Expected::Stops(said)
            }
            Outcome::Returned(_) | Outcome::Fault(_) | Outcome::Inconclusive(_) => return None,
        })
    }

    /// Unoptimised, which is quicker, and makes Rust panic at any overflow that forge left unchecked.
    fn build(&self, is_proved: bool, out: &Path) {
        let (program, bindings) = (&*self.program, &Bindings::default());
        let entry = Name { module: MODULE.into(), item: ENTRY.into() };
        let proved = &program.functions().map(|function| function.name).filter(|_| is_proved).collect();
        let checks = if is_proved { Checks::Boundary } else { Checks::All };
        let order = Order { entries: &[entry], checks, traps_overflow: false, proved, bindings, modules: &[] };
        let confinement = Confinement::of(program, program.function(entry), bindings);
        let rust = Rust::program(program, &self.sources, &order, &confinement, std::env::consts::ARCH).unwrap();
        let source = out.with_extension("rs");
        std::fs::write(&source, rust.linked()).unwrap();
        let runtime = concat!("--extern=forge_runtime=", env!("OUT_DIR"), "/libforge_runtime.rlib");
        let options = ["--edition=2024", "-Cpanic=abort", "-Cstrip=symbols", runtime, "-o"];
        let compiled = finish(Command::new("rustc").arg(source).args(options).arg(out));
        assert_eq!(compiled.status, 0, "{}", compiled.stderr);
    }
}

/// Gives how many runs returned, and how many stopped. Those that return are also run with every check dropped.
fn agree(label: &str, text: &str, inputs: usize) -> (usize, usize) {
    let alone = checked(text);
    let whole = checked(&(text.to_owned() + &dispatcher(&runnable(&alone.program))));
    assert!(whole.errors == alone.errors, "{label}: {}", whole.errors);
    let folder = Sandbox::with(&[]);
    let [checking, trusting] = ["checking", "trusting"].map(|name| folder.path(name));
    whole.build(false, &checking);
    whole.build(true, &trusting);
    let (mut returned, mut stopped) = (0, 0);
    for (number, function) in runnable(&whole.program).into_iter().enumerate() {
        for Trial { argument, expected } in whole.trials(number, function, inputs) {
            let run = |binary: &Path| finish(Command::new(binary).arg(&argument));
            let context = format!("{label}: {} on {argument}", function.name);
            match expected {
                Expected::Prints(printed) => {
                    returned += 1;
                    for ran in [run(&checking), run(&trusting)] {
                        assert_eq!((&ran.stdout, &*ran.stderr), (&printed, ""), "{context}");
                    }
                }
                Expected::Stops(parts) => {
                    stopped += 1;
                    let ran = run(&checking);
                    let is_said = ran.status != 0 && parts.iter().all(|part| ran.stderr.contains(part));
                    assert!(is_said, "{context}: expected {parts:?}, but got {}{}", ran.stdout, ran.stderr);
                }
            }
        }
    }
    (returned, stopped)
}

/// Of the files directly in a folder of the project.
fn agree_in(folder: &str) -> (usize, usize) {
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let files = files
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file() && path.extension().is_some_and(|ending| ending != "rs"));
    let texts = files.map(|path| (std::fs::read_to_string(&path).unwrap(), path));
    let counts = (texts.filter(|(text, _)| !runnable(&checked(text).program).is_empty()))
        .map(|(text, path)| agree(&path.to_string_lossy(), &text, 12));
    counts.fold((0, 0), |sum, each| (sum.0 + each.0, sum.1 + each.1))
}

#[test]
fn examples() {
    let (returned, _) = agree_in("examples");
    assert!(returned > 300, "{returned}");
}

#[test]
fn faulty_programs() {
    let (returned, stopped) = agree_in("tests/programs");
    assert!(returned > 300 && stopped > 100, "{returned} {stopped}");
}

/// `FORGE_SEEDS=100..200` tries others. A failing program is left in `target/tmp`.
#[test]
fn generated_programs() {
    for seed in generated::seeds(0..2) {
        let (text, kept) = (generated::program(seed, 40, 5), format!("{}/seed-{seed}.th", env!("CARGO_TARGET_TMPDIR")));
        std::fs::write(&kept, &text).unwrap();
        assert_eq!(checked(&text).errors, "", "{kept}");
        let (returned, stopped) = agree(&kept, &text, 12);
        assert!(returned > 100 && stopped > 50, "{kept}: {returned} {stopped}");
        std::fs::remove_file(kept).unwrap();
    }
}
