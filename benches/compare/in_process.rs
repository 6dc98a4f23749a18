//! Text never seen before: the library, beside serde_yaml with a recursive merge and serde_json.

use std::hint::black_box;
use std::time::Instant;

use serde_yaml::Value;
use valuesd::{Dialect, Limits, MergeRequest, Resolver, Source};

use crate::workload::{FILES, Workload};
use crate::{ROUNDS, Target, median, millis, report};

fn merge(lower: &mut Value, upper: Value) {
    match (lower, upper) {
        (Value::Mapping(lower), Value::Mapping(upper)) => {
            upper.into_iter().for_each(|(key, value)| merge(lower.entry(key).or_insert(Value::Null), value));
        }
        (lower, upper) => *lower = upper,
    }
}

fn baseline(texts: &[String], key: &str, number: u64) -> String {
    let mut values = Value::Null;
    texts.iter().for_each(|text| merge(&mut values, serde_yaml::from_str(text).unwrap()));
    *key.split('.').fold(&mut values, |value, key| &mut value[key]) = format!("tag-{number}").into();
    serde_json::to_string(&values).unwrap()
}

/// Returns the baseline's merges per second.
pub async fn measure(workload: &Workload) -> f64 {
    let resolver = Resolver::confined(None, Limits::default());
    let fresh_texts = |number| workload.texts.clone().map(|text| format!("{text}\n# {number}\n"));
    let request = |number| {
        let sources = FILES.into_iter().zip(fresh_texts(number)).map(|(name, text)| Source::content(name, text));
        sources.fold(MergeRequest::new(Dialect::Helm4), MergeRequest::source).set(workload.set(number))
    };
    let [mut plain, mut merged, mut explained] = [const { Vec::new() }; 3];
    for round in 0..ROUNDS as u64 * 60 {
        let first = 2 * round;
        let second = 2 * round + 1;
        let texts = fresh_texts(first);
        let started = Instant::now();
        let theirs = black_box(baseline(&texts, workload.key(), first));
        plain.push(millis(started));

        let to_merge = request(first);
        let started = Instant::now();
        let ours = resolver.merge(to_merge).await.unwrap().to_json().unwrap();
        merged.push(millis(started));

        let to_explain = request(second);
        let started = Instant::now();
        let explanation = serde_json::to_string(&resolver.explain(to_explain, "").await.unwrap()).unwrap();
        explained.push(millis(started));

        if round == 0 {
            let parse = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
            workload.check("the baseline", &parse(&theirs), first);
            workload.check("the library", &parse(&ours), first);
            workload.check("the explanation", &parse(&explanation)["values"], second);
        }
    }
    let [plain, merged, explained] = [plain, merged, explained].map(median);
    let time = |millis: f64| format!("{millis:.2} ms");
    report(
        "Cold merge, in-process",
        &time(merged),
        &format!("baseline {}", time(plain)),
        plain / merged,
        Target::AtLeast(1.2),
    );
    report("Cold explain, in-process", &time(explained), "the cold merge", explained / merged, Target::AtMost(10.0));
    1000.0 / plain
}
