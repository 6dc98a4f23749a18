//! Evaluating an expression.

use std::collections::BTreeMap;

use super::data::{Data, Entries, ITEM_BYTES, Item, override_entry};
use super::failure::{caught, fatal, invalid};
use super::scope::Scope;
use super::syntax::{Access, Expression, Form, Loop, Operator, Piece};
use super::unify::unified;
use super::{functions, operators, stack};
use crate::budget::over_size;
use crate::report::{Mark, Result, excerpt};

/// Expressions within one another, those of the definitions that they use included.
const DEEPEST: usize = 1000;

impl<'a> Scope<'a> {
    pub fn evaluate(&mut self, expression: &'a Expression) -> Result<Item> {
        self.budget.template_steps(1)?;
        self.depth += 1;
        let outcome = stack::with_room(|| self.within_limits(&expression.form));
        self.depth -= 1;
        outcome.map_err(|error| if error.place().line.is_some() { error } else { error.at(expression.mark) })
    }

    fn within_limits(&mut self, form: &'a Form) -> Result<Item> {
        if self.depth > DEEPEST {
            return Err(fatal(format!("definitions depend on one another more than {DEEPEST} deep")));
        }
        let item = self.form(form)?;
        self.check_size(item.weight(), item.height())?;
        Ok(item)
    }

    fn check_size(&self, weight: usize, height: usize) -> Result<()> {
        let limit = self.budget.limits.max_template_bytes;
        if weight > limit {
            return Err(over_size("the size of this value", limit, "max-template-bytes"));
        }
        self.budget.check_depth(height)
    }

    fn form(&mut self, form: &'a Form) -> Result<Item> {
        match form {
            Form::Literal(item) => Ok(item.clone()),
            Form::Variable(name) => self.variable(name),
            Form::Template(pieces) => {
                let mut text = String::new();
                self.write(pieces, &mut text)?;
                Ok(Item::text(text))
            }
            Form::List(items) => {
                Ok(Item::list(items.iter().map(|item| self.placed(item, item.mark)).collect::<Result<Vec<_>>>()?))
            }
            Form::Object(entries) => {
                let mut object = Entries::new();
                for (key, value) in entries {
                    let name = self.evaluate(key)?.to_text()?.to_string();
                    let is_secret = self.frame.used_secret && !matches!(*key.form, Form::Literal(_));
                    let item = self.placed(value, key.mark)?.with_secret_key(is_secret);
                    override_entry(&mut object, name, item, self.budget)?;
                }
                Ok(Item::map(object))
            }
            Form::Traversal(start, accesses) => self.traversal(start, accesses),
            Form::Call { name, arguments, spreads_last } => self.call(name, arguments, *spreads_last),
            Form::Not(inner) => Ok(Item::flag(!self.evaluate(inner)?.to_flag()?)),
            Form::Chain(first, rest) => self.chain(first, rest),
            Form::Conditional { test, then, otherwise } => {
                let (chosen, other) =
                    if self.evaluate(test)?.to_flag()? { (then, otherwise) } else { (otherwise, then) };
                let arms = [self.evaluate(chosen)?, caught(self.evaluate(other))?.unwrap_or_default()];
                self.charge(&arms)?;
                Ok(unified(&arms)?.swap_remove(0))
            }
            Form::For { head, key, value, groups, filter } => {
                let mut items = Vec::new();
                let mut keyed: BTreeMap<String, Vec<Item>> = BTreeMap::new();
                self.each(head, &mut |scope| {
                    if let Some(filter) = filter
                        && !scope.evaluate(filter)?.to_flag()?
                    {
                        return Ok(());
                    }
                    let list = match key {
                        Some(key) => keyed.entry(scope.evaluate(key)?.to_text()?.to_string()).or_default(),
                        None => &mut items,
                    };
                    list.push(scope.placed(value, value.mark)?);
                    Ok(())
                })?;
                if key.is_none() {
                    return Ok(Item::list(items));
                }
                let object = object_of(keyed, *groups)?;
                Ok(if self.frame.used_secret { object.with_secret_keys() } else { object })
            }
        }
    }

    fn placed(&mut self, expression: &'a Expression, mark: Mark) -> Result<Item> {
        self.budget.template_memory(2 * ITEM_BYTES)?;
        Ok(self.evaluate(expression)?.placed_at(self.frame.file, mark))
    }

    /// Charges for work that may read, or copy, all of these.
    fn charge(&self, items: &[Item]) -> Result<()> {
        self.budget.template_memory(items.iter().map(Item::weight).sum())
    }

    fn bound(&self, name: &str) -> Option<&Item> {
        self.frame.bindings.iter().rev().find(|(bound, _)| *bound == name).map(|(_, item)| item)
    }

    fn variable(&mut self, name: &str) -> Result<Item> {
        match (name, self.bound(name)) {
            ("true" | "false", _) => Ok(Item::flag(name == "true")),
            ("null", _) => Ok(Item::default()),
            (_, Some(item)) => Ok(item.clone()),
            ("local", None) => self.all_locals(),
            _ => Err(fatal(format!("`{}` is not defined; write hv.NAME or local.NAME, or quote it", excerpt(name)))),
        }
    }

