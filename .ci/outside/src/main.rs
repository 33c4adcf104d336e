//! `outside pearlite` parses every contract of the Creusot file on standard input, which a plain compiler skips.
//! `outside tokens` counts the tokens of standard input, by the larger of two public vocabularies.

use pearlite_syn::{Term, TermBlock};
use syn::visit::Visit;

struct Contracts(usize);

impl Visit<'_> for Contracts {
    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        if ["requires", "ensures", "invariant", "variant"].iter().any(|name| list.path.is_ident(name)) {
            list.parse_args::<Term>().unwrap_or_else(|error| panic!("{error} in {}", list.tokens));
            self.0 += 1;
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if ["pearlite", "proof_assert", "snapshot"].iter().any(|name| call.path.is_ident(name)) {
            call.parse_body_with(TermBlock::parse_within).unwrap_or_else(|error| panic!("{error} in {}", call.tokens));
            self.0 += 1;
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = std::io::read_to_string(std::io::stdin())?;
    let count = match std::env::args().nth(1).as_deref() {
        Some("pearlite") => {
            let mut contracts = Contracts(0);
            contracts.visit_file(&syn::parse_file(&text)?);
            contracts.0
        }
        Some("tokens") => {
            let [older, newer] = [tiktoken_rs::cl100k_base()?, tiktoken_rs::o200k_base()?];
            older.encode_ordinary(&text).len().max(newer.encode_ordinary(&text).len())
        }
        _ => return Err("usage: outside pearlite|tokens".into()),
    };
    println!("{count}");
    Ok(())
}
