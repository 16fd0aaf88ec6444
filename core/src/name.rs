//! The capture and event names that mean something to the engine. Rule files say which wordings give them.

pub(crate) const WRITER: &str = "writer";
pub(crate) const MYID: &str = "myid";
pub(crate) const CLIENT: &str = "client";
pub(crate) const CLIENT_TYPE: &str = "client_type";
pub(crate) const ROLE: &str = "role";
pub(crate) const LIBRARY: &str = "library";
pub(crate) const BROKER: &str = "broker";
pub(crate) const OLD_ISR: &str = "old_isr";
pub(crate) const NEW_ISR: &str = "new_isr";
pub(crate) const SESSION: &str = "session";
pub(crate) const GROUP: &str = "group";
pub(crate) const TRANSACTIONAL_ID: &str = "transactional_id";
pub(crate) const TOPIC: &str = "topic";
pub(crate) const PARTITION: &str = "partition";
pub(crate) const DURATION_MS: &str = "duration_ms";
pub(crate) const VERSION: &str = "version";
pub(crate) const MODE: &str = "mode";
/// What the writer runs on.
pub(crate) const PLATFORM: &str = "platform";
/// What the brokers run on, as a client's line can show.
pub(crate) const CLUSTER_PLATFORM: &str = "cluster_platform";
/// The record is a row of a snapshot.
pub(crate) const SNAPSHOT: &str = "snapshot";
pub(crate) const POD: &str = "pod";
pub(crate) const NAMESPACE: &str = "namespace";
/// Only in the command of an adaptation: that of the step which it adapts.
pub(crate) const COMMAND: &str = "command";
pub(crate) const BOOTSTRAP: &str = "bootstrap";
pub(crate) const ADDRESS: &str = "address";
pub(crate) const CLUSTER_ID: &str = "cluster_id";
/// The writer is a Connect worker, if this has a value.
pub(crate) const IN_WORKER: &str = "in_worker";
/// The host and port by which a Connect cluster knows the worker that wrote the line.
pub(crate) const WORKER: &str = "worker";
pub(crate) const REST_URL: &str = "rest_url";
pub(crate) const CONNECTOR: &str = "connector";
pub(crate) const TASK: &str = "task";
pub(crate) const NODE: &str = "node";
/// Only in the `same` of a link: the effect was logged by the node that the cause is about.
pub(crate) const REPORTER: &str = "reporter";
/// The tag of a wording whose writer only suspects the failure.
pub(crate) const GUESS: &str = "guess";
/// What a failure brought to an end, such as `a thread`. Only a warning, an error or a line without a level has it.
pub(crate) const ENDS: &str = "ends";

// The scan gives these to an unexplained record. No pattern can capture such a name.
pub(crate) const SIGNATURE: &str = "#signature";
/// Only its words suggest a failure, as it has neither a level nor an exception, or is the trace of an `INFO` record.
pub(crate) const MERE_WORDS: &str = "#words";
/// It has no stamp of its own, so its signal has the time of some earlier line.
pub(crate) const UNSTAMPED: &str = "#unstamped";
pub(crate) const YES: &str = "yes";

// A template reads these from the first record of a finding.
pub(crate) const EXCEPTION: &str = "exception";
pub(crate) const EXCEPTION_CLASS: &str = "exception.class";
pub(crate) const EXCEPTION_MESSAGE: &str = "exception.message";
pub(crate) const EXCEPTION_FRAME: &str = "exception.frame";
pub(crate) const RECORD_ERROR: &str = "record.error";
pub(crate) const RECORD_KEYWORDS: &str = "record.keywords";
pub(crate) const RECORD_LOGGER: &str = "record.logger";
pub(crate) const OF_THE_TRACE: [&str; 7] =
    [EXCEPTION, EXCEPTION_CLASS, EXCEPTION_MESSAGE, EXCEPTION_FRAME, RECORD_ERROR, RECORD_KEYWORDS, RECORD_LOGGER];

/// The rule of the failures that no other rule knows.
pub(crate) const UNKNOWN_ERROR: &str = "unknown-error";

/// The rule whose episodes are the times that a Connect task was dead.
pub(crate) const TASK_FAILED: &str = "connect-task-failed";

pub(crate) const CAUSE_PREFIX: &str = "cause.";
pub(crate) const CONTROLLER: &str = "controller";
pub(crate) const ZOOKEEPER: &str = "zookeeper";
pub(crate) const CONSUMER: &str = "consumer";
pub(crate) const PRODUCER: &str = "producer";
pub(crate) const KRAFT: &str = "kraft";
pub(crate) const DEFAULT_LIBRARY: &str = "java";

/// Any finding has a value for these, without a pattern capturing it.
const OF_ANY_FINDING: [&str; 10] =
    [NODE, WRITER, BROKER, TOPIC, BOOTSTRAP, "count", "span", "duration", "since", "until"];

