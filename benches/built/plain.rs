//! `workloads.th` and the examples' algorithms, as one would write them in Rust. The benchmark compiles it alone.

fn scramble(n: u64) -> u32 {
    (n as u32).wrapping_mul(2_654_435_761)
}

fn sum(xs: &[u32]) -> u64 {
    xs.iter().map(|x| u64::from(*x)).sum()
}

fn search(xs: &[u32], wanted: u32) -> Option<usize> {
    let (mut lo, mut hi) = (0, xs.len());
    while lo < hi {
        let middle = lo + (hi - lo) / 2;
        if xs[middle] < wanted { lo = middle + 1 } else { hi = middle }
    }
    (xs.get(lo) == Some(&wanted)).then_some(lo)
}

fn sort(xs: &mut [i64]) {
    for i in 0..xs.len() {
        let mut least = i;
        for later in i + 1..xs.len() {
            if xs[later] < xs[least] {
                least = later;
            }
        }
        xs.swap(i, least);
    }
}

fn split(text: &[u8], separator: u8) -> Vec<Vec<u8>> {
    text.split(|byte| *byte == separator).map(<[u8]>::to_vec).collect()
}

fn parse(text: &[u8]) -> Vec<Vec<Vec<u8>>> {
    split(text, b'\n').iter().map(|line| split(line, b',')).collect()
}

/// Rust's own `split` lends its pieces, where the language's gives a `Vec` of copies.
fn parse_borrowing(text: &[u8]) -> Vec<Vec<Vec<u8>>> {
    text.split(|byte| *byte == b'\n').map(|line| split(line, b',')).collect()
}

fn repeat(rounds: u64, round: impl FnMut(u64) -> u64) -> u64 {
    (0..rounds).map(round).fold(0, |seen, each| seen ^ each)
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let [size, rounds] = [2, 3].map(|at| arguments[at].parse::<u64>().unwrap());
    let seen = match arguments[1].as_str() {
        "Sum" => {
            let mut xs = vec![0; size as usize];
            repeat(rounds, |round| {
                xs[(round % size) as usize] = scramble(round);
                sum(&xs)
            })
        }
        "Search" => {
            let xs: Vec<u32> = (0..size as u32).map(|i| 2 * i).collect();
            repeat(rounds, |round| search(&xs, scramble(round) % (2 * size as u32)).map_or(round, |at| at as u64))
        }
        "Sort" => {
            let mut xs = vec![0; size as usize];
            repeat(rounds, |round| {
                xs.iter_mut().zip(0..).for_each(|(x, i)| *x = scramble(round ^ i).into());
                sort(&mut xs);
                xs[size as usize / 2] as u64
            })
        }
        workload @ ("Csv" | "CsvBorrowing") => {
            let parse = if workload == "Csv" { parse } else { parse_borrowing };
            let lines: String = (0..size).map(|i| format!("\nitem,{},a few words about it", scramble(i))).collect();
            let text = format!("name,count,note{lines}");
            repeat(rounds, |round| {
                let records = parse(text.as_bytes());
                records[round as usize % records.len()].len() as u64
            })
        }
        "PushVec" => repeat(rounds, |round| {
            let mut xs = Vec::new();
            (0..size).for_each(|i| xs.push(i ^ round));
            xs[(round % size) as usize]
        }),
        "PushString" => repeat(rounds, |round| {
            let mut text = Vec::new();
            (0..size).for_each(|i| text.push((i ^ round) as u8));
            text[(round % size) as usize].into()
        }),
        other => panic!("there is no workload `{other}`"),
    };
    println!("{seen}");
}
