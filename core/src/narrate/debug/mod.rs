//! Says through the `log` crate how each conclusion was reached, for those who write rules or doubt an answer.
//!
//! It is written from the finished facts on one thread, so it is the same in every run and costs nothing when it is off.

mod causes;
mod facts;
mod lines;
mod sources;

use crate::cluster::Cluster;
use crate::diagnose::Diagnosis;

pub(crate) fn log_reasons<'c>(cluster: &'c Cluster<'c>, diagnosis: &Diagnosis<'c>) {
    if log::log_enabled!(target: lines::TARGET, log::Level::Debug) {
        sources::log(cluster);
        causes::log(cluster, diagnosis);
        facts::log(cluster, diagnosis);
    }
}
