//! The flags of `helm install`, `upgrade` and `template`, in Helm 3 and Helm 4.

use std::sync::LazyLock;

/// The flags that take a value, in the same word or in the next.
const WITH_VALUE: &str = "api-versions burst-limit ca-file cert-file color colour content-cache description \
    history-max key-file keyring kube-apiserver kube-as-group kube-as-user kube-ca-file kube-context \
    kube-tls-server-name kube-token kube-version kubeconfig labels name-template namespace output output-dir password \
    post-renderer post-renderer-args qps registry-config repo repository-cache repository-config set set-file \
    set-json set-literal set-string show-only timeout username values version";

/// The flags that stand alone, and take a value only after `=`.
const SWITCHES: &str = "atomic cleanup-on-fail create-namespace debug dependency-update devel \
    disable-openapi-validation dry-run enable-dns force force-conflicts force-replace generate-name hide-notes \
    hide-secret include-crds insecure-skip-tls-verify install is-upgrade kube-insecure-skip-tls-verify no-hooks \
    pass-credentials plain-http recreate-pods release-name render-subchart-notes replace reset-then-reuse-values \
    reset-values reuse-values rollback-on-failure server-side skip-crds skip-schema-validation skip-tests \
    take-ownership validate verify wait wait-for-jobs";

const SHORT: [(char, &str); 8] = [
    ('a', "api-versions"),
    ('f', "values"),
    ('g', "generate-name"),
    ('i', "install"),
    ('l', "labels"),
    ('n', "namespace"),
    ('o', "output"),
    ('s', "show-only"),
];

#[derive(Clone, Copy)]
pub(super) struct Known {
    pub name: &'static str,
    pub takes_value: bool,
}

static FLAGS: LazyLock<Vec<Known>> = LazyLock::new(|| {
    let flags = |names: &'static str, takes_value| names.split(' ').map(move |name| Known { name, takes_value });
    flags(WITH_VALUE, true).chain(flags(SWITCHES, false)).collect()
});

pub(super) fn long(name: &str, is_upgrade: bool) -> Option<Known> {
    let known = FLAGS.iter().find(|known| known.name == name)?;
    // `upgrade` alone gives this one a third choice, and so a value.
    Some(Known { takes_value: known.takes_value || (is_upgrade && name == "server-side"), ..*known })
}

pub(super) fn short(letter: char) -> Option<Known> {
    let (_, name) = SHORT.iter().find(|(short, _)| *short == letter)?;
    long(name, false)
}
