//! Whole repositories, from the process's start to its exit, beside their own tools.

pub mod generated;
mod peer;

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub use peer::Entry;

use crate::support::{folder, stdout, write};
use crate::{ROUNDS, Target, median_times, report};
use peer::Answers;

const GENERATED_RELEASES: usize = 50;

/// A copy, since the diff needs a commit and an edit.
pub struct Project {
    name: String,
    folder: TempDir,
    entry: Entry,
    /// A peer leaves out `set`, `valuesFrom` and `substituteFrom`, which only a given project can have.
    is_peer_complete: bool,
}

impl Project {
    pub fn generated() -> [Self; 2] {
        let helmfile = Entry::Helmfile { file: generated::HELMFILE.into(), environment: "default".into() };
        let flux = Entry::Flux { path: generated::CLUSTER.into() };
        let project = |kind, entry, generate: fn(&Path, usize)| {
            let folder = folder(&[]);
            generate(folder.path(), GENERATED_RELEASES);
            Self { name: format!("generated {kind}"), folder, entry, is_peer_complete: true }
        };
        [project("helmfile", helmfile, generated::helmfile), project("Flux", flux, generated::flux)]
    }

    pub fn given(original: &Path, entry: Entry) -> Self {
        let folder = folder(&[]);
        stdout(Command::new("cp").arg("-R").arg(original.join(".")).arg(folder.path()));
        let name = original.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, folder, entry, is_peer_complete: false }
    }

    pub fn measure(&self) {
        let scratch = folder(&[]);
        let ours = self.answers();
        let equal = self.count_equal(&ours, &self.entry.peers_answers(self.folder.path(), scratch.path()));
        let commands = [self.all_releases(), self.entry.peer(self.folder.path(), scratch.path())];
        let [all, peer] = median_times(commands, ROUNDS);
        report(
            &format!("{}: {} releases, {equal} with the peer's values", self.name, ours.len()),
            &format!("{all:.1} ms"),
            &format!("`{}` {peer:.0} ms", self.entry.peer_name()),
            peer / all,
            Target::AtLeast(self.entry.target()),
        );

        let release = ours.keys().nth(ours.len() / 2).unwrap();
        let one = || self.valuesd("merge", &["--release", release, "-o", "json"]);
        let diff = || self.valuesd("diff", &["--base", "HEAD", "-o", "json"]);
        self.commit_and_edit(release);
        let changes = json_of(&mut diff())["changes"].take();
        assert!(changes.as_array().unwrap().iter().any(|change| change["release"] == *release), "{changes}");
        let [all, one, diff] = median_times([self.all_releases(), one(), diff()], ROUNDS * 3);
        for (what, time, bound) in [("one release", one, 1.0), ("a diff of one file", diff, 1.5)] {
            let measure = format!("{}: {what}", self.name);
            let against = format!("all releases {all:.1} ms");
            report(&measure, &format!("{time:.1} ms"), &against, time / all, Target::AtMost(bound));
        }
    }

    fn valuesd(&self, command: &str, flags: &[&str]) -> Command {
        let mut valuesd = Command::new(env!("CARGO_BIN_EXE_valuesd"));
        valuesd.current_dir(&self.folder).arg(command).args(self.entry.flags()).args(flags);
        valuesd
    }

    fn all_releases(&self) -> Command {
        self.valuesd("releases", &["--with-values", "-o", "json"])
    }

    fn answers(&self) -> Answers {
        let listed = json_of(&mut self.all_releases());
        listed["releases"].as_array().unwrap().iter().map(|one| (peer::id(one), one["values"].clone())).collect()
    }

    fn count_equal(&self, ours: &Answers, theirs: &Answers) -> usize {
        assert!(ours.keys().eq(theirs.keys()), "{:?} are not the peer's {:?}", ours.keys(), theirs.keys());
        let equal = ours.iter().filter(|(id, values)| theirs[*id] == **values).count();
        assert!(equal == ours.len() || !self.is_peer_complete, "the values are not the peer's");
        equal
    }

    /// Turns a `true` that one of the release's values comes from into `false`.
    fn commit_and_edit(&self, release: &str) {
        let git = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"];
        let steps: [&[&str]; 3] = [&["init"], &["add", "--all"], &["commit", "--allow-empty", "--message=before"]];
        for step in steps {
            stdout(Command::new("git").current_dir(&self.folder).args(git).args(step));
        }
        let explained = json_of(&mut self.valuesd("explain", &["--release", release, "-o", "json"]));
        let edited = explained["origins"].as_object().unwrap().values().rev().find_map(|history| {
            let origin = &history[0];
            let file = self.folder.path().join(origin["source"].as_str()?);
            let mut lines: Vec<String> = std::fs::read_to_string(&file).ok()?.lines().map(String::from).collect();
            let line = lines.get_mut(usize::try_from(origin["line"].as_u64()?).ok()? - 1)?;
            *line = format!("{}: false", line.strip_suffix(": true")?);
            Some((file, lines.join("\n")))
        });
        let (file, text) = edited.expect("the release has a value that is true");
        write(&file, text + "\n");
    }
}

fn json_of(command: &mut Command) -> Value {
    serde_json::from_str(&stdout(command)).unwrap()
}
