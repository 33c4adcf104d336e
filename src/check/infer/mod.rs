//! What the source leaves unsaid: the impl that meets a bound.

pub mod evidence;
