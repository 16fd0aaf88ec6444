use super::field;
use crate::record::Head;
use crate::time::{DateForm, Stamp, civil};
use crate::words::offset_in_words;

fn in_words(stamp: Stamp) -> String {
    format!("{}{}", civil(stamp.wall), stamp.offset.map(offset_in_words).unwrap_or_default())
}

/// The stamp of a line that opens with `text`, which must be all of the stamp.
fn stamp_of(text: &[u8]) -> Option<Stamp> {
    let head = Head::parse(&[text, b" INFO text"].concat())?;
    head.stamp.filter(|_| head.stamp_span == (0..text.len()))
}

#[track_caller]
fn assert_read(texts: &[&str], expected: &str) {
    for text in texts {
        assert_eq!(stamp_of(text.as_bytes()).map(in_words).as_deref(), Some(expected), "{text}");
    }
}

#[test]
fn every_month_of_every_locale_as_a_jvm_writes_it() {
    let mut wrong = Vec::new();
    for line in include_str!("../../../tests/fixtures/jvm-dates/dates.tsv").lines() {
        let (expected, texts) = line.split_once('\t').unwrap();
        for text in texts.split('\t') {
            // Which of the day and the month comes first is settled later, from the other dates.
            let is_right = |stamp: Stamp| {
                in_words(stamp) == expected
                    || (stamp.form == DateForm::EitherFirst && in_words(stamp.with_day_and_month_swapped()) == expected)
            };
            if !(stamp_of(text.as_bytes()).is_some_and(is_right) && field(text.as_bytes()).is_some_and(is_right)) {
                wrong.push(text);
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_named_offset_is_east_for_plus() {
    assert_read(
        &[
            "2024-03-05 06:07:08 GMT+09:00",
            "2024-03-05 06:07:08 UTC+9",
            "2024-03-05 06:07:08 UTC +09:00",
            "2024-03-05T06:07:08GMT+9",
            "Mar 05 2024 06:07:08 GMT+0900",
            "Mar 05 06:07:08 GMT+09:00 2024",
            "05.03.2024 06:07:08 utc+09",
            "24/03/05 06:07:08 GMT+9",
        ],
        "2024-03-05T06:07:08+09:00",
    );
    assert_read(&["2024-03-05 06:07:08 GMT-3:30", "2024-03-05 06:07:08 UTC\u{2212}03:30"], "2024-03-05T06:07:08-03:30");
    assert_eq!(field(b"2024-03-05 06:07:08 UTC - 9 brokers").unwrap().offset, Some(0));
    assert_eq!(field(b"2024-03-05 06:07:08 GMTClock").unwrap().offset, None);
}

#[test]
fn twelve_hour_clocks() {
    let dates = ["2024-03-25", "2024/3/25", "20240325", "25 Mar 2024", "Mar 25, 2024", "03/25/2024", "3/25/24"];
    for (clock, expected) in [
        ("06:07:08 PM", "18:07:08"),
        ("6:07:08 pm", "18:07:08"),
        ("06:07:08.090PM", "18:07:08.09"),
        ("06:07:08\u{202f}PM", "18:07:08"),
        ("06:07:08\u{a0}p.\u{a0}m.", "18:07:08"),
        ("06:07:08?PM", "18:07:08"),
        ("6:07:08 p. m.", "18:07:08"),
        ("6:07:08 P.M. GMT+9", "18:07:08+09:00"),
        ("06:07:08 PM -0500", "18:07:08-05:00"),
        ("06:07:08 e.m.", "18:07:08"),
        ("06:07:08 AM", "06:07:08"),
        ("12:07:08 AM", "00:07:08"),
        ("12:07:08 PM", "12:07:08"),
        ("18:07:08 PM", "18:07:08"),
        ("06:07:08 下午", "18:07:08"),
        ("晚上7:07:08", "19:07:08"),
        ("午後0:07:08", "12:07:08"),
        ("오전 12:07:08", "00:07:08"),
    ] {
        for date in dates {
            assert_read(&[&format!("{date} {clock}")], &format!("2024-03-25T{expected}"));
        }
    }
    assert_read(&["Mar 25 06:07:08 PM 2024"], "2024-03-25T18:07:08");
    assert_read(&["Mar 25 06:07:08 PM", "Mar 25 6:07:08 PM", "03-25 06:07:08 PM"], "1988-03-25T18:07:08");
    assert_read(&["06:07:08 PM", "6:07:08 PM", "오후 6:07:08"], "1970-01-01T18:07:08");
    for legacy in [&b"2024-03-25 06:07:08\xa0PM"[..], b"2024. 3. 25 \xbf\xc0\xc8\xc4 6:07:08"] {
        assert_eq!(stamp_of(legacy).map(in_words).as_deref(), Some("2024-03-25T18:07:08"));
    }
}

#[test]
fn a_word_after_the_time_is_no_marker() {
    for word in ["pm-worker-1", "PMD", "pm.Main", "pm_2", "DU", "emitter", "pm=3"] {
        let stamp = field(format!("2024-03-05 06:07:08 {word} text").as_bytes());
        assert_eq!(stamp.map(in_words).as_deref(), Some("2024-03-05T06:07:08"), "{word}");
    }
    assert_eq!(field(b"Mar  5 06:07:08 pm kafka[8]: text").map(in_words).as_deref(), Some("1988-03-05T06:07:08"));
}

#[test]
fn a_short_year_is_where_the_numbers_allow_it() {
    assert_read(&["24/03/25 06:07:08", "24-03-25 06:07:08", "24. 3. 25. 06:07:08"], "2024-03-25T06:07:08");
    assert_read(&["03/25/24 06:07:08", "25.03.24 06:07:08", "25/03/24, 06:07:08"], "2024-03-25T06:07:08");
    assert_read(&["12/05/24 06:07:08"], "2024-12-05T06:07:08");
}

#[test]
fn a_cell_needs_no_seconds() {
    for cell in ["3/5/2026 18:07", "05.03.2026 18:07", "2026-03-05 18:07", "3/5/26 6:07 PM", " 2026/3/5  18:07 "] {
        assert_eq!(field(cell.as_bytes()).map(in_words).as_deref(), Some("2026-03-05T18:07:00"), "{cell}");
    }
    for cell in ["2026-03-05", "18:07", "07:08.1", "2026-03-05 18:07:99", "2026-03-05 18:07 or later", "1.2.13 4.5"] {
        assert_eq!(field(cell.as_bytes()), None, "{cell}");
    }
}

#[test]
fn numbers_that_only_look_like_a_stamp() {
    for line in ["10.1.2.13 06:07:08 text", "3.4.14 text", "1:02:03 elapsed", "2026-03-05 18:07 server.log"] {
        assert_eq!(Head::parse(line.as_bytes()), None, "{line}");
    }
}
