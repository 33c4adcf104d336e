// A trait with laws. Each law is proved for each `impl`, and `merge_three` is proved once, from the laws alone.

/// Replicas that merge by `join` agree in the end, whatever the order in which they hear from each other.
trait Join {
    fn join(a: Self, b: Self) -> Self;
    law commutes: join(a, b) == join(b, a);
    law associates: join(join(a, b), c) == join(a, join(b, c));
    law idempotent: join(a, a) == a;
}

impl Join for u64 {
    fn join(a: u64, b: u64) -> u64 { if a > b { a } else { b } }
}

impl Join for bool {
    fn join(a: bool, b: bool) -> bool { a || b }
}

struct Both<A, B> { first: A, second: B }

impl<A: Join, B: Join> Join for Both<A, B> {
    fn join(a: Self, b: Self) -> Self {
        Both { first: join(a.first, b.first), second: join(a.second, b.second) }
    }
}

/// Hears from `b` twice, and from `c` first.
atom merge_three<T: Join>(a: T, b: T, c: T) -> T
    ensures: result == join(a, join(b, c));
    body: join(join(c, join(b, b)), a);

/// How far a download has got, and whether it was cancelled.
atom progress(here: Both<u64, bool>, there: Both<u64, bool>) -> Both<u64, bool>
    ensures: result.first >= here.first && result.first >= there.first;
    ensures: result.second == (here.second || there.second);
    body: merge_three(here, there, there);
