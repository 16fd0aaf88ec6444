//! The worker's end: all of the analysis happens here.

use std::cell::Cell;

use js_sys::{Array, Uint8Array};
use ksleuth_core::raw::Index;
use ksleuth_core::report::{Detail, OpenError, Report};
use ksleuth_core::{
    Analyzer, Baseline, Digest, Excerpt, Input, Limits, OptionError, Options, Relevance, RuleFile, RuleSet, Share,
};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope};

use super::protocol::{self, Article, Depth, Export, Format, Recipe, Reply, Request, RuleSource};
use super::reader::{BlobReader, read_all};
use super::{RecordList, RecordQuery, parts, records};
use crate::js;

thread_local! {
    /// Set once in a worker's life, and freed with the worker.
    static RULES: Cell<Option<(&'static RuleSet, &'static Analyzer<'static>)>> = const { Cell::new(None) };
}

pub(crate) fn serve(message: &Array) {
    let (request, blobs): (_, Vec<Blob>) = match protocol::decode(message) {
        Ok(decoded) => decoded,
        Err(reason) => return give_value(Err::<(), _>(reason)),
    };
    let file = blobs.first().cloned().ok_or_else(|| "the file is gone".to_owned());
    match request {
        Request::UseRules(sources) => give_value(use_rules(&sources)),
        Request::Library => give_value(rules().map(|(rules, _)| articles(rules))),
        Request::LookUp(text) => give_value(rules().map(|(rules, _)| look_up(rules, &text))),
        Request::Records { paths, query } => give_value(list_records(&paths, &blobs, &query)),
        Request::IsSaved => give_value(file.map(|file| is_saved(&file))),
        Request::Scan { path, problem, share } => give_blob(scan(&path, problem.map_or(file, Err), share)),
        Request::Report(Recipe::Saved) => give_value(report(&Recipe::Saved, &blobs).and_then(give_parts)),
        Request::Report(recipe) => give_blob(give_parts_and_make_index(&recipe, &blobs)),
        Request::Baseline(recipe) => give_value(baseline(&recipe, &blobs)),
        Request::Export(recipe, export) => give_blob(report(&recipe, &blobs).and_then(|it| document(it, export))),
        Request::Excerpt { file: name, path, first, last } => {
            give_value(excerpt(input(&name, file), &path, first, last));
        }
    }
}

fn give_value(outcome: Result<impl Serialize, String>) {
    send(&Reply::Done(outcome), &[]);
}

fn give_blob(outcome: Result<Blob, String>) {
    let attached = outcome.clone().ok().map(JsValue::from);
    send(&Reply::Done(outcome.map(drop)), attached.as_slice());
}

fn give_parts(report: Report) -> Result<(), String> {
    let send_part = |part: &[u8]| send(&Reply::<()>::Part, &[Uint8Array::from(part).into()]);
    parts::split(report, send_part).map_err(|error| error.to_string())
}

fn give_parts_and_make_index(recipe: &Recipe, digests: &[Blob]) -> Result<Blob, String> {
    let (report, index) = analyzer(recipe)?.finish_with_index(merged(digests)?);
    give_parts(report)?;
    js::blob(&postcard::to_stdvec(&index).map_err(|error| error.to_string())?)
}

fn send(reply: &Reply<impl Serialize>, attached: &[JsValue]) {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let moved: Array = attached.iter().filter_map(|value| value.dyn_ref().map(Uint8Array::buffer)).collect();
    scope.post_message_with_transfer(&protocol::encode(reply, attached), &moved).expect_throw("it can be posted");
}

fn use_rules(sources: &[RuleSource]) -> Result<(), String> {
    let files: Vec<_> = sources.iter().map(|source| RuleFile::new(&source.path, &source.text)).collect();
    let rules = &*Box::leak(Box::new(RuleSet::load(&files).map_err(|error| error.to_string())?));
    RULES.set(Some((rules, Box::leak(Box::new(Analyzer::new(rules, Options::default()))))));
    Ok(())
}

fn rules() -> Result<(&'static RuleSet, &'static Analyzer<'static>), String> {
    RULES.get().ok_or_else(|| "a worker was given no rules".to_owned())
}

fn articles(rules: &RuleSet) -> Vec<Article> {
    let article = |id: &str, area: &str, title: &str, severity| Article {
        id: id.to_owned(),
        area: if area.is_empty() { "your own" } else { area }.to_owned(),
        title: title.to_owned(),
        severity,
        markdown: rules.explain(id).unwrap_or_default(),
    };
    let failures = rules.list().into_iter().map(|rule| article(rule.id, rule.area, rule.title, Some(rule.severity)));
    failures.chain(rules.runbooks().map(|(id, title)| article(id, "runbooks", title, None))).collect()
}

fn look_up<'a>(rules: &'a RuleSet, text: &str) -> Vec<(&'a str, Relevance)> {
    rules.look_up(text).into_iter().map(|rule| (rule.id, rule.relevance)).collect()
}

