//! The commands with `--server`: the same answers, from files that only the client has.

use crate::cli::command;
use crate::support::{Service, failure, folder, stdout};

#[test]
fn a_server_gives_what_the_process_itself_does() {
    let files = folder(&[
        ("env/1.yaml", "a: 1.10\nb: 1\n"),
        ("env/2.yaml", "b: 2\n"),
        ("t/v.yaml.gotmpl", "c: {{ include \"x\" . }}{{ readFile \"../note.txt\" }}{{ env \"GIVEN\" }}\n"),
        ("t/_helpers.tpl", "{{ define \"x\" }}helped-{{ end }}"),
        ("note.txt", "noted-"),
        ("app.env", "A=1\n"),
        ("request.yaml", "sources: [env/*.yaml, {content: 'd: 1'}, {path: in.yaml}]\nfiles: {in.yaml: 'e: 1'}\n"),
    ]);
    let service = Service::run(Service::command().env("VALUESD_TOKEN", "t0ken"));
    for line in [
        "merge -f env/*.yaml -f t/../env/1.yaml --set-file f=note.txt",
        "merge -f t/v.yaml.gotmpl --env GIVEN=flag -o json",
        "explain -f t/v.yaml.gotmpl -o json",
        "merge -f absent.yaml -f none/*.yaml --missing-file-handler Warn",
        "explain --request request.yaml --set b=3",
        "explain -f env/*.yaml b",
        "envfile app.env --kind ConfigMap --name app -o yaml",
        "envfile --file note.txt",
    ] {
        let here = command(&files, line).output().unwrap();
        let mut remote = command(&files, line);
        let there = remote
            .args(["--server", &service.url, "--upload", "note.txt"])
            .env("VALUESD_TOKEN", "t0ken")
            .output()
            .unwrap();
        assert!(here.status.success(), "{line}: {here:?}");
        assert_eq!(there, here, "{line}");
    }
    let (status, errors) = failure(command(&files, "merge").args(["--server", &service.url]));
    assert!(status == 1 && errors.contains("[unauthorized]"), "{errors}");
}

#[test]
fn nothing_falls_through_to_the_servers_root_or_leaks_from_the_environment() {
    let root = folder(&[("theirs.yaml", "a: server")]);
    let files =
        folder(&[("read.gotmpl", "{{ readFile \"theirs.yaml\" }}"), ("env.gotmpl", "a: x{{ env \"FROM_SHELL\" }}")]);
    let service = Service::on_root(root.path());
    let remote = |line: &str| command(&files, &format!("{line} --server {}", service.url));
    for line in ["merge -f theirs.yaml", "merge -f *.yaml", "merge --set-file a=theirs.yaml", "merge -f read.gotmpl"] {
        assert_eq!(failure(&mut remote(line)).0, 1, "{line}");
    }
    assert_eq!(stdout(&mut remote("merge -f theirs.yaml --missing-file-handler Info")), "{}\n");
    assert!(failure(&mut remote("merge -f env.gotmpl")).1.contains("variables that were not sent: FROM_SHELL;"));
    assert_eq!(stdout(remote("merge -f env.gotmpl").env_remove("FROM_SHELL")), "a: x\n");
    assert_eq!(stdout(&mut remote("merge -f env.gotmpl --env FROM_SHELL")), "a: xshell\n");
}

#[test]
fn a_refusal_shows_although_the_server_hangs_up_on_the_body() {
    let files = folder(&[("large.yaml", &format!("a: {}", "x".repeat(7 << 20)))]);
    let service = Service::run(Service::command().env("VALUESD_TOKEN", "t0ken").args(["--max-request-bytes", "1KiB"]));
    for (token, code) in [("t0ken", "[request_too_large]"), ("wrong", "[unauthorized]")].repeat(3) {
        let mut remote = command(&files, &format!("merge -f large.yaml --server {}", service.url));
        let (status, errors) = failure(remote.env("VALUESD_TOKEN", token));
        assert!(status == 1 && errors.contains(code), "{errors}");
    }
}

#[test]
fn a_server_refuses_what_depends_on_a_file_or_a_variable_that_stayed_here() {
    let files = folder(&[
        ("t/is.gotmpl", "a: {{ isFile \"note.txt\" }}\nb: {{ isFile \"absent.txt\" }}\nc: {{ len (readDir \".\") }}"),
        ("t/below.gotmpl", "a: {{ isFile \"below/b.txt\" }}"),
        ("t/expand.gotmpl", "a: x{{ expandenv \"$FROM_SHELL\" }}"),
        ("t/note.txt", ""),
        ("t/below/b.txt", ""),
        ("app.env", "FROM_SHELL=file\nA=${FROM_SHELL}\n"),
    ]);
    let service = Service::start(&[]);
    let dotenv = r#"merge -f {"path":"app.env","format":"dotenv"}"#;
    for (line, mend) in [
        ("merge -f t/is.gotmpl", None),
        ("merge -f t/below.gotmpl", Some(["--upload", "t/below/b.txt"])),
        ("merge -f t/expand.gotmpl", Some(["--env", "FROM_SHELL"])),
        ("envfile app.env --dialect dotenv", Some(["--env", "FROM_SHELL"])),
        (dotenv, Some(["--env", "FROM_SHELL"])),
    ] {
        let mut remote = command(&files, &format!("{line} --server {}", service.url));
        if let Some(mend @ [flag, name]) = mend {
            let (status, errors) = failure(&mut remote);
            assert!(status == 1 && errors.contains(flag) && errors.contains(name), "{line}: {errors}");
            remote.args(mend);
        }
        assert_eq!(stdout(&mut remote), stdout(&mut command(&files, line)), "{line}");
    }
}
