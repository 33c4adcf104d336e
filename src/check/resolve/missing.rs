//! The names of Rust's that forge lacks, each with what to write instead. No program is waiting to define one of them.

use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::ast::Ident;

/// None for a name that the program may well mean as its own.
pub fn missing(name: Ident, is_rust: bool) -> Option<Diagnostic> {
    let instead = match name.name.as_str() {
        "Rc" | "Arc" | "Cow" => "hold the value itself: a copy behaves as a value of its own",
        "RefCell" | "UnsafeCell" | "OnceCell" => "pass the value as `&mut`, or keep an index into a `Vec` that owns it",
        "Mutex" | "RwLock" | "AtomicBool" | "AtomicU32" | "AtomicU64" | "AtomicUsize" => {
            "declare a `resource`, or send the value on a channel"
        }
        "f32" => "write `f64`",
        "PhantomData" => "leave the field out",
        "LinkedList" => "use a `VecDeque`, or an enum that is recursive through `Box`",
        "PathBuf" | "OsString" => "use a `String`",
        "NonZeroU8" | "NonZeroU32" | "NonZeroU64" | "NonZeroUsize" => {
            "write a refinement type, as in `u64 where v != 0`"
        }
        _ => return None,
    };
    let error = match is_rust {
        true => Diagnostic::unsupported(name.span, format!("`{}`", name.name)),
        false => Diagnostic::error(Code::Name, name.span, format!("forge does not support `{}`", name.name)),
    };
    Some(error.with_help(instead))
}
