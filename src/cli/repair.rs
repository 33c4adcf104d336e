//! `forge repair`: prints the offers, and with `--write` or `--apply` carries some out.

use std::time::Duration;

use super::arguments::Repair;
use super::output::{Failure, complain, print, print_json, usage, with_progress};
use super::setup::Setup;
use crate::host::Watching;
use crate::session::repairs::{Choice, RepairKind, RepairRequest};
use crate::session::report::Diagnostic;
use crate::session::{render, terminal_safe};

pub fn repair(options: Repair) -> Result<u8, Failure> {
    let batch = Setup::new(&options.verify, Watching::Never)?.batch;
    let mut request = RepairRequest { item: options.item, ..RepairRequest::default() };
    if let Some(seconds) = options.time {
        let time = Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero());
        request.time = time.ok_or_else(|| usage("the time must be more than 0 seconds"))?;
    }
    let choice = match options.write {
        _ if !options.apply.is_empty() => Some(Choice::Numbers(options.apply)),
        true if options.only.contains(&RepairKind::Weaker) => Some(Choice::First),
        write => write.then_some(Choice::Best),
    };
    if !options.only.is_empty() {
        request.kinds = options.only;
    }
    let (repairs, documents) = with_progress(|progress| batch.repair(&request, choice.as_ref(), progress));
    if options.verify.json {
        return print_json(&repairs).map(|_| repairs.exit_status);
    }
    let errors: Vec<Diagnostic> = repairs.diagnostics.iter().filter(|said| said.is_error()).cloned().collect();
    if !errors.is_empty() {
        complain(&render::diagnostics(&errors, &documents));
    }
    if repairs.items.is_empty() && repairs.exit_status > 1 {
        return Ok(repairs.exit_status);
    }
    let applied: Vec<String> =
        repairs.offers().filter(|(_, offer)| offer.applied).map(|(_, offer)| offer.number.to_string()).collect();
    let ending = match repairs.offers().find_map(|(_, offer)| offer.budget) {
        _ if !applied.is_empty() => {
            format!("\napplied {}; wrote {}\n", applied.join(", "), terminal_safe(&repairs.written.join(", ")))
        }
        Some(budget) => format!("\nverify with `--budget {budget}`, or set `budget` in the manifest\n"),
        None if repairs.exit_status > 1 => String::new(),
        None => render::next_move(&repairs, "--write", "--apply"),
    };
    print(&(render::repairs(&repairs) + &ending)).map(|_| repairs.exit_status)
}
