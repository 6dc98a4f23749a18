//! `matchLabels` and `matchExpressions`, over a cluster's labels or a generator's parameters.

use crate::project::objects::fields::{self, fault};
use crate::report::Result;
use crate::value::Node;

#[derive(Default)]
pub(super) struct Selector<'n>(Vec<Requirement<'n>>);

struct Requirement<'n> {
    key: &'n str,
    /// With none, any value will do.
    values: Vec<&'n str>,
    is_negated: bool,
}

impl<'n> Selector<'n> {
    pub fn read(node: &'n Node) -> Result<Self> {
        let mut requirements = Vec::new();
        for (key, value) in fields::entries(node, "matchLabels")? {
            requirements.push(Requirement { key, values: vec![fields::as_text(value)?], is_negated: false });
        }
        for expression in fields::list(node, "matchExpressions")? {
            let values: Vec<&str> =
                fields::list(expression, "values")?.iter().map(fields::as_text).collect::<Result<_>>()?;
            let is_negated = match (fields::required(expression, "operator")?, values.is_empty()) {
                ("In", false) | ("Exists", true) => false,
                ("NotIn", false) | ("DoesNotExist", true) => true,
                _ => {
                    return Err(fault(
                        expression,
                        "the operator is In or NotIn with `values`, or Exists or DoesNotExist without",
                    ));
                }
            };
            requirements.push(Requirement { key: fields::required(expression, "key")?, values, is_negated });
        }
        Ok(Self(requirements))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches<'l>(&self, label: impl Fn(&str) -> Option<&'l str>) -> bool {
        self.0.iter().all(|Requirement { key, values, is_negated }| {
            label(key).is_some_and(|value| values.is_empty() || values.contains(&value)) != *is_negated
        })
    }
}
