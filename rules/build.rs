//! Lists the rule files and runbooks, so that adding one needs no Rust, and turns each rule file into JSON.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    let root = env::var("CARGO_MANIFEST_DIR")?;
    println!("cargo::rerun-if-changed={root}");

    let (mut files, mut parsed) = (String::new(), String::new());
    // Files at the top are the crate's own, such as its manifest.
    for entry in WalkDir::new(&root).min_depth(2).max_depth(2).sort_by_file_name() {
        let path = entry?.into_path();
        let name = path.strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
        let content = match path.extension().and_then(|suffix| suffix.to_str()) {
            Some("md") => fs::read_to_string(&path)?,
            Some("toml") => as_json(&fs::read_to_string(&path)?).map_err(|error| format!("{name}: {error}"))?,
            _ => continue,
        };
        writeln!(files, "({name:?}, include_str!({path:?})),")?;
        writeln!(parsed, "({name:?}, {content:?}),")?;
    }
    let out = env::var("OUT_DIR")?;
    fs::write(Path::new(&out).join("files.rs"), format!("&[{files}]"))?;
    fs::write(Path::new(&out).join("parsed.rs"), format!("&[{parsed}]"))?;
    Ok(())
}

fn as_json(text: &str) -> Result<String, Box<dyn Error>> {
    // A checkout on Windows must give the same rules.
    let mut table: toml::Table = text.replace("\r\n", "\n").parse()?;
    table.remove("format");
    let sort = if table.contains_key("id") { "Rule" } else { "Shared" };
    Ok(format!("{{\"{sort}\":{}}}", serde_json::to_string(&table)?))
}
