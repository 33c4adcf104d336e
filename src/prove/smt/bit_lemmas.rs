//! What the integer encoding knows of the bit operators: true facts, enough for ranges and common identities.
//! Anything finer is left to the bit-vector encoding.

/// The magnitudes at which the machine types end.
const TYPE_BITS: [u32; 8] = [7, 8, 15, 16, 31, 32, 63, 64];

fn each_type(lemma: impl Fn(u128) -> String) -> String {
    TYPE_BITS.map(|bits| lemma(1 << bits)).join("\n  ")
}

pub fn bitwise() -> String {
    let and_ranges = each_type(|end| format!("(=> (and (<= (- {end}) x) (<= (- {end}) y)) (<= (- {end}) r))"));
    let or_ranges = each_type(|end| format!("(=> (and (< x {end}) (< y {end})) (< r {end}))"));
    let xor_ranges = each_type(|end| {
        format!("(=> (and (<= (- {end}) x {last}) (<= (- {end}) y {last})) (<= (- {end}) r {last}))", last = end - 1)
    });
    format!(
        "(declare-fun bit.and (Int Int) Int)
(declare-fun bit.or (Int Int) Int)
(declare-fun bit.xor (Int Int) Int)
(assert (forall ((x Int) (y Int)) (! (let ((r (bit.and x y))) (and (= r (bit.and y x))
  (=> (<= 0 x) (<= 0 r x))
  (=> (and (< x 0) (< y 0)) (and (<= r x) (< (+ x y) r)))
  (=> (or (= x y) (= y (- 1))) (= r x))
  {and_ranges})) :pattern ((bit.and x y)))))
(assert (forall ((x Int) (y Int)) (! (let ((r (bit.or x y))) (and (= r (bit.or y x))
  (= r (- (+ x y) (bit.and x y)))
  (=> (< x 0) (< r 0))
  {or_ranges})) :pattern ((bit.or x y)))))
(assert (forall ((x Int) (y Int)) (! (let ((r (bit.xor x y))) (and (= r (bit.xor y x))
  (= r (- (+ x y) (* 2 (bit.and x y))))
  (= (< r 0) (xor (< x 0) (< y 0)))
  (= (= r 0) (= x y))
  {xor_ranges})) :pattern ((bit.xor x y)))))
(assert (forall ((x Int) (y Int)) (! (= (bit.xor (bit.xor x y) y) x) :pattern ((bit.xor (bit.xor x y) y)))))"
    )
}

pub fn shifts() -> String {
    let case = |count: u32| {
        let power = 1u128 << count;
        format!("(=> (<= n {count}) (<= p {power})) (=> (<= {count} n) (<= {power} p))")
    };
    let cases = (0..=64).map(case).collect::<Vec<_>>().join("\n  ");
    let largest = 1u128 << 64;
    format!(
        "(declare-fun bit.power (Int) Int)
(declare-fun bit.shl (Int Int) Int)
(declare-fun bit.shr (Int Int) Int)
(assert (forall ((n Int)) (! (let ((p (bit.power n))) (and (<= 1 p {largest})
  {cases})) :pattern ((bit.power n)))))
(assert (forall ((x Int) (n Int)) (! (let ((r (bit.shl x n))) (and (= r (* x (bit.power n)))
  (ite (<= 0 x) (<= x r) (<= r x)))) :pattern ((bit.shl x n)))))
(assert (forall ((x Int) (n Int)) (! (let ((r (bit.shr x n))) (and (= r (div x (bit.power n)))
  (ite (<= 0 x) (<= 0 r x) (<= x r (- 1)))
  (=> (and (<= 0 x) (<= 1 n)) (<= (* 2 r) x)))) :pattern ((bit.shr x n)))))"
    )
}
