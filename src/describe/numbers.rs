//! The numbers of a JSON document as they were written, since `serde_json` rounds any that has a point or an exponent.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

/// By the address of the number's node.
pub struct Numerals<'a>(FxHashMap<*const Json, &'a str>);

impl<'a> Numerals<'a> {
    /// `json` is what `text` parses to. No key is repeated, so its numbers are in the order of the text.
    pub fn of(text: &'a str, json: &'a Json) -> Numerals<'a> {
        let (mut numerals, mut found, mut pending) = (numerals(text), FxHashMap::default(), vec![json]);
        while let Some(node) = pending.pop() {
            match node {
                Json::Number(number) => {
                    found.extend(numerals.next().filter(|_| number.is_f64()).map(|text| (&raw const *node, text)))
                }
                Json::Array(parts) => pending.extend(parts.iter().rev()),
                Json::Object(members) => pending.extend(members.values().rev()),
                Json::Null | Json::Bool(_) | Json::String(_) => {}
            }
        }
        Numerals(found)
    }

    pub fn written(&self, node: &Json) -> String {
        self.0.get(&&raw const *node).map_or_else(|| node.to_string(), |text| (*text).into())
    }

    /// None unless it is exactly an integer, as `2.0` and `1e3` are.
    pub fn integer(&self, node: &Json) -> Option<i128> {
        let Some(text) = self.0.get(&&raw const *node) else { return node.as_number()?.as_i128() };
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        let significant = digits.trim_end_matches('0');
        if matches!(significant, "" | "-") {
            return Some(0);
        }
        let zeros = (digits.len() - significant.len()) as i64 - fraction.len() as i64;
        let scale = u32::try_from(exponent.parse::<i64>().ok()?.checked_add(zeros)?).ok()?;
        significant.parse::<i128>().ok()?.checked_mul(10_i128.checked_pow(scale)?)
    }
}

fn numerals(text: &str) -> impl Iterator<Item = &str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let mut bytes = text.bytes().enumerate();
    std::iter::from_fn(move || {
        let (start, _) = bytes.find(|(_, byte)| {
            is_quoted ^= *byte == b'"' && !is_escaped;
            is_escaped = *byte == b'\\' && !is_escaped;
            !is_quoted && matches!(byte, b'-' | b'0'..=b'9')
        })?;
        let end = bytes.find(|(_, byte)| !matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-'));
        Some(&text[start..end.map_or(text.len(), |(at, _)| at)])
    })
}
