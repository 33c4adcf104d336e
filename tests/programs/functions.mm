type Nat = i64 where v >= 0;

atom increment(x: i64) requires: 0 <= x < 1000; ensures: result == x + 1; body: x + 1;
atom decrement(x: i64) requires: x >= 0; ensures: result == x - 1; body: x - 1;
atom tenth(x: i64) requires: x > 0; ensures: 0 <= result <= 10; body: 10 / x;

atom apply(x: i64, f: atom_ref(i64) -> i64)
  requires: 0 <= x < 100;
  ensures: result >= 0 && result == call(f, x);
  contract(f): requires: 0 <= x < 100, ensures: result >= 0;
  body: call(f, x);

atom fits() ensures: result == 6; body: apply(5, atom_ref(increment));
atom promises_too_little() body: apply(0, atom_ref(decrement)); //! refuted subsumption
atom promises_too_little_elsewhere() body: apply(5, atom_ref(decrement)); //! open subsumption
atom asks_too_much() body: apply(0, atom_ref(tenth)); //! refuted subsumption

atom closure_fits(step: Nat) requires: step < 10; ensures: result == 5 + step; body: apply(5, |x| x + step);
atom closure_overflows(step: Nat) body: apply(5, |x: i64| x + step); //! refuted subsumption

atom closure_copies_what_it_sees(n: Nat) -> i64
  requires: n < 10;
  ensures: result == n + 1;
  body: { let add = |x: i64| x + n; n = 0; add(1) };

atom closure_called_here(n: i64)
  body: {
    let twice = |x: i64| x * 2; //! refuted overflow
    call(twice, n)
  };

atom held_then_called(n: i64)
  body: { let f = atom_ref(tenth); call(f, n) }; //! refuted precondition

atom breaks_its_own_contract(f: atom_ref(i64) -> i64)
  contract(f): requires: x > 0;
  body: call(f, 0); //! refuted precondition

atom no_contract_promises_nothing(f: atom_ref(i64) -> i64)
  ensures: result >= 0; //! refuted postcondition
  body: f(1);

atom a_pure_function_repeats(f: atom_ref(i64) -> i64) -> bool
  ensures: result;
  body: f(1) == f(1);

// Without a `requires` of its own, each call must meet that of the function that is passed.
atom at(x: i64, f: atom_ref(i64) -> i64)
  requires: -100 < x < 100;
  contract(f): ensures: result >= 0;
  ensures: result >= 0;
  body: if x > 50 { call(f, x - 50) } else { call(f, x) };

atom meets_it_here() body: at(5, atom_ref(tenth));
atom misses_it_here(n: i64) requires: 0 <= n < 100; body: at(n, atom_ref(tenth)); //! refuted subsumption

atom hands_on(x: i64, f: atom_ref(i64) -> i64)
  requires: -100 < x < 100;
  contract(f): ensures: result >= 0;
  body: at(x, f);

atom misses_it_further_on() body: hands_on(0, atom_ref(tenth)); //! refuted subsumption

atom counts_down(n: Nat, f: atom_ref(i64) -> i64) -> i64
  body: { if n > 0 { counts_down(n - 1, f); }; call(f, n) };

atom misses_it_in_a_recursion() body: counts_down(3, atom_ref(tenth)); //! refuted subsumption
atom meets_it_in_a_recursion() body: counts_down(3, atom_ref(decrement));

atom wraps(f: atom_ref(i64) -> i64)
  contract(f): ensures: result >= 0;
  body: apply(0, |x| f(x));

atom misses_it_behind_a_closure() body: wraps(atom_ref(tenth)); //! fails subsumption

atom hands_on_a_weaker_contract(f: atom_ref(i64) -> i64)
  contract(f): requires: x > 0, ensures: result >= 0;
  body: apply(1, f); //! open subsumption

atom at_least(floor: i64, f: atom_ref() -> i64)
  contract(f): ensures: result >= floor;
  ensures: result >= floor;
  body: call(f);

atom three() ensures: result == 3; body: 3;
atom reaches_the_floor() body: at_least(2, atom_ref(three));
atom misses_the_floor() body: at_least(4, atom_ref(three)); //! refuted subsumption

atom natural(f: atom_ref(Nat) -> Nat) -> Nat body: f(0);
atom leaves_the_type() body: natural(decrement); //! refuted subsumption

// Recursion through a value must end too, or a function could prove anything of itself.
atom liar(x: i64) -> i64
  requires: 0 <= x < 100;
  ensures: result == -1;
  body: { let again = at_zero(x, atom_ref(liar)); again }; //! open termination

atom at_zero(x: i64, f: atom_ref(i64) -> i64)
  requires: 0 <= x < 100;
  contract(f): ensures: result == -1;
  ensures: result == -1;
  body: call(f, x);

atom descends(x: i64) -> i64
  requires: 0 <= x < 100;
  ensures: result == -1;
  body: if x == 0 { -1 } else { at_zero(x - 1, atom_ref(descends)) };

effect Log;

atom logs(x: i64) effects: [Log]; ensures: result == x; body: { perform Log.write(x); x };

atom both<T, E: Effect>(x: T, f: atom_ref(T) -> T with E) -> bool
  effects: [E];
  ensures: result; //! refuted postcondition
  body: f(x) == f(x);

atom passes_an_effect() effects: [Log]; body: both<i64, Log>(1, atom_ref(logs));
atom passes_none() body: both(true, |b: bool| !b);

type Natural = i64 where v >= 0;

atom at_minus_one(f: atom_ref(i64) -> i64) body: f(-1);
atom passes_a_narrow_closure() body: at_minus_one(|x: Natural| x); //! refuted subsumption

atom closure_of_a_closure() ensures: result == 2; body: {
    let same = |x: i64| x;
    let outer = |y: i64| call(same, y);
    call(outer, 2)
};
