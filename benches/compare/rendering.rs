//! `valuesd render` beside `helm template`, from the process's start to its exit.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{folder, stdout, valuesd};
use crate::tools::tool;
use crate::{ROUNDS, Target, median, median_times, report};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/render/shop");
const RELEASES: usize = 40;

/// Without a folder of charts, it takes the example.
pub fn measure(charts: Option<&Path>) {
    let home = folder(&[]);
    let mut charts: Vec<PathBuf> = match charts {
        Some(charts) => std::fs::read_dir(charts).unwrap().map(|entry| entry.unwrap().path()).collect(),
        None => vec![EXAMPLE.into()],
    };
    charts.sort();
    charts.retain(|chart| has_helms_bytes(chart, home.path()));
    single_charts(&charts, home.path());
    repository(&charts, home.path());
}

fn helm(chart: &Path, home: &Path) -> Command {
    let mut helm = tool("helm", home);
    helm.args(["template", "r0"]).arg(chart);
    helm
}

fn ours(chart: &Path, flags: &[&str]) -> Command {
    let mut ours = valuesd();
    ours.arg("render").args(flags).args(["--", "helm", "template", "r0"]).arg(chart);
    ours
}

/// A chart is left out if Helm refuses its defaults, or if it renders something random.
fn has_helms_bytes(chart: &Path, home: &Path) -> bool {
    let [first, second] = [(); 2].map(|()| helm(chart, home).output().unwrap());
    let is_comparable = first.status.success() && first.stdout == second.stdout;
    assert!(!is_comparable || stdout(&mut ours(chart, &[])).as_bytes() == first.stdout, "{chart:?} differs");
    is_comparable
}

fn single_charts(charts: &[PathBuf], home: &Path) {
    let commands = |chart| [ours(chart, &[]), ours(chart, &["--origins"]), helm(chart, home)];
    let times: Vec<[f64; 3]> = charts.iter().map(|chart| median_times(commands(chart), ROUNDS)).collect();
    let median_of = |figure: fn(&[f64; 3]) -> f64| median(times.iter().map(figure).collect());
    let plain = format!("{:.1} ms", median_of(|[plain, ..]| *plain));
    report(
        &format!("`valuesd render`, median of {} charts", charts.len()),
        &plain,
        &format!("`helm template` {:.0} ms", median_of(|[.., helm]| *helm)),
        median_of(|[plain, _, helm]| helm / plain),
        Target::AtLeast(8.0),
    );
    report(
        "The same with `--origins`",
        &format!("{:.1} ms", median_of(|[_, traced, _]| *traced)),
        &format!("without {plain}"),
        median_of(|[plain, traced, _]| traced / plain),
        Target::AtMost(2.0),
    );
}

/// A helmfile whose releases take the charts in turn. Their names sort in the order of the loop.
fn repository(charts: &[PathBuf], home: &Path) {
    let releases = || charts.iter().cycle().take(RELEASES).enumerate().map(|(number, chart)| (number, chart.display()));
    let declared: String =
        releases().map(|(number, chart)| format!("- {{name: r{number:02}, chart: '{chart}'}}\n")).collect();
    let script: String = releases().map(|(number, chart)| format!("helm template r{number:02} '{chart}'\n")).collect();
    let project = folder(&[("helmfile.yaml", &format!("releases:\n{declared}"))]);
    let mut all = valuesd();
    all.current_dir(&project).args(["render", "--helmfile", "."]);
    let mut one_by_one = tool("sh", home);
    one_by_one.args(["-ec", &script]);
    assert!(stdout(&mut all) == stdout(&mut one_by_one), "the repository's manifests are not Helm's");
    let [all, one_by_one] = median_times([all, one_by_one], ROUNDS);
    report(
        &format!("`valuesd render`, a repository of {RELEASES} releases"),
        &format!("{all:.1} ms"),
        &format!("a loop of Helm {one_by_one:.0} ms"),
        one_by_one / all,
        Target::AtLeast(8.0),
    );
}
