// `vstd::arithmetic::{power, power2, logarithm}`.

verus! {

#[verifier::opaque]
pub open spec fn pow(b: int, e: nat) -> int
    decreases e,
{ if e > 0 { b * pow(b, (e - 1) as nat) } else { 1 } }

pub open spec fn pow2(e: nat) -> nat { pow(2, e) as nat }

#[verifier::opaque]
pub open spec fn is_pow2(n: int) -> bool
    decreases n,
{ n == 1 || n > 1 && n % 2 == 0 && is_pow2(n / 2) }

pub open spec fn is_pow2_exists(n: int) -> bool { exists|i: nat| pow(2, i) == n }

/// Rounded down.
#[verifier::opaque]
pub open spec fn log(base: int, pow: int) -> int
    decreases pow,
{ if base <= pow && 0 <= pow / base < pow { log(base, pow / base) + 1 } else { 0 } }

pub broadcast proof fn lemma_pow0(b: int)
    ensures pow(b, 0) == 1,
{
    reveal(pow);
}

pub broadcast proof fn lemma_pow1(b: int)
    ensures pow(b, 1) == b,
{
    reveal(pow);
}

pub broadcast proof fn lemma_square_is_pow2(x: int)
    ensures pow(x, 2) == x * x,
{
    lemma_pow1(x);
    lemma_pow_step(x, 2);
}

pub proof fn lemma_pow_step(b: int, e: nat)
    requires e > 0,
    ensures pow(b, e) == b * pow(b, (e - 1) as nat),
{
    reveal(pow);
}

pub broadcast proof fn lemma0_pow(e: nat)
    requires e > 0,
    ensures pow(0, e) == 0,
{
    lemma_pow_step(0, e);
}

pub broadcast proof fn lemma1_pow(e: nat)
    ensures pow(1, e) == 1,
    decreases e,
{
    reveal(pow);
    if e > 0 { lemma1_pow((e - 1) as nat); }
}

pub broadcast proof fn lemma_pow_positive(b: int, e: nat)
    requires b > 0,
    ensures 0 < pow(b, e),
    decreases e,
{
    lemma_pow0(b);
    if e > 0 {
        lemma_pow_step(b, e);
        lemma_pow_positive(b, (e - 1) as nat);
    }
}

pub broadcast proof fn lemma_pow_adds(b: int, e1: nat, e2: nat)
    ensures pow(b, e1 + e2) == pow(b, e1) * pow(b, e2),
    decreases e1,
{
    lemma_pow0(b);
    if e1 > 0 {
        let less = (e1 - 1) as nat;
        lemma_pow_step(b, e1);
        lemma_pow_step(b, e1 + e2);
        lemma_pow_adds(b, less, e2);
        lemma_mul_is_associative(b, pow(b, less), pow(b, e2));
    }
}

pub broadcast proof fn lemma_pow_sub_add_cancel(b: int, e1: nat, e2: nat)
    requires e1 >= e2,
    ensures pow(b, (e1 - e2) as nat) * pow(b, e2) == pow(b, e1),
{
    lemma_pow_adds(b, (e1 - e2) as nat, e2);
}

pub broadcast proof fn lemma_pow_subtracts(b: int, e1: nat, e2: nat)
    requires b > 0, e1 <= e2,
    ensures pow(b, e1) > 0, pow(b, (e2 - e1) as nat) == pow(b, e2) / pow(b, e1) > 0,
{
    lemma_pow_positive(b, e1);
    lemma_pow_positive(b, (e2 - e1) as nat);
    lemma_pow_sub_add_cancel(b, e2, e1);
    lemma_div_by_multiple(pow(b, (e2 - e1) as nat), pow(b, e1));
}

pub broadcast proof fn lemma_pow_multiplies(a: int, b: nat, c: nat)
    ensures 0 <= b * c, pow(pow(a, b), c) == pow(a, b * c),
    decreases c,
{
    lemma_pow0(a);
    lemma_pow0(pow(a, b));
    if c > 0 {
        let less = (c - 1) as nat;
        lemma_pow_step(pow(a, b), c);
        lemma_pow_multiplies(a, b, less);
        lemma_pow_adds(a, b, b * less);
        assert(b + b * less == b * c) by (nonlinear_arith) requires less == c - 1;
    }
}

pub broadcast proof fn lemma_pow_distributes(a: int, b: int, e: nat)
    ensures pow(a * b, e) == pow(a, e) * pow(b, e),
    decreases e,
{
    if e == 0 {
        lemma_pow0(a);
        lemma_pow0(b);
        lemma_pow0(a * b);
    } else {
        let less = (e - 1) as nat;
        lemma_pow_step(a, e);
        lemma_pow_step(b, e);
        lemma_pow_step(a * b, e);
        lemma_pow_distributes(a, b, less);
        assert((a * b) * (pow(a, less) * pow(b, less)) == (a * pow(a, less)) * (b * pow(b, less))) by (nonlinear_arith);
    }
}

pub broadcast proof fn lemma_pow_increases(b: nat, e1: nat, e2: nat)
    requires b > 0, e1 <= e2,
    ensures pow(b as int, e1) <= pow(b as int, e2),
{
    lemma_pow_subtracts(b as int, e1, e2);
    lemma_pow_sub_add_cancel(b as int, e2, e1);
    lemma_mul_increases(pow(b as int, (e2 - e1) as nat), pow(b as int, e1));
}

pub broadcast proof fn lemma_pow_strictly_increases(b: nat, e1: nat, e2: nat)
    requires 1 < b, e1 < e2,
    ensures pow(b as int, e1) < pow(b as int, e2),
{
    lemma_pow_positive(b as int, e1);
    lemma_pow_step(b as int, e1 + 1);
    lemma_mul_strictly_increases(b as int, pow(b as int, e1));
    lemma_pow_increases(b, e1 + 1, e2);
}

pub broadcast proof fn lemma_pow_strictly_increases_converse(b: nat, e1: nat, e2: nat)
    requires b > 0, pow(b as int, e1) < pow(b as int, e2),
    ensures e1 < e2,
{
    if e2 <= e1 { lemma_pow_increases(b, e2, e1); }
}

pub broadcast proof fn lemma_pow_increases_converse(b: nat, e1: nat, e2: nat)
    requires 1 < b, pow(b as int, e1) <= pow(b as int, e2),
    ensures e1 <= e2,
{
    if e2 < e1 { lemma_pow_strictly_increases(b, e2, e1); }
}

pub broadcast proof fn lemma_pull_out_pows(b: nat, x: nat, y: nat, z: nat)
    requires b > 0,
    ensures 0 <= x * y, 0 <= y * z, pow(pow(b as int, x * y), z) == pow(pow(b as int, x), y * z),
{
    lemma_pow_multiplies(b as int, x, y);
    lemma_pow_multiplies(pow(b as int, x), y, z);
}

pub proof fn lemma_pow_division_inequality(x: nat, b: nat, e1: nat, e2: nat)
    requires b > 0, e2 <= e1, x < pow(b as int, e1),
    ensures pow(b as int, e2) > 0, x as int / pow(b as int, e2) < pow(b as int, (e1 - e2) as nat),
{
    lemma_pow_positive(b as int, e2);
    lemma_pow_sub_add_cancel(b as int, e1, e2);
    lemma_multiply_divide_lt(x as int, pow(b as int, e2), pow(b as int, (e1 - e2) as nat));
}

pub broadcast proof fn lemma_pow_mod(b: nat, e: nat)
    requires b > 0, e > 0,
    ensures pow(b as int, e) % b as int == 0,
{
    lemma_pow_step(b as int, e);
    lemma_mod_multiples_basic(pow(b as int, (e - 1) as nat), b as int);
}

pub broadcast proof fn lemma_pow_mod_noop(b: int, e: nat, m: int)
    requires m > 0,
    ensures pow(b % m, e) % m == pow(b, e) % m,
    decreases e,
{
    if e == 0 {
        lemma_pow0(b);
        lemma_pow0(b % m);
    } else {
        let less = (e - 1) as nat;
        lemma_pow_step(b, e);
        lemma_pow_step(b % m, e);
        lemma_pow_mod_noop(b, less, m);
        lemma_mul_mod_noop_right(b % m, pow(b % m, less), m);
        lemma_mul_mod_noop(b, pow(b, less), m);
    }
}

pub broadcast group group_pow_properties {
    lemma_pow0,
    lemma_pow1,
    lemma_pow_adds,
    lemma_pow_sub_add_cancel,
    lemma_pow_distributes,
    group_mul_basics,
    lemma_mul_is_commutative,
    lemma_mul_increases,
    lemma_mul_strictly_increases,
}

pub broadcast proof fn lemma_pow2(e: nat)
    ensures pow2(e) == pow(2, e),
{
    lemma_pow_positive(2, e);
}

pub broadcast proof fn lemma_pow2_pos(e: nat)
    ensures pow2(e) > 0,
{
    lemma_pow_positive(2, e);
}

pub broadcast proof fn lemma_pow2_unfold(e: nat)
    requires e > 0,
    ensures pow2(e) == 2 * pow2((e - 1) as nat),
{
    lemma_pow_step(2, e);
    lemma_pow_positive(2, (e - 1) as nat);
}

pub broadcast proof fn lemma_pow2_adds(e1: nat, e2: nat)
    ensures pow2(e1 + e2) == pow2(e1) * pow2(e2),
{
    lemma_pow2(e1);
    lemma_pow2(e2);
    lemma_pow2(e1 + e2);
    lemma_pow_adds(2, e1, e2);
}

pub broadcast proof fn lemma_pow2_subtracts(e1: nat, e2: nat)
    requires e1 <= e2,
    ensures pow2((e2 - e1) as nat) == pow2(e2) / pow2(e1) > 0,
{
    lemma_pow2(e2);
    lemma_pow_subtracts(2, e1, e2);
}

pub broadcast proof fn lemma_pow2_strictly_increases(e1: nat, e2: nat)
    requires e1 < e2,
    ensures pow2(e1) < pow2(e2),
{
    lemma_pow_positive(2, e1);
    lemma_pow_strictly_increases(2, e1, e2);
}

pub proof fn lemma2_to64()
    ensures
        pow2(0) == 0x1, pow2(1) == 0x2, pow2(2) == 0x4, pow2(3) == 0x8, pow2(4) == 0x10, pow2(5) == 0x20,
        pow2(6) == 0x40, pow2(7) == 0x80, pow2(8) == 0x100, pow2(9) == 0x200, pow2(10) == 0x400,
        pow2(11) == 0x800, pow2(12) == 0x1000, pow2(13) == 0x2000, pow2(14) == 0x4000, pow2(15) == 0x8000,
        pow2(16) == 0x10000, pow2(17) == 0x20000, pow2(18) == 0x40000, pow2(19) == 0x80000, pow2(20) == 0x100000,
        pow2(21) == 0x200000, pow2(22) == 0x400000, pow2(23) == 0x800000, pow2(24) == 0x1000000,
        pow2(25) == 0x2000000, pow2(26) == 0x4000000, pow2(27) == 0x8000000, pow2(28) == 0x10000000,
        pow2(29) == 0x20000000, pow2(30) == 0x40000000, pow2(31) == 0x80000000, pow2(32) == 0x100000000,
        pow2(64) == 0x10000000000000000,
{
    reveal(pow);
}

pub proof fn lemma2_to64_rest()
    ensures
        pow2(33) == 0x200000000, pow2(34) == 0x400000000, pow2(35) == 0x800000000, pow2(36) == 0x1000000000,
        pow2(37) == 0x2000000000, pow2(38) == 0x4000000000, pow2(39) == 0x8000000000, pow2(40) == 0x10000000000,
        pow2(41) == 0x20000000000, pow2(42) == 0x40000000000, pow2(43) == 0x80000000000,
        pow2(44) == 0x100000000000, pow2(45) == 0x200000000000, pow2(46) == 0x400000000000,
        pow2(47) == 0x800000000000, pow2(48) == 0x1000000000000, pow2(49) == 0x2000000000000,
        pow2(50) == 0x4000000000000, pow2(51) == 0x8000000000000, pow2(52) == 0x10000000000000,
        pow2(53) == 0x20000000000000, pow2(54) == 0x40000000000000, pow2(55) == 0x80000000000000,
        pow2(56) == 0x100000000000000, pow2(57) == 0x200000000000000, pow2(58) == 0x400000000000000,
        pow2(59) == 0x800000000000000, pow2(60) == 0x1000000000000000, pow2(61) == 0x2000000000000000,
        pow2(62) == 0x4000000000000000, pow2(63) == 0x8000000000000000, pow2(64) == 0x10000000000000000,
{
    reveal(pow);
}

pub broadcast proof fn is_pow2_equiv(n: int)
    ensures is_pow2(n) <==> is_pow2_exists(n),
{
    if is_pow2(n) { lemma_exponent_of_two(n); }
    assert forall|i: nat| pow(2, i) == n implies is_pow2(n) by { lemma_halves_to_one(i); }
}

proof fn lemma_exponent_of_two(n: int) -> (e: nat)
    requires is_pow2(n),
    ensures pow(2, e) == n,
    decreases n,
{
    reveal(is_pow2);
    lemma_pow0(2);
    if n == 1 { return 0; }
    let less = lemma_exponent_of_two(n / 2);
    lemma_pow_step(2, less + 1);
    less + 1
}

pub proof fn lemma_halves_to_one(e: nat)
    ensures is_pow2(pow(2, e)),
    decreases e,
{
    reveal(is_pow2);
    lemma_pow0(2);
    if e > 0 {
        lemma_pow_step(2, e);
        lemma_pow_positive(2, e);
        lemma_halves_to_one((e - 1) as nat);
    }
}

pub proof fn lemma_log0(base: int, pow: int)
    requires base > 1, 0 <= pow < base,
    ensures log(base, pow) == 0,
{
    reveal(log);
}

pub broadcast proof fn lemma_log_s(base: int, pow: int)
    requires base > 1, pow >= base,
    ensures pow / base >= 0, log(base, pow) == 1 + log(base, pow / base),
{
    reveal(log);
    lemma_div_pos_is_pos(pow, base);
    lemma_div_decreases(pow, base);
}

pub proof fn lemma_log_nonnegative(base: int, pow: int)
    requires base > 1, 0 <= pow,
    ensures log(base, pow) >= 0,
    decreases pow,
{
    if pow < base {
        lemma_log0(base, pow);
    } else {
        lemma_log_s(base, pow);
        lemma_div_decreases(pow, base);
        lemma_log_nonnegative(base, pow / base);
    }
}

pub proof fn lemma_log_is_ordered(base: int, pow1: int, pow2: int)
    requires base > 1, 0 <= pow1 <= pow2,
    ensures log(base, pow1) <= log(base, pow2),
    decreases pow1,
{
    if pow1 < base {
        lemma_log0(base, pow1);
        lemma_log_nonnegative(base, pow2);
    } else {
        lemma_log_s(base, pow1);
        lemma_log_s(base, pow2);
        lemma_div_decreases(pow1, base);
        lemma_div_is_ordered(pow1, pow2, base);
        lemma_log_is_ordered(base, pow1 / base, pow2 / base);
    }
}

pub proof fn lemma_log_pow(base: int, n: nat)
    requires base > 1,
    ensures log(base, pow(base, n)) == n,
    decreases n,
{
    if n == 0 {
        lemma_pow0(base);
        lemma_log0(base, 1);
    } else {
        let less = (n - 1) as nat;
        lemma_pow_step(base, n);
        lemma_pow_positive(base, less);
        lemma_mul_increases(pow(base, less), base);
        lemma_div_multiples_vanish(pow(base, less), base);
        lemma_log_s(base, pow(base, n));
        lemma_log_pow(base, less);
    }
}

} // verus!
