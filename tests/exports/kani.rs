// Stands in for Kani: it runs each harness on seeded inputs, most of them small or at an end of their type.

mod kani {
    use std::sync::atomic::{AtomicU64, Ordering};

    static STATE: AtomicU64 = AtomicU64::new(1);

    fn next() -> u64 {
        let state = STATE.load(Ordering::Relaxed).wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        STATE.store(state, Ordering::Relaxed);
        state >> 33
    }

    pub trait Any {
        fn any() -> Self;
    }

    impl Any for bool {
        fn any() -> bool {
            next() % 2 == 0
        }
    }

    macro_rules! integers {
        ($($ty:ty)*) => {$(
            impl Any for $ty {
                fn any() -> $ty {
                    match next() % 8 {
                        0 => <$ty>::MAX - (next() % 3) as $ty,
                        1 => <$ty>::MIN + (next() % 3) as $ty,
                        2 => next() as $ty,
                        _ => (next() % 5) as $ty,
                    }
                }
            }
        )*};
    }
    integers!(u8 u16 u32 u64 usize i8 i16 i32 i64);

    pub fn any<T: Any>() -> T {
        T::any()
    }

    pub struct Excluded;

    pub fn assume(holds: bool) {
        if !holds {
            std::panic::resume_unwind(Box::new(Excluded));
        }
    }
}

fn try_harness(name: &str, harness: fn()) {
    std::panic::set_hook(Box::new(|_| {}));
    let runs: Vec<_> = (0..1000).map(|_| std::panic::catch_unwind(harness)).collect();
    let fails = runs.iter().any(|run| run.as_ref().is_err_and(|panic| !panic.is::<kani::Excluded>()));
    let passes = runs.iter().any(Result::is_ok);
    println!("{name} {}", if fails { "fails" } else if passes { "passes" } else { "never-runs" });
}
