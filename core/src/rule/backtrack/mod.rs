//! Finds a regex's named groups by backtracking, which is quick for the patterns that rules have.
//!
//! The `regex` crate searches forwards, then backwards, and then finds the groups byte by byte. A rule's pattern is
//! mostly literals with runs of one class between them, and those can be passed over in one step each. Backtracking can
//! take exponential time, so a search gives up after a few passes over the text, and the caller then asks the crate.
//! `docs/performance.md` says what this buys.

mod class;
mod compile;
mod outlook;

use std::ops::Range;

use regex_syntax::hir::Look;

use self::class::ByteClass;
use self::outlook::Outlook;
use crate::captures::HashedText;
use crate::literal::Literal;

const STEPS_PER_BYTE: usize = 16;
const DEEPEST: usize = 64;
const MOST_GROUPS: usize = 16;

#[derive(Debug)]
pub(super) struct Program {
    steps: Vec<Step>,
    /// For each step, this is what the text must go on with for a match from there.
    outlooks: Vec<Outlook>,
    names: Vec<HashedText>,
}

#[derive(Debug)]
enum Step {
    Literal(Literal),
    Run(Box<Run>),
    /// So many bytes of a class. Where they end is known before they are read, so the next step need not wait.
    Exactly(usize, Box<ByteClass>),
    /// The steps to try, the preferred one first.
    Choice(Vec<usize>),
    Jump(usize),
    Save(usize),
    Look(Look),
    Done,
}

/// A repetition of one class, which can have several lengths.
#[derive(Debug)]
struct Run {
    class: ByteClass,
    least: usize,
    most: usize,
    is_greedy: bool,
    /// Only its longest match can lead anywhere.
    is_possessive: bool,
    /// The steps after it take this many bytes of its class, which it must leave them.
    spared: usize,
}

pub(super) struct GaveUp;

impl Program {
    /// Passes on the named groups that take part in the first match, and says whether there is one.
    pub(super) fn search<'p>(
        &'p self,
        text: &[u8],
        mut found: impl FnMut(&'p HashedText, Range<usize>),
    ) -> Result<bool, GaveUp> {
        let budget = STEPS_PER_BYTE * (text.len() + 16);
        let mut search = Search { program: self, text, places: [0; 2 * MOST_GROUPS], saved: 0, budget };
        let mut from = 0;
        while from <= text.len() {
            let start = self.outlooks[0].next(text, from);
            if search.goes_on(0, start, 0)? {
                for (group, (name, &[start, end])) in self.names.iter().zip(search.places.as_chunks().0).enumerate() {
                    if search.saved >> (2 * group) & 1 == 1 {
                        found(name, start..end);
                    }
                }
                return Ok(true);
            }
            from = start + 1;
        }
        Ok(false)
    }
}

struct Search<'a> {
    program: &'a Program,
    text: &'a [u8],
    /// A group has a slot for its start and one for its end. No way through a program saves to a slot twice.
    places: [usize; 2 * MOST_GROUPS],
    /// This has a bit for each slot that was saved to on the current way.
    saved: u32,
    budget: usize,
}

impl Search<'_> {
    fn spend(&mut self, steps: usize) -> Result<(), GaveUp> {
        self.budget = self.budget.checked_sub(steps).ok_or(GaveUp)?;
        Ok(())
    }

    /// Whether the rest of the program matches here. If it does not, `saved` is as it was.
    #[inline(always)]
    fn goes_on(&mut self, step: usize, at: usize, depth: usize) -> Result<bool, GaveUp> {
        let earlier = self.saved;
        let matches = self.follow(step, at, depth)?;
        if !matches {
            self.saved = earlier;
        }
        Ok(matches)
    }

    fn follow(&mut self, mut step: usize, mut at: usize, depth: usize) -> Result<bool, GaveUp> {
        let (Program { steps, outlooks, .. }, text) = (self.program, self.text);
        if depth > DEEPEST {
            return Err(GaveUp);
        }
        self.spend(1)?;
        loop {
            match &steps[step] {
                Step::Literal(literal) if literal.opens(&text[at..]) => at += literal.bytes().len(),
                Step::Look(look) if holds(*look, text, at) => {}
                &Step::Exactly(count, ref class) if class.length_in(&text[at..], count) == count => at += count,
                Step::Literal(_) | Step::Look(_) | Step::Exactly(..) => return Ok(false),
                Step::Run(run) if run.is_possessive => {
                    let length = run.class.length_in(&text[at..], run.most);
                    self.spend(length)?;
                    if length < run.least {
                        return Ok(false);
                    }
                    at += length;
                }
                Step::Run(run) if run.is_greedy => return self.after_longest(run, step + 1, at, depth + 1),
                Step::Run(run) => return self.after_shortest(run, step + 1, at, depth + 1),
                Step::Choice(choices) => {
                    let mut open = choices.iter().copied().filter(|&choice| outlooks[choice].admits(text, at));
                    let Some(mut choice) = open.next() else { return Ok(false) };
                    for later in open {
                        if self.goes_on(std::mem::replace(&mut choice, later), at, depth + 1)? {
                            return Ok(true);
                        }
                    }
                    // There is no coming back from the last choice, so it needs no call of its own.
                    step = choice;
                    continue;
                }
                Step::Jump(target) => {
                    self.spend(1)?;
                    step = *target;
                    continue;
                }
                Step::Save(slot) => {
                    self.places[*slot] = at;
                    self.saved |= 1 << slot;
                }
                Step::Done => return Ok(true),
            }
            step += 1;
        }
    }

    #[inline(never)]
    fn after_longest(&mut self, run: &Run, next: usize, at: usize, depth: usize) -> Result<bool, GaveUp> {
        let (outlook, text) = (&self.program.outlooks[next], self.text);
        let length = run.class.length_in(&text[at..], run.most);
        self.spend(length)?;
        let (shortest, mut limit) = (at + run.least, (at + length + 1).saturating_sub(run.spared));
        while shortest < limit
            && let Some(end) = outlook.previous(text, shortest, limit - 1)
        {
            if self.goes_on(next, end, depth)? {
                return Ok(true);
            }
            limit = end;
        }
        Ok(false)
    }

    #[inline(never)]
    fn after_shortest(&mut self, run: &Run, next: usize, at: usize, depth: usize) -> Result<bool, GaveUp> {
        let (outlook, text) = (&self.program.outlooks[next], self.text);
        // The bytes before `checked` are known to be of the class.
        let (mut from, mut checked) = (at + run.least, at);
        while from <= text.len() {
            let end = outlook.next(text, from);
            self.spend(end - checked)?;
            if end - at > run.most || run.class.length_in(&text[checked..], end - checked) < end - checked {
                break;
            }
            if self.goes_on(next, end, depth)? {
                return Ok(true);
            }
            (from, checked) = (end + 1, end);
        }
        Ok(false)
    }
}

