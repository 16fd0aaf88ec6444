//! Merges signatures where there are too many, in a way that does not depend on the order in which they come.
//!
//! Signatures form a tree: by level, then by class and number of words, then by first word. A node whose load passes
//! its limit stands for all that is below it. A signature weighs one, and a node as much as its load or its limit,
//! whichever is less. Loads only grow as signatures are added. So a node that is full for one thread is full for all
//! threads together, and a budget that is given what each thread kept ends as if it had seen every record.

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{ABSENT, Signature, VARIABLE};

/// The limits of the three tiers, from the top down.
const LIMITS: [u32; 3] = [20_000, 2_000, 200];

#[derive(Default)]
pub(crate) struct Budget {
    loads: HashMap<u64, u32>,
    signatures: HashSet<u64>,
}

impl Budget {
    /// Counts a signature, which may itself be a merged one. Returns what `merged` then would.
    pub(crate) fn add<'a>(&mut self, signature: &Signature<'a>) -> Option<Signature<'a>> {
        let path = path(signature);
        let full_tier = self.full_tier(&path).unwrap_or(LIMITS.len());
        match signature.merged_at {
            Some(tier) if tier < full_tier => {
                while self.load(path[tier]) <= LIMITS[tier] {
                    self.weigh_down(&path[..=tier]);
                }
            }
            None if full_tier == LIMITS.len() => {
                let leaf = signature.words.iter().fold(hash(signature.logger, path[2]), |seed, word| hash(word, seed));
                if self.signatures.insert(leaf) {
                    self.weigh_down(&path);
                }
            }
            _ => {}
        }
        Some(merged_at(self.full_tier(&path)?, signature))
    }

    /// The signature that stands for this one, if it is below a full node.
    pub(crate) fn merged<'a>(&self, signature: &Signature<'a>) -> Option<Signature<'a>> {
        Some(merged_at(self.full_tier(&path(signature))?, signature))
    }

    fn load(&self, node: u64) -> u32 {
        self.loads.get(&node).copied().unwrap_or(0)
    }

    fn full_tier(&self, path: &[u64; 3]) -> Option<usize> {
        path.iter().zip(LIMITS).position(|(&node, limit)| self.load(node) > limit)
    }

    /// Adds one to the last node of the path, and to those above it as far as that changes their children's weights.
    fn weigh_down(&mut self, path: &[u64]) {
        for (tier, &node) in path.iter().enumerate().rev() {
            let load = self.loads.entry(node).or_default();
            *load += 1;
            if *load > LIMITS[tier] {
                break;
            }
        }
    }
}

fn merged_at<'a>(tier: usize, signature: &Signature<'a>) -> Signature<'a> {
    let mut words = vec![VARIABLE; if tier == 0 { 1 } else { signature.words.len() }];
    if let (2, Some(first)) = (tier, words.first_mut()) {
        *first = signature.words[0];
    }
    let class = if tier == 0 { ABSENT } else { signature.class };
    Signature { level: signature.level, class, words, logger: ABSENT, merged_at: Some(tier) }
}

fn path(signature: &Signature) -> [u64; 3] {
    let (level, class, length, first_word) = signature.key();
    let family = hash(class, (level as u64) << 32 | length as u64);
    [level as u64, family, hash(first_word.unwrap_or_default(), family)]
}

fn hash(text: &str, seed: u64) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), seed)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// What is left of the signatures after one pass, as a thread makes it.
    fn kept<'a>(all: impl Iterator<Item = &'a String>) -> Vec<String> {
        let mut budget = Budget::default();
        all.map(|text| {
            let signature = Signature::parse(text).unwrap();
            budget.add(&signature).unwrap_or(signature).text()
        })
        .collect()
    }

    fn joined(threads: &[Vec<String>]) -> BTreeSet<String> {
        let all = threads.concat();
        BTreeSet::from_iter(kept(all.iter().chain(&all)).split_off(all.len()))
    }

    #[test]
    fn the_result_is_the_same_however_the_records_are_shared_out() {
        let mut all = vec!["- warn - - Rare and telling".to_owned()];
        all.extend((0..300).map(|number| format!("- warn - - Odd w{number} seen")));
        all.extend((0..3000).map(|number| format!("- error - - w{} w{number}", number % 20)));
        let alone = joined(&[kept(all.iter())]);
        assert_eq!(Vec::from_iter(&alone), ["- warn - - Rare and telling", "1 error - - * *", "2 warn - - Odd * *"]);
        for threads in [2, 7] {
            let shares = Vec::from_iter((0..threads).map(|first| kept(all.iter().rev().skip(first).step_by(threads))));
            assert_eq!(joined(&shares), alone);
        }
    }
}
