//! Takes the terminal over, reads it, and gives it back as it was: on return, on a panic, on
//! Ctrl-Z and while another program runs in it.

use std::io::{self, BufWriter, Stdout};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{panic, thread};

use crossbeam_channel::Sender;
use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste};
use crossterm::style::Print;
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGSTOP, SIGTERM, SIGTSTP, SIGWINCH};
use signal_hook::iterator::Signals;

use super::app::Sequel;
use crate::session::THREAD_NAME;

// Buttons, dragging and the wheel only. crossterm's own command also reports every movement, which would keep forge awake.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1002h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1002l\x1b[?1000l";

static TAKEN: AtomicBool = AtomicBool::new(false);

pub enum Input {
    Event(event::Event),
    Signal(i32),
    /// The screen is out of date, though nothing was typed.
    Redraw,
    /// Work on another thread is done.
    Done(Sequel),
    /// Another thread panicked, with this message.
    Panic(String),
}

pub struct Screen {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    /// Held by whoever reads the keyboard.
    keyboard: Arc<Mutex<()>>,
}

impl Screen {
    pub fn open(inputs: &Sender<Input>) -> io::Result<Self> {
        forward_signals(inputs.clone())?;
        report_panics(inputs.clone());
        let terminal = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout())))?;
        let screen = Screen { terminal, keyboard: Arc::default() };
        take()?;
        let (keyboard, inputs) = (screen.keyboard.clone(), inputs.clone());
        thread::spawn(move || {
            while read_events(&keyboard, &inputs).is_ok() {}
            let _ = inputs.send(Input::Signal(SIGHUP));
        });
        Ok(screen)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.terminal.draw(draw).map(drop)
    }

    /// Forgets what is on the screen, so that the next frame is drawn whole.
    pub fn refresh(&mut self) -> io::Result<()> {
        // `Terminal::clear` would ask where the cursor is, and race the reading thread for the answer.
        let size = self.terminal.size()?;
        self.terminal.resize(size.into())
    }

    /// Gives the terminal back while `guest` runs.
    pub fn lend<T>(&mut self, guest: impl FnOnce() -> T) -> io::Result<T> {
        let keyboard = self.keyboard.clone();
        let _reading = keyboard.lock().unwrap_or_else(PoisonError::into_inner);
        give_back();
        let outcome = guest();
        take()?;
        self.refresh()?;
        Ok(outcome)
    }

    /// Stops forge's whole job, as Ctrl-Z would outside raw mode, until the shell resumes it.
    pub fn suspend(&mut self) -> io::Result<()> {
        // SAFETY: `kill` takes no pointers. The second call is for forge itself, which catches SIGTSTP.
        self.lend(|| unsafe {
            let caught = libc::signal(SIGTSTP, libc::SIG_IGN);
            libc::kill(0, SIGTSTP);
            libc::raise(SIGSTOP);
            libc::signal(SIGTSTP, caught);
        })
    }

    /// Asks the terminal to put text on the clipboard.
    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn take() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    TAKEN.store(true, Ordering::SeqCst);
    execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste, Print(MOUSE_ON))
}

/// Errors are ignored: they mean that there is no terminal left to restore.
fn give_back() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        let _ = execute!(io::stdout(), Print(MOUSE_OFF), DisableBracketedPaste, LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}

/// A panic of the drawing thread is printed on the restored terminal. Any other is shown in the workspace.
fn report_panics(inputs: Sender<Input>) {
    let (print, drawing) = (panic::take_hook(), thread::current().id());
    panic::set_hook(Box::new(move |panic| {
        // The session reports its own, as messages about the item at fault.
        if thread::current().name() == Some(THREAD_NAME) {
            return;
        }
        let elsewhere = thread::current().id() != drawing && TAKEN.load(Ordering::SeqCst);
        if !elsewhere || inputs.send(Input::Panic(panic.to_string())).is_err() {
            give_back();
            print(panic);
        }
    }));
}

fn forward_signals(inputs: Sender<Input>) -> io::Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH])?;
    thread::spawn(move || signals.forever().try_for_each(|signal| inputs.send(Input::Signal(signal))));
    Ok(())
}

/// Sleeps until something is typed, and passes it on. Fails once the terminal is closed, which crossterm never notices.
fn read_events(keyboard: &Mutex<()>, inputs: &Sender<Input>) -> io::Result<()> {
    let mut stdin = libc::pollfd { fd: libc::STDIN_FILENO, events: libc::POLLIN, revents: 0 };
    // SAFETY: the pointer is to one live `pollfd`. An interrupted call leaves `revents` empty, which is harmless.
    unsafe { libc::poll(&mut stdin, 1, -1) };
    if stdin.revents & (libc::POLLHUP | libc::POLLERR | libc::POLLNVAL) != 0 {
        return Err(io::ErrorKind::BrokenPipe.into());
    }
    let _reading = keyboard.lock().unwrap_or_else(PoisonError::into_inner);
    // crossterm looks at what it has already read only while there is time left.
    while event::poll(Duration::from_millis(50))? {
        inputs.send(Input::Event(event::read()?)).map_err(|_| io::ErrorKind::BrokenPipe)?;
    }
    Ok(())
}
