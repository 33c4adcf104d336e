// `vstd::arithmetic::div_mod`. Nearly every proof names the quotient and the remainder, which are unique.

verus! {

/// Rust's `/`, which rounds towards zero.
pub open spec fn rust_div(a: int, b: int) -> int { if a > 0 { a / b } else if a < 0 { -((-a) / b) } else { 0 } }

/// Rust's `%`, which has the sign of `a`.
pub open spec fn rust_rem(a: int, b: int) -> int { if a > 0 { a % b } else if a < 0 { -((-a) % b) } else { 0 } }

pub open spec fn is_mod_equivalent(x: int, y: int, m: int) -> bool { x % m == y % m <==> (x - y) % m == 0 }

pub broadcast proof fn lemma_fundamental_div_mod(x: int, d: int)
    requires d != 0,
    ensures x == d * (x / d) + x % d,
{}

pub proof fn lemma_fundamental_div_mod_converse(x: int, d: int, q: int, r: int)
    requires d != 0, 0 <= r < d, x == q * d + r,
    ensures r == x % d, q == x / d,
{}

pub broadcast proof fn lemma_fundamental_div_mod_converse_mod(x: int, d: int, q: int, r: int)
    requires d != 0, 0 <= r < d, x == q * d + r,
    ensures r == x % d,
{
    lemma_fundamental_div_mod_converse(x, d, q, r);
}

pub broadcast proof fn lemma_fundamental_div_mod_converse_div(x: int, d: int, q: int, r: int)
    requires d != 0, 0 <= r < d, x == q * d + r,
    ensures q == x / d,
{
    lemma_fundamental_div_mod_converse(x, d, q, r);
}

pub proof fn lemma_shifted_by_multiple(x: int, k: int, d: int)
    requires 0 < d,
    ensures (x + k * d) / d == x / d + k, (x + k * d) % d == x % d,
{
    lemma_fundamental_div_mod(x, d);
    lemma_mul_is_distributive_add_other_way(d, x / d, k);
    lemma_fundamental_div_mod_converse(x + k * d, d, x / d + k, x % d);
}

pub broadcast proof fn lemma_mod_bound(x: int, m: int)
    requires 0 < m,
    ensures 0 <= x % m < m,
{}

pub broadcast proof fn lemma_mod_pos_bound(x: int, m: int)
    requires 0 <= x, 0 < m,
    ensures 0 <= x % m < m,
{}

pub broadcast proof fn lemma_mod_division_less_than_divisor(x: int, m: int)
    requires m > 0,
    ensures 0 <= x % m < m,
{}

pub broadcast proof fn lemma_basic_div(x: int, d: int)
    requires 0 <= x < d,
    ensures x / d == 0,
{
    lemma_fundamental_div_mod_converse(x, d, 0, x);
}

pub proof fn lemma_basic_div_specific_divisor(d: int)
    requires 0 < d,
    ensures forall|x: int| 0 <= x < d ==> x / d == 0,
{
    assert forall|x: int| 0 <= x < d implies x / d == 0 by { lemma_basic_div(x, d); }
}

pub proof fn lemma_small_mod(x: nat, m: nat)
    requires x < m, 0 < m,
    ensures x % m == x,
{
    lemma_fundamental_div_mod_converse(x as int, m as int, 0, x as int);
}

pub broadcast proof fn lemma_small_div_converse(x: int, d: int)
    ensures 0 <= x && 0 < d && x / d == 0 ==> x < d,
{}

pub proof fn lemma_div_by_self(d: int)
    requires d != 0,
    ensures d / d == 1,
{}

pub proof fn lemma_div_of0(d: int)
    requires d != 0,
    ensures 0int / d == 0,
{}

pub proof fn lemma_div_basics(x: int)
    ensures x != 0 ==> 0int / x == 0, x / 1 == x, x != 0 ==> x / x == 1,
{}

pub broadcast proof fn lemma_div_basics_1(x: int)
    ensures x != 0 ==> 0int / x == 0,
{}

pub broadcast proof fn lemma_div_basics_2(x: int)
    ensures x / 1 == x,
{}

pub broadcast proof fn lemma_div_basics_3(x: int)
    ensures x != 0 ==> x / x == 1,
{}

pub broadcast proof fn lemma_div_basics_4(x: int, y: int)
    ensures x >= 0 && y > 0 ==> x / y >= 0,
{}

pub broadcast proof fn lemma_div_basics_5(x: int, y: int)
    ensures x >= 0 && y > 0 ==> x / y <= x,
{}

pub broadcast proof fn lemma_div_pos_is_pos(x: int, d: int)
    requires 0 <= x, 0 < d,
    ensures 0 <= x / d,
{}

pub proof fn lemma_div_non_zero(x: int, d: int)
    requires x >= d > 0,
    ensures x / d > 0,
{}

pub broadcast proof fn lemma_div_nonincreasing(x: int, d: int)
    requires 0 <= x, 0 < d,
    ensures x / d <= x,
{}

pub broadcast proof fn lemma_div_decreases(x: int, d: int)
    requires 0 < x, 1 < d,
    ensures x / d < x,
{}

pub broadcast proof fn lemma_div_is_strictly_smaller(x: int, d: int)
    requires 0 < x, 1 < d,
    ensures x / d < x,
{}

pub broadcast proof fn lemma_multiply_divide_le(a: int, b: int, c: int)
    requires 0 < b, a <= b * c,
    ensures a / b <= c,
{}

pub broadcast proof fn lemma_multiply_divide_lt(a: int, b: int, c: int)
    requires 0 < b, a < b * c,
    ensures a / b < c,
{}

pub broadcast proof fn lemma_div_is_ordered(x: int, y: int, z: int)
    requires x <= y, 0 < z,
    ensures x / z <= y / z,
{}

pub broadcast proof fn lemma_div_is_ordered_by_denominator(x: int, y: int, z: int)
    requires 0 <= x, 1 <= y <= z,
    ensures x / y >= x / z,
{
    lemma_mul_inequality(y, z, x / z);
}

pub broadcast proof fn lemma_div_by_multiple_is_strongly_ordered(x: int, y: int, m: int, z: int)
    requires x < y, y == m * z, 0 < z,
    ensures x / z < y / z,
{
    lemma_fundamental_div_mod_converse(y, z, m, 0);
    lemma_multiply_divide_lt(x, z, m);
}

pub broadcast proof fn lemma_remainder(x: int, d: int)
    requires 0 <= x, 0 < d,
    ensures 0 <= x - x / d * d < d,
{}

pub broadcast proof fn lemma_remainder_upper(x: int, d: int)
    requires 0 <= x, 0 < d,
    ensures x - d < x / d * d,
{}

pub broadcast proof fn lemma_remainder_lower(x: int, d: int)
    requires 0 <= x, 0 < d,
    ensures x >= x / d * d,
{}

pub broadcast proof fn lemma_div_plus_one(x: int, d: int)
    requires 0 < d,
    ensures 1 + x / d == (d + x) / d,
{
    lemma_shifted_by_multiple(x, 1, d);
}

pub broadcast proof fn lemma_div_minus_one(x: int, d: int)
    requires 0 < d,
    ensures -1 + x / d == (-d + x) / d,
{
    lemma_shifted_by_multiple(x, -1, d);
}

pub broadcast proof fn lemma_hoist_over_denominator(x: int, j: int, d: nat)
    requires 0 < d,
    ensures x / d as int + j == (x + j * d) / d as int,
{
    lemma_shifted_by_multiple(x, j, d as int);
}

pub broadcast proof fn lemma_div_multiples_vanish_fancy(x: int, b: int, d: int)
    requires 0 < d, 0 <= b < d,
    ensures (d * x + b) / d == x,
{
    lemma_fundamental_div_mod_converse(d * x + b, d, x, b);
}

pub broadcast proof fn lemma_div_multiples_vanish(x: int, d: int)
    requires 0 < d,
    ensures (d * x) / d == x,
{
    lemma_fundamental_div_mod_converse(d * x, d, x, 0);
}

pub broadcast proof fn lemma_div_by_multiple(b: int, d: int)
    requires 0 <= b, 0 < d,
    ensures (b * d) / d == b,
{
    lemma_fundamental_div_mod_converse(b * d, d, b, 0);
}

pub broadcast proof fn lemma_dividing_sums(a: int, b: int, d: int, r: int)
    requires 0 < d, r == a % d + b % d - (a + b) % d,
    ensures d * ((a + b) / d) - r == d * (a / d) + d * (b / d),
{}

pub broadcast proof fn lemma_indistinguishable_quotients(a: int, b: int, d: int)
    requires 0 < d, 0 <= a - a % d <= b < a + d - a % d,
    ensures a / d == b / d,
{
    lemma_fundamental_div_mod_converse(b, d, a / d, b - a + a % d);
}

pub broadcast proof fn lemma_round_down(a: int, r: int, d: int)
    requires 0 < d, a % d == 0, 0 <= r < d,
    ensures a == d * ((a + r) / d),
{
    lemma_fundamental_div_mod_converse(a + r, d, a / d, r);
}

pub proof fn lemma_divided_in_turn(x: int, y: int, z: int)
    requires 0 < y, 0 < z,
    ensures 0 < y * z, x / (y * z) == x / y / z, x % (y * z) == y * (x / y % z) + x % y,
{
    let (q, r) = (x / y / z, x / y % z);
    lemma_fundamental_div_mod(x, y);
    lemma_fundamental_div_mod(x / y, z);
    assert(y * (z * q + r) == q * (y * z) + y * r) by (nonlinear_arith);
    assert(0 <= y * r <= y * z - y) by (nonlinear_arith) requires 0 < y, 0 <= r < z;
    lemma_fundamental_div_mod_converse(x, y * z, q, y * r + x % y);
}

pub broadcast proof fn lemma_div_denominator(x: int, c: int, d: int)
    requires 0 <= x, 0 < c, 0 < d,
    ensures c * d != 0, (x / c) / d == x / (c * d),
{
    lemma_divided_in_turn(x, c, d);
}

pub broadcast proof fn lemma_breakdown(x: int, y: int, z: int)
    requires 0 <= x, 0 < y, 0 < z,
    ensures 0 < y * z, x % (y * z) == y * ((x / y) % z) + x % y,
{
    lemma_divided_in_turn(x, y, z);
}

pub broadcast proof fn lemma_mod_breakdown(x: int, y: int, z: int)
    requires 0 <= x, 0 < y, 0 < z,
    ensures y * z > 0, x % (y * z) == y * ((x / y) % z) + x % y,
{
    lemma_divided_in_turn(x, y, z);
}

pub proof fn lemma_truncate_middle(x: int, b: int, c: int)
    requires 0 <= x, 0 < b, 0 < c,
    ensures 0 < b * c, (b * x) % (b * c) == b * (x % c),
{
    lemma_divided_in_turn(b * x, b, c);
    lemma_fundamental_div_mod_converse(b * x, b, x, 0);
}

pub broadcast proof fn lemma_div_multiples_vanish_quotient(x: int, a: int, d: int)
    requires 0 < x, 0 <= a, 0 < d,
    ensures 0 < x * d, a / d == (x * a) / (x * d),
{
    lemma_divided_in_turn(x * a, x, d);
    lemma_fundamental_div_mod_converse(x * a, x, a, 0);
}

pub broadcast proof fn lemma_mul_hoist_inequality(x: int, y: int, z: int)
    requires 0 <= x, 0 < z,
    ensures x * (y / z) <= (x * y) / z,
{
    let (q, r) = (y / z, y % z);
    lemma_fundamental_div_mod(y, z);
    assert(x * y == x * r + (x * q) * z) by (nonlinear_arith) requires y == z * q + r;
    lemma_shifted_by_multiple(x * r, x * q, z);
    lemma_div_pos_is_pos(x * r, z);
}

pub broadcast proof fn lemma_part_bound1(a: int, b: int, c: int)
    requires 0 <= a, 0 < b, 0 < c,
    ensures 0 < b * c, b * (a / b) % (b * c) <= b * (c - 1),
{
    lemma_truncate_middle(a / b, b, c);
    lemma_mul_inequality(a / b % c, c - 1, b);
}

pub broadcast proof fn lemma_part_bound2(x: int, y: int, z: int)
    requires 0 <= x, 0 < y, 0 < z,
    ensures y * z > 0, (x % y) % (y * z) < y,
{
    lemma_mul_increases(z, y);
    lemma_fundamental_div_mod_converse(x % y, y * z, 0, x % y);
}

pub broadcast proof fn lemma_mod_ordering(x: int, k: int, d: int)
    requires 1 < d, 0 < k,
    ensures 0 < d * k, x % d <= x % (d * k),
{
    lemma_divided_in_turn(x, d, k);
    lemma_mul_nonnegative(d, x / d % k);
}

pub broadcast proof fn lemma_mod_mod(x: int, a: int, b: int)
    requires 0 < a, 0 < b,
    ensures 0 < a * b, (x % (a * b)) % a == x % a,
{
    lemma_divided_in_turn(x, a, b);
    lemma_fundamental_div_mod_converse(x % (a * b), a, x / a % b, x % a);
}

pub broadcast proof fn lemma_mod_self_0(m: int)
    requires m > 0,
    ensures m % m == 0,
{
    lemma_fundamental_div_mod_converse(m, m, 1, 0);
}

pub broadcast proof fn lemma_mod_twice(x: int, m: int)
    requires m > 0,
    ensures (x % m) % m == x % m,
{
    lemma_fundamental_div_mod_converse(x % m, m, 0, x % m);
}

pub broadcast proof fn lemma_mod_decreases(x: nat, m: nat)
    requires 0 < m,
    ensures x % m <= x,
{}

pub broadcast proof fn lemma_mod_is_zero(x: nat, m: nat)
    requires x > 0, m > 0, x % m == 0,
    ensures x >= m,
{}

pub broadcast proof fn lemma_mod_multiples_basic(x: int, m: int)
    requires m > 0,
    ensures (x * m) % m == 0,
{
    lemma_fundamental_div_mod_converse(x * m, m, x, 0);
}

pub broadcast proof fn lemma_mod_multiples_vanish(a: int, b: int, m: int)
    requires 0 < m,
    ensures (m * a + b) % m == b % m,
{
    lemma_shifted_by_multiple(b, a, m);
}

pub broadcast proof fn lemma_mod_add_multiples_vanish(b: int, m: int)
    requires 0 < m,
    ensures (m + b) % m == b % m,
{
    lemma_shifted_by_multiple(b, 1, m);
}

pub broadcast proof fn lemma_mod_sub_multiples_vanish(b: int, m: int)
    requires 0 < m,
    ensures (-m + b) % m == b % m,
{
    lemma_shifted_by_multiple(b, -1, m);
}

pub broadcast proof fn lemma_add_mod_noop_right(x: int, y: int, m: int)
    requires 0 < m,
    ensures (x + y % m) % m == (x + y) % m,
{
    lemma_fundamental_div_mod(y, m);
    lemma_shifted_by_multiple(x + y % m, y / m, m);
}

pub broadcast proof fn lemma_add_mod_noop(x: int, y: int, m: int)
    requires 0 < m,
    ensures (x % m + y % m) % m == (x + y) % m,
{
    lemma_add_mod_noop_right(x % m, y, m);
    lemma_add_mod_noop_right(y, x, m);
}

pub broadcast proof fn lemma_sub_mod_noop_right(x: int, y: int, m: int)
    requires 0 < m,
    ensures (x - y % m) % m == (x - y) % m,
{
    lemma_fundamental_div_mod(y, m);
    lemma_shifted_by_multiple(x - y, y / m, m);
}

pub broadcast proof fn lemma_sub_mod_noop(x: int, y: int, m: int)
    requires 0 < m,
    ensures (x % m - y % m) % m == (x - y) % m,
{
    lemma_sub_mod_noop_right(x % m, y, m);
    lemma_add_mod_noop_right(-y, x, m);
}

pub broadcast proof fn lemma_mod_subtraction(x: nat, s: nat, d: nat)
    requires 0 < d, 0 <= s <= x % d,
    ensures x % d - s % d == (x - s) % d as int,
{
    lemma_small_mod(s, d);
    lemma_fundamental_div_mod_converse(x - s, d as int, (x / d) as int, x % d - s);
}

pub broadcast proof fn lemma_mod_adds(a: int, b: int, d: int)
    requires 0 < d,
    ensures
        a % d + b % d == (a + b) % d + d * ((a % d + b % d) / d),
        a % d + b % d < d ==> a % d + b % d == (a + b) % d,
{
    lemma_add_mod_noop(a, b, d);
    lemma_fundamental_div_mod(a % d + b % d, d);
    if a % d + b % d < d { lemma_fundamental_div_mod_converse(a % d + b % d, d, 0, a % d + b % d); }
}

pub proof fn lemma_mod_neg_neg(x: int, d: int)
    requires 0 < d,
    ensures x % d == (x * (1 - d)) % d,
{
    lemma_mul_is_distributive_sub(x, 1, d);
    lemma_shifted_by_multiple(x * (1 - d), x, d);
}

pub broadcast proof fn lemma_mul_mod_noop_left(x: int, y: int, m: int)
    requires 0 < m,
    ensures (x % m) * y % m == x * y % m,
{
    let (q, r) = (x / m, x % m);
    lemma_fundamental_div_mod(x, m);
    assert(x * y == r * y + (q * y) * m) by (nonlinear_arith) requires x == m * q + r;
    lemma_shifted_by_multiple(r * y, q * y, m);
}

pub broadcast proof fn lemma_mul_mod_noop_right(x: int, y: int, m: int)
    requires 0 < m,
    ensures x * (y % m) % m == (x * y) % m,
{
    lemma_mul_mod_noop_left(y, x, m);
}

pub broadcast proof fn lemma_mul_mod_noop(x: int, y: int, m: int)
    requires 0 < m,
    ensures (x % m) * (y % m) % m == (x * y) % m,
{
    lemma_mul_mod_noop_left(x, y % m, m);
    lemma_mul_mod_noop_right(x, y, m);
}

pub broadcast proof fn lemma_mul_mod_noop_general(x: int, y: int, m: int)
    requires 0 < m,
    ensures
        ((x % m) * y) % m == (x * y) % m, (x * (y % m)) % m == (x * y) % m,
        ((x % m) * (y % m)) % m == (x * y) % m,
{
    lemma_mul_mod_noop_left(x, y, m);
    lemma_mul_mod_noop_right(x, y, m);
    lemma_mul_mod_noop(x, y, m);
}

pub broadcast proof fn lemma_mod_equivalence(x: int, y: int, m: int)
    requires 0 < m,
    ensures x % m == y % m <==> (x - y) % m == 0,
{
    let gap = x % m - y % m;
    lemma_sub_mod_noop(x, y, m);
    if gap < 0 {
        lemma_fundamental_div_mod_converse(gap, m, -1, gap + m);
    } else {
        lemma_fundamental_div_mod_converse(gap, m, 0, gap);
    }
}

pub broadcast proof fn lemma_mod_mul_equivalent(x: int, y: int, z: int, m: int)
    requires m > 0, is_mod_equivalent(x, y, m),
    ensures is_mod_equivalent(x * z, y * z, m),
{
    lemma_mod_equivalence(x * z, y * z, m);
}

pub broadcast group group_div_basics {
    lemma_div_basics_1,
    lemma_div_basics_2,
    lemma_div_basics_3,
    lemma_div_basics_4,
    lemma_div_basics_5,
}

pub broadcast group group_mod_basics {
    lemma_mod_self_0,
    lemma_mod_twice,
}

pub broadcast group group_mod_properties {
    group_mod_basics,
    lemma_mod_division_less_than_divisor,
}

pub broadcast group group_fundamental_div_mod_converse {
    lemma_fundamental_div_mod_converse_mod,
    lemma_fundamental_div_mod_converse_div,
}

} // verus!
