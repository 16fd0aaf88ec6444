//! Turns a regex into the steps of a search.

use regex_syntax::hir::{Class, Hir, HirKind, Look, Repetition};

use super::{ByteClass, MOST_GROUPS, Outlook, Program, Run, Step};
use crate::literal::Literal;

/// Counted repetitions are written out, which a pattern could blow up.
const MOST_STEPS: usize = 512;

impl Program {
    /// There is none for a regex that is invalid, or uses what this does not know, such as Unicode classes.
    pub(in crate::rule) fn compile(source: &str) -> Option<Self> {
        let hir = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build().parse(source).ok()?;
        let mut program = Self { steps: Vec::new(), outlooks: Vec::new(), names: Vec::new() };
        program.add(&hir)?;
        program.steps.push(Step::Done);
        program.outlooks = (0..program.steps.len()).map(|step| program.outlook(step)).collect();
        program.spare_backtracking();
        Some(program)
    }

    /// This changes no match.
    fn spare_backtracking(&mut self) {
        let after_groups = self.steps.iter().rposition(|step| matches!(step, Step::Save(_))).map_or(0, |last| last + 1);
        let has_loops = (self.steps.iter().enumerate()).any(|(at, step)| matches!(*step, Step::Jump(to) if to < at));
        for (at, next) in self.outlooks[1..].iter().enumerate() {
            if let [Step::Run(run), later @ ..] = &mut self.steps[at..]
                && run.is_greedy
            {
                if run.most == usize::MAX {
                    run.spared = later.iter().map_while(|step| length_within(step, &run.class)).sum();
                }
                run.is_possessive |= (0..=u8::MAX).all(|byte| !(run.class.has(byte) && next.can_open_with(byte)));
                // After the last group, any way to the end will do, and a search forwards is the quicker.
                run.is_greedy = at < after_groups || has_loops;
            }
        }
    }

