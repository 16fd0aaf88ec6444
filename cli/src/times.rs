//! Times and lengths of time on the command line. Only this module reads the clock for them.

use jiff::{Span, SpanRelativeTo, Timestamp, Unit};
use ksleuth_core::Moment;

/// A time, or a length such as `15m`, which stands for that long ago.
pub(crate) fn moment(text: &str) -> Result<Moment, String> {
    text.parse().or_else(|error| match milliseconds(text.strip_suffix(" ago").unwrap_or(text)) {
        Ok(length) => Ok(ago(length)),
        Err(_) => Err(format!("{error}, or a length such as 15m")),
    })
}

pub(crate) fn ago(milliseconds: i64) -> Moment {
    let instant = Timestamp::now().as_millisecond().saturating_sub(milliseconds).max(0);
    let offset = jiff::tz::TimeZone::system().to_offset(Timestamp::from_millisecond(instant).unwrap_or_default());
    Moment::by_own_clock(instant, (offset.seconds() / 60) as i16)
}

pub(crate) fn milliseconds(text: &str) -> Result<i64, &'static str> {
    let span = if text == "0" { Ok(Span::new()) } else { text.parse::<Span>() };
    let total = span.and_then(|span| span.total((Unit::Millisecond, SpanRelativeTo::days_are_24_hours())));
    total.ok().filter(|&total| total >= 0.0).map(|total| total as i64).ok_or("not a length such as 30s, 5m or 1h30m")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_needs_a_unit() {
        let lengths = ["0", "500ms", "30s", "1.5m", "1h30m", "2d"].map(milliseconds);
        assert_eq!(lengths, [0, 500, 30_000, 90_000, 5_400_000, 172_800_000].map(Ok));
        assert!(["", "30", "-5s", "5 ago", "1mo"].into_iter().all(|text| milliseconds(text).is_err()));
    }
}
