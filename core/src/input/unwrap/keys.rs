//! What logging libraries and log stores call the parts of a record.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Message,
    Time,
    Nanoseconds,
    Level,
    Logger,
    Machine,
    Program,
    /// `stdout` or `stderr`.
    Pipe,
    StackTrace,
    ExceptionClass,
    ExceptionMessage,
    /// A line of a stack trace that was given as a list.
    Frame,
    Unused,
}

impl Role {
    pub(super) const COUNT: usize = Self::Unused as usize + 1;
}

/// A role, and a rank among the keys that have it: the lowest wins.
pub(super) type Meaning = Option<(Role, u8)>;

pub(super) const CONTAINER: (Role, u8) = (Role::Program, 1);

/// Objects that stores put around the logged fields.
const ENVELOPES: [&[u8]; 12] = [
    b"_source.",
    b"attributes.",
    b"content.",
    b"data.",
    b"fields.",
    b"jsonPayload.",
    b"labels.",
    b"log_processed.",
    b"record.",
    b"resource.",
    b"result.",
    b"stream.",
];

/// Whether a store keeps a printed line under this key, so that the fields beside it are the store's own.
pub(super) fn holds_printed_line(key: &[u8]) -> bool {
    matches!(key, b"textPayload" | b"line" | b"LogMessage" | b"Log_s")
}

/// The last key at each position in an entry, with its meaning. Most entries have the keys of the one before.
#[derive(Default)]
pub(super) struct RecentKeys(Vec<(Vec<u8>, Meaning)>);

impl RecentKeys {
    #[inline]
    pub(super) fn meaning(&mut self, position: usize, key: &[u8]) -> Meaning {
        if self.0.len() <= position {
            self.0.resize(position + 1, (Vec::new(), meaning(b"")));
        }
        let (recent, its_meaning) = &mut self.0[position];
        if recent != key {
            key.clone_into(recent);
            *its_meaning = meaning(key);
        }
        *its_meaning
    }
}

/// `key` has dots between the names of nested objects. Case and punctuation are ignored.
pub(super) fn meaning(mut key: &[u8]) -> Meaning {
    while let Some(inner) = ENVELOPES.iter().find_map(|envelope| key.strip_prefix(*envelope)) {
        key = inner;
    }
    while let Some(inner) = key.strip_prefix(b"thrown.cause.").or_else(|| key.strip_prefix(b"cause.")) {
        key = inner;
        match key {
            b"name" => return Some((Role::ExceptionClass, 0)),
            b"message" => return Some((Role::ExceptionMessage, 0)),
            _ if !key.starts_with(b"cause.") => return None,
            _ => {}
        }
    }
    let mut letters = [0; 32];
    let mut length = 0;
    for byte in key.iter().filter(|byte| byte.is_ascii_alphanumeric()) {
        *letters.get_mut(length)? = byte.to_ascii_lowercase();
        length += 1;
    }
    Some(match &letters[..length] {
        b"raw" => (Role::Message, 0),
        b"message" | b"msg" | b"shortmessage" | b"renderedmessage" | b"textpayload" => (Role::Message, 1),
        b"log" | b"line" | b"logline" | b"logmessage" | b"logentry" | b"bodystringvalue" => (Role::Message, 2),
        b"syslogmessage" | b"rawdata" => (Role::Message, 2),
        b"logs" if key == b"Log_s" => (Role::Message, 2),
        b"content" | b"body" | b"text" | b"event" | b"m" | b"mt" => (Role::Message, 3),

        b"timestamp" | b"timemillis" | b"instantepochsecond" | b"timestampseconds" | b"timeunixnano" => (Role::Time, 0),
        b"time" | b"ts" | b"datetime" | b"asctime" | b"realtimetimestamp" | b"timegenerated" => (Role::Time, 1),
        b"timeutc" | b"timestamputc" | b"timegeneratedutc" | b"eventtime" | b"logtime" | b"messagetime" => {
            (Role::Time, 1)
        }
        b"date" | b"t" | b"created" | b"dt" => (Role::Time, 2),
        b"instantnanoofsecond" | b"timestampnanos" => (Role::Nanoseconds, 0),

        b"level" | b"loglevel" | b"levelname" | b"lvl" | b"severitytext" | b"l" => (Role::Level, 0),
        b"severity" | b"status" | b"detectedlevel" => (Role::Level, 1),
        b"logger" | b"loggername" | b"loglogger" => (Role::Logger, 0),
        b"name" | b"category" | b"sourcecontext" => (Role::Logger, 1),

        b"pod" | b"podname" | b"kubernetespodname" | b"k8spodname" | b"containergroupnames" => (Role::Machine, 0),
        b"logstream" | b"logstreamname" => (Role::Machine, 1),
        b"host" | b"hostname" | b"sourcehost" | b"instance" | b"computer" => (Role::Machine, 2),
        b"instanceid" => (Role::Machine, 3),
        b"logfilepath" | b"filename" if key != b"fileName" => (Role::Program, 0),
        b"container" | b"containername" | b"kubernetescontainername" | b"k8scontainername" | b"containernames" => {
            CONTAINER
        }
        b"syslogidentifier" | b"service" | b"servicename" | b"app" | b"source" => (Role::Program, 2),
        b"stream" => (Role::Pipe, 0),

        b"stacktrace" | b"errorstacktrace" | b"exceptionstacktrace" | b"exception" | b"fullmessage" => {
            (Role::StackTrace, 0)
        }
        b"thrownextendedstacktrace" | b"stack" | b"errorstack" | b"excinfo" | b"throwable" | b"x" => {
            (Role::StackTrace, 0)
        }
        b"thrownname" | b"errortype" | b"errorkind" | b"exceptionexceptionclass" => (Role::ExceptionClass, 0),
        b"exceptiontype" | b"exceptionexceptiontype" | b"exceptionclass" => (Role::ExceptionClass, 0),
        b"thrownmessage" | b"errormessage" | b"exceptionmessage" => (Role::ExceptionMessage, 0),
        b"exceptionexceptionmessage" => (Role::ExceptionMessage, 0),
        _ => return None,
    })
}
