//! The tools that valuesd answers as, each reduced to a few rules.

use serde::Serialize;
use utoipa::ToSchema;

/// The tool whose answer is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dialect {
    /// Helm 4.
    #[default]
    Helm4,
    /// Helm 3.
    Helm3,
    /// A helmfile environment.
    Helmfile,
}

/// How YAML's scalars, keys and merge keys are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Typing {
    /// go-yaml 2, then JSON: `yes` is true, keys are typed and then printed, and the last repeat wins.
    Helm,
    /// go-yaml 3: `yes` is text, dates are timestamps, and repeats and typed keys are refused.
    Helmfile,
    /// Every scalar but null stays as written.
    Verbatim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Documents {
    /// The text is cut at each `---` line, and the pieces merge in order.
    Merged,
    FirstOnly,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    pub typing: Typing,
    pub documents: Documents,
    /// `setJson` may be a whole JSON object.
    pub json_object_override: bool,
    /// An index that never closes, as in `a[0=1`, ends the string quietly and is not an error.
    pub open_index_discarded: bool,
    /// `set` and `setString` are helmfile's state values, which templates see in place of earlier sources.
    pub state_values: bool,
}

impl Dialect {
    pub(crate) const NAMES: [(&str, Self); 4] =
        [("helm4", Self::Helm4), ("helm", Self::Helm4), ("helm3", Self::Helm3), ("helmfile", Self::Helmfile)];

    pub(crate) const fn rules(self) -> Rules {
        const HELM4: Rules = Rules {
            typing: Typing::Helm,
            documents: Documents::Merged,
            json_object_override: true,
            open_index_discarded: true,
            state_values: false,
        };
        match self {
            Self::Helm4 => HELM4,
            Self::Helm3 => Rules {
                documents: Documents::FirstOnly,
                json_object_override: false,
                open_index_discarded: false,
                ..HELM4
            },
            Self::Helmfile => {
                Rules { typing: Typing::Helmfile, documents: Documents::FirstOnly, state_values: true, ..HELM4 }
            }
        }
    }

    /// The Helm that reads a chart for this dialect.
    pub(crate) const fn for_charts(self) -> Self {
        match self {
            Self::Helm3 => Self::Helm3,
            Self::Helm4 | Self::Helmfile => Self::Helm4,
        }
    }
}
