//! The constants of an `impl`.

use super::Lowerer;
use crate::check::failure::Outcome;
use crate::check::resolve::names::{Definition, Meaning};
use crate::syntax::ast;

impl Lowerer<'_> {
    /// What `Type::NAME` means, if a plain `impl` has that constant.
    pub(super) fn member_constant(&mut self, path: &ast::Path) -> Outcome<Option<Meaning>> {
        let (environment, last) = (self.environment, path.last().name);
        if path.segments.len() < 2 || environment.seen(self.module).all(|seen| !seen.traits.constants.contains(&last)) {
            return Ok(None);
        }
        let Some((name, _)) = self.qualified_method(path)? else { return Ok(None) };
        environment.require(name, path.span)?;
        environment.require_visible(self.module, name, path.span)?;
        Ok(environment.get_signature(name).is_none().then_some(Meaning::Item(name, Definition::Constant)))
    }
}
