//! The real binary on a pseudo-terminal: pasting, resizing, and every way of leaving.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use tempfile::tempdir;

/// Only reached by a test that fails.
const GIVE_UP: Duration = Duration::from_secs(60);
const WRONG: &str = "atom next(x: u8) -> u8\r  ensures: result > x;\r  body: x + 1;\r";
const ENDLESS: &str = "fn spin() -> u8 req true ens true fx diverge { loop { } }\r";

struct Terminal {
    forge: Child,
    master: Option<File>,
    screen: vt100::Parser,
}

impl Terminal {
    /// Runs forge in `home`, which also holds its history and its cache.
    fn start(home: &Path, arguments: &[&str]) -> Terminal {
        let master = File::options().read(true).write(true).open("/dev/ptmx").unwrap();
        // SAFETY: both calls take an open descriptor, and the second gives a new one.
        let slave = unsafe {
            assert_eq!(libc::unlockpt(master.as_raw_fd()), 0);
            File::from_raw_fd(libc::ioctl(
                master.as_raw_fd(),
                libc::TIOCGPTPEER,
                libc::O_RDWR | libc::O_NOCTTY | libc::O_CLOEXEC,
            ))
        };
        set_size(&master, 120, 30);
        let mut command = Command::new(env!("CARGO_BIN_EXE_forge"));
        command.args(arguments).current_dir(home).env_clear().env("HOME", home).env("TERM", "xterm-256color");
        command.env("PATH", "/usr/bin:/bin").env("EDITOR", "sed -i s/41/42/");
        command.stdin(slave.try_clone().unwrap()).stdout(slave.try_clone().unwrap()).stderr(slave);
        // SAFETY: both calls are safe between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                libc::ioctl(0, libc::TIOCSCTTY, 0);
                Ok(())
            })
        };
        Terminal { forge: command.spawn().unwrap(), master: Some(master), screen: vt100::Parser::new(30, 120, 0) }
    }

    fn at_prompt(home: &Path, arguments: &[&str]) -> Terminal {
        let mut terminal = Terminal::start(home, arguments);
        terminal.expect("forge>");
        terminal
    }

    fn master(&self) -> &File {
        self.master.as_ref().unwrap()
    }

    fn send(&mut self, keys: &str) {
        self.master().write_all(keys.as_bytes()).unwrap();
    }

    fn paste(&mut self, text: &str) {
        self.send(&format!("\x1b[200~{text}\x1b[201~"));
    }

    fn signal(&self, signal: i32) {
        // SAFETY: the process is this test's own child.
        unsafe { libc::kill(self.forge.id() as i32, signal) };
    }

    /// Says whether there was output to read.
    fn read(&mut self) -> bool {
        let Some(mut master) = self.master.as_ref() else { return false };
        let mut ready = libc::pollfd { fd: master.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        let mut bytes = [0; 1 << 14];
        // SAFETY: the pointer is to one live `pollfd`.
        let count = if unsafe { libc::poll(&mut ready, 1, 0) } > 0 { master.read(&mut bytes).unwrap_or(0) } else { 0 };
        self.screen.process(&bytes[..count]);
        count > 0
    }

    #[track_caller]
    fn until(&mut self, what: &str, mut done: impl FnMut(&mut Terminal) -> bool) {
        let started = Instant::now();
        while !done(self) {
            assert!(started.elapsed() < GIVE_UP, "waiting for {what}:\n{}", self.screen.screen().contents());
            if !self.read() {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
    }

    #[track_caller]
    fn expect(&mut self, text: &str) {
        self.until(text, |terminal| terminal.screen.screen().contents().contains(text));
    }

    #[track_caller]
    fn end(&mut self) -> ExitStatus {
        self.until("forge to end", |terminal| terminal.forge.try_wait().unwrap().is_some());
        while self.read() {}
        self.forge.wait().unwrap()
    }

    fn is_restored(&self) -> bool {
        // SAFETY: `termios` is plain data, which `tcgetattr` fills in.
        let modes: libc::termios = unsafe {
            let mut modes = std::mem::zeroed();
            assert_eq!(libc::tcgetattr(self.master().as_raw_fd(), &mut modes), 0);
            modes
        };
        let (screen, cooked) = (self.screen.screen(), libc::ICANON | libc::ECHO | libc::ISIG);
        modes.c_lflag & cooked == cooked
            && !(screen.alternate_screen() || screen.bracketed_paste() || screen.hide_cursor())
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.forge.kill();
        let _ = self.forge.wait();
    }
}

fn set_size(master: &File, columns: u16, rows: u16) {
    let size = libc::winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the pointer is to one live `winsize`.
    assert_eq!(unsafe { libc::ioctl(master.as_raw_fd(), libc::TIOCSWINSZ, &size) }, 0);
}

#[test]
fn a_pasted_item_is_verified_and_a_resize_lays_it_out_again() {
    let home = tempdir().unwrap();
    let mut terminal = Terminal::at_prompt(home.path(), &["repl"]);
    terminal.paste(WRONG);
    terminal.expect("next(255)");
    terminal.screen.screen_mut().set_size(20, 60);
    set_size(terminal.master(), 60, 20);
    terminal.until("the corner", |terminal| terminal.screen.screen().cell(19, 59).unwrap().contents() == "┘");
    terminal.expect("x = 255");
}

#[test]
fn a_long_burst_of_keys_arrives_whole() {
    let home = tempdir().unwrap();
    let mut terminal = Terminal::at_prompt(home.path(), &["repl"]);
    terminal.send(&format!("1000 +{}234\r", " ".repeat(3000)));
    terminal.expect("1234");
}

#[test]
fn quitting_and_signals_restore_the_terminal() {
    for arguments in [&["repl"][..], &["repl", "--plain"]] {
        for signal in [None, Some(libc::SIGTERM), Some(libc::SIGHUP)] {
            let home = tempdir().unwrap();
            let mut terminal = Terminal::at_prompt(home.path(), arguments);
            assert!(!terminal.is_restored());
            match signal {
                Some(signal) => terminal.signal(signal),
                None => terminal.send(":quit\r"),
            }
            let status = terminal.end();
            let as_a_shell_sees_it = status.code().or(status.signal().map(|signal| 128 + signal));
            assert_eq!(as_a_shell_sees_it, Some(signal.map_or(0, |signal| 128 + signal)), "{arguments:?}");
            assert!(terminal.is_restored(), "{arguments:?} {signal:?}");
        }
    }
}

#[test]
fn ctrl_z_gives_the_terminal_back_until_forge_goes_on() {
    let home = tempdir().unwrap();
    let mut terminal = Terminal::at_prompt(home.path(), &["repl"]);
    terminal.send("6 * 7\x1a");
    let state = format!("/proc/{}/status", terminal.forge.id());
    terminal
        .until("a stop", |terminal| terminal.is_restored() && fs::read_to_string(&state).unwrap().contains("stopped"));
    terminal.signal(libc::SIGCONT);
    terminal.expect("forge> 6 * 7");
    terminal.send("000\r");
    terminal.expect("42000");
}

#[test]
fn a_closed_terminal_ends_forge_and_its_definitions_are_offered_next_time() {
    for arguments in [&["repl"][..], &["repl", "--plain"]] {
        let home = tempdir().unwrap();
        let mut terminal = Terminal::at_prompt(home.path(), arguments);
        terminal.send("atom answer() ensures: result == 42; body: 42;\r");
        terminal.expect("L3");
        terminal.master = None;
        terminal.end();

        let mut terminal = Terminal::at_prompt(home.path(), arguments);
        terminal.expect("left unsaved");
        terminal.send(":recover\r");
        terminal.expect("L3");
    }
}

#[test]
fn ctrl_c_cancels_an_endless_call_and_keeps_the_session() {
    let home = tempdir().unwrap();
    let mut terminal = Terminal::at_prompt(home.path(), &["repl"]);
    terminal.send(&format!("{ENDLESS}spin()\r1000 + "));
    terminal.expect("forge> 1000 +");
    terminal.expect("ctrl-c cancels");
    terminal.send("\x03");
    terminal.expect("cancelled");
    terminal.send("234\r");
    terminal.expect("1234");
}

#[test]
fn watch_follows_a_save_by_rename_and_an_edit_in_the_editor() {
    let home = tempdir().unwrap();
    let (file, draft) = (home.path().join("a.mm"), home.path().join("draft"));
    fs::write(&file, "atom answer() ensures: result == 1; body: 1;").unwrap();
    let mut terminal = Terminal::start(home.path(), &["watch", "a.mm"]);
    terminal.expect("1 proved");
    fs::write(&draft, "atom answer() ensures: result == 42; body: 41;").unwrap();
    fs::rename(draft, file).unwrap();
    terminal.expect("1 refuted");
    terminal.send("e");
    terminal.expect("1 proved");
    terminal.send("q");
    assert!(terminal.end().success() && terminal.is_restored());
}

#[test]
fn line_mode_completes_and_shares_its_history_with_the_full_screen() {
    let home = tempdir().unwrap();
    let mut terminal = Terminal::at_prompt(home.path(), &["repl", "--plain"]);
    terminal.paste(WRONG);
    terminal.send("\r");
    terminal.expect("255");
    terminal.send("ne\t(122)\r");
    terminal.expect("123");
    drop(terminal);

    let mut terminal = Terminal::at_prompt(home.path(), &["repl"]);
    terminal.send("\x1b[A");
    terminal.expect("forge> next(122)");
}
