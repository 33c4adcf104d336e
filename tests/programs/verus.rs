// Where a Verus program means something else than a Thermite one.

use vstd::prelude::*;

verus! {

proof fn division_is_euclidean(x: int) {
    assert(-7int / 2 == -4 && -7int % 2 == 1 && 7int / -2 == -3);
    assert(x % 2 == 1 ==> x > 0); //~ refuted assertion
}

fn code_divides_towards_zero(x: i32) -> (half: i32)
    ensures
        x >= 0 ==> half == x as int / 2,
        half == x as int / 2, //~ refuted postcondition
{
    x / 2
}

proof fn a_quotient_by_zero_is_some_number(x: int, zero: int)
    requires zero == 0,
{
    assert(x / zero == x / zero);
    assert(x / zero == 0); //~ open assertion
}

proof fn an_element_out_of_range_is_some_value(s: Seq<u8>) {
    assert(s[-1] == s[0 - 1]);
    assert(s[-1] == 0); //~ open assertion
}

proof fn a_negative_nat_is_some_nat(x: int)
    requires x < 0,
{
    assert(x as nat >= 0);
    assert(x as nat == 0); //~ open assertion
}

spec fn wrapped(x: int) -> u8 { x as u8 }

proof fn a_cast_stays_in_its_range(x: int) {
    assert(0 <= wrapped(x) < 256);
    assert(wrapped(x) == x); //~ fails assertion
}

proof fn a_part_out_of_range_has_no_known_length(s: Seq<int>) {
    assert(s.subrange(2, 1).len() >= 0);
    assert(s.subrange(2, 1).len() == -1); //~ open assertion
}

proof fn a_guard_gives_a_range(s: Seq<int>)
    requires s.len() == 3, forall|i: int| 0 < i && i < s.len() ==> s[i] > 0,
{
    assert(s[1] > 0 && s[2] > 0);
    assert(s[0] > 0); //~ refuted assertion
}

proof fn guards_give_ranges_through_other_variables(s: Seq<int>)
    requires
        forall|i: int, j: int, k: int| 0 <= i < j < k < s.len() ==> s[i] <= s[j] && s[i] < s[k],
        forall|i: int| 0 <= i && i + 1 < s.len() ==> s[i] <= s[i + 1],
        s.len() == 3,
{
    assert(s[0] < s[2] && s[1] <= s[2]);
    assert(s[1] < s[2]); //~ refuted assertion
}

fn a_number_is_an_i32() {
    let mut count = 2_147_483_647;
    count += 1; //~ refuted overflow
}

fn both_dialects(x: &mut u8, y: &mut u8)
    requires *old(x) < 9, *old(y) < 9,
    ensures
        *x == *old(x) + 1,
        *final(y) == *old(y) + 1,
        *final(y) == *old(y), //~ refuted postcondition
{
    *x += 1;
    *y += 1;
}

fn an_invariant_holds_at_a_break() {
    let mut i: u8 = 0;
    loop
        invariant i < 5, //~ refuted assertion
        decreases 9 - i,
    {
        i += 1;
        if i == 5 { break; }
    }
}

#[verifier::loop_isolation(false)]
fn but_not_in_a_loop_that_is_not_isolated() {
    let mut i: u8 = 0;
    loop
        invariant i < 5,
        decreases 9 - i,
    {
        i += 1;
        if i == 5 { break; }
    }
    assert(i < 5); //~ refuted assertion
}

fn memory_is_no_goal(n: usize) {
    let zeros = vec![0u8; n];
    assert(zeros.len() == n);
    assert(n > 0); //~ refuted assertion
}

proof fn a_choice_stays_in_its_type() {
    let chosen = choose|x: u8| x > 300;
    assert(chosen > 300); //~ fails assertion
}

fn elements_without_a_size_can_be_many<T>(some: &Vec<T>, bytes: &Vec<u8>) {
    let fits = bytes.len() + 1;
    let may_not = some.len() + 1; //~ open overflow
}

spec fn equal(a: int, b: int) -> bool { a != b }

proof fn a_name_of_the_file_hides_a_built_in_one(x: int) {
    assert(equal(x, x)); //~ refuted assertion
}

fn a_function_may_give_two_results<F: FnMut(u8) -> u8>(mut f: F) {
    let is_same = f(1) == f(1);
    assert(is_same); //~ fails assertion
}

proof fn not_every_sequence_is_a_vec(s: Seq<u8>) {
    assert(forall|v: Vec<u8>| v.len() <= usize::MAX);
    assert(exists|v: Vec<u8>| v@ == s); //~ open assertion
}

fn an_endless_range_overflows_between_steps() {
    let found = (0u8..).nth(300); //~ refuted overflow
}

proof fn generic_functions_are_not_equal_by_their_values<T>(f: spec_fn(T) -> int, g: spec_fn(T) -> int)
    requires forall|x: T| #[trigger] f(x) == g(x),
{
    assert(f == g); //~ open assertion
}

fn a_copy_within_reads_before_it_writes(v: &mut Vec<u8>)
    requires old(v).len() == 3,
{
    let ghost mut first: u8;
    proof { first = v[0]; }
    v.copy_within(..=1, 1);
    let last = *v.index(2);
    assert(v[1] == first);
    assert(last == first); //~ fails assertion
}

#[derive(Clone, Copy)]
enum Code { Low, High = 255, Past }

fn an_enum_is_cast_to_its_discriminant(code: Code) {
    let byte = code as u8;
    assert(Code::Past as int == 256 && (byte == 0 || byte == 255));
    assert(byte == code as int); //~ refuted assertion
}

spec const LIMIT: int = twice(4);
spec fn twice(x: int) -> int { 2 * x }
exec const SMALL: u8 ensures SMALL < 10 { 7 }

fn a_computed_constant_is_known_by_its_contract() {
    let small = SMALL;
    assert(LIMIT == 8 && small < 10);
    assert(small == 7); //~ open assertion
}

spec fn spec_is_even(x: u8) -> bool { x % 2 == 0 }

#[verifier::when_used_as_spec(spec_is_even)]
fn is_even(x: u8) -> bool { true }

fn only_a_spec_means_the_twin() {
    assert(!is_even(1));
    let ran = is_even(1);
    assert(!ran); //~ refuted assertion
}

#[verifier::external_body]
struct Handle;

proof fn an_external_type_has_no_known_size(a: Handle, b: Handle) {
    assert(exists|c: Handle| c == a);
    assert(a == b); //~ open assertion
}

proof fn an_external_type_may_have_one_value(a: Handle) {
    assert(exists|c: Handle| c != a); //~ open assertion
}

proof fn built_in_arithmetic_keeps_its_type(x: u8, n: nat) {
    assert(x < 255 ==> add(x, 1) == x + 1);
    assert(decreases_to!(n + 1, x => n, x + 1));
    assert(add(x, 1) == x + 1); //~ fails assertion
}

spec fn endless(n: int) -> int
    decreases n,
{
    endless(n) + 1 //~ fails termination
}

proof fn shorter(n: nat) decreases n {
    longer(n, 3);
}

proof fn longer(n: nat, k: nat) decreases n, k {
    if n > 0 { shorter((n - 1) as nat); }
    if k == 7 { shorter(n); } //~ fails termination
}

proof fn admitted() ensures false {
    admit(); //~ open assertion
}

} // verus!
