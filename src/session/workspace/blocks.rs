//! Changes to one member of an `impl` or an `extern` block, which leave its other members as they are.

use super::Workspace;
use super::outline::{Edit, Outline, heading};

struct Block {
    /// None for the prompt's.
    file: Option<usize>,
    name: String,
    text: String,
    is_verus: bool,
}

impl Block {
    fn members(&self) -> Outline<'_> {
        Outline::of_members(&self.text, self.is_verus)
    }

    fn has(&self, member: &str) -> bool {
        self.members().item(member).is_some()
    }
}

/// Whether a block of this name can hold the members that are called `owner::…`.
pub fn is_block_of(name: &str, owner: &str) -> bool {
    let is_apart = |letter: char| !letter.is_alphanumeric() && letter != '_';
    heading(name).unwrap_or(name).split(is_apart).any(|word| owner.split(is_apart).next() == Some(word))
}

impl Workspace {
    /// Lays the members of `typed` over the blocks with its heading, in `file` if one is given.
    /// Says whether it found one place for them.
    pub(super) fn merge(&mut self, name: &str, (typed, is_verus): (&str, bool), file: Option<usize>) -> bool {
        let Some(wanted) = heading(name) else { return false };
        let members = Outline::of_members(typed, is_verus).with_comments();
        let mut blocks = self.blocks(|own| own == wanted);
        blocks.retain(|block| block.is_verus == is_verus && (file.is_none() || block.file == file));
        let has_any = |block: &&Block| members.iter().any(|(member, _)| block.has(member));
        let mut homes: Vec<Option<usize>> = blocks.iter().filter(has_any).map(|block| block.file).collect();
        if homes.is_empty() {
            homes.extend(blocks.iter().map(|block| block.file));
        }
        homes.dedup();
        let ([home @ None, ..] | [home]) = homes[..] else { return false };
        blocks.retain(|block| block.file == home);
        for (member, text) in members {
            let owner = blocks.iter().position(|block| block.has(&member)).unwrap_or(0);
            let edit = Edit::new(member, None, Some(text.into()));
            blocks[owner].text = blocks[owner].members().apply(&[edit]);
        }
        blocks.into_iter().for_each(|block| self.store(block));
        true
    }

    /// The one block that has `name`, which is `Type::member` or a function of an `extern` block, with it dropped.
    fn without_member(&self, name: &str) -> Option<Block> {
        let (owner, member) = name.rsplit_once("::").unwrap_or(("extern", name));
        let mut blocks = self.blocks(|own| is_block_of(own, owner));
        blocks.retain(|block| block.has(member));
        let [block] = <[Block; 1]>::try_from(blocks).ok()?;
        let text = block.members().apply(&[Edit::new(member.into(), None, None)]);
        Some(Block { text, ..block })
    }

    pub(super) fn drop_member(&mut self, name: &str) -> bool {
        let Some(block) = self.without_member(name) else { return false };
        self.remember(format!("dropping {name}"));
        self.store(block);
        true
    }

    /// Lets a plain function take the place of one in an `extern` block. Gives the block's file, if it has one.
    pub(super) fn vacate(&mut self, name: &str) -> Option<usize> {
        let block = self.without_member(name)?;
        let file = block.file;
        self.store(block);
        file
    }

    /// The prompt's come first.
    fn blocks(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Block> {
        let is_wanted = |name: &str| heading(name).is_some_and(&is_wanted);
        let typed = self.state.prompt.iter().filter(|(name, _)| is_wanted(name));
        let mut found: Vec<Block> = typed
            .map(|(name, text)| Block { file: None, name: name.clone(), text: text.to_string(), is_verus: false })
            .collect();
        let may_have_one = |text: &str| text.contains("impl") || text.contains("extern");
        for (position, file) in self.files.iter().enumerate().filter(|(_, file)| may_have_one(&file.text)) {
            let outline = Outline::of(&file.text);
            let own = outline.items().filter(|(name, _)| is_wanted(name));
            found.extend(own.map(|(name, text)| Block {
                file: Some(position),
                name: name.into(),
                text: text.into(),
                is_verus: file.is_verus(),
            }));
        }
        found
    }

    fn store(&mut self, Block { file, name, text, .. }: Block) {
        match file {
            Some(file) if Outline::of(&self.files[file].text).item(&name) == Some(&text) => {}
            Some(file) => self.edit(file, &name, Some(&text)),
            None => self.state.prompt.insert(name, text.into()),
        }
    }
}
