//! Makes repositories at random, out of the scalars and settings on which tools are likely to differ.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// A `¶` stands for a line break and the indent of a block's text.
const SCALARS: &str = r#"x;web;"x";'y z';1;"1";1.10;"1.10";010;0x1F;1e3;12000000;true;"true";yes;'no';on;~;null;;"";2024-01-02;
    "2024-01-02";1:30;a:b;nginx:1;é;|¶one¶two;|-¶ lead;>¶one¶two;>-¶one¶  two¶three;>¶one¶¶two;!!str 5"#;
const TEMPLATES: &str = r#"${A};"${B}";x${A};${A}${B};'${A} ${B}';${U};${U:=5};${U:-${A}};$${A};$A;${A:0:1};${B/1/2};"*${A}";
    "${A}: b";"🙂 ${A}";"\t${B}";|¶a: ${A}¶${B};>¶${A}¶${B};${A^^};${#B};${A%.*};
    one two three four five six seven eight nine ten eleven twelve ${U} ${A} thirteen  ${U} fourteen ${B} x;
    "- one two three four five six seven eight nine ten eleven twelve ${U} ${A} thirteen ${U} x";
    "🙂 one two three four five six seven eight nine ten eleven twelve ${U}  ${A}  thirteen ${U} x""#;
const VARIABLES: &str = r#"x;1;1.10;010;yes;null;;a.b.c;a b; a;a #b;[1, a];{a: 1};\"1\";'a';2024-01-02;a\nb;a\\tb;1e3"#;
const NAMES: [&str; 3] = ["a", "b", "c"];

pub struct Overlays {
    random: StdRng,
    scalars: &'static str,
}

impl Overlays {
    pub fn new(seed: u64) -> Self {
        Self { random: StdRng::seed_from_u64(seed), scalars: SCALARS }
    }

    fn pick(&mut self, choices: &str) -> String {
        let choices: Vec<&str> =
            choices.split(';').map(|choice| choice.strip_prefix("\n    ").unwrap_or(choice)).collect();
        (*choices.choose(&mut self.random).unwrap()).to_owned()
    }

    fn sometimes(&mut self, chance: f64, make: impl FnOnce(&mut Self) -> String) -> String {
        if self.random.random_bool(chance) { make(self) } else { String::new() }
    }

    fn scalar(&mut self, indent: usize) -> String {
        self.pick(self.scalars).replace('¶', &format!("\n{:1$}", "", indent + 2))
    }

    /// The letter of a key tells its kind, so that most patches fit what they meet.
    fn map(&mut self, indent: usize, depth: usize, is_patch: bool) -> String {
        let pad = " ".repeat(indent);
        let mut text = format!("{pad}s0: {}\n", self.scalar(indent));
        for key in ["s1", "s2"] {
            text += &self.sometimes(0.6, |this| format!("{pad}{key}: {}\n", this.scalar(indent)));
        }
        text += &self.sometimes(0.4, |this| {
            format!("{pad}l:\n{pad}- {}\n{pad}- name: n\n{pad}  s0: {}\n", this.scalar(indent), this.scalar(indent + 2))
        });
        text += &self.sometimes(0.2, |_| format!("{pad}containers:\n{pad}- image: nginx:1\n"));
        if depth > 0 {
            text += &self.sometimes(0.7, |this| format!("{pad}m:\n{}", this.map(indent + 2, depth - 1, is_patch)));
            text += &self.sometimes(0.2, |this| format!("{pad}e: {}\n", this.pick("{};null;{s0: 1, s1: };{s0: '1'}")));
        }
        if is_patch && depth < 2 {
            text += &self.sometimes(0.2, |this| format!("{pad}$patch: {}\n", this.pick("replace;delete;merge")));
        }
        text
    }

    fn releases(&mut self) -> String {
        let mut release = |name| {
            let namespace = self.pick(";;, namespace: one");
            let metadata = format!("{{name: {name}, labels: {{tier: {}}}{namespace}}}", self.pick("web;db"));
            let values = self.map(4, 2, false);
            format!(
                "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {metadata}\nspec:\n  values:\n    ref: conf\n    text: a.b\n{values}"
            )
        };
        NAMES.map(&mut release).join("---\n")
    }

    fn target(&mut self) -> String {
        let more = ";;name: a;name: p-b;name: '[bc].*';namespace: one;namespace: default;labelSelector: tier=web;labelSelector: 'stage,tier notin (web)'";
        format!("{{kind: HelmRelease, {}}}", self.pick(more))
    }

    fn patch(&mut self) -> String {
        let head = format!("- target: {}\n  patch: |\n", self.target());
        if self.random.random_bool(0.6) {
            return format!("{head}    @HelmRelease any\n    spec:\n      values:\n{}", self.map(8, 2, true));
        }
        let operation = self.pick("add;add;add;replace;replace;copy;move;remove");
        let path = self.pick("s0;s0;s0;s1;new;new;new;m/s0;l/-");
        let value = self.scalar(6);
        format!(
            "{head}    - op: {operation}\n      from: /spec/values/text\n      path: /spec/values/{path}\n      value: {value}\n"
        )
    }

    fn replacement(&mut self) -> String {
        let source = self.pick(
            "kind: ConfigMap, fieldPath: data.A;name: a;name: b, fieldPath: spec.values.s0;\n    \
             name: c, fieldPath: spec.values.text, options: {delimiter: ., index: 1}",
        );
        let field = self.pick("text;text;made;made;made.deep;s1;items.[name=n].value;items.0");
        let options = self.pick(";;;, delimiter: ., index: 1;, delimiter: '-', index: -1");
        let target = format!(
            "select: {}, fieldPaths: ['spec.values.{field}'], options: {{create: true{options}}}",
            self.target()
        );
        format!("replacements:\n- source: {{{source}}}\n  targets: [{{{target}}}]\n")
    }

    fn settings(&mut self) -> String {
        let mut text = self.sometimes(0.3, |this| format!("namespace: {}\n", this.pick("one;two")));
        text += &self.sometimes(0.25, |this| this.pick("namePrefix: p-\n;nameSuffix: -s\n"));
        text += &self.sometimes(0.25, |this| this.pick("labels: [{pairs: {stage: x}}]\n;commonLabels: {tier: web}\n"));
        text += &self
            .sometimes(0.15, |this| format!("images: [{{name: nginx, {}}}]\n", this.pick("newTag: '2';newName: b/c")));
        text += &self.sometimes(0.2, Self::replacement);
        text +=
            &self.sometimes(0.15, |_| "configMapGenerator: [{name: conf, behavior: merge, literals: [B=2]}]\n".into());
        text + &self.sometimes(0.85, |this| format!("patches:\n{}{}", this.patch(), this.sometimes(0.5, Self::patch)))
    }

    /// A base, a component and two overlays.
    pub fn overlay(&mut self) -> String {
        let [part, middle, top] = [(); 3].map(|()| self.settings());
        format!(
            "== base/releases.yaml\n{}== base/kustomization.yaml
resources: [releases.yaml]
configurations: [references.yaml]
configMapGenerator: [{{name: conf, literals: ['A={}']}}]
== base/references.yaml
nameReference: [{{kind: ConfigMap, fieldSpecs: [{{kind: HelmRelease, path: spec/values/ref}}]}}]
== part/kustomization.yaml\napiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: []\n{part}\
== middle/kustomization.yaml\nresources: [../base]\ncomponents: [../part]\n{middle}\
== top/kustomization.yaml\nresources: [../middle]\n{top}",
            self.releases(),
            self.pick("x;5;1.10;true;yes;a.b"),
        )
    }

    /// A Kustomization with variables, over a release that is full of them.
    pub fn substitution(&mut self) -> String {
        self.scalars = TEMPLATES;
        let [first, second] = [(); 2].map(|()| self.pick(VARIABLES));
        let values = self.map(4, 2, false);
        format!(
            "== top/apps.yaml\n@Kustomization flux-system/apps
spec:
  path: ./apps
  sourceRef: {{kind: GitRepository, name: flux-system}}
  postBuild: {{substitute: {{A: \"{first}\", B: \"{second}\"}}}}
== apps/release.yaml\n@HelmRelease apps/a\nspec:\n  values:\n{values}"
        )
    }

    /// A release in `namespace` whose `valuesFrom` and `values` meet at a few paths.
    pub fn values_from(&mut self, name: &str, namespace: &str) -> String {
        let mut references = String::new();
        for _ in 0..self.random.random_range(1..=3) {
            let kind = self.pick("ConfigMap;Secret");
            let choice = if self.random.random_bool(0.4) {
                self.pick("valuesKey: values.yaml;valuesKey: other;valuesKey: absent, optional: true")
            } else {
                let path = self.pick(r"s0;m.s0;m.s0;m.m.s0;m.new;l[0];l[1].s0;l[2];m.l[0];a\.b");
                format!("valuesKey: {}, targetPath: '{path}'", self.pick("typed;quoted;list;pairs;line"))
            };
            references += &format!("  - {{kind: {kind}, name: {name}, {choice}}}\n");
        }
        let mut data = || {
            let [first, other] = [(); 2].map(|()| self.map(4, 2, false));
            format!(
                "  values.yaml: |\n{first}    ---\n    lost: 1\n  other: |\n{other}  typed: '5'\n  quoted: \"'5'\"\n  list: '{{a,1}}'\n  pairs: a,z=1\n  line: \"true\\n\"\n"
            )
        };
        let plain = data();
        let secret = data();
        format!(
            "@ConfigMap {namespace}/{name}\ndata:\n{plain}---\n@Secret {namespace}/{name}\nstringData:\n{secret}---
@HelmRelease {namespace}/{name}\nspec:\n  interval: 1h\n  chartRef: {{kind: OCIRepository, name: any}}\n  valuesFrom:\n{references}  values:\n{}",
            self.map(4, 2, false)
        )
    }
}
