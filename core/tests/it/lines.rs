//! Lines about the loss and the return of broker 1, for tests in several files.

use crate::compose::Bundle;

pub(crate) const FENCED: &str = "INFO [QuorumController id=9] Fencing broker 1 because its session has timed out.";
const RECOVERING: &str = "INFO Recovering 52 logs from /data since no clean shutdown file was found";
pub(crate) const VANISHED: &str = "INFO [Controller id=2] Broker failure callback for 1";
pub(crate) const REGISTERED: &str =
    "INFO Registered broker 1 at path /brokers/ids/1 with addresses: PLAINTEXT://b1:9092";
pub(crate) const STARTED: &str = "INFO [KafkaServer id=1] started (kafka.server.KafkaServer)";
pub(crate) const NO_LEADER: &str = "ERROR [Controller id=2 epoch=8] Controller 2 epoch 8 failed to change state for partition \
                                    orders-3 from OfflinePartition to OnlinePartition";

pub(crate) fn with_unclean_restart(bundle: Bundle, second: u32) -> Bundle {
    bundle.broker(1, second, RECOVERING).broker(1, second + 4, REGISTERED).broker(1, second + 5, STARTED)
}
