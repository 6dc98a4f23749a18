//! Kubernetes' label selectors, in their two spellings.

use super::fields::{self, fault};
use crate::report::Result;
use crate::value::Node;

#[derive(Default)]
pub(crate) struct LabelSelector(Vec<Requirement>);

struct Requirement {
    key: String,
    test: Test,
    is_negated: bool,
}

enum Test {
    Exists,
    OneOf(Vec<String>),
    Above(i64),
    Below(i64),
}

impl LabelSelector {
    /// Reads `matchLabels` and `matchExpressions`.
    pub fn from_fields(node: &Node) -> Result<Self> {
        let mut requirements = Vec::new();
        for (key, value) in fields::entries(node, "matchLabels")? {
            let test = Test::OneOf(vec![fields::as_text(value)?.to_owned()]);
            requirements.push(Requirement { key: key.to_string(), test, is_negated: false });
        }
        for expression in fields::list(node, "matchExpressions")? {
            requirements.push(Requirement::from_expression(expression)?);
        }
        Ok(Self(requirements))
    }

    /// Reads a field such as `app=shop,tier!=db,env in (prod,qa),!legacy`.
    pub fn from_text(node: &Node, key: &str) -> Result<Self> {
        let text = fields::text(node, key)?.unwrap_or_default();
        Self::parse(text)
            .ok_or_else(|| fault(node, format!("`{key}` is malformed; write it as in a=b,c!=d,e in (f,g)")))
    }

    fn parse(text: &str) -> Option<Self> {
        if text.trim().is_empty() {
            return Some(Self(Vec::new()));
        }
        let mut is_in_set = false;
        let ends_requirement = |letter| {
            is_in_set = letter == '(' || (is_in_set && letter != ')');
            letter == ',' && !is_in_set
        };
        text.split(ends_requirement).map(|part| Requirement::parse(part.trim())).collect::<Option<_>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A value that some label must have.
    pub fn required_value(&self) -> Option<&str> {
        self.0.iter().find_map(|requirement| match &requirement.test {
            Test::OneOf(values) if values.len() == 1 && !requirement.is_negated => Some(values[0].as_str()),
            _ => None,
        })
    }

    pub fn matches(&self, labels: Option<&Node>) -> bool {
        self.0.iter().all(|requirement| {
            let label = labels.and_then(|labels| labels.get(&requirement.key));
            label.is_some_and(|label| requirement.test.passes(&fields::written(label))) != requirement.is_negated
        })
    }
}

impl Requirement {
    fn from_expression(expression: &Node) -> Result<Self> {
        let mut values = Vec::new();
        for value in fields::list(expression, "values")? {
            values.push(fields::as_text(value)?.to_owned());
        }
        let operator = fields::required(expression, "operator")?;
        let test = match operator {
            "In" | "NotIn" if !values.is_empty() => Test::OneOf(values),
            "Exists" | "DoesNotExist" if values.is_empty() => Test::Exists,
            _ => {
                let detail = "the operator is In or NotIn with `values`, or Exists or DoesNotExist without";
                return Err(fault(expression, detail));
            }
        };
        let key = fields::required(expression, "key")?.to_owned();
        Ok(Self { key, test, is_negated: matches!(operator, "NotIn" | "DoesNotExist") })
    }

    fn parse(text: &str) -> Option<Self> {
        if let Some(key) = text.strip_prefix('!') {
            return Some(Self { key: word(key).filter(|key| !key.is_empty())?, test: Test::Exists, is_negated: true });
        }
        let (key, rest) = text.split_at(text.find(|letter| !is_word_letter(letter)).unwrap_or(text.len()));
        let rest = rest.trim_start();
        let operators = ["!=", "==", "=", "notin", "in", ">", "<"];
        let operator = operators.into_iter().find(|operator| rest.starts_with(operator)).unwrap_or_default();
        let operand = rest[operator.len()..].trim();
        let test = match operator {
            "" => operand.is_empty().then_some(Test::Exists)?,
            ">" => Test::Above(operand.parse().ok()?),
            "<" => Test::Below(operand.parse().ok()?),
            "in" | "notin" => {
                Test::OneOf(operand.strip_prefix('(')?.strip_suffix(')')?.split(',').map(word).collect::<Option<_>>()?)
            }
            _ => Test::OneOf(vec![word(operand)?]),
        };
        (!key.is_empty()).then(|| Self { key: key.to_owned(), test, is_negated: matches!(operator, "!=" | "notin") })
    }
}

impl Test {
    fn passes(&self, label: &str) -> bool {
        match self {
            Self::Exists => true,
            Self::OneOf(values) => values.iter().any(|value| value == label),
            Self::Above(bound) => label.parse::<i64>().is_ok_and(|number| number > *bound),
            Self::Below(bound) => label.parse::<i64>().is_ok_and(|number| number < *bound),
        }
    }
}

fn is_word_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_' | '.' | '/')
}

fn word(text: &str) -> Option<String> {
    Some(text.trim()).filter(|text| text.chars().all(is_word_letter)).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::from_yaml;

    #[test]
    fn both_spellings_select_alike() {
        let selector = from_yaml(
            "{text: 'app=shop,tier notin (db),!old', matchLabels: {app: shop}, matchExpressions: \
            [{key: tier, operator: NotIn, values: [db]}, {key: old, operator: DoesNotExist}]}",
        );
        for selector in [LabelSelector::from_fields(&selector), LabelSelector::from_text(&selector, "text")] {
            let selector = selector.unwrap();
            let labels = ["{app: shop}", "{app: shop, tier: db}", "{app: shop, old: a}", "{tier: web}"];
            assert_eq!(labels.map(|labels| selector.matches(Some(&from_yaml(labels)))), [true, false, false, false]);
        }
    }

    #[test]
    fn selectors_follow_kubernetes() {
        let labels = from_yaml("{app: shop, a.io/rank: '3'}");
        let matches = |text| LabelSelector::parse(text).unwrap().matches(Some(&labels));
        assert!(
            ["", "app", "app = shop,!x", "app in (a, shop),x notin (y)", "x!=y", "a.io/rank>2"]
                .into_iter()
                .all(matches)
        );
        assert!(!["x", "!app", "app==a", "app notin (shop)", "a.io/rank<3", "x="].into_iter().any(matches));
        assert!(["a b", "a in b", "=b", "a,", "a=b c"].iter().all(|text| LabelSelector::parse(text).is_none()));
    }
}