// These are worked out from a capture or a setting.
pub(crate) const PARTITION_NUMBER: &str = "partition_number";
pub(crate) const NEXT_OFFSET: &str = "next_offset";
pub(crate) const NODE_ADDRESS: &str = "node_address";
pub(crate) const LOG_DIR: &str = "log_dir";
pub(crate) const ZOOKEEPER_HOST: &str = "zookeeper_host";
pub(crate) const ZOOKEEPER_PORT: &str = "zookeeper_port";
pub(crate) const CONTROLLER_HOST: &str = "controller_host";
pub(crate) const CONTROLLER_PORT: &str = "controller_port";
const DERIVED: [&str; 8] = [
    PARTITION_NUMBER,
    NEXT_OFFSET,
    NODE_ADDRESS,
    LOG_DIR,
    ZOOKEEPER_HOST,
    ZOOKEEPER_PORT,
    CONTROLLER_HOST,
    CONTROLLER_PORT,
];

/// A capture that a detector fills with a plain number, so that a rule can compare it. It gets its unit when it is shown.
#[derive(Clone, Copy)]
pub(crate) struct Measure {
    pub name: &'static str,
    unit: Unit,
}

#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Count,
    Mebibytes,
    Milliseconds,
    Percent,
}

pub(crate) const CPU: Measure = Measure { name: "cpu", unit: Unit::Milliseconds };
pub(crate) const HEAP_BEFORE: Measure = Measure { name: "heap_before", unit: Unit::Mebibytes };
pub(crate) const HEAP_AFTER: Measure = Measure { name: "heap_after", unit: Unit::Mebibytes };
pub(crate) const HEAP_SIZE: Measure = Measure { name: "heap_size", unit: Unit::Mebibytes };
pub(crate) const PAUSES: Measure = Measure { name: "pauses", unit: Unit::Count };
pub(crate) const SHARE: Measure = Measure { name: "share", unit: Unit::Percent };
pub(crate) const REACHING: Measure = Measure { name: "reaching", unit: Unit::Milliseconds };
pub(crate) const LONGEST_WAIT: Measure = Measure { name: "longest_wait", unit: Unit::Milliseconds };
const MEASURES: [Measure; 8] = [CPU, HEAP_BEFORE, HEAP_AFTER, HEAP_SIZE, PAUSES, SHARE, REACHING, LONGEST_WAIT];

pub(crate) const GC_KIND: &str = "kind";
pub(crate) const GC_CAUSE: &str = "cause";
pub(crate) const OPERATION: &str = "operation";

pub(crate) fn unit_of(name: &str) -> Option<Unit> {
    MEASURES.iter().find(|measure| measure.name == name).map(|measure| measure.unit)
}

/// The names that can have a value without any pattern capturing them.
pub(crate) fn provided<'a>() -> impl Iterator<Item = &'a str> {
    OF_ANY_FINDING
        .into_iter()
        .chain(DERIVED)
        .chain(OF_PATTERNS)
        .chain(MEASURES.map(|measure| measure.name))
        .chain([GC_KIND, GC_CAUSE, OPERATION])
        .chain(OF_THE_TRACE)
}

pub(crate) const BROKER_STARTING: &str = "broker-starting";
pub(crate) const BROKER_STARTED: &str = "broker-started";
pub(crate) const CONTROLLER_ADDRESS: &str = "controller-address";
pub(crate) const GC_PAUSE: &str = "gc-pause";
pub(crate) const GC_STARVED: &str = "gc-starved";
pub(crate) const GC_OVERLOAD: &str = "gc-overload";
pub(crate) const ALLOCATION_STALL: &str = "allocation-stall";
pub(crate) const SAFEPOINT_STALL: &str = "safepoint-stall";

pub(crate) const ZOOKEEPER_SESSION_TIMEOUT: &str = "zookeeper.session.timeout.ms";
pub(crate) const KRAFT_SESSION_TIMEOUT: &str = "broker.session.timeout.ms";
pub(crate) const STARTS: &str = "starts";
pub(crate) const GROUP_SETTING: &str = "group.id";
pub(crate) const TRANSACTIONAL_ID_SETTING: &str = "transactional.id";
pub(crate) const LOG_DIRS: &str = "log.dirs";
pub(crate) const ZOOKEEPER_CONNECT: &str = "zookeeper.connect";
pub(crate) const VOTERS: &str = "controller.quorum.voters";
pub(crate) const PROCESS_ROLES: &str = "process.roles";
pub(crate) const CONSUMER_SESSION_TIMEOUT: &str = "session.timeout.ms";

