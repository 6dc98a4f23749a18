//! From lists of files and maps to state values: an environment's, the top-level ones, a nested helmfile's, the flags'.

use super::declarations::EnvironmentSpec;
use super::environment::Environment;
use super::field::{ValuesItem, fault, text_of};
use super::files::Missing;
use super::loading::Loading;
use super::merges::{Identity, Rule};
use super::state::State;
use crate::dialect::Dialect;
use crate::overrides::{Override, SetKind, apply_state_value};
use crate::report::{Result, Warning, WarningCode};
use crate::source::{File, SourcePath};
use crate::template::{self, Data};
use crate::value::{Document, Node, Stamp, Value};
use crate::{hcl, sops, yaml};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Strategy {
    Override,
    /// The first file wins, and a template sees the files above it.
    Fallback,
}

/// One list of values, as far as it has been read.
struct Stack<'a> {
    /// What its templates see.
    context: &'a Environment,
    /// The folder of the helmfile that has the list.
    directory: &'a SourcePath,
    strategy: Strategy,
    values: Node,
    /// These refer to one another, so they are evaluated together, after all the others.
    hcl_files: Vec<File>,
}

impl<'a> Stack<'a> {
    fn new(context: &'a Environment, directory: &'a SourcePath, strategy: Strategy) -> Self {
        Self { context, directory, strategy, values: Node::from(Value::empty_map()), hcl_files: Vec::new() }
    }
}

