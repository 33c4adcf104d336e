//! The numbers of a JSON document as they were written, since `serde_json` rounds any that has a point or an exponent.

use dashu_int::IBig;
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
    pub fn integer(&self, node: &Json) -> Option<IBig> {
        let Some(text) = self.0.get(&&raw const *node) else { return node.as_number()?.as_i128().map(IBig::from) };
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        let significant = digits.trim_end_matches('0');
        if matches!(significant, "" | "-") {
            return Some(IBig::ZERO);
        }
        let zeros = (digits.len() - significant.len()) as i64 - fraction.len() as i64;
        let scale = usize::try_from(exponent.parse::<i64>().ok()?.checked_add(zeros)?).ok()?;
        whole_number(significant).filter(|_| scale <= MAX_DIGITS).map(|digits| digits * IBig::from(10).pow(scale))
    }
}

/// No integer type has more.
const MAX_DIGITS: usize = 40;

/// Of decimal digits, with or without a minus sign.
pub fn whole_number(text: &str) -> Option<IBig> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_plain =
        digits.bytes().all(|digit| digit.is_ascii_digit()) && digits.trim_start_matches('0').len() <= MAX_DIGITS;
    is_plain.then(|| text.parse().ok())?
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
