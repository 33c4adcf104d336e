//! What a function is spared by another spelling: only a `fn` must pass the battery, and Rust need not end.

use std::cell::OnceCell;

use crate::battery::{self, Judgement};
use crate::ir::{Function, FunctionKind};
use crate::ladder::{Context, key};
use crate::session::project::Project;
use crate::session::report::Compared;
use crate::session::run::Verifier;
use crate::session::{BatteryMode, Settings};

pub struct Respelling<'a> {
    pub project: &'a Project,
    pub context: &'a Context<'a>,
    pub verifier: &'a Verifier,
    /// The earlier manifest's, since a change to them is reported by itself.
    pub options: &'a Settings,
    pub keys: OnceCell<key::Table>,
}

impl Respelling<'_> {
    /// Notes in `item` what `now` would fail in the spelling of `then`.
    pub fn note(&self, item: &mut Compared, then: &Function, now: &Function) {
        if then.spelling == now.spelling || now.kind != FunctionKind::Code || now.code().is_none() {
            return;
        }
        let keys = self.keys.get_or_init(|| key::keys(&self.project.checked.program))[&now.name];
        let verdict = self.verifier.verdict(self.context, now, keys);
        if verdict.as_ref().is_some_and(|it| it.endless.is_some()) && !then.may_diverge() {
            item.effects.push("diverge".into());
        }
        let is_gated =
            |it: &Function| self.options.battery_for(it.spelling) == BatteryMode::Gate && battery::has_contract(it);
        let passes = || {
            let found = verdict.as_ref().and_then(|verdict| self.verifier.battery(self.context, now, keys, verdict));
            found.is_some_and(|found| !found.disturbed && found.judgement() == Judgement::Passes)
        };
        if is_gated(then) && !is_gated(now) && !passes() {
            item.trust.push("it does not pass the battery, which is no gate in its new spelling".into());
        }
    }
}
