//! Themes: a style for each role that text can have, read from TOML and fitted to the terminal.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

use ratatui::backend::IntoCrossterm;
use ratatui::style::{Color, Modifier, Style};
use serde::Deserialize;

use super::{Highlighter, Row, ascii};

const FORMAT_VERSION: u32 = 1;
const BUILT_IN: [(&str, &str); 5] = [
    ("dark", include_str!("../../../themes/dark.toml")),
    ("light", include_str!("../../../themes/light.toml")),
    ("high-contrast", include_str!("../../../themes/high-contrast.toml")),
    ("colour-blind", include_str!("../../../themes/colour-blind.toml")),
    ("mono", include_str!("../../../themes/mono.toml")),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Text,
    Faint,
    Border,
    Focus,
    Selection,
    Proved,
    /// Holds below L3, or on trust.
    Partial,
    Failed,
    Warning,
    /// A counterexample's values.
    Value,
    /// The conjunct or operation that fails.
    Culprit,
    Keyword,
    Contract,
    Builtin,
    Type,
    Function,
    Constant,
    String,
    Comment,
    Operator,
    /// Code that is yet to be highlighted.
    #[serde(skip)]
    Code,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colours {
    None,
    Indexed,
    True,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ThemeFile {
    version: u32,
    /// The built-in theme that gives the styles which this one leaves out.
    base: Option<String>,
    styles: BTreeMap<Role, String>,
}

/// The theme in use, and what the terminal can show of it.
#[derive(Clone, Debug)]
pub struct Look {
    name: String,
    styles: BTreeMap<Role, Style>,
    colours: Colours,
    pub ascii: bool,
    user_themes: Option<PathBuf>,
}

impl Look {
    pub fn new(colours: Colours, user_themes: Option<PathBuf>) -> Self {
        let mut look = Look { name: "dark".into(), styles: BTreeMap::new(), colours, ascii: false, user_themes };
        look.wear(built_in("dark").expect("the built-in themes are tested"));
        look
    }

    /// The look that the environment asks for, and a complaint if its theme cannot be used.
    pub fn from_environment(coloured: bool) -> (Self, Option<String>) {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let colours = match variable("COLORTERM").as_deref() {
            _ if !coloured => Colours::None,
            Some("truecolor" | "24bit") => Colours::True,
            _ => Colours::Indexed,
        };
        crossterm::style::force_color_output(coloured);
        let mut look = Look::new(colours, dirs::config_dir().map(|config| config.join("forge/themes")));
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable);
        look.ascii = Look::ascii_is_asked_for() || locale.is_some_and(|name| !name.to_lowercase().contains("utf"));
        let complaint = variable("FORGE_THEME").and_then(|name| look.choose(&name).err());
        (look, complaint)
    }

    pub fn ascii_is_asked_for() -> bool {
        env::var_os("FORGE_ASCII").is_some_and(|value| !value.is_empty())
    }

    pub fn style(&self, role: Role) -> Style {
        self.styles.get(&role).copied().unwrap_or_default()
    }

    /// A row for line mode, with escape codes if there is colour.
    pub fn paint(&self, row: &Row, highlighter: &Highlighter) -> String {
        let paint = |(role, text): (Role, String)| {
            let text: String = if self.ascii { text.chars().map(ascii).collect() } else { text };
            let plain = !self.is_coloured() || role == Role::Text;
            if plain { text } else { self.style(role).into_crossterm().apply(text).to_string() }
        };
        row.highlighted(highlighter).into_iter().map(paint).collect()
    }

    pub fn paint_lines(&self, rows: &[Row], highlighter: &Highlighter) -> String {
        rows.iter().map(|row| format!("{}\n", self.paint(row, highlighter).trim_end())).collect()
    }

    pub fn is_coloured(&self) -> bool {
        self.colours != Colours::None
    }

    /// The built-in themes, then the user's.
    pub fn themes(&self) -> Vec<String> {
        let files = self.user_themes.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        let mut own: Vec<String> = files
            .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".toml")?.to_owned()))
            .filter(|name| BUILT_IN.iter().all(|(taken, _)| taken != name))
            .collect();
        own.sort();
        BUILT_IN.iter().map(|(name, _)| name.to_string()).chain(own).collect()
    }

    /// Carries out `:theme ARGUMENT`, and says what came of it.
    pub fn command(&mut self, argument: &str) -> Result<String, String> {
        match argument {
            "" => return Ok(format!("the theme is {}; {}", self.name, self.choices())),
            "ascii" | "unicode" => {
                self.ascii = argument == "ascii";
                return Ok(format!("drawing in {argument}"));
            }
            name => self.choose(name)?,
        }
        Ok(format!("the theme is {}{}", self.name, if self.is_coloured() { "" } else { ", but colour is off" }))
    }

    fn choices(&self) -> String {
        format!("choose from {}, or ascii or unicode", self.themes().join(", "))
    }

    fn choose(&mut self, name: &str) -> Result<(), String> {
        let file = self.user_themes.as_ref().map(|folder| folder.join(format!("{name}.toml")));
        let styles = match file.filter(|file| file.exists()) {
            Some(file) => std::fs::read_to_string(&file)
                .map_err(|error| error.to_string())
                .and_then(|text| user_theme(&text))
                .map_err(|why| format!("cannot use {}: {}", file.display(), why.trim_end()))?,
            None => built_in(name).map_err(|why| format!("{why}; {}", self.choices()))?,
        };
        self.name = name.to_owned();
        self.wear(styles);
        Ok(())
    }

    fn wear(&mut self, styles: BTreeMap<Role, Style>) {
        self.styles = match self.colours {
            Colours::None => built_in("mono").expect("the built-in themes are tested"),
            Colours::True => styles,
            Colours::Indexed => {
                let fit = |style: Style| Style { fg: style.fg.map(indexed), bg: style.bg.map(indexed), ..style };
                styles.into_iter().map(|(role, style)| (role, fit(style))).collect()
            }
        };
    }
}

