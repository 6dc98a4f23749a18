use crate::budget::{Budget, Limits, MemoryPool};
use crate::chart::Subchart;
use crate::fold::Folded;
use crate::present::{Syntax, lookup, parse_focus, write};
use crate::report::{Result, Warning};
use crate::value::Node;

/// The answer to a request.
///
/// It implements `Serialize` as the values alone. Other serialisers do not know Helm's scalar rules,
/// so write a values file with [`Self::to_yaml`] or [`Self::to_json`].
#[derive(Clone, Debug)]
pub struct Resolved {
    pub(crate) root: Node,
    warnings: Vec<Warning>,
    subcharts: Vec<Subchart>,
    limits: Limits,
}

impl Resolved {
    pub(super) fn new(folded: Folded, budget: &Budget) -> Self {
        Self { root: folded.root, warnings: folded.warnings, subcharts: folded.subcharts, limits: budget.limits }
    }

    pub(crate) fn holds_secret(&self) -> bool {
        self.root.holds_secret()
    }

    /// Compact JSON with sorted keys and a final newline. It fails only on the limit of a reply's size.
    pub fn to_json(&self) -> Result<String> {
        self.to_text(Syntax::Json)
    }

    /// YAML that Helm and helmfile read back as the same values. It fails as [`Self::to_json`] does.
    pub fn to_yaml(&self) -> Result<String> {
        self.to_text(Syntax::Yaml)
    }

    /// The values flattened to an env-file that the `dotenv` dialect reads back, where `image.tag` is `IMAGE_TAG`.
    /// It fails if two keys give one name.
    pub fn to_env(&self) -> Result<String> {
        self.to_text(Syntax::Env)
    }

    /// The node at a JSON Pointer, alone. If there is none, the error suggests near keys.
    pub fn at(self, pointer: &str) -> Result<Self> {
        let root = lookup::find(&self.root, &parse_focus(pointer)?, &self.subcharts)?.clone();
        Ok(Self { root, ..self })
    }

    /// What looks like a mistake.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub(crate) fn to_text(&self, syntax: Syntax) -> Result<String> {
        let bytes = write(&self.root.value, syntax, &Budget::new(self.limits, MemoryPool::default()))?;
        String::from_utf8(bytes.into()).map_err(|_| crate::Error::internal())
    }
}

impl serde::Serialize for Resolved {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.root.value.serialize(out)
    }
}
