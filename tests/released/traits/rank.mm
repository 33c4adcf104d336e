trait Merge {
    fn merge(a: Self, b: Self) -> Self;
    law commutes: merge(a, b) == merge(b, a);
}

struct Rank { level: u8 }

impl Merge for Rank {
    fn merge(a: Rank, b: Rank) -> Rank { if a.level > b.level { a } else { b } }
}

impl Ord for Rank {
    fn leq(a: Rank, b: Rank) -> bool { a.level <= b.level }
}

atom swapped<T: Merge>(a: T, b: T) -> T ensures: result == merge(a, b); body: merge(b, a);

atom lower(a: Rank, b: Rank) -> Rank ensures: result <= a && result <= b; body: if a <= b { a } else { b };

atom same<T>(a: T) -> T ensures: result == a; body: a;

atom at(f: atom_ref(i64) -> i64) contract(f): ensures: result > 1; ensures: result > 0; body: f(3);