fn list_records(paths: &[String], blobs: &[Blob], query: &RecordQuery) -> Result<RecordList, String> {
    let (index, files) = blobs.split_last().ok_or("the index is gone")?;
    let index: Index =
        postcard::from_bytes(&read_all(index)?).map_err(|error| format!("the index was garbled: {error}"))?;
    let inputs = || paths.iter().zip(files).map(|(path, file)| input(path, Ok(file.clone()))).collect();
    records::list(&index.of_cluster(&query.cluster), inputs, query).map_err(|error| error.to_string())
}

/// A file that cannot be read is no report, and its scan says why.
fn is_saved(file: &Blob) -> bool {
    !matches!(saved_json(file), Ok(None))
}

fn saved_json(file: &Blob) -> std::io::Result<Option<Vec<u8>>> {
    let file = file.clone();
    Input::seekable("report", || Ok(BlobReader::new(file, |_| ()))).saved_report(&Limits::default())
}

fn open_saved(file: &Blob) -> Result<Report, OpenError> {
    let json = saved_json(file).map_err(|error| OpenError::Damaged(error.to_string()))?;
    Report::from_json(&json.ok_or(OpenError::NotAReport)?)
}

fn input(path: &str, file: Result<Blob, String>) -> Input<'static> {
    match file {
        Ok(file) => Input::seekable(path, || Ok(BlobReader::new(file, |bytes| send(&Reply::<()>::Read(bytes), &[])))),
        Err(reason) => Input::skipped(path, &reason),
    }
}

fn scan(path: &str, file: Result<Blob, String>, share: Share) -> Result<Blob, String> {
    let digest = rules()?.1.scan_share(input(path, file), share);
    js::blob(&postcard::to_stdvec(&(share, digest)).map_err(|error| error.to_string())?)
}

fn report(recipe: &Recipe, blobs: &[Blob]) -> Result<Report, String> {
    match (recipe, blobs) {
        (Recipe::Saved, [file]) => open_saved(file).map_err(|error| error.to_string()),
        (Recipe::Saved, _) => Err("a saved report is one file".to_owned()),
        (Recipe::Diagnose { .. }, digests) => Ok(analyzer(recipe)?.finish(merged(digests)?)),
    }
}

fn analyzer(recipe: &Recipe) -> Result<Analyzer<'static>, String> {
    Ok(Analyzer::new(rules()?.0, options(recipe).map_err(|error| error.to_string())?))
}

fn baseline(recipe: &Recipe, blobs: &[Blob]) -> Result<Baseline, String> {
    match recipe {
        Recipe::Saved => Ok(report(recipe, blobs)?.to_baseline()),
        Recipe::Diagnose { .. } => Ok(rules()?.1.baseline(merged(blobs)?)),
    }
}

fn options(recipe: &Recipe) -> Result<Options, OptionError> {
    let mut options = Options::default();
    if let Recipe::Diagnose { zones, depth, baseline } = recipe {
        (options.only_incidents, options.detailed) = (*depth == Depth::Incidents, *depth == Depth::Details);
        options.baseline = baseline.as_deref().cloned();
        options.zone = zones.shown.as_deref().map(str::parse).transpose()?;
        options.input_zones = zones.written.iter().map(|zone| zone.parse()).collect::<Result<_, _>>()?;
    }
    Ok(options)
}

fn merged(digests: &[Blob]) -> Result<Digest, String> {
    let (mut all, mut of_one_file) = (Digest::default(), Digest::default());
    for blob in digests {
        let (share, digest): (Share, Digest) =
            postcard::from_bytes(&read_all(blob)?).map_err(|error| format!("a digest was garbled: {error}"))?;
        if share.is_first() {
            all.merge(std::mem::replace(&mut of_one_file, digest));
        } else {
            of_one_file.merge_share(digest);
        }
    }
    all.merge(of_one_file);
    Ok(all)
}

fn document(report: Report, Export { format, redact, incident }: Export) -> Result<Blob, String> {
    let report = if redact { report.redact() } else { report };
    let detail = incident.map_or(Detail::Everything, Detail::Incident);
    let document = match format {
        Format::Markdown => report.to_markdown(detail),
        Format::Html => report.to_html(detail),
        Format::Json => report.to_json(),
        Format::Chat => report.to_chat(incident.map_or(Detail::Answer, Detail::Incident)),
    };
    js::blob(document.as_bytes())
}

fn excerpt(input: Input, path: &str, first: u64, last: u64) -> Result<Excerpt, String> {
    input.excerpt(path, first..=last, &Limits::default()).map_err(|error| error.to_string())
}
