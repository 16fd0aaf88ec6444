use super::*;
use crate::record::Head;

/// Each pause as `start+duration full heap times`.
fn pauses(log: &str) -> Vec<String> {
    let lines = log.lines().map(str::as_bytes).filter_map(|line| {
        Some((Head::parse(line).and_then(|head| head.stamp).unwrap_or_default(), Fragment::parse(line)?))
    });
    let lines: Vec<_> = lines.collect();
    let describe = |pause: Pause<()>| {
        let heap = pause.heap.map(|heap| format!(" {}->{}/{}", heap.before, heap.after, heap.size));
        let times = pause.times.map(|times| format!(" {}+{}/{}", times.user, times.sys, times.real));
        let full = if pause.full { " full" } else { "" };
        format!(
            "{}+{}{full}{}{}",
            pause.start.wall,
            pause.duration,
            heap.unwrap_or_default(),
            times.unwrap_or_default()
        )
    };
    assemble(lines.iter().map(|(stamp, fragment)| (*stamp, fragment.clone(), ()))).into_iter().map(describe).collect()
}

#[test]
fn jdk8_g1_over_many_lines_with_decimal_commas() {
    let log = "\
   [Eden: 1,0M(1,0M)->0,0B(1,0M) Survivors: 1,0M->1,0M Heap: 9,0M(9,0M)->9,0M(9,0M)]
 [Times: user=9,00 sys=9,00, real=9,00 secs]
10,500: [GC pause (G1 Evacuation Pause) (young)
Desired survivor size 1048576 bytes, new threshold 15 (max 15)
, 0,2500000 secs]
   [Parallel Time: 240,0 ms, GC Workers: 2]
      [GC Worker Start (ms): Min: 1,0, Avg: 1,0]
   [Eden: 20,0M(20,0M)->0,0B(20,0M) Survivors: 1,0M->2,0M Heap: 100,0M(512,0M)->80,5M(512,0M)]
 [Times: user=0,40 sys=0,01, real=0,26 secs]
10,800: [GC concurrent-mark-end, 5,0000000 secs]
11,000: [GC remark 11,000: [GC ref-proc, 0,0010000 secs], 0,0040000 secs]";
    assert_eq!(pauses(log), ["10500+250000 102400->82432/524288 400+10/260", "11000+4000"]);
}

#[test]
fn jdk8_cms_leaves_out_concurrent_phases() {
    let log = "\
1.000: #3: [GC (Allocation Failure) 1.000: #3: [ParNew: 900K->100K(1000K), 0.0100000 secs] 2000K->1300K(4000K), 0.0110000 secs] [Times: user=0.02 sys=0.00, real=0.01 secs]
2.000: [CMS-concurrent-abortable-preclean: 0.100/5.090 secs] [Times: user=0.10 sys=0.00, real=5.09 secs]
8.000: [GC (Allocation Failure) 8.000: [ParNew (promotion failed): 900K->900K(1000K), 0.1000000 secs]8.100: [CMS8.200: [CMS-concurrent-sweep: 0.100/0.300 secs] [Times: user=0.30 sys=0.00, real=0.30 secs]
 (concurrent mode failure): 3000K->2000K(3000K), 3.0000000 secs] 3900K->2000K(4000K), [Metaspace: 50K->50K(99K)], 3.1000000 secs] [Times: user=3.00 sys=0.00, real=3.10 secs]";
    assert_eq!(pauses(log), ["1000+11000 2000->1300/4000 20+0/10", "8000+3100000 3900->2000/4000 3000+0/3100"]);
}

#[test]
fn jdk8_parallel_serial_and_shenandoah() {
    let log = "\
1.000: [Full GC (Ergonomics) [PSYoungGen: 10K->0K(20K)] [ParOldGen: 70K->60K(80K)] 80K->60K(100K) [PSPermGen: 5K->5K(9K)], 0.6000000 secs]
2.000: [GC 80K->60K(100K), 0.0020000 secs]
3.000: [Pause Init Mark, 1.250 ms]
3.100: [Concurrent marking 80M->81M(100M), 40.000 ms]
4.000: [GC (Allocation Failure) 4.000: [DefNew: 10K->1K(20K)";
    assert_eq!(pauses(log), ["1000+600000 full 80->60/100", "2000+2000 80->60/100", "3000+1250"]);
}

#[test]
fn unified_logging_stamps_the_end() {
    let log = "\
[9.000s][info][gc,start] GC(4) Pause Full (System.gc())
[10.000s][info][gc     ] GC(4) Pause Full (System.gc()) 2G->1G(4G) 1000.500ms
[10.000s][info][gc,cpu ] GC(4) User=1.90s Sys=0.05s Real=1.01s
[11.000s][info][gc     ] GC(5) Concurrent Mark Cycle 900.000ms
[12000ms][77][gc,phases] GC(6) Y: Pause Mark Start (Major) 0,012ms
[13.000s][info][gc,stats] Phase: Pause Mark End 0.010 / 0.020 ms
[14.000s][info][safepoint] Safepoint \"Cleanup\", Time since last: 1 ns, Total: 5 ns";
    assert_eq!(pauses(log), ["9000+1000500 full 2097152->1048576/4194304 1900+50/1010", "12000+12"]);
    assert_eq!(pauses("GC(0) Pause Young (Normal) 2M->1M(4M) 0.500ms"), ["0+500 2048->1024/4096"]);
}

#[test]
fn causes() {
    assert_eq!(cause("1.0: [GC pause (G1 Evacuation Pause) (young), 1.0 secs]"), Some("G1 Evacuation Pause"));
    assert_eq!(
        cause("[gc] GC(1) Pause Young (Mixed) (GCLocker Initiated GC) 2M->1M(4M) 1ms"),
        Some("GCLocker Initiated GC")
    );
    assert_eq!(cause("1.0: [Full GC (System.gc()) [Tenured: 1K->1K(2K)"), Some("System.gc()"));
    assert_eq!(cause("[gc] GC(1) Pause Remark 2M->1M(4M) 1ms"), None);
}
