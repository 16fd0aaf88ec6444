//! Makes clusters of the sources. The surest signs are used first: what the user says, an id, a ZooKeeper session, the
//! other files of a machine, an address, and last the path.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use foldhash::HashMap;
use index_vec::IndexVec;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::survey::{Survey, Traits};
use super::union::IdSets;
use crate::captures::Captures;
use crate::cluster::logs::SourceId;
use crate::cluster::who::{Location, Role};
use crate::{ClusterName, name};

index_vec::define_index_type! {
    pub(super) struct GroupId = u32;
}

type Groups = BTreeSet<GroupId>;

/// A cluster that has no name yet, unless the user gave it one.
pub(super) struct Group<'d> {
    pub given_name: Option<String>,
    pub ids: BTreeSet<&'d str>,
}

/// The lines of a source that concern one cluster. A shared ZooKeeper or a MirrorMaker has those of several.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Lines {
    All,
    ExceptOfSessions(BTreeSet<Box<str>>),
    ExceptOfClients(BTreeSet<Box<str>>),
    OfClients(BTreeSet<Box<str>>),
}

impl Lines {
    pub(super) fn include(&self, captures: Captures) -> bool {
        let names_one =
            |capture, names: &BTreeSet<Box<str>>| captures.get(capture).is_some_and(|it| names.contains(it));
        match self {
            Self::All => true,
            Self::ExceptOfSessions(sessions) => !names_one(name::SESSION, sessions),
            Self::ExceptOfClients(clients) => !names_one(name::CLIENT, clients),
            Self::OfClients(clients) => names_one(name::CLIENT, clients),
        }
    }
}

pub(super) struct Assignment<'d> {
    survey: &'d Survey<'d>,
    pub groups: IndexVec<GroupId, Group<'d>>,
    /// A source that could be tied to no cluster has none. A shared ZooKeeper or a MirrorMaker has several.
    by_source: IndexVec<SourceId, Groups>,
    /// A broker of this cluster has the ZooKeeper session.
    by_session: HashMap<&'d str, GroupId>,
    /// A client's log that is in several clusters gives this one the lines that name no client.
    homes: HashMap<SourceId, GroupId>,
}

impl<'d> Assignment<'d> {
    pub(super) fn new(survey: &'d Survey<'d>, given: &[ClusterName]) -> Self {
        let by_source = survey.sources.iter().map(|_| Groups::new()).collect();
        let mut it = Self {
            survey,
            groups: IndexVec::new(),
            by_source,
            by_session: HashMap::default(),
            homes: HashMap::default(),
        };
        it.take_given(given);
        it.group_servers();
        it.spread(|location| location.series, |_| true);
        it.spread(|location| location.place, |traits| traits.role() == Role::Broker);
        it.place_brokers_by_their_clients();
        it.place_by_path(Role::Broker, &[Role::Broker]);
        it.place_zookeepers();
        it.place_clients();
        it.spread(|location| location.series, |_| true);
        it.place_by_path(Role::Zookeeper, &[Role::Broker, Role::Zookeeper]);
        it.place_by_path(Role::Client, &[Role::Broker]);
        it.place_by_path(Role::Unknown, &Role::ALL);
        it
    }

    pub(super) fn groups_of(&self, source: SourceId) -> &Groups {
        &self.by_source[source]
    }

    /// Without a group, these are the sources that have none.
    pub(super) fn sources_of(&self, group: Option<GroupId>) -> impl Iterator<Item = SourceId> {
        let is_in = move |own: &Groups| group.map_or(own.is_empty(), |group| own.contains(&group));
        self.by_source.indices().filter(move |&source| is_in(&self.by_source[source]))
    }

    /// Which of a source's lines concern a cluster that it is in.
    pub(super) fn lines_for(&self, source: SourceId, group: Option<GroupId>) -> Lines {
        let traits = &self.survey.sources[source];
        let Some(group) = group.filter(|_| self.by_source[source].len() > 1) else { return Lines::All };
        let Some(&home) = self.homes.get(&source) else {
            let is_anothers = |session: &&&str| self.by_session.get(**session).is_some_and(|&owner| owner != group);
            return Lines::ExceptOfSessions(traits.sessions.iter().filter(is_anothers).map(|&it| it.into()).collect());
        };
        let mut exceptions = BTreeSet::new();
        for (client, found) in &traits.clients.iter().chunk_by(|(client, _)| *client) {
            let own = found.filter_map(|(_, id)| self.with_id(id)).dedup().exactly_one().unwrap_or(home);
            if (own == group) != (home == group) {
                exceptions.insert(client.into());
            }
        }
        if home == group { Lines::ExceptOfClients(exceptions) } else { Lines::OfClients(exceptions) }
    }

