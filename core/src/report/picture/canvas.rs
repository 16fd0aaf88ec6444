//! Writes SVG. Classes in `style.css` say how each element looks.

use std::fmt::{Arguments, Write};

use textwrap::core::display_width;

use super::axis::Axis;
use super::{Picture, Spot};
use crate::report::Severity;
use crate::report::markup::escape;

pub(super) type Point = (f64, f64);

/// The widest that a character of the labels is on average, as no font can be measured here.
pub(super) const CHARACTER: f64 = 6.4;
/// How much wider a bold one is.
pub(super) const BOLD: f64 = 1.2;

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

/// How a legend shows a kind of element.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Swatch {
    Mark(Severity),
    Dot(&'static str),
    Box(&'static str),
    Line(&'static str),
}

#[derive(Default)]
pub(super) struct Canvas {
    svg: String,
    legend: Vec<(Swatch, String)>,
    pub spots: Vec<Spot>,
}

impl Canvas {
    fn add(&mut self, element: Arguments) {
        // Writing to a string cannot fail.
        let _ = self.svg.write_fmt(element);
    }

    pub(super) fn rect(&mut self, class: &str, (x, y): Point, (width, height): Point) {
        self.add(format_args!(
            r#"<rect class="{class}" x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}"/>"#
        ));
    }

    pub(super) fn line(&mut self, class: &str, (x1, y1): Point, (x2, y2): Point) {
        self.add(format_args!(r#"<path class="{class}" d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}"/>"#));
    }

    pub(super) fn path(&mut self, class: &str, data: &str) {
        if !data.is_empty() {
            self.add(format_args!(r#"<path class="{class}" d="{data}"/>"#));
        }
    }

    pub(super) fn circle(&mut self, class: &str, (x, y): Point, radius: f64) {
        self.add(format_args!(r#"<circle class="{class}" cx="{x:.1}" cy="{y:.1}" r="{radius}"/>"#));
    }

    pub(super) fn text(&mut self, class: &str, (x, y): Point, anchor: Anchor, text: &str) {
        let anchor = match anchor {
            Anchor::Start => "",
            Anchor::Middle => r#" text-anchor="middle""#,
            Anchor::End => r#" text-anchor="end""#,
        };
        self.add(format_args!(r#"<text class="{class}" x="{x:.1}" y="{y:.1}"{anchor}>{}</text>"#, escape(text)));
    }

    /// Each severity has its own shape, so that colour is never the only sign of it.
    pub(super) fn mark(&mut self, severity: Severity, (x, y): Point) {
        let outline = match severity {
            Severity::Info => "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
            Severity::Warning => "m0-6l6 10.5h-12z",
            Severity::Error => "m-4.5-4.5h9v9h-9z",
            Severity::Critical => "m0-7l7 7-7 7-7-7z",
        };
        self.add(format_args!(r#"<path class="mark {severity}" d="M{x:.1} {y:.1}{outline}"/>"#));
    }

    /// Shows `title` when the pointer rests on what `draw` draws.
    pub(super) fn titled(&mut self, title: &str, draw: impl FnOnce(&mut Self)) {
        self.add(format_args!("<g><title>{}</title>", escape(title)));
        draw(self);
        self.svg.push_str("</g>");
    }

    /// Adds to the legend, unless it is there already.
    pub(super) fn explain(&mut self, swatch: Swatch, meaning: &str) {
        if self.legend.iter().all(|&(known, _)| known != swatch) {
            self.legend.push((swatch, meaning.to_owned()));
        }
    }

    /// Puts the legend below `bottom`. `description` is for those who cannot see the picture.
    pub(super) fn finish(mut self, axis: &Axis, bottom: f64, description: &str) -> Picture {
        const ROW: f64 = 18.0;
        let mut legend = std::mem::take(&mut self.legend);
        legend.sort();
        let (mut x, mut y) = (axis.left, bottom + ROW / 2.0 + 2.0);
        for (swatch, meaning) in legend {
            let width = 22.0 + display_width(&meaning) as f64 * (CHARACTER - 0.6);
            if x + width > axis.width && x > axis.left {
                (x, y) = (axis.left, y + ROW);
            }
            match swatch {
                Swatch::Mark(severity) => self.mark(severity, (x + 9.0, y)),
                Swatch::Dot(class) => self.circle(class, (x + 9.0, y), 3.0),
                Swatch::Box(class) => self.rect(class, (x, y - 5.0), (16.0, 10.0)),
                Swatch::Line(class) => self.line(class, (x, y), (x + 16.0, y)),
            }
            self.text("tick", (x + 21.0, y + 4.0), Anchor::Start, &meaning);
            x += width + 12.0;
        }
        let (width, height) = (axis.width, (y + ROW / 2.0).ceil());
        let svg = format!(
            r#"<svg class="picture" role="img" aria-label="{}" width="{width}" height="{height}" viewBox="0 0 {width} {height}">{}</svg>"#,
            escape(description),
            self.svg
        );
        Picture { svg, height, left: axis.left, right: axis.right, spots: self.spots }
    }
}

pub(super) fn width_of(text: &str) -> f64 {
    display_width(text) as f64 * CHARACTER
}

/// Cuts out the middle, as names tend to differ at their ends.
pub(super) fn fitted(text: &str, room: f64) -> String {
    let characters: Vec<char> = text.chars().collect();
    let half = ((room / CHARACTER) as usize).saturating_sub(1) / 2;
    if width_of(text) <= room || characters.len() <= 2 * half {
        return text.to_owned();
    }
    characters[..half].iter().chain(&['…']).chain(&characters[characters.len() - half..]).collect()
}
