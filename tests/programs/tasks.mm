resource ledger priority: 1 mode: exclusive;
resource cache priority: 2 mode: shared;

atom never() -> i64
    effects: [diverge];
    ensures: false;
    body: loop {};

async atom halve(n: i64) -> i64
    requires: n >= 0;
    ensures: 0 <= result <= n;
    body: async { n / 2 };

atom adds_up(a: i64, b: i64)
    requires: 0 <= a < 100 && 0 <= b < 100;
    ensures: result <= a + b;
    body: {
        let halves = task_group:all { task { await halve(a) }; task { halve(b) } };
        halves.0 + halves.1
    };

atom takes_either(a: i64, b: i64)
    ensures: result == a || result == b;
    body: task_group:any { task { a }; task { b } };

atom counts_on_the_last(a: i64, b: i64)
    ensures: result == b; //! refuted postcondition
    body: task_group:any { task { a }; task { b } };

atom counts_on_the_first(a: i64, b: i64)
    ensures: result == a; //! refuted postcondition
    body: task_group:any { task { a }; task { b } };

atom captures_a_copy(n: i64)
    requires: 0 <= n < 100;
    ensures: result == 2 * n + 1;
    body: {
        let seen = n;
        let pending = task { seen = seen + 1; seen };
        let kept = seen;
        seen = 0;
        await pending + kept
    };

atom fails_in_a_task_that_nobody_awaits(n: i64)
    requires: n >= 0;
    body: { task { 10 / n }; 0 }; //! refuted division

atom fails_in_a_cancelled_task(n: i64)
    requires: n >= 0;
    body: { let pending = task { 10 / n }; cancel pending; 0 }; //! refuted division

atom learns_nothing_before_it_waits(n: i64)
    effects: [diverge];
    requires: n >= 0;
    body: {
        let stuck = task { never() };
        10 / n //! refuted division
    };

atom learns_nothing_from_a_loser()
    effects: [diverge];
    ensures: result == 2; //! refuted postcondition
    body: task_group:any { task { 1 }; task { never() } };

atom outlasts_a_task_that_never_ends()
    effects: [diverge];
    ensures: result == 1;
    body: task_group:any { task { never() }; task { 1 } };

atom a_task_must_end(n: i64)
    body: {
        task { while n > 0 { } }; //! fails termination
        0
    };

atom receives_anything()
    effects: [Chan];
    ensures: result == 5; //! refuted postcondition
    body: { let line = chan<i64>(); send(line, 5); recv(line) };

fn holds_both(n: u64) -> u64
  req n < 10
  ens result == n + 1
  fx  pure
  resources ledger, cache
{
  let slow = task_group:all { task { n }; task { n + 2 } };
  cancel slow;
  acquire ledger {
    for i in 0..n {
      acquire cache { if i == 3 { break; } if i == 5 { return n + 1; } }
    }
    n + 1
  }
}

type Nat = i64 where v >= 0;
struct Parcel { weight: Nat }

atom keeps_the_type_of_what_it_names(n: Nat)
    body: { let less: Nat = task { n - 1 }; 0 }; //! refuted type-invariant

atom keeps_the_type_of_its_copy(n: Nat)
    body: { task { n = n - 1 }; 0 }; //! refuted type-invariant

atom knows_what_a_channel_carries(line: chan<Parcel>) -> Nat
    effects: [Chan];
    body: {
        let weight = recv(line).weight;
        send(line, Parcel { weight: weight - 1 }); //! refuted type-invariant
        weight
    };
