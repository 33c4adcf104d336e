//! Programs of any size, whose functions all differ so that none is served from another's cache entry.

#[derive(Clone, Copy)]
pub struct Edit {
    pub function: usize,
    pub is_right: bool,
}

/// In turn a branch, a caller of it, a counting loop and a search through a slice.
pub fn project(functions: usize, edit: Option<Edit>) -> String {
    let function = |n: usize| {
        let change = match edit.filter(|edit| edit.function == n) {
            Some(edit) => {
                if edit.is_right {
                    " + 0"
                } else {
                    " + 1"
                }
            }
            None => "",
        };
        let (limit, previous) = (n + 10, n.saturating_sub(1));
        let (signature, requires, ensures, body) = match n % 4 {
            0 => (
                "(x: u64) -> u64",
                "true".into(),
                format!("result == (if x < {limit} {{ x }} else {{ {limit} }})"),
                format!("  if x < {limit} {{ x }} else {{ {limit}{change} }}"),
            ),
            1 => (
                "(x: u64, y: u64) -> u64",
                format!("x < {previous} + 10 && y < 1000"),
                "result == x + y".into(),
                format!("  f{previous}(x) + y{change}"),
            ),
            2 => (
                "(n: u64) -> u64",
                "n <= 1000".into(),
                format!("result == n * {limit}"),
                format!(
                    "  let mut total: u64 = 0;\n  for i in 0..n\n    inv total == i * {limit}\n  {{\n    total += {limit};\n  }}\n  total{change}"
                ),
            ),
            _ => (
                "(xs: &[u64]) -> u64",
                "true".into(),
                format!(
                    "result <= xs.len() && forall_below(xs, result, |x| x != {limit})\n  ens result == xs.len() || xs[result] == {limit}"
                ),
                format!(
                    "  for i in 0..xs.len()\n    inv forall_below(xs, i, |x| x != {limit})\n  {{\n    if xs[i] == {limit} {{ return i; }}\n  }}\n  xs.len(){change}"
                ),
            ),
        };
        format!("fn f{n}{signature}\n  req {requires}\n  ens {ensures}\n  fx  pure\n{{\n{body}\n}}\n\n")
    };
    (0..functions).map(function).collect()
}

/// One function with this many `if`s in a row, and so two to that power paths.
pub fn branches(count: usize) -> String {
    let tests: String = (0..count).map(|k| format!("  if xs[{k}] > {k} {{ above += 1; }}\n")).collect();
    format!(
        "fn above(xs: &[u32]) -> u32\n  req xs.len() == {count}\n  ens result <= {count}\n  ens xs[0] > 0 ==> result > 0\n  fx  pure\n\
         {{\n  let mut above: u32 = 0;\n{tests}  above\n}}\n"
    )
}
