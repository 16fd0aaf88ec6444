//! Supplies what stamps leave open: the year, which of two numbers is the day, or all of it.

use std::ops::RangeInclusive;

use super::Logs;
use super::source::Source;
use crate::scan::Piece;
use crate::time::{DAY, DateForm, Millis, NO_TIME, Stamp, civil, is_dated};

pub(super) fn complete(logs: &mut Logs) {
    let is_sure = |stamp: &Stamp| is_dated(stamp.wall) && stamp.form != DateForm::EitherFirst;
    let walls = || logs.sources.iter().flat_map(Source::ends).filter(is_sure).map(|stamp| stamp.wall);
    let known = walls().min().zip(walls().max()).map(|(first, last)| first..=last);
    let readings: Vec<_> = logs.sources.iter_mut().map(|source| complete_source(source, known.as_ref())).collect();

    for (source, reading) in logs.sources.iter().zip(readings) {
        if let Some(reading) = &reading {
            source.restamp(&mut logs.raw, |stamp| reading.of(stamp));
        }
        // What a process prints before its logging starts, or a paste holds above its first whole record.
        let Some(mut stamp) = source.span.map(|(first, _)| first.into()) else { continue };
        source.change_signals(&mut logs.raw, |signal| {
            if signal.stamp.wall() != NO_TIME {
                stamp = reading.as_ref().map_or(signal.stamp, |reading| reading.of(signal.stamp.into()).into());
            }
            signal.stamp = stamp;
        });
    }
}

impl Source {
    fn ends(&self) -> impl Iterator<Item = Stamp> {
        self.span.iter().chain(&self.unusual_days).flat_map(|&(first, last)| [first, last])
    }

    fn ends_of(&self, form: DateForm) -> impl Iterator<Item = Stamp> {
        self.ends().filter(move |stamp| stamp.form == form)
    }
}

/// How to read one source's stamps.
#[derive(Default)]
struct Reading {
    is_day_first: bool,
    /// A stamp without a year falls within half a year of this.
    near: Millis,
}

impl Reading {
    fn of(&self, stamp: Stamp) -> Stamp {
        match stamp.form {
            DateForm::EitherFirst if self.is_day_first => stamp.with_day_and_month_swapped(),
            _ => stamp.in_year_nearest(self.near),
        }
    }
}

/// `known` is the time that the sure stamps of all sources cover. `None` if its stamps leave nothing open.
fn complete_source(source: &mut Source, known: Option<&RangeInclusive<Millis>>) -> Option<Reading> {
    source.unusual_days.first()?;
    let mut reading = Reading::default();
    let mut assumptions = Vec::new();
    if source.ends_of(DateForm::EitherFirst).next().is_some() {
        reading.is_day_first = is_day_first(source, known, &mut assumptions);
    }
    if let Some(first) = source.ends_of(DateForm::NoYear).next() {
        let own = source.span.map(|(_, last)| last.wall).filter(|&last| is_dated(last));
        // Logs are collected soon after their end, and a system log reaches further back than forward from there.
        reading.near = own.or(known.map(|known| *known.end())).map_or(first.wall, |last| last - 120 * DAY);
        assumptions.push(match reading.of(first).wall {
            wall if is_dated(wall) => {
                format!("its stamps have no year, so {} was taken from the other stamps", civil(wall).year())
            }
            _ => "its stamps have no year and no others give one, so their times are not shown".to_owned(),
        });
    }
    source.assumptions = assumptions;
    for stamp in std::mem::take(&mut source.unusual_days).into_iter().flat_map(<[Stamp; 2]>::from) {
        Piece::widen(&mut source.span, reading.of(stamp));
    }
    Some(reading)
}

fn is_day_first(source: &Source, known: Option<&RangeInclusive<Millis>>, assumptions: &mut Vec<String>) -> bool {
    let [day_first, month_first] =
        [DateForm::DayFirst, DateForm::MonthFirst].map(|form| source.ends_of(form).next().is_some());
    if day_first != month_first {
        return day_first;
    }
    let [swapped, as_read] = [true, false].map(|is_day_first| {
        let reading = Reading { is_day_first, near: 0 };
        let walls: Vec<_> = source.ends_of(DateForm::EitherFirst).map(|stamp| reading.of(stamp).wall).collect();
        let (first, last) = (*walls.iter().min().unwrap_or(&0), *walls.iter().max().unwrap_or(&0));
        let distance = known.map_or(0, |known| (known.start() - last).max(first - known.end()).max(0));
        (distance / DAY, (last - first) / DAY)
    });
    let reason = match (swapped, as_read) {
        _ if swapped.0 != as_read.0 => "which is nearer to the other files",
        _ if swapped.1 != as_read.1 => "which keeps its days together",
        _ => "though nothing shows which is meant",
    };
    if swapped != as_read
        || source.ends_of(DateForm::EitherFirst).any(|stamp| stamp != stamp.with_day_and_month_swapped())
    {
        let order = if swapped < as_read { "day/month/year" } else { "month/day/year" };
        assumptions.push(format!("its dates were read as {order}, {reason}"));
    }
    swapped < as_read
}