fn built_in(name: &str) -> Result<BTreeMap<Role, Style>, String> {
    let (_, text) = BUILT_IN.iter().find(|(known, _)| *known == name).ok_or(format!("there is no theme `{name}`"))?;
    styles(read(text)?).collect()
}

fn user_theme(text: &str) -> Result<BTreeMap<Role, Style>, String> {
    let file = read(text)?;
    built_in(file.base.as_deref().unwrap_or("dark"))?.into_iter().map(Ok).chain(styles(file)).collect()
}

fn read(text: &str) -> Result<ThemeFile, String> {
    let file: ThemeFile = toml::from_str(text).map_err(|error| error.to_string())?;
    if file.version != FORMAT_VERSION {
        return Err(format!("it is a version {} theme, and forge reads version {FORMAT_VERSION}", file.version));
    }
    Ok(file)
}

fn styles(file: ThemeFile) -> impl Iterator<Item = Result<(Role, Style), String>> {
    file.styles.into_iter().map(|(role, words)| Ok((role, style(&words)?)))
}

/// Reads a style such as `bold #ffffff on blue`.
fn style(text: &str) -> Result<Style, String> {
    let colour = |word: &str| {
        word.parse::<Color>()
            .map_err(|_| format!("`{word}` in \"{text}\" is not a colour; try #rrggbb, 0 to 255 or red"))
    };
    let mut style = Style::new();
    let mut words = text.split_whitespace();
    while let Some(word) = words.next() {
        style = match word {
            "bold" => style.add_modifier(Modifier::BOLD),
            "dim" => style.add_modifier(Modifier::DIM),
            "italic" => style.add_modifier(Modifier::ITALIC),
            "underline" => style.add_modifier(Modifier::UNDERLINED),
            "reverse" => style.add_modifier(Modifier::REVERSED),
            "on" => style.bg(colour(words.next().unwrap_or(word))?),
            _ => style.fg(colour(word)?),
        };
    }
    Ok(style)
}

fn indexed(colour: Color) -> Color {
    match colour {
        Color::Rgb(red, green, blue) => Color::Indexed(anstyle_lossy::rgb_to_xterm((red, green, blue).into()).0),
        _ => colour,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn colours_of(look: &Look) -> Vec<Color> {
        look.styles.values().flat_map(|style| [style.fg, style.bg]).flatten().collect()
    }

    #[test]
    fn every_built_in_theme_styles_every_role_within_the_terminals_colours() {
        for (name, _) in BUILT_IN {
            let [mut none, mut indexed] = [Colours::None, Colours::Indexed].map(|colours| Look::new(colours, None));
            none.choose(name).unwrap();
            indexed.choose(name).unwrap();
            assert_eq!(indexed.styles.len(), Role::Operator as usize + 1, "{name}");
            assert!(colours_of(&indexed).iter().all(|colour| matches!(colour, Color::Indexed(_))), "{name}");
            assert_eq!(colours_of(&none), []);
        }
    }

    #[test]
    fn a_users_theme_overrides_its_base_and_a_broken_one_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
        write("mine.toml", "version = 1\nbase = \"light\"\n[styles]\nproved = \"bold blue on #010203\"");
        write("typo.toml", "version = 1\n[styles]\nproved = \"blod\"");
        write("future.toml", "version = 2\n[styles]");
        let mut look = Look::new(Colours::True, Some(folder.path().into()));
        assert!(look.command("").unwrap().contains("mono, future, mine, typo"));
        look.command("mine").unwrap();
        assert!(look.command("typo").unwrap_err().contains("`blod`"));
        assert!(look.command("future").unwrap_err().contains("version 2"));
        assert_eq!(look.style(Role::Proved), Style::new().bold().blue().bg(Color::Rgb(1, 2, 3)));
        assert_eq!(look.style(Role::Failed), built_in("light").unwrap()[&Role::Failed]);
    }
}
