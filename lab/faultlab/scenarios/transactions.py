"""A transactional producer is fenced, by a twin or by its own delay.

Both end in the same exception. The root is duplicate-transactional-id where one id starts anew
over and over, and transaction-timeout where the coordinator logs that it rolled back.
"""

from faultlab import evidence
from faultlab.clients import Traffic, start_group, start_transactional_producer
from faultlab.cluster import Cluster
from faultlab.fault import Fault
from faultlab.process import Process
from faultlab.run import Run
from faultlab.scenario import Scenario

FENCED = (
    r"Could not commit a transaction.*\n(?:.*\n)*?"
    r".*(?:ProducerFenced|InvalidProducerEpoch|InvalidTxnState)"
)
TURNS = 3


class TransactionFault(Fault):
    def __init__(self, run: Run, cluster: Cluster) -> None:
        super().__init__(run, cluster)
        self._timeout_seconds = run.rng.choice((10, 15, 20))
        for broker in cluster.brokers:
            broker.settings["transaction.state.log.num.partitions"] = 3

    @property
    def transactional_id(self) -> str:
        return f"{self.topic}-writer"

    def start_writer(self) -> Process:
        settings = {
            "transactional.id": self.transactional_id,
            "transaction.timeout.ms": self._timeout_seconds * 1000,
        }
        return start_transactional_producer(self.run, self.cluster, settings, self.topic)

    def start_clients(self) -> Traffic:
        committed = {"isolation.level": "read_committed"}
        readers = start_group(self.run, self.cluster, 1, committed, topic=self.topic)
        return Traffic(self.start_writer(), readers)


class DuplicateId(TransactionFault):
    _twin: Process

    def inject(self) -> None:
        self.run.fault(
            f"started a second producer with the transactional.id {self.transactional_id}",
            ["duplicate-transactional-id"],
        )
        self._twin = self.start_writer()
        for producer in (self.traffic.producer, self._twin):
            evidence.expect([producer], FENCED, TURNS)
        started = f"Initialized transactionalId {self.transactional_id} "
        evidence.expect(self.cluster.brokers, started, 2 * TURNS)
        self.run.linger(0, 10)

    def cure(self) -> None:
        self.run.step(f"stopped {self._twin.name}")
        self._twin.stop()


class HungTransaction(TransactionFault):
    def inject(self) -> None:
        producer = self.traffic.producer
        self.run.fault(
            f"made {producer.name} hang in a transaction past its {self._timeout_seconds} s",
            ["transaction-timeout"],
        )
        producer.trigger.touch()
        rolled_back = f"rollback.* transaction.* {self.transactional_id} due to timeout"
        evidence.expect(self.cluster.brokers, rolled_back)
        self.run.linger(2, 8)

    def cure(self) -> None:
        producer = self.traffic.producer
        self.run.step(f"let {producer.name} go on")
        producer.trigger.unlink()
        evidence.expect([producer], "Could not commit a transaction")


SCENARIOS = [
    Scenario.of(
        "duplicate-transactional-id", "two producers fence each other", DuplicateId, "4.1.2", (2, 5)
    ),
    Scenario.of(
        "hung-transaction", "a transaction outlasts its timeout", HungTransaction, "3.9.2", (2, 5)
    ),
]
