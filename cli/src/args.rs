//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::bail;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use clap_complete::Shell;
use ksleuth_core::report::Severity;
use ksleuth_core::{ClusterName, InputZone, Moment, Options, Zone};

use crate::limits::LimitFlags;
use crate::raw::RawFlags;
use crate::times;

const FILTERS: &str = "Filters";

const EXAMPLES: &str = "\
Examples:
  ksleuth /var/log/kafka                         what failed, why, and what to do
  kubectl logs kafka-0 | ksleuth -               read standard input
  ksleuth logs/ --around '2024-03-05 06:07'      start at the time of the alert
  ksleuth today/ --baseline last-week/           what is new since a good run
  ksleuth logs/ -o postmortem.md                 draft the postmortem
  ksleuth logs/ -o postmortem.html --redact      with pictures, to send outside
  ksleuth logs/ --format chat                    a few lines to paste in a chat
  ksleuth logs/ --format json --fail-on error    for a script
  ksleuth /var/log/kafka --follow                watch an incident as it goes on
  ssh b1 ksleuth logs/ --format digest > b1      scan there, and diagnose here
  ksleuth timeline logs/ --partition orders-3    what happened to one partition
  ksleuth explain zk-session-expired             what a failure means

Exit status:
  0  the analysis ran, whatever it found
  1  a finding reached the severity of --fail-on, a server was silent, or a rule test failed
  2  wrong usage, an invalid rule file, or no log could be read";

const TIMELINE_EXAMPLES: &str = "\
Examples:
  ksleuth timeline logs/ --severity warning      only what went wrong
  ksleuth timeline logs/ --partition orders-3    what happened to one partition
  ksleuth timeline logs/ --node 1,2 -o both.csv  two brokers, for a spreadsheet
  ksleuth timeline logs/ --raw --incident 1      all that was logged during an incident
  ksleuth timeline logs/ --raw --around '2024-03-05 06:07' --level warn";

const EXPLAIN_EXAMPLES: &str = "\
Examples:
  ksleuth explain zk-session-expired
  ksleuth explain KAFKA-2729
  ksleuth explain 'Shrinking ISR from 2,1,3 to 2,1'
  grep -m1 -A20 ERROR server.log | ksleuth explain -";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  ksleuth completions bash > ~/.local/share/bash-completion/completions/ksleuth
  ksleuth completions fish > ~/.config/fish/completions/ksleuth.fish";

/// Finds what failed in Apache Kafka logs, why, and what to do about it.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, arg_required_else_help = true, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub analyze: Analyze,
}

impl Cli {
    /// After a flag, the name of a command is parsed as a path. A folder can have such a name too.
    pub(crate) fn refuse_misplaced_command(&self) -> anyhow::Result<()> {
        let paths = self.analyze.logs.paths.as_slice();
        let word = |position: usize| paths.get(position).and_then(|path| path.to_str()).unwrap_or_default();
        let is_missing = |position: usize| !paths[position].exists();
        let example = match (word(0), word(1)) {
            ("rules", "test") if is_missing(0) || is_missing(1) => "rules test DIR".to_owned(),
            ("rules", "list") if is_missing(0) || is_missing(1) => "rules list --rules DIR".to_owned(),
            (command, _) if Command::has_subcommand(command) && is_missing(0) => format!("{command} ..."),
            _ => return Ok(()),
        };
        bail!("`{}` is a command, which has to come before any flag: ksleuth {example}", word(0))
    }
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Diagnose logs (the default)
    Analyze(Analyze),
    /// List the events of all nodes in time order, or with --raw their records
    #[command(after_help = TIMELINE_EXAMPLES)]
    Timeline(Timeline),
    /// Print a rule or a runbook, or find the rule of a ticket or a log line
    #[command(after_help = EXPLAIN_EXAMPLES)]
    Explain {
        /// An id from `ksleuth rules list`, a ticket, a line of a log, or - to read that from standard input
        #[arg(required = true, value_name = "WHAT")]
        what: Vec<String>,
        #[command(flatten)]
        rules: RuleFolders,
    },
    /// List or test rules
    #[command(subcommand)]
    Rules(RulesCommand),
    /// Print the completion script for a shell
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions {
        /// The shell
        shell: Shell,
    },
    /// Print the man page
    Man,
}

#[derive(Subcommand)]
pub(crate) enum RulesCommand {
    /// List the rules and runbooks
    List {
        /// List only those with this in their area, id or title
        word: Option<String>,
        /// The form of the list
        #[arg(long, value_enum, default_value_t = ListFormat::Text)]
        format: ListFormat,
        #[command(flatten)]
        rules: RuleFolders,
    },
    /// Run the examples and tests of the rules in a folder, or of the built-in ones
    Test {
        /// A folder of rule files
        dir: Option<PathBuf>,
    },
}

