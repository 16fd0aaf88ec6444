//! The flags of `timeline --raw`.

use std::num::NonZeroUsize;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ksleuth_core::raw::{Level, Query};
use ksleuth_core::{Moment, OptionError};

use crate::times;

#[derive(Args)]
#[command(next_help_heading = "Records")]
#[command(group = clap::ArgGroup::new("centre").requires("raw").conflicts_with_all(["since", "until"]))]
pub(crate) struct RawFlags {
    /// Print the records themselves, with their traces, in place of events
    #[arg(long, conflicts_with_all = ["topic", "partition", "group", "rule", "severity"])]
    pub raw: bool,
    /// Only records near this time, such as '2024-03-05 06:07'
    #[arg(long, value_name = "T", value_parser = times::moment, group = "centre")]
    pub around: Option<Moment>,
    /// Only records from the time of this incident
    #[arg(long, value_name = "N", group = "centre")]
    pub incident: Option<NonZeroUsize>,
    /// How far to reach to each side of --around or --incident: 500ms, 30s, 5m, 1h30m
    #[arg(long, value_name = "LENGTH", value_parser = times::milliseconds, default_value = "30s", requires = "centre")]
    pub window: i64,
    /// Only records of this level or a graver one
    #[arg(long, value_parser = level(), ignore_case = true, requires = "raw")]
    pub level: Option<Level>,
    /// Only records that match this regex, or any one if it is repeated; (?i) ignores case
    #[arg(long, value_name = "REGEX", value_parser = pattern, allow_hyphen_values = true, requires = "raw")]
    pub grep: Vec<String>,
}

/// `--severity` says `warning`, so that is taken too.
fn level() -> impl TypedValueParser<Value = Level> {
    let names = Level::ALL.map(|level| {
        clap::builder::PossibleValue::new(level.name()).aliases((level == Level::Warn).then_some("warning"))
    });
    PossibleValuesParser::new(names).try_map(|name| {
        Level::ALL.into_iter().find(|level| name.to_lowercase().starts_with(level.name())).ok_or("not a level")
    })
}

fn pattern(text: &str) -> Result<String, OptionError> {
    Query::default().set_patterns(&[text]).map(|()| text.to_owned())
}
