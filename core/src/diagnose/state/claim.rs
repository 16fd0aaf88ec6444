//! What one record says of a partition.

use smallvec::SmallVec;

use crate::captures::Captures;
use crate::name;

/// Each record about a partition makes several of these lists, so they stay off the heap.
pub(crate) type BrokerIds = SmallVec<[i32; 6]>;

/// Each value is there only if the record states it.
pub(super) struct Claim {
    pub leader: Option<i32>,
    pub epochs: Epochs,
    /// A leader only asks for this ISR, and can be refused.
    pub is_proposal: bool,
    pub isr: Option<BrokerIds>,
    pub former_isr: BrokerIds,
    pub replicas: Option<BrokerIds>,
    pub adding: Option<BrokerIds>,
    pub removing: BrokerIds,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Epochs {
    pub leader: Option<i64>,
    pub partition: Option<i64>,
}

impl Epochs {
    pub(super) fn are_older_than(self, known: Self) -> bool {
        (self.leader.is_some() && self.leader < known.leader)
            || (self.partition.is_some() && self.partition < known.partition)
    }

    pub(super) fn or(self, known: Self) -> Self {
        Self { leader: self.leader.or(known.leader), partition: self.partition.or(known.partition) }
    }
}

impl Claim {
    pub(super) fn read(captures: Captures) -> Self {
        Self {
            leader: number(captures, name::LEADER),
            epochs: Epochs {
                leader: number(captures, name::LEADER_EPOCH),
                partition: number(captures, name::PARTITION_EPOCH),
            },
            is_proposal: captures.get(name::NEW_ISR).is_some(),
            isr: captures.get(name::ISR).or(captures.get(name::NEW_ISR)).map(broker_ids),
            former_isr: captures.get(name::OLD_ISR).map(broker_ids).unwrap_or_default(),
            replicas: captures.get(name::REPLICAS).map(broker_ids),
            adding: captures.get(name::ADDING).map(broker_ids),
            removing: captures.get(name::REMOVING).map(broker_ids).unwrap_or_default(),
        }
    }
}

fn number<T: std::str::FromStr>(captures: Captures, name: &str) -> Option<T> {
    captures.get(name)?.parse().ok()
}

/// Takes the first number of each item, and sorts them. An item may have commas inside parentheses.
pub(crate) fn broker_ids(list: &str) -> BrokerIds {
    let mut depth = 0;
    let items = list.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth <= 0
    });
    let mut ids: BrokerIds = items.filter_map(first_number).collect();
    ids.sort_unstable();
    ids
}

fn first_number(item: &str) -> Option<i32> {
    item.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::broker_ids;

    #[test]
    fn every_spelling_of_a_list_gives_its_ids() {
        for list in ["3,1", "[3, 1]", "State(brokerId=3, brokerEpoch=77), State(brokerId=1, brokerEpoch=-1)"] {
            assert_eq!(broker_ids(list)[..], [1, 3], "{list}");
        }
        assert!(broker_ids("[]").is_empty());
    }
}