#[derive(Args)]
pub(crate) struct RuleFolders {
    /// Add the rule files in this folder, which replace built-in rules of the same id
    #[arg(long = "rules", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub folders: Vec<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Analyze {
    /// The form of the report [default: by the suffix of --output, else text]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    #[command(flatten)]
    pub sharing: Sharing,
    /// Show every incident, finding, setting and file
    #[arg(long)]
    pub all: bool,
    /// Show this incident in full
    #[arg(long, value_name = "N", conflicts_with = "all")]
    pub incident: Option<NonZeroUsize>,
    /// Put first the incident nearest to this time
    #[arg(long, value_name = "T", value_parser = times::moment)]
    pub around: Option<Moment>,
    /// Compare with the logs, or the saved report, of a time when all was well
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub baseline: Vec<PathBuf>,
    /// Add to JSON what the pictures and the timeline are made from
    #[arg(long)]
    pub detailed: bool,
    /// Cut JSON down to the first screen, in under 20 KB
    #[arg(long, conflicts_with_all = ["detailed", "all", "incident"])]
    pub brief: bool,
    /// Exit with status 1 if a finding is at least this grave
    #[arg(long, value_name = "SEVERITY", value_parser = severity())]
    pub fail_on: Option<Severity>,
    /// Exit with status 1 if a server's newest record is older than this, such as 10m
    #[arg(long, value_name = "LENGTH", value_parser = times::milliseconds)]
    pub fail_on_silence: Option<i64>,
    /// Go on reading as the logs grow, and say when an incident opens, changes or closes
    #[arg(long, conflicts_with_all = ["redact", "brief", "incident", "only", "debug"])]
    pub follow: bool,
    /// The machine that a digest says its logs are from [default: the host's name]
    #[arg(long, value_name = "NAME")]
    pub origin: Option<String>,
    #[command(flatten)]
    pub logs: Logs,
}

#[derive(Args)]
pub(crate) struct Timeline {
    /// The form of the timeline [default: by the suffix of --output, else text]
    #[arg(long, value_enum)]
    pub format: Option<TimelineFormat>,
    #[command(flatten)]
    pub sharing: Sharing,
    /// Only events about these nodes, or with --raw records by them: broker-2, or just 2
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = FILTERS)]
    pub node: Vec<String>,
    /// Only events that name these topics
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = FILTERS)]
    pub topic: Vec<String>,
    /// Only events that name these partitions, such as orders-3
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = FILTERS)]
    pub partition: Vec<String>,
    /// Only events that name these consumer groups
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = FILTERS)]
    pub group: Vec<String>,
    /// Only events of these rules
    #[arg(long, value_name = "ID", value_delimiter = ',', help_heading = FILTERS)]
    pub rule: Vec<String>,
    /// Only events that are at least this grave
    #[arg(long, value_parser = severity(), help_heading = FILTERS)]
    pub severity: Option<Severity>,
    #[command(flatten)]
    pub raw: RawFlags,
    #[command(flatten)]
    pub logs: Logs,
}

/// Where the result goes, and what it may give away.
#[derive(Args)]
pub(crate) struct Sharing {
    /// Write to this file, which may not be one of the inputs
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub output: Option<PathBuf>,
    /// Replace addresses, hosts, users, topics, groups and clients with aliases
    #[arg(long)]
    pub redact: bool,
}

/// Naming the values lets the help list them and a shell complete them.
fn severity() -> impl TypedValueParser<Value = Severity> {
    PossibleValuesParser::new(["info", "warning", "error", "critical"]).try_map(|name| name.parse::<Severity>())
}

/// Which logs to read, and how.
#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub(crate) struct Logs {
    /// Log files, folders, archives, digests, - for standard input, or one saved JSON report
    #[arg(required = true, value_name = "PATH", help_heading = None)]
    pub paths: Vec<PathBuf>,
    /// Leave out what was over before this time, such as '2024-03-05 06:07', or 15m for that long ago
    #[arg(long, value_name = "T", value_parser = times::moment)]
    pub since: Option<Moment>,
    /// Leave out what began after this time
    #[arg(long, value_name = "T", value_parser = times::moment)]
    pub until: Option<Moment>,
    /// The zone of the report's times and of T: UTC, +09:00, Asia/Seoul [default: the brokers']
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub tz: Option<Zone>,
    /// The zone in which all logs, or those that match GLOB, were written [default: inferred]
    #[arg(long, value_name = "[GLOB=]ZONE", allow_hyphen_values = true)]
    pub input_tz: Vec<InputZone>,
    /// Put the files, pods or hosts that match GLOB in this cluster [default: by the ids that they log]
    #[arg(long = "cluster", value_name = "GLOB=NAME")]
    pub clusters: Vec<ClusterName>,
    /// Of several clusters, show only the one with this name or id
    #[arg(long, value_name = "CLUSTER")]
    pub only: Option<String>,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Say on standard error how each file got its node and zone, and which causes were tried for each finding
    #[arg(long)]
    pub debug: bool,
    #[command(flatten)]
    pub rules: RuleFolders,
    #[command(flatten)]
    limits: LimitFlags,
}

impl Logs {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.zone.clone_from(&self.tz);
        options.input_zones.clone_from(&self.input_tz);
        options.clusters.clone_from(&self.clusters);
        (options.since, options.until) = (self.since, self.until);
        options.limits = self.limits.limits();
        options
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Chat,
    Digest,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum TimelineFormat {
    Text,
    Json,
    Csv,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum ListFormat {
    Text,
    Json,
}
