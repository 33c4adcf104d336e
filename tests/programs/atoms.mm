atom gcd(a: i64, b: i64) -> i64
    requires: a > 0 && b >= 0;
    ensures: result > 0;
    body: if b == 0 { a } else { gcd(b, a % b) };

atom spins(n: i64) -> i64
    requires: n >= 0;
    ensures: result == 0;
    body: if n == 0 { 0 } else { spins(n) }; //! refuted termination

atom reads_before_the_start(arr: [i64], i: i64) -> i64
    requires: i < len(arr);
    ensures: result == 0 || len(arr) > 0;
    body: arr[i]; //! refuted bounds

atom counts_down(n: i64)
    requires: n >= 0;
    ensures: result == 0;
    body: {
        let left = n;
        while left > 0 { left = left - 1; };
        left
    };

// A measure is inferred for each of these. What follows the call must still be proved.
atom goes_on_after_it_recurses(n: i64) -> i64
    requires: n >= 0;
    ensures: result * 7 != 86419753 * 7; //! fails postcondition
    body: if n == 0 { 0 } else { goes_on_after_it_recurses(n - 1); n };

atom recurses_twice(n: i64) -> i64
    requires: n >= 0;
    body: if n == 0 { 0 } else {
        recurses_twice(n - 1);
        assert n * 7 != 86419753 * 7; //! fails assertion
        recurses_twice(n / 2)
    };

atom ends_with_a_let(n: i64)
    ensures: result == n;
    body: { let copy = n; };

atom ends_with_an_assignment(n: i64)
    requires: n >= 0;
    ensures: result == 0; //! refuted postcondition
    body: { let i = 0; while i < n invariant: i <= n, decreases: n - i { i = i + 1 }; n = i };

struct Span { lo: i64, hi: i64 } invariant: 0 <= lo <= hi;

atom reverses(span: Span)
    body: Span { lo: span.hi, hi: span.lo }; //! refuted type-invariant