    fn add(&mut self, hir: &Hir) -> Option<()> {
        match hir.kind() {
            _ if self.steps.len() > MOST_STEPS => return None,
            HirKind::Empty => {}
            HirKind::Literal(literal) => self.steps.push(Step::Literal(Literal::new(&literal.0))),
            HirKind::Class(_) => self.steps.push(run(class_of(hir)?, 1, Some(1), true)),
            HirKind::Look(
                look
                @ (Look::Start | Look::End | Look::StartLF | Look::EndLF | Look::WordAscii | Look::WordAsciiNegate),
            ) => self.steps.push(Step::Look(*look)),
            HirKind::Look(_) => return None,
            HirKind::Repetition(repetition) => self.add_repetition(repetition)?,
            HirKind::Capture(capture) => self.add_group(capture.name.as_deref(), &capture.sub)?,
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.add(part))?,
            HirKind::Alternation(choices) => self.add_alternation(choices)?,
        }
        Some(())
    }

    /// Leaves room for a step whose targets are not known yet.
    fn reserve(&mut self) -> usize {
        self.steps.push(Step::Done);
        self.steps.len() - 1
    }

    fn add_group(&mut self, name: Option<&str>, inside: &Hir) -> Option<()> {
        let Some(name) = name else { return self.add(inside) };
        let group = self.names.len();
        if group == MOST_GROUPS {
            return None;
        }
        self.names.push(name.into());
        self.steps.push(Step::Save(2 * group));
        self.add(inside)?;
        self.steps.push(Step::Save(2 * group + 1));
        Some(())
    }

    fn add_alternation(&mut self, choices: &[Hir]) -> Option<()> {
        let (fork, mut starts, mut exits) = (self.reserve(), Vec::new(), Vec::new());
        for choice in choices {
            starts.push(self.steps.len());
            self.add(choice)?;
            exits.push(self.reserve());
        }
        self.steps[fork] = Step::Choice(starts);
        // The last choice needs no jump to its own end.
        self.steps.truncate(exits.pop()?);
        let end = self.steps.len();
        exits.into_iter().for_each(|exit| self.steps[exit] = Step::Jump(end));
        Some(())
    }

    fn add_repetition(&mut self, &Repetition { min, max, greedy, ref sub }: &Repetition) -> Option<()> {
        if let Some(class) = class_of(sub) {
            self.steps.push(run(class, min, max, greedy));
            return Some(());
        }
        // Engines differ in what a repeated group captures when it can be empty.
        if max != Some(1) && sub.properties().minimum_len().is_none_or(|length| length == 0) {
            return None;
        }
        let groups = self.names.len();
        (0..min).try_for_each(|_| self.add(sub))?;
        let mut forks = Vec::new();
        for _ in min..max.unwrap_or(min.saturating_add(1)) {
            forks.push(self.reserve());
            self.add(sub)?;
        }
        // A later round that fails would overwrite the places of a repeated group.
        if max != Some(1) && self.names.len() > groups {
            return None;
        }
        self.steps.extend(forks.first().filter(|_| max.is_none()).map(|&fork| Step::Jump(fork)));
        let end = self.steps.len();
        for fork in forks {
            self.steps[fork] = Step::Choice(if greedy { vec![fork + 1, end] } else { vec![end, fork + 1] });
        }
        Some(())
    }

    /// Follows each way from a step for the first few bytes.
    fn outlook(&self, from: usize) -> Outlook {
        let mut bits = [0; 256];
        // For each step, this has a bit for each offset at which it was reached.
        let (mut open, mut seen) = (vec![(from, 0)], vec![0_u8; self.steps.len()]);
        while let Some((step, offset)) = open.pop() {
            if offset >= Outlook::LENGTH || seen[step] >> offset & 1 == 1 {
                continue;
            }
            seen[step] |= 1 << offset;
            let mut pass_over = |class: &ByteClass, least: usize, most: usize| {
                let longest = most.min(Outlook::LENGTH);
                let covered = (((1_u16 << longest) - 1) << offset) as u8;
                (0..=u8::MAX).zip(&mut bits).for_each(|(byte, bits)| *bits |= u8::from(class.has(byte)) * covered);
                open.extend((least..=longest).map(|length| (step + 1, offset + length)));
            };
            match &self.steps[step] {
                Step::Literal(literal) => {
                    for (offset, &byte) in (offset..Outlook::LENGTH).zip(literal.bytes()) {
                        bits[usize::from(byte)] |= 1 << offset;
                    }
                    open.push((step + 1, offset + literal.bytes().len()));
                }
                Step::Run(run) => pass_over(&run.class, run.least, run.most),
                &Step::Exactly(count, ref class) => pass_over(class, count, count),
                Step::Choice(choices) => open.extend(choices.iter().map(|&choice| (choice, offset))),
                Step::Jump(target) => open.push((*target, offset)),
                Step::Save(_) | Step::Look(_) => open.push((step + 1, offset)),
                Step::Done => bits.iter_mut().for_each(|bits| *bits |= u8::MAX << offset),
            }
        }
        Outlook::new(bits)
    }
}

/// How many bytes a step takes, if that is always the same number and they are all of this class.
fn length_within(step: &Step, class: &ByteClass) -> Option<usize> {
    match step {
        Step::Save(_) => Some(0),
        Step::Literal(literal) if literal.bytes().iter().all(|&byte| class.has(byte)) => Some(literal.bytes().len()),
        Step::Exactly(count, own) if (0..=u8::MAX).all(|byte| class.has(byte) || !own.has(byte)) => Some(*count),
        _ => None,
    }
}

/// The bytes that a regex matches, if it always matches just one.
fn class_of(hir: &Hir) -> Option<[bool; 256]> {
    let mut class = [false; 256];
    let bytes = match hir.kind() {
        HirKind::Literal(literal) if let [byte] = *literal.0 => {
            class[usize::from(byte)] = true;
            return Some(class);
        }
        HirKind::Class(Class::Bytes(bytes)) => bytes.clone(),
        HirKind::Class(Class::Unicode(characters)) => characters.to_byte_class()?,
        _ => return None,
    };
    bytes.iter().for_each(|range| class[usize::from(range.start())..=usize::from(range.end())].fill(true));
    Some(class)
}

fn run(class: [bool; 256], least: u32, most: Option<u32>, is_greedy: bool) -> Step {
    let (least, most) = (least as usize, most.map_or(usize::MAX, |most| most as usize));
    let class = ByteClass::new(class);
    if least == most {
        return Step::Exactly(least, Box::new(class));
    }
    Step::Run(Box::new(Run { class, least, most, is_greedy, is_possessive: false, spared: 0 }))
}
