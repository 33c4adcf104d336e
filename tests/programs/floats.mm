type Pos = f64 where v > 0;

const HALF: f64 = 1.0 / 2.0;

atom rounds() -> bool
  ensures: 0.1 + 0.2 != 0.3 && 1e308 * 10.0 == f64::INFINITY && 0.0 == -0.0;
  body: true;

atom sum_is_positive(a: Pos, b: Pos) -> Pos
  body: a + b;

atom product_underflows(a: Pos, b: Pos) -> f64
  ensures: result > 0.0; //! refuted postcondition
  body: a * b;

atom nan_is_not_itself(x: f64) -> f64
  ensures: result == x; //! refuted postcondition
  body: x;

atom nan_is_in_no_order(x: f64) -> f64
  ensures: result >= 0.0; //! refuted postcondition
  body: if x < 0.0 { -x } else { x };

atom infinities_cancel_to_nan(x: Pos) -> f64
  ensures: result == 0.0; //! refuted postcondition
  body: x - x;

atom adding_one_may_do_nothing(x: f64) -> f64
  requires: x.is_finite();
  ensures: result > x; //! refuted postcondition
  body: x + 1;

atom zeros_are_equal_but_not_alike(a: f64, b: f64) -> f64
  requires: a == b;
  ensures: result == 1.0 / b; //! refuted postcondition
  body: 1.0 / a;

atom only_the_solver_finds_it(x: f64) -> f64
  ensures: result != 12345.75; //! refuted postcondition
  body: x + 1000.125;

struct Point { x: f64 where v.is_finite(), y: f64 where v.is_finite() }

atom length(p: Point) -> f64
  ensures: result >= 0.0;
  body: (p.x ** 2 + p.y * p.y).sqrt();

atom scales_down(x: f64) -> f64
  requires: 0.0 <= x <= 100.0;
  ensures: 0.0 <= result <= x;
  body: x * HALF;

atom percent(part: i64) -> f64
  requires: 0 <= part <= 100;
  ensures: 0.0 <= result <= 1.0;
  body: part / 100.0;

atom large_integers_round(n: i64) -> i64
  ensures: result == n; //! refuted postcondition
  body: n as f64 as i64;

atom casts_clamp(x: f64) -> u8
  ensures: x >= 300.0 => result == 255;
  ensures: x.is_nan() || x <= 0.0 => result == 0;
  body: x as u8;

atom largest(xs: [Pos]) -> f64
  ensures: forall(i, 0, len(xs), xs[i] <= result);
  body: {
    let best = 0;
    for k in 0..len(xs) invariant: best >= 0.0 && forall(i, 0, k, xs[i] <= best) { best = xs[k].max(best); };
    best
  };

// On a type parameter, `==` says that two values are the same, which a NaN is with itself.
atom same<T>(a: T) -> T
  ensures: result == a;
  body: a;

atom generic_equality_is_not_ieee(x: f64) -> bool
  ensures: result; //! refuted postcondition
  body: same(x) == x;

atom root(x: f64) requires: x >= 0.0; ensures: result >= 0.0; body: sqrt(x);
