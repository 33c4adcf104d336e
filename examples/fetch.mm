// Asks several servers at once how many of something they have in stock, and gives the most.
// Each URL answers with JSON such as {"stock": 3}:
//   forge run examples/fetch.mm --entry most_stock '["http://127.0.0.1:8000/a", "http://127.0.0.1:8000/b"]'
import "std/http" as http;
import "std/json" as json;

async atom stock(url: Str) -> Option<i64>
    effects: [Http];
    ensures: match result { Some(count) => count >= 0, None => true };
    body: {
        let text = match http.get(url) {
            Ok(response) if http.status(response) == 200 => http.body(response),
            _ => return None,
        };
        let count = match json.parse(text) { Ok(document) => json.get_int(document, "stock"), Err(_) => None };
        match count { Some(count) if count >= 0 => Some(count), _ => None }
    };

/// The most that a server has, and how many servers gave no usable answer.
atom most_stock(urls: [Str]) -> (i64, i64)
    effects: [Http];
    ensures: result.0 >= 0 && 0 <= result.1 <= len(urls);
    decreases: len(urls);
    body: {
        if len(urls) == 0 { return (0, 0) };
        let (first, (most, silent)) = task_group:all {
            task { stock(urls[0]) };
            task { most_stock(urls[1..]) }
        };
        match first {
            Some(count) => (if count > most { count } else { most }, silent),
            None => (most, silent + 1),
        }
    };
