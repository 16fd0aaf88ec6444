//! Small logs in Kafka's stock layout, timed in seconds after noon.

use ksleuth_core::report::{Finding, Incident, Report};
use ksleuth_core::{Analyzer, Options, RuleSet};

use crate::samples::inputs;

#[derive(Default)]
pub(crate) struct Bundle {
    files: Vec<(String, Vec<(u32, String)>)>,
}

fn clock(second: u32) -> String {
    format!("{:02}:{:02}:{:02}", 12 + second / 3600, second / 60 % 60, second % 60)
}

impl Bundle {
    fn push(mut self, path: String, second: u32, line: String) -> Self {
        match self.files.iter_mut().find(|(other, _)| *other == path) {
            Some((_, lines)) => lines.push((second, line)),
            None => self.files.push((path, vec![(second, line)])),
        }
        self
    }

    pub(crate) fn line(self, path: &str, second: u32, text: &str) -> Self {
        self.push(path.to_owned(), second, format!("[2024-03-05 {},000] {text}\n", clock(second)))
    }

    /// A line in a broker's `server.log`, which opens with a line that names it.
    pub(crate) fn broker(self, id: u32, second: u32, text: &str) -> Self {
        let path = format!("b{id}/server.log");
        let is_new = self.files.iter().all(|(other, _)| *other != path);
        let started = format!("INFO [KafkaServer id={id}] started (kafka.server.KafkaServer)");
        if is_new { self.line(&path, 0, &started) } else { self }.line(&path, second, text)
    }

    /// A busy collection on a broker that begins at `second`.
    pub(crate) fn pause(self, id: u32, second: u32, seconds: f64) -> Self {
        let line = format!(
            "2024-03-05T{}.000+0000: {second}.000: [Full GC (Allocation Failure)  900M->400M(1024M), {seconds:.7} secs]\n \
             [Times: user={seconds:.2} sys=0.00, real={seconds:.2} secs]\n",
            clock(second)
        );
        self.broker(id, 0, "INFO Kafka version: 2.8.2").push(format!("b{id}/kafkaServer-gc.log"), second, line)
    }

    pub(crate) fn report(self) -> Report {
        let mut options = Options::default();
        options.detailed = true;
        self.report_with(options)
    }

    pub(crate) fn report_with(self, options: Options) -> Report {
        Analyzer::new(rules(), options).analyze(inputs(&self.into_files()))
    }

    pub(crate) fn into_files(self) -> Vec<(String, Vec<u8>)> {
        let text = |mut lines: Vec<(u32, String)>| {
            lines.sort_by_key(|&(second, _)| second);
            lines.into_iter().flat_map(|(_, line)| line.into_bytes()).collect()
        };
        self.files.into_iter().map(|(path, lines)| (path, text(lines))).collect()
    }
}

pub(crate) fn rules() -> &'static RuleSet {
    static RULES: std::sync::OnceLock<RuleSet> = std::sync::OnceLock::new();
    RULES.get_or_init(|| RuleSet::load(&[]).expect("the built-in rules load"))
}

pub(crate) fn root<'r>(report: &'r Report, incident: &Incident) -> &'r Finding {
    report.finding(incident.root).expect("a root is a finding")
}

/// Each link as the ids of its rules.
pub(crate) fn links(report: &Report) -> Vec<(&str, &str)> {
    let rule = |id| report.finding(id).map_or("", |finding| finding.rule.as_str());
    let links = report.incidents.iter().flat_map(|incident| &incident.links);
    links.map(|link| (rule(link.cause), rule(link.effect))).collect()
}
