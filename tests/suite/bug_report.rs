//! `forge bug-report`, and `forge replay` of what it writes.

use std::fs;
use std::io::Read;

use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

use crate::sandbox::{MIDPOINT, Sandbox};

const MAIN: &str =
    "import \"../lib/mid\" as mid;\nfn next(x: u32) -> u32 req true ens result == x + 1 fx pure { x + 1 }\n";

fn entries(archive: &[u8]) -> Vec<(String, String)> {
    let read = |mut entry: tar::Entry<_>| {
        let mut text = String::new();
        entry.read_to_string(&mut text).unwrap();
        (entry.path().unwrap().display().to_string(), text)
    };
    tar::Archive::new(GzDecoder::new(archive)).entries().unwrap().map(Result::unwrap).map(read).collect()
}

fn edited(archive: &[u8], from: &str, to: &str) -> Vec<u8> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Default::default()));
    for (name, text) in entries(archive) {
        let (text, mut header) = (text.replace(from, to), tar::Header::new_gnu());
        header.set_size(text.len() as u64);
        builder.append_data(&mut header, name, text.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

fn packed() -> Vec<u8> {
    let sandbox = Sandbox::with(&[("src/main.th", MAIN), ("lib/mid.th", MIDPOINT), ("private.th", "// unrelated")]);
    let ran = sandbox.forge("bug-report src --overflow trap --engine z3 --battery off");
    assert!(ran.status == 0 && ran.stdout.contains("  src/../lib/mid.th\n"), "{}{}", ran.stdout, ran.stderr);
    fs::read(sandbox.path("forge-bug-report.tar.gz")).unwrap()
}

#[test]
fn a_report_runs_again_elsewhere_with_its_imports_and_options() {
    let archive = packed();
    let inside = entries(&archive);
    assert!(inside.iter().any(|(name, text)| name.starts_with("queries/") && text.contains("(assert")));
    assert!(
        inside.iter().any(|(_, text)| text == MIDPOINT) && inside.iter().all(|(_, text)| !text.contains("unrelated"))
    );

    let elsewhere = Sandbox::with(&[("src/main.th", "not the recorded one")]);
    elsewhere.write("same.tar.gz", &archive);
    let same = elsewhere.forge("replay same.tar.gz");
    assert!(same.status == 0 && same.stdout.contains("2 proved"), "{}{}", same.stdout, same.stderr);
    elsewhere.write("other.tar.gz", edited(&archive, "\"trap\"", "\"prove\""));
    let other = elsewhere.forge("replay other.tar.gz");
    assert!(
        other.status == 1 && other.stdout.contains("+next.overflow#1 refuted next(4294967295)"),
        "{}",
        other.stdout
    );
}

#[test]
fn a_damaged_or_later_report_is_refused_and_no_other_file_is_replaced() {
    let (archive, sandbox) = (packed(), Sandbox::with(&[("a.th", MIDPOINT)]));
    for (content, cause) in
        [(archive[..40].to_vec(), "cannot replay"), (edited(&archive, "\"version\": 1", "\"version\": 2"), "version")]
    {
        sandbox.write("bad.tar.gz", content);
        let ran = sandbox.forge("replay bad.tar.gz");
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
    assert_eq!((sandbox.forge("bug-report --out a.th").status, sandbox.read("a.th").as_str()), (2, MIDPOINT));
    assert_eq!(sandbox.forge("bug-report absent.th").status, 2);
}
