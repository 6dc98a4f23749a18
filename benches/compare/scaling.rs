//! Ten times the input, each size in a fresh service with the cache off.

use std::time::Instant;

use serde_json::{Value, json};

use crate::support::service::http_client;
use crate::support::{Reply, folder};
use crate::{Cores, ROUNDS, Target, median, millis, report, service};

/// Not in sorted order, which would flatter a sort.
fn key(number: usize) -> String {
    format!("key{:08x}", (number as u32).wrapping_mul(2_654_435_761))
}

fn map_of(numbers: std::ops::Range<usize>) -> Value {
    json!({"content": numbers.fold("all:\n".to_owned(), |text, number| text + &format!("  {}: {number}\n", key(number)))})
}

/// A request whose answer has this many things under `all`.
type Generator = fn(usize) -> Value;

const INPUTS: [(&str, usize, Generator); 5] = [
    ("keys", 10_000, |count| json!({"sources": [map_of(0..count), map_of(0..count)]})),
    (
        "sources",
        10_000,
        |count| json!({"sources": (0..count / 400).map(|n| map_of(n * 400..(n + 1) * 400)).collect::<Vec<_>>()}),
    ),
    (
        "`set` flags",
        5_000,
        |count| json!({"set": (0..count).map(|n| format!("all.{}={n}", key(n))).collect::<Vec<_>>()}),
    ),
    ("list items, merged by key", 5_000, |count| {
        let list =
            json!({"content": (0..count).fold("all:\n".to_owned(), |text, n| text + &format!("- name: {}\n", key(n)))});
        json!({"sources": [list, list], "lists": [{"path": "all", "merge": "key", "key": "name"}]})
    }),
    ("sources of a list that merges by key", 10_000, |count| {
        let item = |number| format!("- name: {}\n", key(number));
        let list =
            |n: usize| json!({"content": format!("all:\n{}", (n * 400..(n + 1) * 400).map(item).collect::<String>())});
        let sources: Value = (0..count / 400).map(list).collect();
        json!({"sources": sources, "lists": [{"path": "all", "merge": "key", "key": "name"}]})
    }),
];

pub async fn measure(cores: Cores) {
    for (what, count, request) in INPUTS {
        let ((small_time, small_memory), (time, memory)) =
            (cost(request, count, cores).await, cost(request, 10 * count, cores).await);
        let (measure, target) = (format!("Ten times the {what}"), Target::AtMost(13.0));
        report(
            &format!("{measure}: time"),
            &format!("{time:.1} ms"),
            &format!("{small_time:.1} ms"),
            time / small_time,
            target,
        );
        report(
            &format!("{measure}: memory"),
            &format!("{memory:.1} MiB"),
            &format!("{small_memory:.1} MiB"),
            memory / small_memory,
            target,
        );
    }
}

/// The median time of the request, and the peak memory that the first one adds.
async fn cost(request: Generator, count: usize, cores: Cores) -> (f64, f64) {
    let (root, client) = (folder(&[]), http_client());
    let (server, url) = service::start(root.path(), &["--max-cache-bytes", "0"], cores).await;
    let post = |body: &Value| {
        client.post(format!("{url}/merge")).header("content-type", "application/json").body(body.to_string())
    };
    Reply::to(post(&request(400))).await.ok();
    let (before, body) = (server.mebibytes("VmHWM"), request(count));
    let all = Reply::to(post(&body)).await.ok()["all"].take();
    assert_eq!(all.as_object().map(|map| map.len()).or(all.as_array().map(Vec::len)), Some(count));
    let (memory, mut samples) = (server.mebibytes("VmHWM") - before, Vec::new());
    for _ in 0..ROUNDS * 3 {
        let (ready, started) = (post(&body), Instant::now());
        assert_eq!(Reply::to(ready).await.status, 200);
        samples.push(millis(started));
    }
    (median(samples), memory)
}
