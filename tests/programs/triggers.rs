// Quantifiers whose instances come from the terms that a Verus proof mentions.
use vstd::prelude::*;

verus! {

spec fn apart(a: int, b: int) -> bool {
    a + 1 < b
}

proof fn a_call_is_a_trigger(x: int)
    requires forall|a: int, b: int| #[trigger] apart(a, b) ==> a != x || b > x + 2 || b < 0,
    ensures
        x < 0,
        x < -9, //~ fails postcondition
{
    assert(apart(x, x + 2));
}

spec fn double(k: int) -> int {
    2 * k
}

proof fn a_call_on_constants_is_one_too()
    ensures
        exists|k: int| #[trigger] double(k) == 70,
        exists|k: int| #[trigger] double(k) == 71, //~ open postcondition
{
    assert(double(35) == 70);
}

proof fn a_grid(cells: Seq<int>, rows: int, width: int, r: int, c: int)
    requires
        forall|i: int, j: int| 0 <= i < rows && 0 <= j < width ==> #[trigger] cells[i * width + j] == i - j,
        0 <= r < rows,
        0 <= c < width,
    ensures
        cells[(r + 1) * width + c] == r + 1 - c, //~ fails postcondition
{
}

proof fn a_remainder(n: int, d: int)
    requires
        forall|k: int| 2 <= k < n ==> #[trigger] (n % k) != 0,
        2 <= d <= n,
    ensures
        d < n ==> n % d != 0,
        n % d != 0, //~ fails postcondition
{
}

proof fn an_equation(laps: int, size: int, total: int)
    requires laps * size < total,
    ensures exists|k: int, rest: int| k * size + rest == total && rest > 1, //~ fails postcondition
{
}

} // verus!
