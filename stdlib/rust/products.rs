// `vstd::arithmetic::mul`.

verus! {

pub proof fn lemma_mul_basics(x: int)
    ensures 0 * x == 0, x * 0 == 0, x * 1 == x, 1 * x == x,
{}

pub broadcast proof fn lemma_mul_basics_1(x: int)
    ensures 0 * x == 0,
{}

pub broadcast proof fn lemma_mul_basics_2(x: int)
    ensures x * 0 == 0,
{}

pub broadcast proof fn lemma_mul_basics_3(x: int)
    ensures x * 1 == x,
{}

pub broadcast proof fn lemma_mul_basics_4(x: int)
    ensures 1 * x == x,
{}

pub broadcast proof fn lemma_mul_by_zero_is_zero(x: int)
    ensures x * 0 == 0, 0 * x == 0,
{}

pub broadcast proof fn lemma_mul_nonzero(x: int, y: int)
    ensures x * y != 0 <==> x != 0 && y != 0,
{}

pub broadcast proof fn lemma_mul_is_associative(x: int, y: int, z: int)
    ensures x * (y * z) == (x * y) * z,
{}

pub broadcast proof fn lemma_mul_is_commutative(x: int, y: int)
    ensures x * y == y * x,
{}

pub broadcast proof fn lemma_mul_is_distributive_add(x: int, y: int, z: int)
    ensures x * (y + z) == x * y + x * z,
{}

pub broadcast proof fn lemma_mul_is_distributive_add_other_way(x: int, y: int, z: int)
    ensures (y + z) * x == y * x + z * x,
{}

pub broadcast proof fn lemma_mul_is_distributive_sub(x: int, y: int, z: int)
    ensures x * (y - z) == x * y - x * z,
{}

pub broadcast proof fn lemma_mul_is_distributive_sub_other_way(x: int, y: int, z: int)
    ensures (y - z) * x == y * x - z * x,
{}

pub broadcast proof fn lemma_mul_unary_negation(x: int, y: int)
    ensures (-x) * y == -(x * y), -(x * y) == x * (-y),
{}

pub broadcast proof fn lemma_mul_cancels_negatives(x: int, y: int)
    ensures x * y == (-x) * (-y),
{}

pub broadcast proof fn lemma_mul_nonnegative(x: int, y: int)
    requires 0 <= x, 0 <= y,
    ensures 0 <= x * y,
{}

pub broadcast proof fn lemma_mul_strictly_positive(x: int, y: int)
    ensures 0 < x && 0 < y ==> 0 < x * y,
{}

pub broadcast proof fn lemma_mul_increases(x: int, y: int)
    requires 0 < x, 0 < y,
    ensures y <= x * y,
{}

pub broadcast proof fn lemma_mul_strictly_increases(x: int, y: int)
    requires 1 < x, 0 < y,
    ensures y < x * y,
{}

pub broadcast proof fn lemma_mul_ordering(x: int, y: int)
    requires x != 0, y != 0, 0 <= x * y,
    ensures x * y >= x, x * y >= y,
{}

pub broadcast proof fn lemma_mul_inequality(x: int, y: int, z: int)
    requires x <= y, z >= 0,
    ensures x * z <= y * z,
{}

pub broadcast proof fn lemma_mul_strict_inequality(x: int, y: int, z: int)
    requires x < y, z > 0,
    ensures x * z < y * z,
{}

pub broadcast proof fn lemma_mul_left_inequality(x: int, y: int, z: int)
    requires 0 < x,
    ensures y <= z ==> x * y <= x * z, y < z ==> x * y < x * z,
{}

pub broadcast proof fn lemma_mul_upper_bound(x: int, xbound: int, y: int, ybound: int)
    requires x <= xbound, y <= ybound, 0 <= x, 0 <= y,
    ensures x * y <= xbound * ybound,
{}

pub broadcast proof fn lemma_mul_strict_upper_bound(x: int, xbound: int, y: int, ybound: int)
    requires x < xbound, y < ybound, 0 < x, 0 < y,
    ensures x * y <= (xbound - 1) * (ybound - 1),
{}

pub broadcast proof fn lemma_mul_equality_converse(m: int, x: int, y: int)
    requires m != 0, m * x == m * y,
    ensures x == y,
{}

pub broadcast proof fn lemma_mul_inequality_converse(x: int, y: int, z: int)
    requires x * z <= y * z, z > 0,
    ensures x <= y,
{}

pub broadcast proof fn lemma_mul_strict_inequality_converse(x: int, y: int, z: int)
    requires x * z < y * z, z >= 0,
    ensures x < y,
{}

pub broadcast group group_mul_basics {
    lemma_mul_basics_1,
    lemma_mul_basics_2,
    lemma_mul_basics_3,
    lemma_mul_basics_4,
}

pub broadcast group group_mul_is_distributive {
    lemma_mul_is_distributive_add,
    lemma_mul_is_distributive_add_other_way,
    lemma_mul_is_distributive_sub,
    lemma_mul_is_distributive_sub_other_way,
}

pub broadcast group group_mul_is_commutative_and_distributive {
    lemma_mul_is_commutative,
    group_mul_is_distributive,
}

pub broadcast group group_mul_properties {
    group_mul_basics,
    group_mul_is_commutative_and_distributive,
    lemma_mul_is_associative,
    lemma_mul_nonzero,
    lemma_mul_nonnegative,
    lemma_mul_increases,
    lemma_mul_strictly_increases,
    lemma_mul_ordering,
    lemma_mul_inequality,
    lemma_mul_strict_inequality,
}

} // verus!
