//! Reads an entry's argument: a literal of the language, of a known type.

use super::{DataType, Int, Shape, Type, Value, View, stack};

/// The error says what was expected.
pub type Read<T> = Result<T, String>;

macro_rules! bounds {
    ($($ty:ident)*) => { &[$((stringify!($ty), $ty::MIN as i128, $ty::MAX as u128),)*] };
}

const BOUNDS: &[(&str, i128, u128)] = bounds!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize char);

pub struct Reader<'t> {
    text: &'t [u8],
    pub at: usize,
}

impl<'t> Reader<'t> {
    pub fn new(text: &'t [u8]) -> Reader<'t> {
        Reader { text, at: if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 } }
    }

    /// The next byte that is not white space, or zero at the end.
    #[inline]
    fn peek(&mut self) -> u8 {
        while self.text.get(self.at).is_some_and(u8::is_ascii_whitespace) {
            self.at += 1;
        }
        self.text.get(self.at).copied().unwrap_or(0)
    }

    #[inline]
    fn eat(&mut self, token: &str) -> bool {
        self.peek();
        let is_next = self.text[self.at..].starts_with(token.as_bytes());
        self.at += if is_next { token.len() } else { 0 };
        is_next
    }

    fn expect(&mut self, token: &str) -> Read<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected `{token}`")) }
    }

    pub fn end(&mut self) -> Read<()> {
        self.peek();
        if self.at == self.text.len() { Ok(()) } else { Err("expected nothing more".into()) }
    }

    fn word(&mut self) -> &'t str {
        self.peek();
        let rest = &self.text[self.at..];
        let length =
            rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 128..)).count();
        self.at += length;
        std::str::from_utf8(&rest[..length]).unwrap_or("")
    }

    /// Plain decimals, of which a long argument is made, take the short way.
    #[inline]
    pub fn integer(&mut self, min: i128, max: u128) -> Read<Int> {
        let is_negative = self.eat("-");
        let (start, mut plain) = (self.at, 0u64);
        while let Some(digit @ b'0'..=b'9') = self.text.get(self.at) {
            plain = plain.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            self.at += 1;
        }
        let goes_on = self.text.get(self.at).is_some_and(|next| next.is_ascii_alphabetic() || *next == b'_');
        let magnitude =
            if goes_on || !(1..20).contains(&(self.at - start)) { self.spelled(start) } else { Some(Int::of(plain)) };
        match magnitude.map(|magnitude| if is_negative { -magnitude } else { magnitude }) {
            Some(value) if value.is_within(min, max) => Ok(value),
            _ => Err(self.not_an_integer(start, min, max)),
        }
    }

    #[cold]
    fn not_an_integer(&mut self, start: usize, min: i128, max: u128) -> String {
        self.at = start;
        format!("expected an integer from {min} to {max}")
    }

    fn spelled(&mut self, start: usize) -> Option<Int> {
        self.at = start;
        if self.eat("'") || self.eat("b'") {
            let code = self.character()?.map_or_else(u32::from, u32::from);
            return self.eat("'").then_some(Int::of(code));
        }
        let word = self.word();
        let named = BOUNDS.iter().find(|(name, ..)| word.ends_with(name));
        if let Some((_, min, max)) = named.filter(|(name, ..)| *name == word) {
            return if self.eat("::MIN") { Some(Int::of(*min)) } else { self.eat("::MAX").then_some(Int::of(*max)) };
        }
        let digits = word[..word.len() - named.map_or(0, |(name, ..)| name.len())].replace('_', "");
        let prefixed = |(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix));
        let (digits, radix) = [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)].into_iter().find_map(prefixed)?;
        u128::from_str_radix(digits, radix).ok().map(Int::of)
    }

    fn float(&mut self) -> Read<super::Float> {
        self.peek();
        let rest = &self.text[self.at..];
        let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.:+-".contains(byte)).count();
        let value = std::str::from_utf8(&rest[..length]).ok().and_then(super::Float::parse);
        value.inspect(|_| self.at += length).ok_or_else(|| "expected a float, such as `1.5` or `f64::NAN`".into())
    }

    /// A character, or the byte of an escape or of text that is not UTF-8.
    fn character(&mut self) -> Option<Result<char, u8>> {
        let (first, rest) = self.text[self.at..].split_first()?;
        let hex = |digits: &[u8]| u32::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok();
        let (found, length) = match (first, rest) {
            (b'\\', [b'n', ..]) => (Ok('\n'), 2),
            (b'\\', [b't', ..]) => (Ok('\t'), 2),
            (b'\\', [b'r', ..]) => (Ok('\r'), 2),
            (b'\\', [b'0', ..]) => (Ok('\0'), 2),
            (b'\\', [same @ (b'\\' | b'"' | b'\''), ..]) => (Err(*same), 2),
            (b'\\', [b'x', high, low, ..]) => (Err(hex(&[*high, *low])? as u8), 4),
            (b'\\', [b'u', b'{', rest @ ..]) => {
                let digits = &rest[..rest.iter().position(|byte| *byte == b'}')?];
                (Ok(char::from_u32(hex(digits)?)?), digits.len() + 4)
            }
            (b'\\', _) => return None,
            (b'\r', [b'\n', ..]) => (Ok('\n'), 2),
            (0..128, _) => (Err(*first), 1),
            _ => {
                let bytes = self.text[self.at..].get(..first.leading_ones() as usize);
                let whole = bytes.and_then(|bytes| std::str::from_utf8(bytes).ok()?.chars().next());
                (whole.ok_or(*first), whole.map_or(1, char::len_utf8))
            }
        };
        self.at += length;
        Some(found)
    }

    pub fn string(&mut self) -> Read<Vec<u8>> {
        self.eat("&");
        self.expect("\"")?;
        let mut bytes = Vec::new();
        while self.text.get(self.at).is_some_and(|next| *next != b'"') {
            match self.character().ok_or(r#"expected one of the escapes \n \t \r \0 \\ \" \' \xNN and \u{N}"#)? {
                Ok(character) => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
                Err(byte) => bytes.push(byte),
            }
        }
        self.expect("\"").map(|()| bytes)
    }

    /// Items with commas between them, up to and with `close`.
    #[inline]
    fn list(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Read<()>) -> Read<()> {
        while !self.eat(close) {
            item(self)?;
            if !self.eat(",") {
                return self.expect(close).map_err(|_| format!("expected `,` or `{close}`"));
            }
        }
        Ok(())
    }

    pub fn sequence<T>(&mut self, element: impl Fn(&mut Self) -> Read<T>, copy: impl Fn(&T) -> T) -> Read<Vec<T>> {
        let mut all = Vec::new();
        if self.eat("Vec::new()") {
            return Ok(all);
        }
        let _ = self.eat("&mut") || self.eat("&");
        self.expect("[")?;
        self.list("]", |reader| {
            let next = element(reader)?;
            if all.is_empty() && reader.eat(";") {
                all.resize_with(reader.integer(0, u32::MAX.into())?.low_bits() as usize, || copy(&next));
                return if reader.peek() == b']' { Ok(()) } else { reader.expect("]") };
            }
            all.push(next);
            Ok(())
        })?;
        Ok(all)
    }

    pub fn value(&mut self, ty: &Type) -> Read<Value<'static>> {
        self.eat("&");
        if self.eat("Box::new(") {
            return stack::deeper(|| self.value(ty)).and_then(|value| self.expect(")").map(|()| value));
        }
        Ok(match ty {
            Type::Bool if self.eat("true") => Value::Bool(true),
            Type::Bool if self.eat("false") => Value::Bool(false),
            Type::Bool => return Err("expected `true` or `false`".into()),
            Type::Int(min, max) => Value::Int(self.integer(*min, *max)?),
            Type::Char => {
                let code = self.integer(0, char::MAX as u128).ok().filter(|code| Int::of(code.letter()) == *code);
                Value::Int(code.ok_or("expected a character, such as `'a'`")?)
            }
            Type::Exact | Type::Natural => Value::Int(self.integer(i128::MIN, u128::MAX)?),
            Type::Array(element, length) => match self.sequence(|reader| reader.value(element), Value::clone)? {
                elements if elements.len() == *length => Value::sequence(elements),
                _ => return Err(format!("expected {length} elements")),
            },
            Type::Float => Value::Float(self.float()?),
            Type::Str => self.string()?.view().detach(),
            Type::Seq(element) => Value::sequence(self.sequence(|reader| reader.value(element), Value::clone)?),
            Type::Map(..) if self.eat("Map::new()") => Value::map(Vec::new()),
            Type::Map(key, item) => {
                self.expect("Map::from(")?;
                let pairs = self.sequence(|reader| reader.tuple(&[key, item]), Vec::clone)?;
                self.expect(")")?;
                Value::map(pairs.iter().map(|pair| (pair[0].clone(), pair[1].clone())).collect())
            }
            Type::Tuple(parts) => Value::data(0, self.tuple(parts)?),
            Type::Data(data) => match data.set_member() {
                Some(member) => {
                    self.expect("set!")?;
                    let members = stack::deeper(|| self.sequence(|reader| reader.value(member), Value::clone))?;
                    let entries = members.into_iter().map(|member| (member, Value::data(0, Vec::new())));
                    Value::data(0, vec![Value::map(entries.collect())])
                }
                None => stack::deeper(|| self.variant(data))?,
            },
        })
    }

    fn tuple(&mut self, types: &[&Type]) -> Read<Vec<Value<'static>>> {
        self.expect("(")?;
        let mut parts = Vec::new();
        for ty in types {
            if !parts.is_empty() {
                self.expect(",")?;
            }
            parts.push(self.value(ty)?);
        }
        self.eat(",");
        self.expect(")").map(|()| parts)
    }

    fn variant(&mut self, data: &DataType) -> Read<Value<'static>> {
        if data.sealed {
            return Err(format!("`{}` is sealed, so it cannot come from text", data.name));
        }
        let (start, mut name) = (self.at, self.word());
        while self.eat("::") {
            name = self.word();
        }
        let Some(position) = data.variants.iter().position(|variant| variant.name == name) else {
            self.at = start;
            let names: Vec<&str> = data.variants.iter().map(|variant| variant.name).collect();
            return Err(format!("expected `{}`", names.join("` or `")));
        };
        let fields = data.variants[position].fields;
        let values = match data.variants[position].shape {
            Shape::Unit => Vec::new(),
            Shape::Tuple => self.tuple(&fields.iter().map(|field| field.ty).collect::<Vec<_>>())?,
            Shape::Record => {
                let mut values = vec![None; fields.len()];
                self.expect("{")?;
                self.list("}", |reader| {
                    let field = reader.word();
                    let at = fields.iter().position(|each| each.name == field).filter(|at| values[*at].is_none());
                    let at = at.ok_or_else(|| format!("expected another field of `{name}`"))?;
                    reader.expect(":")?;
                    values[at] = Some(reader.value(fields[at].ty)?);
                    Ok(())
                })?;
                if let Some(missing) = values.iter().position(Option::is_none) {
                    return Err(format!("expected the field `{}`", fields[missing].name));
                }
                values.into_iter().flatten().collect()
            }
        };
        Ok(Value::data(position as u32, values))
    }
}
