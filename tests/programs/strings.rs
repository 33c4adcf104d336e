// A Rust file's strings are characters.

use vstd::prelude::*;

verus! {

fn greeting(name: &str) -> (text: String)
    ensures
        text@ == "hi "@ + name@,
{
    let mut text = String::from_str("hi ");
    text.append(name);
    text
}

fn a_literal_is_its_characters() {
    assert("é"@ == seq!['é']);
}

fn len_counts_bytes(text: &str) -> (length: usize)
    ensures
        length == text@.len(), //~ refuted postcondition
{
    text.len()
}

fn there_may_be_no_first(text: &str) -> char {
    text.get_char(0) //~ refuted precondition
}

fn answer(word: &str) -> (is_yes: bool)
    ensures
        is_yes ==> word@.len() == 3,
{
    match word {
        "yes" | "oui" => true,
        _ => false,
    }
}

}