    fn with_id(&self, id: &str) -> Option<GroupId> {
        self.groups.indices().filter(|&group| self.groups[group].ids.contains(id)).exactly_one().ok()
    }

    fn unplaced(&self, role: Role) -> Vec<SourceId> {
        self.sources_of(None).filter(|&source| self.survey.sources[source].role() == role).collect()
    }

    fn placed(&self) -> impl Iterator<Item = (&'d Traits<'d>, &Groups)> {
        self.survey.sources.iter().zip(&self.by_source).filter(|(_, groups)| !groups.is_empty())
    }

    fn take_given(&mut self, given: &[ClusterName]) {
        for (source, traits) in self.survey.sources.iter_enumerated() {
            let Some(name) =
                given.iter().rfind(|it| it.covers(&traits.path, &traits.stream.machine)).map(ClusterName::name)
            else {
                continue;
            };
            let known = self.groups.position(|group| group.given_name.as_deref() == Some(name));
            let group = known
                .unwrap_or_else(|| self.groups.push(Group { given_name: Some(name.to_owned()), ids: BTreeSet::new() }));
            self.groups[group].ids.extend(traits.own_ids.keys());
            self.by_source[source].insert(group);
        }
    }

    /// A machine that has one id after another was wiped, and is still in one cluster. A server that was refused for
    /// its id belongs with those that refused it, so its id counts for nothing.
    fn group_servers(&mut self) {
        let Survey { sources, locations, .. } = self.survey;
        let refused: BTreeSet<_> =
            locations.iter().zip(sources).filter(|(_, traits)| traits.has_mismatch).map(|(it, _)| it.place).collect();
        let mut by_place: BTreeMap<_, Vec<SourceId>> = BTreeMap::new();
        for source in self.sources_of(None).filter(|&source| !sources[source].own_ids.is_empty()) {
            by_place.entry(locations[source].place).or_default().push(source);
        }
        let mut sets = IdSets::default();
        for (_, beside) in by_place.iter().filter(|(place, _)| !refused.contains(place)) {
            let ids = |source: SourceId| sources[source].own_ids.keys().copied();
            let has_several_machines = beside.iter().tuple_combinations().any(|(&a, &b)| {
                sources[a].overlaps(&sources[b]) && !ids(a).any(|id| sources[b].own_ids.contains_key(id))
            });
            if has_several_machines {
                beside.iter().for_each(|&source| sets.join(ids(source)));
            } else {
                sets.join(beside.iter().flat_map(|&source| ids(source)));
            }
        }
        for ids in sets.into_sorted() {
            match ids.iter().find_map(|id| self.with_id(id)) {
                Some(given) => self.groups[given].ids.extend(ids),
                None => drop(self.groups.push(Group { given_name: None, ids })),
            }
        }
        for source in by_place.into_values().flatten() {
            self.by_source[source] =
                sources[source].own_ids.keys().find_map(|id| self.with_id(id)).into_iter().collect();
        }
    }

    /// Gives the sources that `takes` part the clusters of those with the same key, where these agree.
    fn spread<K: Eq + Hash>(&mut self, key: fn(&Location) -> K, takes: fn(&Traits) -> bool) {
        let mut agreed: HashMap<K, Option<Groups>> = HashMap::default();
        for (location, groups) in self.survey.locations.iter().zip(&self.by_source).filter(|(_, it)| !it.is_empty()) {
            agreed.entry(key(location)).or_insert_with(|| Some(groups.clone())).take_if(|others| others != groups);
        }
        for (source, traits) in self.survey.sources.iter_enumerated() {
            if self.by_source[source].is_empty()
                && takes(traits)
                && let Some(Some(groups)) = agreed.get(&key(&self.survey.locations[source]))
            {
                self.by_source[source].clone_from(groups);
            }
        }
    }

