//! Ten times the input, each size in a fresh service with the default limits and the cache off.

use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};

use crate::projects::generated::{self, CLUSTER, HELMFILE};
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

/// Writes a project with this many releases.
type ProjectGenerator = fn(&Path, usize);

/// Each with the field that names the project, and its value.
const PROJECTS: [(&str, ProjectGenerator, [&str; 2]); 4] = [
    ("releases of a helmfile", generated::helmfile, ["helmfile", HELMFILE]),
    ("nested helmfiles", generated::nested_helmfiles, ["helmfile", HELMFILE]),
    ("Flux Kustomizations", generated::flux, ["manifests", CLUSTER]),
    ("patches, and releases to patch", generated::patches, ["manifests", CLUSTER]),
];
const RELEASES: usize = 100;
/// For ten times that many.
const MOST_MEBIBYTES: f64 = 256.0;

struct Cost {
    /// The median.
    millis: f64,
    /// What the first request adds to the peak.
    added_mebibytes: f64,
    peak_mebibytes: f64,
}

pub async fn measure(cores: Cores) {
    for (what, count, request) in INPUTS {
        let root = folder(&[]);
        let cost_of = async |count| cost(root.path(), "/merge", &request(count), ("all", count), cores).await;
        compare(what, &cost_of(count).await, &cost_of(10 * count).await);
    }
    for (what, generate, [field, entry]) in PROJECTS {
        let request = json!({field: entry, "withValues": true});
        let cost_of = async |count| {
            let root = folder(&[]);
            generate(root.path(), count);
            cost(root.path(), "/releases", &request, ("releases", count), cores).await
        };
        let large = cost_of(10 * RELEASES).await;
        compare(what, &cost_of(RELEASES).await, &large);
        report(
            &format!("{} {what}: peak memory", 10 * RELEASES),
            &format!("{:.0} MiB", large.peak_mebibytes),
            &format!("{MOST_MEBIBYTES} MiB"),
            large.peak_mebibytes / MOST_MEBIBYTES,
            Target::AtMost(1.0),
        );
    }
}

fn compare(what: &str, small: &Cost, large: &Cost) {
    let time = ("time", "ms", small.millis, large.millis);
    let memory = ("memory", "MiB", small.added_mebibytes, large.added_mebibytes);
    for (resource, unit, small, large) in [time, memory] {
        let measure = format!("Ten times the {what}: {resource}");
        report(
            &measure,
            &format!("{large:.1} {unit}"),
            &format!("{small:.1} {unit}"),
            large / small,
            Target::AtMost(13.0),
        );
    }
}

/// The answer must have `count` things under `key`.
async fn cost(root: &Path, route: &str, request: &Value, (key, count): (&str, usize), cores: Cores) -> Cost {
    let client = http_client();
    let (server, url) = service::start(root, &["--max-cache-bytes", "0"], cores).await;
    let post = |route: &str, body: &Value| {
        client.post(format!("{url}{route}")).header("content-type", "application/json").body(body.to_string())
    };
    Reply::to(post("/merge", &json!({"sources": [map_of(0..400)]}))).await.ok();
    let before = server.mebibytes("VmHWM");
    let all = Reply::to(post(route, request)).await.ok()[key].take();
    assert_eq!(all.as_object().map(|map| map.len()).or(all.as_array().map(Vec::len)), Some(count));
    let peak_mebibytes = server.mebibytes("VmHWM");
    let mut samples = Vec::new();
    for _ in 0..ROUNDS * 2 {
        let ready = post(route, request);
        let started = Instant::now();
        assert_eq!(Reply::to(ready).await.status, 200);
        samples.push(millis(started));
    }
    Cost { millis: median(samples), added_mebibytes: peak_mebibytes - before, peak_mebibytes }
}
