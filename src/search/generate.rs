//! Inputs for a function: random or varied from earlier ones, then steered towards its `req` and its types' invariants.

use std::cell::OnceCell;

use super::constants::Constants;
use super::random::Random;
use super::steer::Steerer;
use crate::eval::machine::{Flow, Frame, Machine, Truth};
use crate::eval::oracle::{ATTEMPTS, Proposer};
use crate::eval::valid::all_values;
use crate::eval::{Runner, Settings, Value};
use crate::ir::{Function, Local, Passing, Program, Type};

/// Gives the same inputs for the same function, whatever its names. Some may still fail the `req`.
pub struct Generator<'a> {
    runner: Runner<'a>,
    constants: OnceCell<Constants>,
    types: Vec<Type>,
    parameters: Vec<Local>,
    made: u64,
    fuel_used: u64,
}

/// For steering one input.
const FUEL: u64 = 20_000;
/// What making an input is charged before any steering.
const OVERHEAD: u64 = 20;

impl<'a> Generator<'a> {
    pub fn new(program: &'a Program, function: &'a Function, cancel: &'a dyn Fn() -> bool) -> Generator<'a> {
        let settings = Settings::bare(FUEL);
        let runner = runner(program, function, settings, cancel);
        let parameters: Vec<Local> = function.params.iter().map(|param| param.local).collect();
        let types =
            parameters.iter().map(|local| function.local(*local).ty.substitute(&runner.instance.type_args)).collect();
        Generator { runner, constants: OnceCell::new(), types, parameters, made: 0, fuel_used: 0 }
    }

    pub fn fuel_used(&self) -> u64 {
        self.fuel_used
    }

    /// Collections have up to about `size` elements. The first input is the simplest.
    pub fn fresh(&mut self, size: usize) -> Vec<Value> {
        self.make(None, size)
    }

    /// An input that differs from `inputs`, which must be valid, in one place or two.
    pub fn vary(&mut self, inputs: &[Value], size: usize) -> Vec<Value> {
        self.make(Some(inputs), size)
    }

    /// Valid outputs, a result and then each `&mut` parameter, that differ from `outputs` in one place or not at all.
    pub fn vary_outputs(&mut self, outputs: &[Value]) -> Vec<Value> {
        let (function, mut machine, mut varied) = (self.runner.function, self.runner.machine(), outputs.to_vec());
        self.made += 1;
        let mut random = Random::new(&machine, &self.constants, self.made, 4);
        let at = random.below(outputs.len());
        let Some(local) = function.outputs().nth(at) else { return varied };
        let ty = function.local(local).ty.substitute(&self.runner.instance.type_args);
        random.vary(&mut varied[at], &ty, 4);
        let is_slice = function.params.get(local.index()).is_some_and(|param| param.passing == Passing::MutSlice);
        let keeps_length = !is_slice || varied[at].parts().len() == outputs[at].parts().len();
        let is_valid = machine.decide(|machine| machine.is_valid(&varied[at], &ty)) == Ok(Truth::True);
        if keeps_length && is_valid { varied } else { outputs.to_vec() }
    }

    /// Every input, if there are at most `limit`.
    pub fn all(&self, limit: usize) -> Option<Vec<Vec<Value>>> {
        let rows = all_values(self.runner.program, &Type::Tuple(self.types.as_slice().into()), limit)?;
        Some(rows.iter().map(|row| row.parts().to_vec()).collect())
    }

    fn make(&mut self, from: Option<&[Value]>, size: usize) -> Vec<Value> {
        let mut machine = self.runner.machine();
        let random = &mut Random::new(&machine, &self.constants, self.made, size);
        let mut inputs: Vec<Value> = match from {
            Some(inputs) => inputs.to_vec(),
            None if self.made == 0 => self.types.iter().map(|ty| Value::zero(self.runner.program, ty)).collect(),
            None => self.types.iter().map(|ty| random.value(ty, size)).collect(),
        };
        if from.is_some() && !inputs.is_empty() {
            for _ in 0..=random.below(2) {
                let at = random.below(inputs.len());
                random.vary(&mut inputs[at], &self.types[at], size);
            }
        }
        let frame = self.runner.enter(&mut machine, &inputs);
        // Out of fuel, the input is still worth a run as it is.
        let _ =
            Steerer { machine: &mut machine, random }.satisfy(&self.runner.function.requires, &self.parameters, &frame);
        inputs.swap_with_slice(&mut machine.stack[frame.parameters()]);
        self.made += 1;
        self.fuel_used += OVERHEAD + machine.fuel_used();
        inputs
    }
}

/// A runner whose oracle is given random outputs, steered towards the `ens` of the callee that it stands in for.
pub fn runner<'a>(
    program: &'a Program,
    function: &'a Function,
    settings: Settings,
    cancel: &'a dyn Fn() -> bool,
) -> Runner<'a> {
    Runner::new(program, function, settings, cancel, Box::new(Seeds::default()))
}

/// The function's own constants, gathered when they are first wanted.
#[derive(Default)]
struct Seeds(OnceCell<Constants>);

impl Proposer for Seeds {
    fn propose(&self, machine: &mut Machine, seed: u64, attempt: u64, frame: &Frame) -> Flow<()> {
        let (function, outputs) = (frame.function, frame.function.outputs().collect::<Vec<_>>());
        let (size, is_simplest) = (1 + (seed.wrapping_add(attempt) % 5) as usize, seed == 0 && attempt == 0);
        let random = &mut Random::new(machine, &self.0, seed.wrapping_mul(ATTEMPTS).wrapping_add(attempt), size);
        for &local in &outputs {
            let ty = function.local(local).ty.substitute(frame.types);
            machine.stack[frame.slot(local)] = match local == function.result {
                true if is_simplest => Value::zero(machine.program, &ty),
                true => random.value(&ty, size),
                false => {
                    let mut value = machine.first_value(local, frame).clone();
                    if !is_simplest {
                        random.vary(&mut value, &ty, size);
                    }
                    value
                }
            };
        }
        Steerer { machine, random }.satisfy(&function.ensures, &outputs, frame)
    }
}