fn holds(look: Look, text: &[u8], at: usize) -> bool {
    let (before, after) = (text[..at].last(), text.get(at));
    let [is_in_word, is_before_word] =
        [before, after].map(|byte| byte.is_some_and(|&it| regex_syntax::is_word_byte(it)));
    match look {
        Look::Start => before.is_none(),
        Look::End => after.is_none(),
        Look::StartLF => before.is_none_or(|&byte| byte == b'\n'),
        Look::EndLF => after.is_none_or(|&byte| byte == b'\n'),
        Look::WordAscii => is_in_word != is_before_word,
        // No program has any other.
        _ => is_in_word == is_before_word,
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;
    use regex::bytes::RegexBuilder;

    use super::*;
    use crate::RuleSet;

    /// Returns whether the program gave an answer.
    fn assert_agrees(source: &str, text: &[u8]) -> bool {
        let (Some(program), mut ours) = (Program::compile(source), Vec::new()) else { return false };
        let Ok(matches) = program.search(text, |name, span| ours.push((name.as_str(), span))) else { return false };
        let regex = RegexBuilder::new(source).unicode(false).build().unwrap();
        let theirs = regex.captures(text).map(|groups| {
            let named = regex.capture_names().zip(groups.iter());
            named.filter_map(|(name, group)| Some((name?, group?.range()))).collect::<Vec<_>>()
        });
        assert_eq!(matches.then_some(ours), theirs, "{source} on {}", text.escape_ascii());
        true
    }

    fn pattern() -> impl Strategy<Value = String> {
        let atom = prop::sample::select(
            &["a", "ab", "b ", ".", "[ab]", r"\S", r"\b", r"\B", "^", "$", "(?m:^|$)", "(?s:.)", "(?i:A)", ""][..],
        );
        let repeat = prop::sample::select(&["*", "+", "?", "*?", "+?", "??", "{2}", "{1,3}", "{0,2}?", "{2,}"][..]);
        let tree = atom.prop_map(str::to_owned).prop_recursive(4, 24, 3, move |part| {
            prop_oneof![
                prop::collection::vec(part.clone(), 2..4).prop_map(|parts| parts.concat()),
                prop::collection::vec(part.clone(), 2..4).prop_map(|parts| format!("(?:{})", parts.join("|"))),
                (part.clone(), repeat.clone()).prop_map(|(part, repeat)| format!("(?:{part}){repeat}")),
                part.prop_map(|part| format!("(?<@>{part})")),
            ]
        });
        tree.prop_map(|source| {
            source
                .split('@')
                .enumerate()
                .map(|(n, part)| if n == 0 { part.to_owned() } else { format!("g{n}{part}") })
                .collect()
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn finds_the_groups_that_the_regex_crate_finds(source in pattern(), text in "[ab \n]{0,60}") {
            assert_agrees(&source, text.as_bytes());
        }
    }

    #[test]
    fn nearly_all_built_in_patterns_need_no_other_engine() {
        let rules = RuleSet::load(&[]).unwrap();
        let (mut all, mut answered) = (0, 0);
        for wording in rules.kinds().flat_map(|kind| rules.wordings(kind)).chain(&rules.contexts) {
            for (pattern, example) in wording.pattern.iter().chain(&wording.unless).cartesian_product(&wording.examples)
            {
                all += 1;
                answered += usize::from(assert_agrees(pattern.source(), example.text().as_bytes()));
            }
        }
        assert!(all > 1000 && 100 * answered > 95 * all, "{answered} of {all}");
    }

    #[test]
    fn a_repeated_group_and_too_many_groups_are_left_to_the_regex_crate() {
        let groups = |count| (0..count).map(|number| format!("(?<g{number}>a)")).collect::<String>();
        assert!(assert_agrees(&groups(MOST_GROUPS), &[b'a'; MOST_GROUPS]));
        assert!(Program::compile(&groups(MOST_GROUPS + 1)).is_none());
        assert!(Program::compile("(?:(?<last>[ab])c)+").is_none());
    }

    #[test]
    fn a_search_that_would_take_ages_gives_up() {
        let program = Program::compile("(?:(?:a|aa)+)+bcd").unwrap();
        assert!(program.search(&[b'a'; 50], |_, _| ()).is_err());
    }
}
