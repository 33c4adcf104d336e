//! A stack that grows: a recursion that is about to run out goes on in another segment of memory.

use std::cell::Cell;

thread_local! {
    /// Until a thread is on a segment, nothing is known of its room.
    static FLOOR: Cell<usize> = const { Cell::new(usize::MAX) };
}

#[inline(always)]
pub fn is_low() -> bool {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr() < FLOOR.get()
}

/// Runs one level of a recursion whose depth the data decides.
#[inline]
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    if is_low() { grow(level) } else { level() }
}

#[cold]
#[inline(never)]
pub fn grow<T>(work: impl FnOnce() -> T) -> T {
    let (mut work, mut result) = (Some(work), None);
    segments::run(&mut || result = work.take().map(|work| work()));
    result.expect("the work was done")
}

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod segments {
    use std::cell::{Cell, RefCell};
    use std::ffi::{c_int, c_void};
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

    use super::super::stop;
    use super::FLOOR;

    /// Only the pages that are touched take memory.
    const SIZE: usize = 256 << 20;
    /// For the recursions that never ask: Rust's own copying, comparing and dropping of a long list.
    const RESERVE: usize = SIZE / 2;
    const GUARD: usize = 1 << 16;
    const MOST: usize = 16;

    const READ_AND_WRITE: c_int = 3;
    const PRIVATE_ANONYMOUS_UNRESERVED: c_int = 0x2 | 0x20 | 0x4000;

    unsafe extern "C" {
        fn mmap(at: *mut c_void, size: usize, access: c_int, flags: c_int, file: c_int, offset: i64) -> *mut c_void;
        fn mprotect(at: *mut c_void, size: usize, access: c_int) -> c_int;
        fn munmap(at: *mut c_void, size: usize) -> c_int;
    }

    struct Segment(*mut c_void);

    impl Segment {
        fn new() -> Segment {
            // SAFETY: this asks for fresh memory, and bars the lowest pages of it.
            unsafe {
                let base = mmap(std::ptr::null_mut(), SIZE, READ_AND_WRITE, PRIVATE_ANONYMOUS_UNRESERVED, -1, 0);
                if base.addr() == usize::MAX || mprotect(base, GUARD, 0) != 0 {
                    stop("stopped: there is no memory left for the stack");
                }
                Segment(base)
            }
        }
    }

    impl Drop for Segment {
        fn drop(&mut self) {
            // SAFETY: nothing is running on a segment that is dropped.
            unsafe { munmap(self.0, SIZE) };
        }
    }

    thread_local! {
        static SPARE: RefCell<Vec<Segment>> = const { RefCell::new(Vec::new()) };
        static IN_USE: Cell<usize> = const { Cell::new(0) };
    }

    pub fn run(work: &mut dyn FnMut()) {
        if IN_USE.get() == MOST {
            stop("stopped: calls are nested too deeply");
        }
        let segment = SPARE.with_borrow_mut(Vec::pop).unwrap_or_else(Segment::new);
        let floor = FLOOR.replace(segment.0.addr() + RESERVE);
        IN_USE.set(IN_USE.get() + 1);
        // A panic cannot unwind from one segment to another, so it is carried over.
        let mut outcome = Ok(());
        let mut contained = || outcome = catch_unwind(AssertUnwindSafe(&mut *work));
        // SAFETY: the segment is mapped, aligned and unused, and `contained` does not unwind.
        unsafe { switch(segment.0.addr() + SIZE, &mut contained) };
        IN_USE.set(IN_USE.get() - 1);
        FLOOR.set(floor);
        SPARE.with_borrow_mut(|spare| spare.push(segment));
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
    }

    /// The old stack pointer waits in a register that the callee must keep.
    unsafe fn switch(top: usize, mut work: &mut dyn FnMut()) {
        extern "C" fn enter(work: &mut &mut dyn FnMut()) {
            work();
        }
        let enter = enter as extern "C" fn(_);
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::asm!(
                "mov r12, rsp", "mov rsp, rsi", "call rdx", "mov rsp, r12",
                in("rdi") &raw mut work, in("rsi") top, in("rdx") enter, out("r12") _, clobber_abi("C"),
            );
        }
        #[cfg(target_arch = "aarch64")]
        unsafe {
            std::arch::asm!(
                "mov x20, sp", "mov sp, x1", "blr x2", "mov sp, x20",
                in("x0") &raw mut work, in("x1") top, in("x2") enter, out("x20") _, clobber_abi("C"),
            );
        }
    }
}

/// Elsewhere a library has only its thread's own stack.
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod segments {
    pub fn run(work: &mut dyn FnMut()) {
        super::FLOOR.set(0);
        work();
    }
}
