//! Moves a function's tree to where its text now stands. Every field is named, so a new one is a compile error here.

use ustr::Ustr;

use super::*;

pub trait Shift {
    fn shift(&mut self, _bytes: i32) {}
}

impl Shift for Span {
    fn shift(&mut self, bytes: i32) {
        [self.start, self.end] = [self.start, self.end].map(|at| at.wrapping_add_signed(bytes));
    }
}

impl<T: Shift> Shift for Box<T> {
    fn shift(&mut self, bytes: i32) {
        T::shift(self, bytes);
    }
}

impl<T: Shift> Shift for Option<T> {
    fn shift(&mut self, bytes: i32) {
        self.iter_mut().for_each(|part| part.shift(bytes));
    }
}

impl<T: Shift> Shift for Vec<T> {
    fn shift(&mut self, bytes: i32) {
        self.iter_mut().for_each(|part| part.shift(bytes));
    }
}

impl Shift for (BinaryOp, Expr) {
    fn shift(&mut self, bytes: i32) {
        self.1.shift(bytes);
    }
}

macro_rules! shifting {
    (
        nothing: $($leaf:ty),*;
        structs: $($record:ident { $($field:ident)* })*;
        enums: $($choice:ident { $($variant:ident $(( $($part:ident)* ))? $({ $($named:ident)* })?,)* })*
    ) => {
        $(impl Shift for $leaf {})*
        $(impl Shift for $record {
            fn shift(&mut self, bytes: i32) {
                let $record { $($field),* } = self;
                $($field.shift(bytes);)*
            }
        })*
        $(impl Shift for $choice {
            fn shift(&mut self, bytes: i32) {
                match self {
                    $($choice::$variant $(($($part),*))? $({ $($named),* })? => {
                        $($($part.shift(bytes);)*)?
                        $($($named.shift(bytes);)*)?
                    })*
                }
            }
        })*
    };
}

shifting! {
    nothing: bool, u32, Ustr, String, Literal, UnaryOp, BinaryOp, Quantifier, FunctionKind, ParamMode;
    structs:
        Arm { pattern guard body span }
        Attribute { name args span }
        AttributeArg { key value span }
        Block { statements tail span }
        Clause { expr span }
        ClosureParam { pattern ty }
        Contract { requires ensures default_ensures of_params measure effects states_before states_after consumed resources predicates }
        Effect { denied module name arg span }
        EffectRow { effects span }
        EffectState { effect state span }
        Expr { kind span }
        FieldPattern { name pattern }
        FieldValue { name value }
        Function { kind trusted name generics params result result_name signature contract body }
        Generic { name bounds }
        Ident { name span }
        Loop { kind head invariants measure body progress }
        Param { mode name ty span }
        ParamContract { param requires ensures span }
        Path { segments args span }
        Pattern { kind span }
        Perform { effect operation args }
        Predicate { ty bounds }
        Range { lo hi inclusive }
        Statement { kind span }
        Text { text span }
        Type { kind span };
    enums:
        Body { Expr(body), Absent, Broken(span), }
        Concurrent { Task(body), Group { is_any tasks runs_on }, Await(task), Cancel(name), Acquire { resource body }, }
        Condition { Bool(test), Let { pattern value }, }
        Domain { Range { lo hi }, Type(ty), }
        EffectArg { Name(name), Quoted(text), Described(args), }
        ExprKind {
            Literal(value), Path(path), Hole(name), Tuple(parts), Array(parts), Repeat { value count },
            Struct { path fields base }, Unary { op operand }, Binary { op left right }, Power { base exponent },
            Chain { first rest }, Assign { op place value }, Cast { value ty }, Is { value variant },
            Instantiated { call types },
            Call { callee args }, MethodCall { receiver method args }, Field { base name }, TupleField { base index },
            Index { base index }, Slice { base range }, Old(value), Quantifier { quantifier variable domain body },
            Closure { params body }, Block(block), Proof(block), If { condition then otherwise }, Match { scrutinee arms },
            Loop(looped), Perform(perform), Concurrent(concurrent), Labeled { label body }, Break { label value }, Continue(label), Return(value), Try(value),
            Let { pattern value }, Range(range), Macro { name args },
        }
        LoopKind { Forever, While(condition), For { variable lo hi inclusive }, ForEach { pattern sequence }, }
        PatternKind {
            Wildcard, Binding { name mutable pattern }, RefMut(name), Literal(value), Range { lo hi inclusive }, Path(path),
            Variant { path fields }, Struct { path fields rest }, Tuple(parts), Slice(parts), Rest(name), Ref(inner),
            Or(choices),
        }
        StatementKind { Let { ghost pattern ty value }, Declare { name mutable ty }, LetElse { pattern ty value otherwise }, Expr(expr), Assert { claim by }, Assume(claim), Reveal(path), Step(step), }
        ProofStep {
            ForAll { claim variables by }, ByProver { claim prover requires by }, Prover(name),
            Fuel { function fuel }, Hide(path), Broadcast(paths),
        }
        TypeKind {
            Named(path), Ref { mutable inner }, Slice(element), Array { element length }, Tuple(parts), Where { base condition },
            Function { params result effects }, Impl(bounds), Binding { name ty }, As { ty of }, Infer,
        }
}
