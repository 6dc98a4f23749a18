//! valuesd beside Helm, helmfile, yq, nginx and a plain Rust merge, in one run. Every answer is
//! checked against Helm's before it is timed. `benches/run` installs the peers and starts this.
#![allow(clippy::unwrap_used)]

#[path = "../../tests/support/mod.rs"]
mod support;
#[path = "../../tests/interop/tools.rs"]
#[allow(dead_code, reason = "the interop suite uses the rest")]
mod tools;

mod commands;
mod in_process;
mod load;
mod scaling;
mod service;
mod workload;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

/// Peers take turns this many times, so that a noisy moment cannot favour one, and the median counts.
const ROUNDS: usize = 5;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let charts = std::env::args().skip(1).find(|argument| !argument.starts_with("--")).map(PathBuf::from);
    let workload = workload::Workload::new(charts.as_deref());
    println!("{workload}\n\n| Measure | valuesd | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|");
    commands::measure(&workload);
    let cores = Cores::two();
    pin(cores.load);
    let baseline_rate = in_process::measure(&workload).await;
    service::measure(&workload, baseline_rate, cores).await;
    scaling::measure(cores).await;
}

#[derive(Clone, Copy)]
struct Cores {
    server: usize,
    load: usize,
}

impl Cores {
    fn two() -> Self {
        let allowed = sched_getaffinity(None).unwrap();
        let mut cores = (0..CpuSet::MAX_CPU).filter(|core| allowed.is_set(*core));
        Self { server: cores.next().unwrap(), load: cores.next().expect("the benchmark needs two cores") }
    }

    /// A process inherits the core of the thread that starts it.
    fn start_server<T>(self, start: impl FnOnce() -> T) -> T {
        pin(self.server);
        let server = start();
        pin(self.load);
        server
    }
}

fn pin(core: usize) {
    let mut only = CpuSet::new();
    only.set(core);
    sched_setaffinity(None, &only).unwrap();
}

#[derive(Clone, Copy)]
enum Target {
    AtLeast(f64),
    AtMost(f64),
    None,
}

fn report(measure: &str, ours: &str, theirs: &str, ratio: f64, target: Target) {
    let verdict = |met| if met { "yes" } else { "NO" };
    let (target, met) = match target {
        Target::AtLeast(bound) => (format!("≥ {bound}"), verdict(ratio >= bound)),
        Target::AtMost(bound) => (format!("≤ {bound}"), verdict(ratio <= bound)),
        Target::None => (String::new(), ""),
    };
    println!("| {measure} | {ours} | {theirs} | {ratio:.2} | {target} | {met} |");
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn millis(started: Instant) -> f64 {
    started.elapsed().div_duration_f64(Duration::from_millis(1))
}
