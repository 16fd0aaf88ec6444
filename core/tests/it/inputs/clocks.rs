//! Files in which some stamps are not on the clock of the others.

use super::{LOG, analyze_one};

#[test]
fn a_stray_line_with_a_zone_does_not_set_the_time_of_a_log_without() {
    for stray in ["2024-03-05T06:18:01+05:30", "2024-03-05T06:18:01-08:00", "2024-03-05T11:11:11Z"] {
        let overview = analyze_one(format!("{LOG}{stray} INFO build finished\n")).overview;
        let ends = [overview.first, overview.last].map(|time| time.unwrap().to_string());
        assert_eq!(ends, ["2024-03-05T06:07:00.000", "2024-03-05T06:18:00.000"], "{stray}");
    }
}

#[test]
fn a_pause_that_starts_in_the_middle_of_an_overwritten_line_has_its_own_time() {
    let jdk8 = "2024-03-05T06:00:00.000+0000: 1.000: [GC pause (young), 0.0100000 secs]\n";
    let long_jdk8 = "2024-03-05T07:00:00.000+0000: 9000.000: [Full GC (Ergonomics) 9M->8M(9M), 30.0000000 secs]\n";
    let unified = "[2024-03-05T06:00:00.000+0000][gc] GC(1) Pause Young (Normal) 9M->8M(9M) 10.000ms\n";
    let long_unified = "[2024-03-05T07:00:30.000+0000][gc] GC(90) Pause Full (System.gc()) 9M->8M(9M) 30000.000ms\n";
    for (first, torn, second) in [
        (jdk8, " [Times: user=0.10 sys=0.00, real=0", long_jdk8),
        (jdk8, "      [GC Worker Start (ms): Min: 20", long_jdk8),
        (jdk8, "2024-03-05T06:01:00.000+0000: 61.000: [GC pause (G1 Evac", long_jdk8),
        (jdk8, "Heap\0\0\0\0", long_jdk8),
        (unified, "[2024-03-05T06:01:00.000+0000][gc] GC(2) Pause You", long_unified),
        (unified, "[2024-03-05T06:0", long_unified),
    ] {
        let report = analyze_one([first, torn, second].concat());
        assert_eq!((report.gc[0].pauses, report.gc[0].max_ms), (2, 30_000.0), "{torn}");
        assert_eq!(report.findings[0].first.unwrap().to_string(), "2024-03-05T07:00:00.000+00:00", "{torn}");
    }
}

#[test]
fn a_young_collection_inside_a_cms_remark_is_no_pause_of_its_own() {
    let stamp = "2024-03-05T06:00:00.000+0000: 3.341:";
    let log = format!(
        "{stamp} [GC (CMS Final Remark) [YG occupancy: 92 K (118 K)]{stamp} [GC (CMS Final Remark) {stamp} \
         [ParNew: 92K->3K(118K), 0.0070000 secs] 97K->11K(249K), 0.0080000 secs]\n\
         {stamp} [Rescan (parallel) , 0.0010000 secs] 11K(249K), 0.0200000 secs]\n"
    );
    let gc = &analyze_one(log).gc[0];
    assert_eq!((gc.pauses, gc.max_ms), (1, 20.0));
}
