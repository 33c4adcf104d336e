//! Functions that pass bytes along through traits, modules, closures and kinds of data that the other programs lack.
//! Each claims what its result is, and most are wrong. A run can try every input.

use fastrand::Rng;

use super::Learned;

const DECLARATIONS: &str = "\
struct Pair(u8, u8);
struct Noted { value: u8, ghost was: u8 }

trait Convert<T> { spec fn converted(&self) -> T; fn convert(&self) -> T ens result == self.converted(); }
impl Convert<u8> for Pair { spec fn converted(&self) -> u8 { self.0 } fn convert(&self) -> u8 { self.0 } }
impl Convert<u16> for Pair { spec fn converted(&self) -> u16 { self.1 } fn convert(&self) -> u16 { self.1 as u16 } }
fn through<A, B>(a: A) -> B where A: Convert<B> req true ens result == a.converted() fx pure { a.convert() }

trait Source {
  type Item;
  const STEP: u8;
  spec fn peeked(&self) -> Self::Item;
  fn peek(&self) -> Self::Item ens result == self.peeked();
}
impl Source for Pair {
  type Item = u8;
  const STEP: u8 = 3;
  spec fn peeked(&self) -> u8 { self.1 }
  fn peek(&self) -> u8 { self.1 }
}
impl Source for bool {
  type Item = bool;
  const STEP: u8 = 7;
  spec fn peeked(&self) -> bool { *self }
  fn peek(&self) -> bool { *self }
}
fn first<S: Source>(source: &S) -> S::Item req true ens result == source.peeked() fx pure { source.peek() }
fn step<S: Source>(source: &S) -> u8 req true ens result == S::STEP fx pure { S::STEP }

fn apply<F: Fn(u8) -> u8>(f: F, x: u8) -> u8 req true ens result == f(x) fx pure { f(x) }

mod left { pub fn pick(a: u8, b: u8) -> u8 req true ens result == a fx pure { a } }
mod right { pub fn pick(a: u8, b: u8) -> u8 req true ens result == b fx pure { b } }
use left::pick as former;
use right::pick;
";

/// Each is a `u8`. `$a` and `$b` stand for earlier ones.
const FORMS: [&str; 18] = [
    "through(Pair($a, $b))",
    "{ let wide: u16 = through(Pair($a, $b)); wide as u8 }",
    "<Pair as Convert<u16>>::convert(&Pair($a, $b)) as u8",
    "first(&Pair($a, $b))",
    "if first(&($a == 201)) { $b } else { $a }",
    "step(&Pair($a, $b))",
    "step(&($a < $b))",
    "apply(|y| if y == 201 { $b } else { y }, $a)",
    "pick($a, $b)",
    "former($a, $b)",
    "left::pick($a, $b)",
    "{ let mut row: [u8; 3] = [$a; 3]; row[1] = $b; row[($a % 3) as usize] }",
    "{ let mut row: [u8; 2] = [$a, $b]; row.swap(0, 1); row[0] }",
    "{ let Pair(one, _) = Pair($a, $b); one }",
    "{ let letter = $a as char; if letter == 'q' { $b } else { letter as u8 } }",
    "{ let mut noted = Noted { value: $a, was: $a }; noted.value = $b; assert noted.was == noted.value; noted.value }",
    "{ calc { (<=) $a; (==) { } $a; { } $b; } $b }",
    "{ let mut held = $a; let taken = mem::take(&mut held); if $b == 3 { held } else { taken } }",
];

const FIRST_VALUES: [&str; 3] = ["three", "seven", "x"];

/// Any five seeds in a row use every form.
pub fn relays(seed: u64) -> Learned {
    let mut random = Rng::with_seed(seed);
    let (mut text, mut inputs) = (DECLARATIONS.to_string(), Vec::new());
    for number in 0..4 {
        let (name, mut values) = (format!("f{number}"), FIRST_VALUES.map(String::from).to_vec());
        let mut body = "let three: u8 = 3; let seven: u8 = 7;\n".to_string();
        let mut forms = vec![FORMS[(seed as usize * 4 + number) % FORMS.len()]];
        forms.extend((0..random.usize(..3)).map(|_| FORMS[random.usize(..FORMS.len())]));
        for form in forms {
            // The newest value is always passed on, so that no form is idle.
            let mut operands = [&values[values.len() - 1], &values[random.usize(..values.len())]];
            random.shuffle(&mut operands);
            let (value, made) =
                (format!("v{}", values.len()), form.replace("$a", operands[0]).replace("$b", operands[1]));
            body += &format!("let {value}: u8 = {made};\n");
            values.push(value);
        }
        let (claim, result) = (["x", "x", "3", "7"][random.usize(..4)], &values[values.len() - 1]);
        text += &format!("fn {name}(x: u8) -> u8 req true ens result == {claim} fx alloc {{\n{body}{result}\n}}\n");
        inputs.push((name, Vec::new()));
    }
    Learned { text, inputs }
}
