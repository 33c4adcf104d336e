effect Tap
    states: [Off, On, Broken];
    initial: Off;
    transition start: Off -> On;
    transition pour: On -> On;
    transition stop: On | Off -> Off;
    transition kick: On -> Broken;
effect Kitchen includes: [Tap];
effect Visit(floor: i64) where 0 <= floor && floor < 10;

atom starts()
    effects: [Tap];
    effect_post: { Tap: On };
    body: perform Tap.start;

atom starts_quietly()
    effects: [Tap];
    body: perform Tap.start;

atom pours(n: i64)
    effects: [Tap];
    effect_pre: { Tap: On };
    effect_post: { Tap: On };
    body: {
        for i in 0..n { perform Tap.pour(i) };
        n
    };

atom fills(n: i64)
    effects: [Kitchen];
    effect_post: { Tap: Off };
    body: {
        for round in 0..n { pours(starts()); perform Tap.stop };
        if n > 3 { starts() };
        perform Tap.stop;
        0
    };

atom pours_too_soon(n: i64)
    effects: [Tap];
    body: pours(n); //! refuted effect-state

atom pours_on_the_second_turn(n: i64)
    effects: [Tap];
    effect_pre: { Tap: On };
    body: {
        for i in 0..n {
            perform Tap.pour; //! refuted effect-state
            perform Tap.stop
        };
        0
    };

atom leaves_early(n: i64)
    effects: [Tap];
    effect_post: { Tap: Off }; //! refuted effect-state
    body: { starts(); if n == 77 { return 0 }; perform Tap.stop; 1 };

atom trusts_a_silent_callee()
    effects: [Tap];
    body: {
        starts_quietly();
        perform Tap.pour //! open effect-state
    };

atom misreads_a_silent_callee()
    effects: [Tap];
    body: {
        starts_quietly();
        perform Tap.start //! refuted effect-state
    };

atom breaks_it_in_the_argument()
    effects: [Tap];
    effect_pre: { Tap: On };
    body: perform Tap.pour(perform Tap.kick); //! refuted effect-state

fn flickers(n: u64)
  req true
  ens true
  fx  Tap
  effect_post Tap: Off
{
  let mut on = false;
  for i in 0..n
    inv on == (Tap is On)
  {
    if on { perform Tap.pour(i); perform Tap.stop; } else { perform Tap.start; }
    on = !on;
  }
  perform Tap.stop;
}

atom visits(floor: i64)
    effects: [Visit(floor)];
    requires: 0 <= floor <= 10;
    body: {
        perform Visit.enter(floor / 2, "halfway");
        perform Visit.enter(floor) //! refuted precondition
    };

atom trusts_an_operation()
    effects: [Visit];
    ensures: result == 0; //! refuted postcondition
    body: perform Visit.count(1);

effect Open(path: Str) where starts_with(path, "/srv/") && not_contains(path, "..");

atom opens(folder: Str, name: Str)
    effects: [Open];
    requires: not_contains(folder, "..") && !contains(name, "..");
    body: {
        perform Open.folder("/srv/" + folder + "/index");
        perform Open.file("/srv/" + folder + name) //! refuted precondition
    };

// A part of an effect keeps the condition of the whole, at any remove, beside its own.
effect OpenLog parent: Open;
effect OpenOld(name: Str, age) where age > 0 parent: OpenLog;

atom peeks()
    effects: [Open];
    body: perform OpenLog.file("/home/other"); //! refuted precondition

atom peeks_further(age)
    effects: [Open];
    requires: age > 0;
    body: {
        perform OpenOld.file("/srv/log", age);
        perform OpenOld.file("/home/other", age) //! refuted precondition
    };