    fn traversal(&mut self, start: &'a Expression, accesses: &'a [Access]) -> Result<Item> {
        let root = match &*start.form {
            Form::Variable(name) if self.bound(name).is_none() => name.as_str(),
            _ => "",
        };
        let (item, accesses) = match (root, accesses) {
            ("hv", [Access::Key(name), rest @ ..]) => (self.value(name)?, rest),
            ("local", [Access::Key(name), rest @ ..]) => (self.local(name)?, rest),
            _ => (self.evaluate(start)?, accesses),
        };
        self.follow(item, accesses)
    }

    fn follow(&mut self, mut item: Item, accesses: &'a [Access]) -> Result<Item> {
        for access in accesses {
            self.budget.template_steps(1)?;
            item = match access {
                Access::Key(key) => index(&item, &Item::text(key))?,
                Access::Index(key) => index(&item, &self.evaluate(key)?)?,
                Access::Splat(each) => {
                    let alone = if item.is_null() { &[] } else { std::slice::from_ref(&item) };
                    let items = item.items().unwrap_or(alone);
                    self.charge(items)?;
                    Item::list(items.iter().map(|one| self.follow(one.clone(), each)).collect::<Result<Vec<_>>>()?)
                }
            };
        }
        Ok(item)
    }

    fn chain(&mut self, first: &'a Expression, rest: &'a [(Operator, Expression)]) -> Result<Item> {
        let mut left = self.evaluate(first)?;
        for (operator, right) in rest {
            left = match operator {
                Operator::And if !left.to_flag()? => Item::flag(false),
                Operator::Or if left.to_flag()? => Item::flag(true),
                _ => {
                    let operands = [left, self.evaluate(right)?];
                    self.charge(&operands)?;
                    operators::apply(*operator, &operands[0], &operands[1])?
                }
            };
        }
        Ok(left)
    }

    fn call(&mut self, name: &str, arguments: &'a [Expression], spreads_last: bool) -> Result<Item> {
        if let ("can", [attempt]) = (name, arguments) {
            return Ok(Item::flag(caught(self.evaluate(attempt))?.is_some()));
        }
        if name == "try" && !spreads_last {
            for attempt in arguments {
                if let Some(item) = caught(self.evaluate(attempt))? {
                    return Ok(item);
                }
            }
            return Err(invalid("every argument of `try` fails"));
        }
        let mut items = arguments.iter().map(|argument| self.evaluate(argument)).collect::<Result<Vec<_>>>()?;
        if spreads_last && let Some(last) = items.pop() {
            items.extend_from_slice(last.items()?);
        }
        self.charge(&items)?;
        let result = functions::call(name, &items, self.budget)?;
        self.budget.template_memory(result.weight())?;
        Ok(result)
    }

    fn each(&mut self, head: &'a Loop, body: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let collection = self.evaluate(&head.collection)?;
        let keys: Vec<Item> = match &collection.data {
            Data::Map(entries) => entries.keys().map(Item::text).collect(),
            Data::Set(items) => items.to_vec(),
            _ => (0..collection.items()?.len() as u64).map(Item::number).collect::<Result<_>>()?,
        };
        let outer = self.frame.bindings.len();
        for (key, value) in keys.into_iter().zip(collection.children()) {
            self.budget.template_steps(1)?;
            self.frame.bindings.extend(head.key.as_deref().map(|name| (name, key)));
            self.frame.bindings.push((&head.value, value.clone()));
            let outcome = body(self);
            self.frame.bindings.truncate(outer);
            outcome?;
        }
        Ok(())
    }

    fn write(&mut self, pieces: &'a [Piece], out: &mut String) -> Result<()> {
        for piece in pieces {
            let text = match piece {
                Piece::Text(text) => text.as_str().into(),
                Piece::Value(value) => self.evaluate(value)?.to_text().map_err(|error| error.at(value.mark))?,
                Piece::If { test, then, otherwise } => {
                    let chosen = if self.evaluate(test)?.to_flag()? { then } else { otherwise };
                    self.write(chosen, out)?;
                    continue;
                }
                Piece::For(head, body) => {
                    self.each(head, &mut |scope| scope.write(body, out))?;
                    continue;
                }
            };
            self.check_size(out.len() + text.len(), 0)?;
            self.budget.template_memory(1 + text.len())?;
            out.push_str(&text);
        }
        Ok(())
    }
}

fn index(collection: &Item, key: &Item) -> Result<Item> {
    let found = match &collection.data {
        Data::Map(entries) => entries.get(&*key.to_text()?),
        Data::List(items) => items.get(key.to_count()?),
        _ => return Err(collection.wrong_type("an object or a list")),
    };
    found.cloned().ok_or_else(|| invalid("there is nothing at this key or index"))
}

fn object_of(keyed: BTreeMap<String, Vec<Item>>, groups: bool) -> Result<Item> {
    let entry = |(key, mut items): (String, Vec<Item>)| match items.len() {
        _ if groups => Ok((key, Item::list(items))),
        1 => Ok((key, items.swap_remove(0))),
        _ => Err(invalid("this `for` gives one key twice; put ... after the value to group them")),
    };
    Ok(Item::map(keyed.into_iter().map(entry).collect::<Result<_>>()?))
}
