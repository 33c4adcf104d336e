//! What the pool and a worker say to each other over their socket: length-prefixed postcard messages.
//! The pool sends a `Job`; the worker sends `VERSION` as a receipt, then an `Outcome`.

use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::prove::Answer;

pub const VERSION: u32 = 1;

const LARGEST_MESSAGE: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Theory {
    Integers,
    /// Integers, with a product or a quotient of unknowns as only some function of them.
    Linear,
    /// Integers, and floats with their exact operations.
    Floats,
    BitVectors,
    /// Horn clauses over this many relations.
    Horn(usize),
    /// Integers, with quantifiers instantiated from candidate models as well as by their triggers.
    Witnesses,
}

/// One encoding of one query.
#[derive(Debug, Serialize, Deserialize)]
pub struct Problem {
    pub theory: Theory,
    /// Declarations and assertions. The query is proved if they are unsatisfiable.
    pub script: String,
    /// Continues `script` with `(assert (= t t))` for each observed term. It is read only after the answer is known.
    pub observations: String,
    /// Of each observed term.
    pub observed: Vec<ShapeId>,
    pub shapes: Vec<Shape>,
}

pub type ShapeId = usize;

/// How to read a value of some sort from a model. A function has no name if the script never mentions it.
#[derive(Debug, Serialize, Deserialize)]
pub enum Shape {
    Bool,
    Int,
    Float,
    Opaque,
    Seq { element: ShapeId, len: Option<String>, at: Option<String> },
    Map { key: ShapeId, value: ShapeId, has: Option<String>, get: Option<String> },
    Data(Vec<Vec<ShapeId>>),
}

/// A problem and its `rlimit`.
pub type Job<P = Problem> = (P, u32);

/// An answer and the `rlimit` units that it took.
pub type Outcome = (Answer, u64);

pub fn send(stream: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = postcard::to_stdvec(message).map_err(io::Error::other)?;
    stream.write_all(&[&(body.len() as u64).to_le_bytes()[..], &body].concat())
}

pub fn receive<T: DeserializeOwned>(stream: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    stream.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    if length > LARGEST_MESSAGE {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut body = vec![0; length as usize];
    stream.read_exact(&mut body)?;
    postcard::from_bytes(&body).map_err(|_| io::ErrorKind::InvalidData.into())
}