// What tells one cluster from another.
pub(crate) const SERVER_CLUSTER_ID: &str = "server-cluster-id";
pub(crate) const CLIENT_CLUSTER_ID: &str = "client-cluster-id";
pub(crate) const CLUSTER_ID_MISMATCH: &str = "cluster-id-mismatch";
pub(crate) const CLUSTER_ID_SETTING: &str = "cluster.id";
pub(crate) const BOOTSTRAP_SERVERS: &str = "bootstrap.servers";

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
pub(crate) const TOPIC_REMOVED: &str = "topic-removed";
pub(crate) const LOG_TRUNCATED: &str = "log-truncated";
pub(crate) const GROUP_REBALANCING: &str = "group-rebalancing";
pub(crate) const GROUP_SETTLED: &str = "group-settled";
pub(crate) const PARTITIONS_ASSIGNED: &str = "partitions-assigned";
pub(crate) const LEADER: &str = "leader";
pub(crate) const ISR: &str = "isr";
pub(crate) const REPLICAS: &str = "replicas";
pub(crate) const ADDING: &str = "adding";
pub(crate) const REMOVING: &str = "removing";
pub(crate) const LEADER_EPOCH: &str = "leader_epoch";
pub(crate) const PARTITION_EPOCH: &str = "partition_epoch";
pub(crate) const GENERATION: &str = "generation";
/// The record ends only the coordinator's part of a rebalance.
pub(crate) const GOES_ON: &str = "goes_on";
pub(crate) const MEMBER: &str = "member";
pub(crate) const REASON: &str = "reason";
pub(crate) const OFFSET: &str = "offset";
pub(crate) const LOG_END: &str = "log_end";
pub(crate) const LAG_LIMIT: &str = "replica.lag.time.max.ms";

// The events that changes of settings are read from, and their captures.
pub(crate) const SETTING_SET: &str = "setting-set";
pub(crate) const SETTINGS_LISTED: &str = "settings-listed";
pub(crate) const BROKER_CONFIG: &str = "broker-config";
pub(crate) const KAFKA_VERSION: &str = "kafka-version";
pub(crate) const TOPIC_CREATED: &str = "topic-created";
pub(crate) const LEADER_EPOCH_STARTED: &str = "leader-epoch-started";
pub(crate) const ENTITY_TYPE: &str = "entity_type";
pub(crate) const ENTITY: &str = "entity";
pub(crate) const OPAQUE: &str = "opaque";
pub(crate) const PRINCIPAL: &str = "principal";
pub(crate) const SETTING: &str = "setting";
pub(crate) const SETTINGS: &str = "settings";
pub(crate) const VALUE: &str = "value";
pub(crate) const ADVERTISED_LISTENERS: &str = "advertised.listeners";
pub(crate) const THROTTLED_RATE: &str = ".replication.throttled.rate";

// The rules that are inferred from a pattern, and the events that those are read from.
pub(crate) const CONFIG_CHANGED: &str = "config-changed";
pub(crate) const CLEAN_SHUTDOWN: &str = "broker-clean-shutdown";
pub(crate) const LISTENER_MISCONFIGURED: &str = "listener-misconfigured";
pub(crate) const REPLICATION_THROTTLED: &str = "replication-throttled";
pub(crate) const REPLICA_NOT_CATCHING_UP: &str = "replica-not-catching-up";
pub(crate) const DATA_DIRECTORY_WIPED: &str = "data-directory-wiped";
pub(crate) const NETWORK_PARTITION: &str = "broker-network-partition";
pub(crate) const CRASH_LOOP: &str = "consumer-crash-loop";
pub(crate) const TOO_MANY_STOPPED: &str = "too-many-brokers-stopped";
pub(crate) const NO_LOGS_LOADED: &str = "no-logs-loaded";
pub(crate) const PEER_UNREACHABLE: &str = "peer-unreachable";
pub(crate) const PEER_UNANSWERING: &str = "peer-unanswering";
pub(crate) const PEER_REACHED: &str = "peer-reached";
pub(crate) const FOLLOWER_DROPPED: &str = "follower-dropped";
pub(crate) const MEMBER_ADDED: &str = "member-added";
pub(crate) const MEMBER_LEFT: &str = "member-left";
pub(crate) const MEMBER_EXPIRED: &str = "member-expired";

// The values that a pattern gives.
pub(crate) const OLD: &str = "old";
pub(crate) const NEW: &str = "new";
pub(crate) const DYNAMIC: &str = "dynamic";
pub(crate) const STATIC: &str = "static";
pub(crate) const PEERS: &str = "peers";
pub(crate) const PAIR: &str = "pair";
pub(crate) const UNHEARD: &str = "unheard";
pub(crate) const TIMES: &str = "times";
pub(crate) const LACKING: &str = "lacking";
pub(crate) const LOST: &str = "lost";
/// This is in milliseconds.
pub(crate) const WAITED: &str = "waited";
const OF_PATTERNS: [&str; 11] = [UNHEARD, OLD, NEW, DYNAMIC, STATIC, PEERS, PAIR, TIMES, LACKING, LOST, WAITED];
