//! valuesd beside Helm, helmfile, Flux, yq, nginx and a plain Rust merge, in one run. Every answer is
//! checked against the real tool's before it is timed. `benches/run` installs the peers and starts this.
#![allow(clippy::unwrap_used)]

#[path = "../../tests/support/mod.rs"]
mod support;
#[path = "../../tests/interop/tools.rs"]
#[allow(dead_code, reason = "the interop suite uses the rest")]
mod tools;

mod commands;
mod in_process;
mod load;
mod projects;
mod rendering;
mod scaling;
mod service;
mod workload;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use clap::{Parser, Subcommand};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use projects::{Entry, Project};

/// Peers take turns this many times, so that a noisy moment cannot favour one, and the median counts.
const ROUNDS: usize = 5;

const TABLE_HEAD: &str = "| Measure | valuesd | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|";

#[derive(Parser)]
struct Arguments {
    /// Without one, all is measured on generated input.
    #[command(subcommand)]
    input: Option<Input>,
    /// Cargo passes it.
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Input {
    /// Single merges, of FOLDER/kube-prometheus-stack
    Charts { folder: PathBuf },
    /// Rendering, of each chart in FOLDER
    Render { folder: PathBuf },
    /// A helmfile project. The real helmfile runs its hooks and programs, so give only one that you trust
    Helmfile { folder: PathBuf, file: String, environment: String },
    /// A Flux repository, from a cluster's folder
    Flux { folder: PathBuf, path: String },
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    println!("{TABLE_HEAD}");
    match Arguments::parse().input {
        Some(Input::Charts { folder }) => measure_merges(Some(&folder), Cores::two()).await,
        Some(Input::Render { folder }) => rendering::measure(Some(&folder)),
        Some(Input::Helmfile { folder, file, environment }) => {
            Project::given(&folder, Entry::Helmfile { file, environment }).measure();
        }
        Some(Input::Flux { folder, path }) => Project::given(&folder, Entry::Flux { path }).measure(),
        None => {
            let cores = Cores::two();
            Project::generated().iter().for_each(Project::measure);
            rendering::measure(None);
            measure_merges(None, cores).await;
            scaling::measure(cores).await;
        }
    }
}

async fn measure_merges(charts: Option<&Path>, cores: Cores) {
    let workload = workload::Workload::new(charts);
    eprintln!("{workload}");
    commands::measure(&workload);
    pin(cores.load);
    let baseline_rate = in_process::measure(&workload).await;
    service::measure(&workload, baseline_rate, cores).await;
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

/// Each command's milliseconds from start to exit, with the commands taking turns.
fn median_times<const N: usize>(commands: [Command; N], rounds: usize) -> [f64; N] {
    let mut timed = commands.map(|command| (command, Vec::new()));
    for _ in 0..rounds {
        for (command, samples) in &mut timed {
            let started = Instant::now();
            assert!(command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success());
            samples.push(millis(started));
        }
    }
    timed.map(|(_, samples)| median(samples))
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn millis(started: Instant) -> f64 {
    started.elapsed().div_duration_f64(Duration::from_millis(1))
}
