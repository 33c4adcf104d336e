// `vstd::math`.

verus! {

pub open spec fn min(x: int, y: int) -> int { if y < x { y } else { x } }

pub open spec fn max(x: int, y: int) -> int { if y > x { y } else { x } }

pub open spec fn max3(x: int, y: int, z: int) -> int { max(max(x, y), z) }

pub open spec fn clip(x: int) -> nat { max(x, 0) as nat }

pub open spec fn abs(x: int) -> nat { max(x, -x) as nat }

pub open spec fn div(x: int, y: int) -> int { x / y }

} // verus!
