//! The valuesd program.

fn main() -> std::process::ExitCode {
    valuesd::run_cli()
}
