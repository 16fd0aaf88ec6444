//! A document as one HTML file, with no script and nothing to fetch.

use super::document::{Block, ChainLink, Document, Line, Span, Task};
use crate::own_output::SIGNATURE;
use crate::report::Picture;
use crate::report::markup::escape;

pub(super) fn render(document: &Document) -> String {
    let (title, what) = (escape(&document.title.in_full()), escape(&document.title.what));
    let details: String =
        document.title.details.iter().map(|detail| format!(" <span>{}</span>", escape(detail))).collect();
    let (style, picture_style) = (include_str!("style.css"), Picture::STYLE);
    let body: String = document.blocks.iter().map(|one| block(one) + "\n").collect();
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="description" content="{SIGNATURE}">
<link rel="icon" href="data:,">
<title>Postmortem: {title}</title>
<style>
{style}{picture_style}</style>
</head>
<body>
<main>
<header><p class="kicker">Postmortem{details}</p><h1>{what}</h1></header>
{body}</main>
</body>
</html>
"#
    )
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(level, text) => format!("<h{level}>{}</h{level}>", line(text)),
        Block::Paragraph(text) => format!("<p>{}</p>", line(text)),
        Block::Note(text) => format!(r#"<p class="note">{}</p>"#, line(text)),
        Block::Blank(name, hint) => format!(r#"<p class="blank"><b>To be filled in: {name}.</b> {hint}</p>"#),
        Block::Facts(facts) => {
            let facts = all(facts, |(name, value)| format!("<div><dt>{name}</dt><dd>{}</dd></div>", line(value)));
            format!(r#"<dl class="facts">{facts}</dl>"#)
        }
        Block::List(items) => format!("<ul>{}</ul>", all(items, |item| format!("<li>{}</li>", line(item)))),
        Block::Checklist(tasks) => format!(r#"<ul class="tasks">{}</ul>"#, all(tasks, task)),
        Block::Table(head, rows) => {
            let cells = |row: &Vec<Line>| row.iter().map(|cell| format!("<td>{}</td>", line(cell))).collect::<String>();
            let head = all(head, |name| format!("<th>{name}</th>"));
            let rows = all(rows, |row| format!("<tr>{}</tr>", cells(row)));
            format!(r#"<div class="wide"><table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div>"#)
        }
        Block::Quotes(quotes) => {
            let quote = |(place, text): &(String, String)| {
                format!(r#"<div><span class="place">{}</span><samp>{}</samp></div>"#, escape(place), escape(text))
            };
            format!(r#"<div class="quotes">{}</div>"#, all(quotes, quote))
        }
        Block::Chain(links) => format!(r#"<ol class="chain">{}</ol>"#, all(links, chain_item)),
        Block::Figure(picture, caption) => {
            format!(
                r#"<figure><div class="wide">{}</div><figcaption>{}</figcaption></figure>"#,
                picture.svg,
                line(caption)
            )
        }
    }
}

fn all<T>(items: &[T], render: impl Fn(&T) -> String) -> String {
    items.iter().map(|item| format!("\n{}", render(item))).collect()
}

fn task(Task { text, command }: &Task) -> String {
    let lines = command.as_ref().map(|command| command.lines().map(escape).collect::<Vec<_>>().join("\n"));
    let command = lines.map(|lines| format!("<pre>{lines}</pre>")).unwrap_or_default();
    let owner = r#"<span class="owner">Owner: to be filled in</span>"#;
    format!(r#"<li><input type="checkbox" aria-label="Done"><div><p>{}</p>{command}</div>{owner}</li>"#, line(text))
}

fn chain_item(ChainLink { number, severity, title, nodes, what, why, .. }: &ChainLink) -> String {
    let why = why.as_ref().map(|why| format!(r#"<p class="why">{}</p>"#, line(why))).unwrap_or_default();
    let heading = format!(r#"<b>{}</b> <span class="nodes">{}</span>"#, escape(title), escape(nodes));
    format!(
        r#"<li><span class="step {severity}">{number}</span><div><p>{heading} {}</p><p>{}</p>{why}</div></li>"#,
        tag(&severity.to_string()),
        line(what)
    )
}

fn tag(word: &str) -> String {
    format!(r#"<span class="tag {}">{}</span>"#, escape(&word.to_lowercase()), escape(word))
}

fn line(line: &Line) -> String {
    let spans = line.0.iter().map(|span| match span {
        Span::Text(text) => escape(text),
        Span::Code(text) => format!("<code>{}</code>", escape(text)),
        Span::Strong(text) => format!("<b>{text}</b>"),
        Span::Tag(text) => tag(text),
        Span::Place(text) => format!(r#"<span class="place">{}</span>"#, escape(text).replace('/', "/<wbr>")),
        Span::Link { text, url } => format!(r#"<a href="{}" rel="noreferrer">{}</a>"#, escape(url), escape(text)),
    });
    spans.collect()
}
