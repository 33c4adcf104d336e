//! `:edit`: opens the user's editor on a file, or on a copy of text that is in no file.

use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

pub enum Edit {
    File {
        path: String,
        line: u32,
    },
    /// Defined again if it comes back changed.
    Text(String),
}

impl Edit {
    /// Waits for the editor, and gives the text to define.
    pub fn run(self) -> io::Result<Option<String>> {
        match self {
            // The `./` keeps a name such as `-x.th` from being taken for an option.
            Edit::File { path, line } => open(&Path::new(".").join(path), line).map(|()| None),
            Edit::Text(text) => {
                let mut copy = tempfile::Builder::new().prefix("forge-").suffix(".th").tempfile()?;
                writeln!(copy, "{}", text.trim_end())?;
                open(copy.path(), 1)?;
                let edited = String::from_utf8_lossy(&std::fs::read(copy.path())?).into_owned();
                Ok((edited.trim() != text.trim()).then_some(edited))
            }
        }
    }
}

fn open(path: &Path, line: u32) -> io::Result<()> {
    let chosen =
        ["VISUAL", "EDITOR"].into_iter().find_map(|name| std::env::var(name).ok().filter(|set| !set.is_empty()));
    let editor = chosen.as_deref().unwrap_or("vi");
    let program = editor.split(' ').next().and_then(|program| program.rsplit('/').next());
    let takes_line =
        matches!(program, Some("vi" | "vim" | "nvim" | "nano" | "emacs" | "emacsclient" | "micro" | "kak" | "hx"));
    // Like git, let the shell split the variable, which may hold options; the path is passed beside it.
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{editor} \"$@\""), editor]).args(takes_line.then(|| format!("+{line}"))).arg(path);
    match shell.status()? {
        status if status.success() => Ok(()),
        status => Err(io::Error::other(format!("`{editor}` failed ({status}); set $EDITOR to choose another"))),
    }
}
