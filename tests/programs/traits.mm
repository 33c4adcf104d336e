trait Monoid {
  fn unit() -> Self;
  fn op(a: Self, b: Self) -> Self;
  fn twice(a: Self) -> Self { op(a, a) }
  law associates: op(op(a, b), c) == op(a, op(b, c)); //! refuted law
  law has_a_unit: op(a, unit()) == a;
}

impl Monoid for u8 {
  fn unit() -> u8 { 0 }
  fn op(a: u8, b: u8) -> u8 { if a > b { a } else { b } }
}

// Its laws hold where it is defined; the overflow is the method's own fault.
impl Monoid for i64 {
  fn unit() -> i64 { 0 }
  fn op(a: i64, b: i64) -> i64 { a + b } //! refuted overflow
}

impl Monoid for u32 {
  fn unit() -> u32 { 0 }
  fn op(a: u32, b: u32) -> u32 { if a > b { a - b } else { b - a } }
}

struct Pair<T> { left: T, right: T }

impl<T: Monoid> Monoid for Pair<T> {
  fn unit() -> Self { Self { left: unit(), right: T::unit() } }
  fn op(a: Self, b: Self) -> Self { Pair { left: op(a.left, b.left), right: a.right.op(b.right) } }
}

atom regroup<T: Monoid>(a: T, b: T, c: T) -> T
  ensures: result == op(a, op(b, c));
  body: op(op(op(a, b), unit()), c);

atom assumes_no_other_law<T: Monoid>(a: T, b: T) -> T
  ensures: result == op(b, a); //! open postcondition
  body: op(a, b);

atom uses_an_impl(a: u8) -> u8
  ensures: result >= a && result >= 7;
  body: regroup(a, 7, twice(a));

trait Divide {
  fn divide(a: Self, b: Self where v > 0) -> Self ensures: result <= a; //! refuted postcondition
  law by_itself: divide(a, a) == 1;
}

impl Divide for u64 {
  fn divide(a: u64, b: u64 where v != 0) -> u64 { a / b }
}

impl Divide for i64 {
  fn divide(a: i64, b: i64) -> i64 { a / b }
}

impl Divide for u16 {
  fn divide(a: u16, b: u16) -> u16
    requires: b > 1; //! refuted subsumption
  { a / b }
}

atom divides_by_anything(a: u64, b: u64) -> u64
  body: divide(a, b); //! refuted precondition

// A law of the wider trait says nothing of a type that has only the narrower one.
trait Step { fn step(a: Self) -> Self; }
trait Settled: Step { law stays: step(a) == a; }

impl Step for bool { fn step(a: bool) -> bool { !a } }

atom stays_put<T: Settled>(a: T) -> T
  ensures: result == a;
  body: step(a);

atom may_move<T: Step>(a: T) -> T
  ensures: result == a; //! refuted postcondition
  body: step(a);

// An endless method has no definition from which to prove a false law.
trait Spin {
  fn spin(a: Self) -> bool;
  law absurd: spin(a) && !spin(a); //! open law
}

impl Spin for bool {
  fn spin(a: bool) -> bool { !spin(a) } //! refuted termination
}

atom least<T: Ord>(a: T, b: T, c: T) -> T
  ensures: result <= a && result <= b && result <= c;
  body: { let m = if a < b { a } else { b }; if c < m { c } else { m } };

atom least_number(a: i64)
  ensures: result <= a && result <= 3;
  body: least(a, 3, 4);

atom ties_are_not_equal<T: Ord>(a: T, b: T) -> T
  requires: a <= b && b <= a;
  ensures: result == b; //! open postcondition
  body: a;

atom sum_either_way<T: Numeric + Eq>(a: T, b: T) -> bool
  ensures: result;
  body: eq(a + b, b + a);

struct Counter { value: u32 }

impl Counter {
  atom new() -> Self
    ensures: result.value == 0;
    body: Counter { value: 0 };

  fn push(&mut self)
    req self.value < 10
    ens self.value == old(self).value + 1
    fx  pure
  { self.value += 1; }

  atom len(self: Counter) -> u32
    ensures: result == self.value;
    body: self.value;
}

atom counts_to_two() -> u32
  ensures: result == 2;
  body: { let counter = Counter::new(); counter.push(); counter.push(); counter.len() };

atom pushes_too_far(counter: Counter)
  body: { counter.push(); 0 }; //! refuted precondition

// A law's variable may have a function's name.
trait Sign { fn sign(n: Self) -> i64; law small: sign(counts_to_two) <= 1; }

atom positive(f: atom_ref() -> i64) -> i64
  contract(f): ensures: result > 0;
  ensures: result == f() && result > 0;
  body: f();

// Its body is no definition: `positive`'s contract would then be a fact of a closure that gives -1.
impl Sign for i64 { fn sign(n: i64) -> i64 ensures: result <= 1; { if n > 0 { positive(|| n).min(1) } else { 0 } } }

atom reads_a_method_that_passes_a_function()
  ensures: result == 0; //! open postcondition
  body: sign(-1);

// A scheme whose closure names `T` only as a type argument is still one function for each `T`.
enum Chain { End(i64), Link(Box<Chain>) }
trait Tag { fn tag() -> i64; }
impl Tag for u8 { fn tag() -> i64 { 1 } }
impl Tag for u16 { fn tag() -> i64 { 2 } }

atom tag_of<T: Tag>() -> i64
  ensures: for_all(End(result), |x| x == T::tag()) && result == T::tag();
  body: T::tag();

atom tags_are_alike()
  ensures: result; //! refuted postcondition
  body: tag_of::<u8>() == tag_of::<u16>();

atom tags_contradict(n: i64)
  ensures: n * 7 != 864197523; //! refuted postcondition
  body: { tag_of::<u8>(); tag_of::<u16>(); 0 };

// A scheme in a trait's text calls the methods of each `impl`.
enum Keys { NoKey, More(i64, Box<Keys>) }

trait Keyed {
    fn key(a: Self) -> i64;
    law is_listed: exists(More(1, Box::new(NoKey)), |x| key(a) == x); //! refuted law
}

impl Keyed for u8 { fn key(a: u8) -> i64 { 1 } }

impl Keyed for bool { fn key(a: bool) -> i64 { if a { 1 } else { 2 } } }
