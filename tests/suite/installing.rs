//! What an installed forge depends on. `.ci/installs` tries whole installations.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::sandbox::{FORGE, Sandbox, finish};

#[test]
fn z3_is_not_kept_in_the_cache_folder() {
    // Cargo's own search path would hide the binary's.
    let libraries = finish(Command::new("ldd").arg(FORGE).env_remove("LD_LIBRARY_PATH")).stdout;
    let z3 = libraries.lines().find(|line| line.contains("libz3")).unwrap();
    assert!(z3.contains("=> /") && !z3.contains(dirs::cache_dir().unwrap().to_str().unwrap()), "{z3}");
}

#[test]
fn the_script_installs_through_a_linked_bin_folder() {
    // Like the binary, it looks for Z3 from where it really is.
    let forge =
        "#!/bin/sh\nhere=$(dirname \"$(readlink -f \"$0\")\")\ncat \"$here/../lib/forge/z3\" || cat \"$here/z3\"";
    let sandbox =
        Sandbox::with(&[("tree/bin/forge", forge), ("tree/lib/forge/z3", "found"), ("dotfiles/bin/other", "kept")]);
    std::fs::set_permissions(sandbox.path("tree/bin/forge"), PermissionsExt::from_mode(0o755)).unwrap();
    std::fs::create_dir(sandbox.path("local")).unwrap();
    symlink(sandbox.path("dotfiles/bin"), sandbox.path("local/bin")).unwrap();
    let script =
        "tar -czf a.tgz tree && sha256sum a.tgz >a.tgz.sha256 && sh \"$0\" a.tgz local && sh \"$0\" a.tgz local";
    let installer = concat!(env!("CARGO_MANIFEST_DIR"), "/packaging/install.sh");
    let ran = finish(Command::new("sh").args(["-c", script, installer]).current_dir(sandbox.path("")));
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    assert_eq!(sandbox.execute("dotfiles/bin/forge", &[]).stdout, "found");
    assert_eq!(sandbox.read("local/bin/other"), "kept");
}
