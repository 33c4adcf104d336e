// The same language in Mumei's spelling.

atom distance(a: i64, b: i64) -> i64
    requires: 0 <= a && 0 <= b;
    ensures: result >= 0 && (a + result == b || b + result == a);
    body: if a < b { b - a } else { a - b };

atom whole_root(n: i64) -> i64
    requires: 0 <= n <= 1_000_000_000_000;
    ensures: result >= 0 && result * result <= n && n < (result + 1) * (result + 1);
    body: {
        let root = 0;
        while (root + 1) * (root + 1) <= n
            invariant: 0 <= root <= 1_000_000 && root * root <= n
            decreases: n - root
        { root = root + 1; };
        root
    };