    /// A broker holds clients of its own, such as a metrics reporter.
    fn place_brokers_by_their_clients(&mut self) {
        for source in self.unplaced(Role::Broker) {
            let seen = self.survey.sources[source].seen_ids.keys().filter_map(|id| self.with_id(id));
            self.by_source[source] = seen.dedup().exactly_one().into_iter().collect();
        }
    }

    fn place_zookeepers(&mut self) {
        let brokers = self.placed().filter(|(traits, _)| traits.role() == Role::Broker);
        let owned = brokers
            .flat_map(|(traits, groups)| traits.sessions.iter().copied().cartesian_product(groups.iter().copied()));
        self.by_session = owned.collect();
        for source in self.unplaced(Role::Zookeeper) {
            let sessions = self.survey.sources[source].sessions.iter();
            self.by_source[source] = sessions.filter_map(|session| self.by_session.get(session).copied()).collect();
        }
    }

    fn place_clients(&mut self) {
        let sources = &self.survey.sources;
        let mut by_address: HashMap<&str, Groups> = HashMap::default();
        for (traits, groups) in self.placed().filter(|(traits, _)| traits.role() == Role::Broker) {
            traits.addresses.iter().for_each(|address| by_address.entry(address).or_default().extend(groups));
        }
        let reached = |traits: &Traits| {
            let groups = traits.addresses.iter().filter_map(|address| by_address.get(address)).flatten();
            groups.copied().dedup().exactly_one().ok()
        };
        let clients = [self.unplaced(Role::Client), self.unplaced(Role::Unknown)].concat();

        // A cluster can be known from its clients alone. But brokers that log no id may well be that cluster.
        if self.unplaced(Role::Broker).is_empty() && self.groups.iter().all(|group| !group.ids.is_empty()) {
            let mut sets = IdSets::default();
            for traits in clients.iter().map(|&source| &sources[source]) {
                if traits.seen_ids.keys().all(|id| self.with_id(id).is_none()) && reached(traits).is_none() {
                    sets.join(traits.seen_ids.keys().copied());
                }
            }
            self.groups.extend(sets.into_sorted().into_iter().map(|ids| Group { given_name: None, ids }));
        }
        for source in clients {
            let traits = &sources[source];
            let mut groups: Groups = traits.seen_ids.keys().filter_map(|id| self.with_id(id)).collect();
            if groups.is_empty() {
                groups.extend(reached(traits));
            }
            let counts = traits.clients.iter().filter_map(|(_, id)| self.with_id(id)).counts();
            self.homes.extend(groups.iter().max_by_key(|group| counts.get(group)).map(|&home| (source, home)));
            self.by_source[source] = groups;
        }
    }

    /// Takes the clusters of the `leading` sources whose paths begin most like a source's own, where these agree. A
    /// cluster that the user named has no other files than those given to it, or that show its id or address.
    fn place_by_path(&mut self, role: Role, leading: &[Role]) {
        let mut agreed: HashMap<String, Option<Groups>> = HashMap::default();
        for (traits, groups) in self.placed().filter(|(traits, _)| leading.contains(&traits.role())) {
            for start in beginnings(traits) {
                agreed.entry(start).or_insert_with(|| Some(groups.clone())).take_if(|others| others != groups);
            }
        }
        for source in self.unplaced(role) {
            let nearest = beginnings(&self.survey.sources[source]).iter().rev().find_map(|start| agreed.get(start));
            if let Some(Some(groups)) = nearest
                && groups.iter().all(|&group| self.groups[group].given_name.is_none())
            {
                self.by_source[source].clone_from(groups);
            }
        }
    }
}

/// Its path and then its machine, cut after each word: `logs/`, `logs/prod-`, `logs/prod-kafka-`. The first is empty.
fn beginnings(traits: &Traits) -> Vec<String> {
    let whole = traits.path_and_machine();
    let ends = whole.match_indices(['/', '\\', '-', '_', '.', ':']).map(|(at, _)| at + 1);
    std::iter::once(0).chain(ends).map(|end| whole[..end].to_owned()).collect()
}
