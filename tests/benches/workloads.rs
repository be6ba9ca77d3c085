//! The workloads of `docs/performance.md`.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use gas_tests::workloads::{Brawl, Buff, Hit, Rollback, Tag, Tick};

/// Times `once`, and then lets `check` look at the result. A workload that is filtered out is never built.
fn time<W>(criterion: &mut Criterion, name: &str, build: fn() -> W, once: impl Fn(&mut W), check: fn(&mut W)) {
    let mut workload = None;
    criterion.bench_function(name, |bencher| {
        let workload = workload.get_or_insert_with(build);
        bencher.iter(|| once(workload));
    });
    workload.as_mut().map(check);
}

fn small(criterion: &mut Criterion) {
    time(criterion, "hit", Hit::default, Hit::once, |hit| hit.check());
    time(criterion, "buff", Buff::default, Buff::once, |_| {});
    time(criterion, "tick", || Tick::new(2), Tick::once, Tick::check);
    time(criterion, "idle", || Tick::new(0), Tick::once, Tick::check);
    time(criterion, "tag", Tag::default, Tag::once, |_| {});
}

fn brawl(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("brawl");
    group.sampling_mode(SamplingMode::Flat).sample_size(20).measurement_time(Duration::from_secs(15));
    for actors in [1_000, 10_000] {
        let mut brawl = None;
        group.throughput(Throughput::Elements(actors as u64)).bench_function(actors.to_string(), |bencher| {
            let brawl = brawl.get_or_insert_with(|| Brawl::new(actors, 60, 0));
            bencher.iter(|| brawl.once());
        });
        brawl.as_ref().map(Brawl::check);
    }
}

fn rollback(criterion: &mut Criterion) {
    time(
        criterion,
        "rollback/8 plain ticks",
        || Brawl::new(100, 60, 0),
        |brawl| (0..8).for_each(|_| brawl.once()),
        |brawl| brawl.check(),
    );
    for (name, idle) in [("rollback/rewind and replay", 0), ("rollback/with 10000 idle", 10_000)] {
        let mut rollback = None;
        criterion.bench_function(name, |bencher| {
            let rollback = rollback.get_or_insert_with(|| Rollback::new(idle));
            let mut round = |_| {
                rollback.move_on();
                let start = Instant::now();
                rollback.once();
                start.elapsed()
            };
            bencher.iter_custom(|rounds| (0..rounds).map(&mut round).sum());
        });
    }
}

criterion_group!(workloads, small, brawl, rollback);
criterion_main!(workloads);
