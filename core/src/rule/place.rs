//! Finds the line of a value in a rule file, so that the types which the engine reads need not carry positions.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{RuleError, RuleFile};

/// A rule file's TOML, in which every value knows where it starts.
pub(super) struct Document<'a> {
    file: RuleFile<'a>,
    root: Spanned<DeValue<'a>>,
}

impl<'a> Document<'a> {
    pub(super) fn parse(file: RuleFile<'a>) -> Result<Self, RuleError> {
        let table = DeTable::parse(file.text).map_err(|error| file.toml_error(&error))?;
        Ok(Self { file, root: Spanned::new(table.span(), DeValue::Table(table.into_inner())) })
    }

    pub(super) fn root(&self) -> Place<'_> {
        Place { file: self.file, value: &self.root }
    }
}

/// One value of a document, at which an error can point.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    file: RuleFile<'a>,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Place<'a> {
    /// The value of a key of this table. A key that was left out has the table's own place.
    pub(super) fn key(self, key: &str) -> Self {
        Self { value: self.value.get_ref().get(key).unwrap_or(self.value), ..self }
    }

    /// An item of this array. A single value that stands without brackets is its own first item.
    pub(super) fn item(self, index: usize) -> Self {
        Self { value: self.value.get_ref().get(index).unwrap_or(self.value), ..self }
    }

    /// The items of this array, and none if it is not one.
    pub(super) fn items(self) -> impl Iterator<Item = Self> {
        self.value.get_ref().as_array().into_iter().flatten().map(move |value| Self { value, ..self })
    }

    /// The string that stands here, and an empty one for any other value.
    pub(super) fn text(self) -> &'a str {
        self.value.get_ref().as_str().unwrap_or_default()
    }

    pub(super) fn error(self, message: String) -> RuleError {
        self.file.error_at(self.value.span().start, message)
    }
}
