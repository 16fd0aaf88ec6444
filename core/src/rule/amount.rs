//! Spans and limits in rule files: `30s`, `2`, or `2/3 * zookeeper.session.timeout.ms`.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Visitor};

use crate::time::{DAY, HOUR, MINUTE, SECOND};

/// Keeps sums of times and spans far from overflow, whatever a file or log says.
const LARGEST: f64 = 1e15;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Amount {
    /// A plain number, or a span in milliseconds.
    Fixed(i64),
    Multiple {
        factor: f64,
        setting: String,
    },
}

impl Amount {
    /// `None` if it refers to a setting that has no numeric value.
    pub(crate) fn resolve<'a>(&self, value_of: impl Fn(&str) -> Option<&'a str>) -> Option<i64> {
        match self {
            Self::Fixed(amount) => Some(*amount),
            Self::Multiple { factor, setting } => Some(bounded(factor * value_of(setting)?.parse::<f64>().ok()?)),
        }
    }

    pub(crate) fn setting(&self) -> Option<&str> {
        match self {
            Self::Fixed(_) => None,
            Self::Multiple { setting, .. } => Some(setting),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let (factor, rest) = match text.split_once('*') {
            Some((factor, setting)) => (fraction(factor)?, setting.trim()),
            None => (1.0, text.trim()),
        };
        if rest.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return (!rest.contains([' ', '*', '+'])).then(|| Self::Multiple { factor, setting: rest.to_owned() });
        }
        let (number, unit) = rest.split_at(rest.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(rest.len()));
        let unit = match unit {
            "" | "ms" => 1,
            "s" => SECOND,
            "m" => MINUTE,
            "h" => HOUR,
            "d" => DAY,
            _ => return None,
        };
        Some(Self::Fixed(bounded(factor * fraction(number)? * unit as f64)))
    }
}

fn bounded(number: f64) -> i64 {
    number.round().clamp(-LARGEST, LARGEST) as i64
}

fn fraction(text: &str) -> Option<f64> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    Some(above.trim().parse::<f64>().ok()? / below.trim().parse::<f64>().ok()?).filter(|value| value.is_finite())
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AmountVisitor)
    }
}

struct AmountVisitor;

impl Visitor<'_> for AmountVisitor {
    type Value = Amount;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a number, a span such as \"30s\", or a multiple such as \"2 * replica.lag.time.max.ms\"")
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Amount, E> {
        self.visit_i64(number.try_into().map_err(E::custom)?)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Amount, E> {
        Ok(Amount::Fixed(bounded(number as f64)))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Amount, E> {
        Amount::parse(text).ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn millis(text: &str) -> Option<i64> {
        Amount::parse(text)?.resolve(|name| (name == "a.ms").then_some("6000"))
    }

    #[test]
    fn spans_and_multiples() {
        assert_eq!(millis("500ms"), Some(500));
        assert_eq!(millis("1.5m"), Some(90_000));
        assert_eq!(millis("a.ms"), Some(6000));
        assert_eq!(millis("2/3 * a.ms"), Some(4000));
    }

    #[test]
    fn nonsense_has_no_value() {
        for text in ["", "5 weeks", "1/0 * a.ms", "a.ms + 1s", "2 * unknown.ms"] {
            assert_eq!(millis(text), None, "{text}");
        }
    }
}
