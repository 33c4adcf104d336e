//! The real binary on a pseudo-terminal, with its screen read as a terminal would draw it.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

/// Only reached by a test that fails.
const GIVE_UP: Duration = Duration::from_secs(60);

/// The processes that it has started and not yet waited for.
pub fn children(process: &Child) -> Vec<i32> {
    let parent = format!("\nPPid:\t{}\n", process.id());
    let ids = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    ids.filter(|id| fs::read_to_string(format!("/proc/{id}/status")).is_ok_and(|about| about.contains(&parent)))
        .collect()
}

pub struct Terminal {
    pub forge: Child,
    pub master: Option<File>,
    pub screen: vt100::Parser,
}

impl Terminal {
    /// Runs forge in `home`, which also holds its history and its cache.
    pub fn start(home: &Path, arguments: &[&str]) -> Terminal {
        // The variable lets the benchmark compare builds.
        let mut command = Command::new(std::env::var_os("FORGE_BINARY").unwrap_or(env!("CARGO_BIN_EXE_forge").into()));
        command.args(arguments).current_dir(home).env_clear().env("HOME", home).env("TERM", "xterm-256color");
        command.env("PATH", "/usr/bin:/bin").env("EDITOR", "sed -i s/41/42/");
        Terminal::running(command)
    }

    pub fn running(mut command: Command) -> Terminal {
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
        command.stdin(slave.try_clone().unwrap()).stdout(slave.try_clone().unwrap()).stderr(slave);
        // SAFETY: both calls are safe between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                libc::ioctl(0, libc::TIOCSCTTY, 0);
                Ok(())
            })
        };
        let screen = vt100::Parser::new(30.try_into().unwrap(), 120.try_into().unwrap(), 0);
        Terminal { forge: command.spawn().unwrap(), master: Some(master), screen }
    }

    pub fn resize(&mut self, columns: u16, rows: u16) {
        self.screen.screen_mut().set_size(rows.try_into().unwrap(), columns.try_into().unwrap());
        set_size(self.master(), columns, rows);
    }

    pub fn at_prompt(home: &Path, arguments: &[&str]) -> Terminal {
        let mut terminal = Terminal::start(home, arguments);
        terminal.expect("forge>");
        terminal
    }

    fn master(&self) -> &File {
        self.master.as_ref().unwrap()
    }

    pub fn send(&mut self, keys: &str) {
        self.master().write_all(keys.as_bytes()).unwrap();
    }

    pub fn paste(&mut self, text: &str) {
        self.send(&format!("\x1b[200~{text}\x1b[201~"));
    }

    pub fn signal(&self, signal: i32) {
        // SAFETY: the process is this test's own child.
        unsafe { libc::kill(self.forge.id() as i32, signal) };
    }

    /// Says whether there was output to read within this many milliseconds.
    pub fn read(&mut self, patience: i32) -> bool {
        let Some(mut master) = self.master.as_ref() else { return false };
        let mut ready = libc::pollfd { fd: master.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        let mut bytes = [0; 1 << 14];
        // SAFETY: the pointer is to one live `pollfd`.
        let count =
            if unsafe { libc::poll(&mut ready, 1, patience) } > 0 { master.read(&mut bytes).unwrap_or(0) } else { 0 };
        self.screen.process(&bytes[..count]);
        count > 0
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, mut done: impl FnMut(&mut Terminal) -> bool) {
        let started = Instant::now();
        while !done(self) {
            assert!(started.elapsed() < GIVE_UP, "waiting for {what}:\n{}", self.screen.screen().contents());
            if !self.read(5) {
                // A terminal that is closed at either end is not waited for.
                std::thread::sleep(Duration::from_micros(200));
            }
        }
    }

    #[track_caller]
    pub fn expect(&mut self, text: &str) {
        self.until(text, |terminal| terminal.screen.screen().contents().contains(text));
    }

    #[track_caller]
    pub fn end(&mut self) -> ExitStatus {
        self.until("forge to end", |terminal| terminal.forge.try_wait().unwrap().is_some());
        while self.read(0) {}
        self.forge.wait().unwrap()
    }

    pub fn children(&self) -> Vec<i32> {
        children(&self.forge)
    }

    pub fn is_restored(&self) -> bool {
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
