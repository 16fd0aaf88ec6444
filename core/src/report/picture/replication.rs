//! How many partitions were under-replicated or offline, over time.

use std::fmt::Write;

use super::axis::{Axis, Scale};
use super::canvas::{Canvas, Swatch};
use super::{Picture, View};
use crate::report::{Report, State};

const PLOT: (f64, f64) = (20.0, 110.0);

impl Report {
    /// The chart of under-replicated and offline partitions, if the report is detailed and the view's time has any.
    #[doc(hidden)]
    pub fn replication_picture(&self, view: &View) -> Option<Picture> {
        let (axis, mut canvas) = (Axis::new(self, view), Canvas::default());
        let series = [(State::UnderReplicated, "under-replicated"), (State::Offline, "offline")]
            .map(|(state, name)| (name, self.most_in_each_column(state, &axis, view)));
        let peak = |counts: &[i64]| counts.iter().copied().max().filter(|&peak| peak > 0);
        let most = series.iter().filter_map(|(_, counts)| peak(counts)).max()?;

        let scale = Scale::new(most as f64, PLOT);
        axis.draw(&mut canvas, PLOT.0, PLOT.1);
        scale.draw(&mut canvas, &axis, "Partitions", |count| count.to_string());
        for (name, counts) in &series {
            let Some(peak) = peak(counts) else { continue };
            let (mut outline, mut x) = (String::new(), axis.left);
            for run in counts.split_inclusive(|&count| count == 0) {
                if run[0] > 0 {
                    let _ = write!(outline, "M{x} {}", PLOT.1);
                    for level in run.chunk_by(|a, b| a == b).filter(|level| level[0] > 0) {
                        let _ = write!(outline, "V{:.1}h{}", scale.y(level[0] as f64), level.len());
                    }
                    let _ = write!(outline, "V{}", PLOT.1);
                }
                x += run.len() as f64;
            }
            canvas.path(name, &outline);
            canvas.explain(Swatch::Box(name), &format!("{name}, at most {peak}"));
        }
        let description = format!("Under-replicated and offline partitions over time: at most {most}");
        Some(canvas.finish(&axis, PLOT.1 + Axis::HEIGHT, &description))
    }

    /// A column shows its worst moment, so that no brief outage is lost in a long view.
    fn most_in_each_column(&self, state: State, axis: &Axis, view: &View) -> Vec<i64> {
        let mut changes = Vec::new();
        for period in self.history.iter().flat_map(|history| &history.periods) {
            let start = period.start.as_millisecond();
            let end = period.end.or(self.overview.last).map_or(start, |end| end.as_millisecond()).max(start + 1);
            if period.state == state && axis.shows(start, end) && view.filter.admits_partition(&period.subject) {
                changes.extend([(start, 1), (end, -1)]);
            }
        }
        changes.sort_unstable();
        let (mut changes, mut count) = (changes.into_iter().peekable(), 0);
        let most_in = |column| {
            let mut most = count;
            while let Some((_, change)) = changes.next_if(|&(time, _)| axis.column(time) <= column) {
                count += change;
                most = most.max(count);
            }
            most
        };
        (0..axis.columns()).map(most_in).collect()
    }
}
