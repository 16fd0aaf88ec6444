//! The capture and event names that mean something to the engine. Rule files say which wordings give them.

pub(crate) const WRITER: &str = "writer";
pub(crate) const MYID: &str = "myid";
pub(crate) const CLIENT: &str = "client";
pub(crate) const ROLE: &str = "role";
pub(crate) const LIBRARY: &str = "library";
pub(crate) const BROKER: &str = "broker";
pub(crate) const OLD_ISR: &str = "old_isr";
pub(crate) const NEW_ISR: &str = "new_isr";
pub(crate) const SESSION: &str = "session";
pub(crate) const GROUP: &str = "group";
pub(crate) const TOPIC: &str = "topic";
pub(crate) const PARTITION: &str = "partition";
pub(crate) const DURATION_MS: &str = "duration_ms";
pub(crate) const VERSION: &str = "version";
pub(crate) const MODE: &str = "mode";
pub(crate) const BOOTSTRAP: &str = "bootstrap";
pub(crate) const NODE: &str = "node";
/// Only in the `same` of a link: the effect was logged by the node that the cause is about.
pub(crate) const REPORTER: &str = "reporter";
/// The masked text of an unexplained record.
pub(crate) const TEMPLATE: &str = "template";

pub(crate) const CAUSE_PREFIX: &str = "cause.";
pub(crate) const ZOOKEEPER: &str = "zookeeper";
pub(crate) const KRAFT: &str = "kraft";
pub(crate) const DEFAULT_LIBRARY: &str = "java";

/// Names that have a value without any pattern capturing them.
pub(crate) const PROVIDED: [&str; 18] = [
    NODE,
    WRITER,
    BROKER,
    TOPIC,
    BOOTSTRAP,
    "count",
    "span",
    "duration",
    "since",
    "until", // of any finding
    "kind",
    "cause",
    "cpu",
    "heap_before",
    "heap_after",
    "heap_size",
    "pauses",
    "share", // of computed events
];

pub(crate) const BROKER_STARTING: &str = "broker-starting";
pub(crate) const GC_PAUSE: &str = "gc-pause";
pub(crate) const GC_STARVED: &str = "gc-starved";
pub(crate) const GC_OVERLOAD: &str = "gc-overload";

pub(crate) const ZOOKEEPER_SESSION_TIMEOUT: &str = "zookeeper.session.timeout.ms";
pub(crate) const KRAFT_SESSION_TIMEOUT: &str = "broker.session.timeout.ms";
pub(crate) const CONSUMER_SESSION_TIMEOUT: &str = "session.timeout.ms";
// The events that state over time is replayed from, and their captures.
pub(crate) const NODE_DOWN: &str = "node-down";
pub(crate) const NODE_HANDED_OVER: &str = "node-handed-over";
pub(crate) const NODE_FENCED: &str = "node-fenced";
pub(crate) const NODE_SESSION_EXPIRED: &str = "node-session-expired";
pub(crate) const NODE_UNFENCED: &str = "node-unfenced";
pub(crate) const CONTROLLER_ELECTED: &str = "controller-elected";
pub(crate) const QUORUM_LOST: &str = "quorum-lost";
pub(crate) const PARTITION_STATE: &str = "partition-state";
pub(crate) const PARTITION_LEADERLESS: &str = "partition-leaderless";
pub(crate) const ISR_CHANGE_REFUSED: &str = "isr-change-refused";
pub(crate) const LOG_TRUNCATED: &str = "log-truncated";
pub(crate) const GROUP_REBALANCING: &str = "group-rebalancing";
pub(crate) const GROUP_SETTLED: &str = "group-settled";
pub(crate) const LEADER: &str = "leader";
pub(crate) const ISR: &str = "isr";
pub(crate) const REPLICAS: &str = "replicas";
pub(crate) const ADDING: &str = "adding";
pub(crate) const REMOVING: &str = "removing";
pub(crate) const EPOCHS: [&str; 2] = ["leader_epoch", "partition_epoch"];
pub(crate) const GENERATION: &str = "generation";
pub(crate) const REASON: &str = "reason";
pub(crate) const OFFSET: &str = "offset";
pub(crate) const LOG_END: &str = "log_end";
pub(crate) const LAG_LIMIT: &str = "replica.lag.time.max.ms";
