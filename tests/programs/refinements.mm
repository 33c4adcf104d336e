type Nat = i64 where v >= 0;
type Digit = Nat where d <= 9;
type Never = i64 where v > 0 && v < 0;
type Counts = [Nat];
type Maybe<T> = Option<T>;

const LAST_DIGIT: Digit = 9;

atom halve(n: Nat) -> Nat
  ensures: result <= n;
  body: n / 2;

atom passes_a_negative(x: i64)
  body: halve(x); //! refuted precondition

atom returns_a_negative(n: Digit)
  -> Nat //! refuted type-invariant
  body: n - 1;

atom keeps_the_inner_alias(n: Digit) -> Nat
  body: n + LAST_DIGIT;

atom binds_a_negative(x: i64)
  body: {
    let n: Nat = x; //! refuted type-invariant
    n
  };

atom assigns_a_negative(n: Nat)
  body: {
    n = n - 1; //! refuted type-invariant
    0
  };

atom casts_a_negative(x: i64)
  body: x as Nat; //! refuted type-invariant

atom makes_an_empty_type(x: i64) -> i64
  body: {
    let none: Never = 1; //! refuted type-invariant
    0
  };

atom loop_knows_the_type(n: Nat, steps: Nat) -> Nat
  body: {
    let left: Nat = n;
    while steps > 0 { steps = steps - 1; left = left / 2; };
    left
  };

atom lower(ref mut x: i64)
  requires: x > -100;
  ensures: x == old(x) - 1;
  body: { x = x - 1; 0 };

atom lends_to_a_wider_type(n: Nat)
  body: lower(n); //! refuted type-invariant

atom first(counts: Counts) -> Nat
  requires: len(counts) > 0;
  body: counts[0];

atom passes_any_elements(xs: [i64])
  requires: len(xs) > 0;
  body: first(xs); //! refuted precondition

atom stores_a_negative(counts: Counts)
  requires: len(counts) > 0;
  body: {
    counts[0] = -1; //! refuted type-invariant
    0
  };

atom or_zero(maybe: Maybe<Nat>) -> Nat
  body: match maybe { Some(n) => n, None => 0 };

atom between(lo: i64, x: i64 where x >= lo) -> i64 where v >= lo
  body: x;

atom ranges_over_the_type() -> bool
  ensures: forall(k: Nat, k >= 0);
  ensures: exists(k: Nat, k < 0); //! fails postcondition
  body: true;

struct Range { lo: Nat, hi: i64 where v >= lo }
enum Reading { Missing, Level(Digit) }

atom width(range: Range) -> Nat
  body: range.hi - range.lo;

atom builds_a_backward_range(n: Nat)
  body: Range { lo: n, hi: 0 }; //! refuted type-invariant

atom level(reading: Reading) -> Digit
  body: match reading { Missing => 0, Level(n) => n };

atom builds_a_high_level(n: Nat)
  body: Level(n); //! refuted type-invariant

atom square(x: i64)
  requires: -1000 <= x <= 1000;
  ensures: result == x * x && result < 2 ** 64;
  body: x ** 2;

atom cube_overflows(x: i64)
  body: x ** 3; //! refuted overflow

atom power_overflows(n: Nat)
  requires: n < 100;
  body: 2 ** n; //! refuted overflow

atom power_of_a_negative(n: i64)
  requires: n <= 0;
  body: 1 ** n; //! refuted type-invariant

extern "C" {
  fn labs(x: i64) -> Nat requires: x > -100; ensures: result == x || result == -x;
}

atom calls_outside(x: Digit)
  ensures: result == x;
  body: labs(x);

atom calls_outside_unguarded(x: i64)
  body: labs(x); //! refuted precondition