impl Loading<'_> {
    /// The environment after one part, with its bases, which started from `context`.
    pub fn environment(&mut self, state: &State, context: &Environment, directory: &SourcePath) -> Result<Environment> {
        let mut environment = context.clone();
        let mut defaults = self.values(&state.values, context, directory, Missing::default())?;
        if let Some(spec) = state.environments.get(self.reader.environment) {
            let values = self.environment_values(spec, state, context, directory)?;
            environment.values = self.merges.merge(&context.values, &values, Rule::Sparse)?;
            if text_of(environment.kube_context.as_ref()).is_empty() {
                environment.kube_context.clone_from(&spec.kube_context);
            }
            let own_defaults = self.environment_defaults(spec, context, directory)?;
            defaults = self.merges.merge(&defaults, &own_defaults, Rule::Override)?;
        }
        environment.defaults = self.merges.merge(&context.defaults, &defaults, Rule::Override)?;
        Ok(environment)
    }

    /// What `values` under `helmfiles` gives a nested helmfile. The paths start at its parent.
    pub fn nested_values(&mut self, entries: &[ValuesItem], directory: &SourcePath) -> Result<Option<Environment>> {
        let empty = Environment::default();
        let values = self.values(entries, &empty, directory, Missing::default())?;
        Ok((!entries.is_empty()).then_some(Environment { values, ..empty }))
    }

    /// What the state values flags give the helmfile that is named, and no nested one.
    pub fn flag_values(&mut self, directory: &SourcePath) -> Result<Option<Environment>> {
        let options = self.reader.options;
        let empty = Environment::default();
        let mut stack = Stack::new(&empty, directory, Strategy::Override);
        for given in &options.state_values_files {
            // helmfile looks from its own folder. Failing that, the path starts where the request's others do.
            let beside = directory.join(given.path());
            let is_beside = given.location().is_none() && matches!(beside.kind(self.reader.budget()), Ok(Some(_)));
            let pattern = if is_beside { &beside } else { given };
            tracing::debug!("taking state values from {}", pattern.label());
            for path in pattern.glob(self.reader.budget())? {
                self.add_file(&mut stack, &path)?;
            }
        }
        let values = self.finish(stack)?;

        let mut overrides = Node::from(Value::empty_map());
        let strings = options.state_values_set_string;
        let typed = options.state_values_set;
        for (field, kind, texts) in
            [("stateValuesSetString", SetKind::String, strings), ("stateValuesSet", SetKind::Typed, typed)]
        {
            let mut tree = Node::from(Value::empty_map());
            for (index, text) in texts.iter().enumerate() {
                let label = format!("{field}[{index}]");
                let stamp = Stamp::new(label.as_str());
                let budget = self.reader.budget();
                let flag = Override { kind, text, dialect: Dialect::Helmfile, stamp: &stamp, budget };
                let notes = apply_state_value(flag, &mut tree).map_err(|error| error.in_source(&label))?;
                self.warnings.extend(notes.warnings.into_iter().map(|warning| warning.in_source(&label)));
            }
            overrides = self.merges.merge(&overrides, &tree, Rule::ByIndex)?;
        }
        let is_given = !options.state_values_files.is_empty() || !strings.is_empty() || !typed.is_empty();
        Ok(is_given.then_some(Environment { values, overrides, ..empty }))
    }

    fn environment_values(
        &mut self,
        spec: &EnvironmentSpec,
        state: &State,
        context: &Environment,
        directory: &SourcePath,
    ) -> Result<Node> {
        let strategy = match (&spec.merge_strategy, text_of(spec.merge_strategy.as_ref())) {
            (_, "fallback") => Strategy::Fallback,
            (None, _) | (_, "override") => Strategy::Override,
            (Some(other), _) => return Err(fault(other, "`mergeStrategy` is override or fallback")),
        };
        let mut stack = Stack::new(context, directory, strategy);

        let inputs = self.reader.inputs;
        let missing = Missing {
            handler: spec.missing_file_handler.as_ref().or(state.missing_file_handler.as_ref()),
            ignores_branch: spec.ignores_missing_branch.or(state.ignores_missing_branch).unwrap_or_default(),
        };
        let mut secrets = Node::from(Value::empty_map());
        for entry in &spec.secrets {
            let location = entry.node.value.as_str().ok_or_else(|| fault(&entry.node, "a secret here is a path"))?;
            let paths = match self.reader.find(location, &entry.node, directory, missing, &mut self.warnings) {
                Ok(paths) => paths,
                Err(error) => {
                    inputs.secrets.skip_file(error)?;
                    continue;
                }
            };
            for path in paths {
                let file = path.read(inputs.budget())?;
                if path.name().ends_with(".hcl") {
                    stack.hcl_files.push(inputs.sops.secret_text(&file)?);
                } else {
                    let mut values = inputs.sops.secret_values(&file, Dialect::Helmfile)?.root;
                    // Only helm-secrets' vals backend takes a file that is not encrypted, and it expands references.
                    if !inputs.sops.is_encrypted(&file)? {
                        values = inputs.references.expand(&values, directory)?;
                    }
                    secrets = self.merges.merge(&secrets, &values, Rule::Override)?;
                }
            }
        }

        // Unlike its secrets, an environment's values take no handler from the top level.
        let missing = Missing { handler: spec.missing_file_handler.as_ref(), ignores_branch: false };
        self.add_entries(&mut stack, &spec.values, missing)?;
        let values = self.finish(stack)?;
        self.merges.merge(&values, &secrets, Rule::Override)
    }

    fn environment_defaults(
        &mut self,
        spec: &EnvironmentSpec,
        context: &Environment,
        directory: &SourcePath,
    ) -> Result<Node> {
        if let Some(first) = spec.defaults.first() {
            let detail = "helmfile documents an environment's `defaults`, and 1.5 refuses it; use top-level `values`";
            self.warnings.push(Warning::new(WarningCode::UnknownKey, detail).with_place(first.node.place()));
        }
        let missing = Missing { handler: spec.missing_file_handler.as_ref(), ignores_branch: false };
        self.values(&spec.defaults, context, directory, missing)
    }

    fn values(
        &mut self,
        entries: &[ValuesItem],
        context: &Environment,
        directory: &SourcePath,
        missing: Missing<'_>,
    ) -> Result<Node> {
        let mut stack = Stack::new(context, directory, Strategy::Override);
        self.add_entries(&mut stack, entries, missing)?;
        self.finish(stack)
    }

    fn add_entries(&mut self, stack: &mut Stack<'_>, entries: &[ValuesItem], missing: Missing<'_>) -> Result<()> {
        let directory = stack.directory;
        self.reader.prefetch(entries.iter().map(|entry| &entry.node));
        for entry in entries {
            match &entry.node.value {
                Value::Map(_) => {
                    self.warnings.extend(entry.warnings());
                    self.add(stack, &entry.node)?;
                }
                Value::Text(location) => {
                    for path in self.reader.find(location, &entry.node, directory, missing, &mut self.warnings)? {
                        self.add_file(stack, &path)?;
                    }
                }
                _ => return Err(entry.neither_path_nor_map()),
            }
        }
        Ok(())
    }

    fn add_file(&mut self, stack: &mut Stack<'_>, path: &SourcePath) -> Result<()> {
        let file = path.read(self.reader.budget())?;
        if path.name().ends_with(".hcl") {
            stack.hcl_files.push(file);
            return Ok(());
        }
        let document = match path.name().ends_with(".gotmpl") {
            true => self.render_values(&file, stack)?,
            false => self.plain_values(&file)?,
        };
        self.warnings.extend(sops::not_decrypted(&document.root, "list it under an environment's `secrets`"));
        self.warnings.extend(document.warnings);
        self.add(stack, &document.root)
    }

    fn plain_values(&mut self, file: &File) -> Result<Document> {
        if let Some(document) = self.plain_values.get(&file.path) {
            return Ok(document.clone());
        }
        let mut document = self.reader.inputs.sops.undecrypted_values(file, Dialect::Helmfile)?;
        self.mark_times(&mut document, &file.text()?).map_err(|error| error.in_source(&file.label))?;
        self.plain_values.insert(file.path.clone(), document.clone());
        Ok(document)
    }

    fn mark_times(&self, document: &mut Document, text: &str) -> Result<()> {
        let read = |text: &str| yaml::read_values(text, Dialect::Helmfile, self.reader.budget());
        template::mark_times(&mut document.root, text, read)
    }

    fn render_values(&mut self, file: &File, stack: &Stack<'_>) -> Result<Document> {
        let mut values = stack.context.merged(&mut self.merges)?;
        if stack.strategy == Strategy::Fallback {
            values = self.merges.merge(&stack.values, &values, Rule::Override)?;
        }
        let key = (file.path.clone(), stack.context.key(), Identity::of(&values));
        if let Some(document) = self.rendered_values.get(&key) {
            return Ok(document.clone());
        }
        let shown = self.merges.merge(&stack.context.values, &stack.context.overrides, Rule::ByIndex)?;
        let environment = stack.context.shown(self.reader.environment, &shown);
        let data = Data::Environment { environment, namespace: "", values: &values };
        let rendered = self.reader.render_file(file, data, &self.working_folder)?;
        let mut document = rendered.values(Dialect::Helmfile, self.reader.budget())?;
        self.mark_times(&mut document, rendered.text()).map_err(|error| rendered.locate(error))?;
        self.rendered_values.insert(key, document.clone());
        Ok(document)
    }

    fn add(&mut self, stack: &mut Stack<'_>, values: &Node) -> Result<()> {
        stack.values = match stack.strategy {
            Strategy::Override => self.merges.merge(&stack.values, values, Rule::Override)?,
            Strategy::Fallback => self.merges.merge(values, &stack.values, Rule::Sparse)?,
        };
        Ok(())
    }

    fn finish(&mut self, mut stack: Stack<'_>) -> Result<Node> {
        if !stack.hcl_files.is_empty() {
            let values = self.evaluate_hcl(&stack.hcl_files)?;
            self.add(&mut stack, &values)?;
        }
        Ok(stack.values)
    }

    fn evaluate_hcl(&mut self, files: &[File]) -> Result<Node> {
        let key: Vec<SourcePath> = files.iter().map(|file| file.path.clone()).collect();
        if let Some(values) = self.hcl_values.get(&key) {
            return Ok(values.clone());
        }
        let texts = files.iter().map(File::text).collect::<Result<Vec<_>>>()?;
        let sources = files.iter().zip(&texts);
        let sources = sources.map(|(file, text)| hcl::Source { label: &file.label, text, is_secret: file.is_secret });
        let values = hcl::evaluate(&sources.collect::<Vec<_>>(), self.reader.budget())?;
        self.hcl_values.insert(key, values.clone());
        Ok(values)
    }
}
