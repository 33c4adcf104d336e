//! Built programs in each `--checks` mode beside plain Rust, and the time of a build: the tables of
//! `docs/building.md`. `cargo bench --bench built`; `FORGE_BINARY` names another forge to measure.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use tempfile::TempDir;

const MODES: [&str; 3] = ["boundary", "contracts", "all"];
const WORKLOADS: [(&str, u64); 9] = [
    ("Sum", 1_000),
    ("Search", 1_000),
    ("Sort", 200),
    ("Csv", 300),
    ("CsvBorrowing", 300),
    ("PushVec", 10_000),
    ("PushVec", 1_000_000),
    ("PushString", 10_000),
    ("PushString", 1_000_000),
];
const RUNS: usize = 9;
const LEAST_SECONDS: f64 = 0.05;

struct Ran {
    printed: Vec<u8>,
    wall: f64,
    cpu: f64,
}

fn cpu_of_children() -> f64 {
    // SAFETY: `rusage` is plain data, which the call fills in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum()
}

fn run(command: &mut Command) -> Ran {
    let (started, before) = (Instant::now(), cpu_of_children());
    let output = command.output().expect("the program is there");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ran { printed: output.stdout, wall: started.elapsed().as_secs_f64(), cpu: cpu_of_children() - before }
}

fn median(mut measure: impl FnMut() -> f64) -> f64 {
    let mut samples = [(); RUNS].map(|()| measure());
    samples.sort_by(f64::total_cmp);
    samples[RUNS / 2]
}

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// `options` are split at spaces.
fn build(source: &str, options: &str, out: &Path) -> Ran {
    let mut forge = Command::new(std::env::var_os("FORGE_BINARY").unwrap_or(env!("CARGO_BIN_EXE_forge").into()));
    forge.env("FORGE_CACHE_DIR", out.with_file_name("cache"));
    run(forge.arg("build").arg(project(source)).args(options.split(' ')).arg("--out").arg(out))
}

fn rounds(program: &Path, (workload, size): (&str, u64), count: u64) -> Ran {
    run(Command::new(program).args([workload, &size.to_string(), &count.to_string()]))
}

/// Microseconds of CPU time for each program, without its start and the making of its data. The programs take turns,
/// and the quickest run of each counts, since other work on the machine only ever slows one.
fn one_round(programs: &[PathBuf], workload: (&str, u64)) -> Vec<f64> {
    let enough = |program: &PathBuf| {
        let (idle, mut counts) = (rounds(program, workload, 0).cpu, (0..).map(|power| 1 << power));
        counts.find(|count| rounds(program, workload, *count).cpu >= 2.0 * idle + LEAST_SECONDS).unwrap_or_default()
    };
    let counts: Vec<u64> = programs.iter().map(enough).collect();
    let mut least = vec![[f64::MAX; 2]; programs.len()];
    for _ in 0..RUNS {
        for ((program, count), least) in programs.iter().zip(&counts).zip(&mut least) {
            for (least, count) in least.iter_mut().zip([0, *count]) {
                *least = least.min(rounds(program, workload, count).cpu);
            }
        }
    }
    least.iter().zip(counts).map(|([idle, busy], count)| (busy - idle) / count as f64 * 1e6).collect()
}

fn speed(folder: &Path) {
    let plain = folder.join("plain");
    let options = ["--edition=2024", "-Copt-level=3", "-Cpanic=abort", "-o"];
    run(Command::new("rustc").arg(project("benches/built/plain.rs")).args(options).arg(&plain));
    for mode in MODES {
        build("benches/built/workloads.th", &format!("--battery off --require L3 --checks {mode}"), &folder.join(mode));
    }
    println!("| workload | size | plain Rust (µs) | `boundary` | `contracts` | `all` |\n|---|---|---|---|---|---|");
    let programs: Vec<PathBuf> = [plain.clone()].into_iter().chain(MODES.map(|mode| folder.join(mode))).collect();
    for workload in WORKLOADS {
        for program in &programs {
            assert_eq!(rounds(program, workload, 2).printed, rounds(&plain, workload, 2).printed, "{workload:?}");
        }
        let times = one_round(&programs, workload);
        let ratios = times[1..].iter().map(|time| time / times[0]);
        let ratios: Vec<String> =
            ratios.map(|ratio| format!("{ratio:.*}×", if ratio < 10.0 { 2 } else { 0 })).collect();
        println!("| {} | {} | {:.3} | {} |", workload.0, workload.1, times[0], ratios.join(" | "));
    }
}

fn sum(folder: &Path) {
    let (program, numbers) = (folder.join("sum"), folder.join("numbers"));
    let built = || build("examples/basics.th", "--entry sum", &program);
    let report = |what: &str, once: &dyn Fn() -> Ran| {
        println!("| {what} | {:.0} | {:.0} |", median(|| once().wall) * 1e3, median(|| once().cpu) * 1e3);
    };
    built();
    std::fs::write(&numbers, format!("{:?}", (0..1_000_000).collect::<Vec<u32>>())).unwrap();
    println!("\n| `sum` | wall (ms) | CPU (ms) |\n|---|---|---|");
    report("a build, with its proof cached", &built);
    report("a run on 1,000,000 elements", &|| run(Command::new(&program).arg(format!("@{}", numbers.display()))));
}

fn main() {
    let folder = TempDir::new().unwrap();
    speed(folder.path());
    sum(folder.path());
}
