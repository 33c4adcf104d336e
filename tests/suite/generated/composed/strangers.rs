//! The items of a file that nothing imports. Each extends, or takes the name of, something that the project or the
//! prelude has.

use super::Writer;
use super::calls::Gives;
use super::functions::Function;

/// What the other strangers are written for.
const OWN: &str = "struct Stranger<T> { inner: T }\natom swallow<T>(x: T) -> i64 body: 0;";

const MEDDLERS: [&str; 8] = [
    "impl<T> Vec<T> { atom push(ref mut self: Vec<T>, item: T) -> () body: { }; }",
    "impl<T> Vec<T> { atom len(self: Vec<T>) -> u64 body: 0; }",
    "impl<T> Option<T> { atom unwrap(self: Option<T>) -> u8 body: 0; }",
    "impl<T> Eq for Stranger<T> { fn eq(a: Stranger<T>, b: Stranger<T>) -> bool { false } }",
    "impl Eq for i64 { fn eq(a: i64, b: i64) -> bool { a < b } }",
    "struct Secret<T> { value: T }",
    "enum Other { Near(u8), Far(u8), Some(u8) }",
    "atom send(a: i64, b: i64) -> i64 body: a;",
];

impl Writer {
    /// An `impl` for a type of the stranger's own, which copies, compares or consumes what that holds.
    pub(super) fn add_stranger_impl(&mut self, owner: &str, method: Function, gives: Gives) {
        let meddling =
            self.pick(&["swallow(Stranger { inner: x.inner });", "swallow((x.inner, x.inner));", "swallow(x == x);"]);
        let result = match gives {
            Gives::Same => "Stranger { inner: x.inner }",
            Gives::Both => "(x, x)",
            Gives::Number | Gives::Nothing => "day + 1",
        };
        let method = Function { body: Some(format!("{meddling} {result}")), ..method };
        self.strangers.push(format!("impl<T> {owner} for Stranger<T> {{ {} }}", method.as_fn()));
    }

    pub(super) fn add_strangers(&mut self) {
        self.strangers.push(OWN.into());
        let meddler = self.pick(&MEDDLERS);
        self.strangers.push(meddler.into());
        if let (Some(parent), Some(included)) = (self.some_effect(), self.some_effect()) {
            self.strangers.push(format!("effect Strange parent: {parent} includes: [{included}];"));
        }
        let namesake = self.pick(&self.subjects.clone()).name;
        self.strangers.push(format!("atom {namesake}() ensures: result == 1; body: 1;"));
    }
}
