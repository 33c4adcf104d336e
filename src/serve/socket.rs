//! A Unix socket that only its user can open, with a thread for each client.

use std::fs;
use std::io::{self, BufReader, Write};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::hub::Hub;
use super::native::Native;
use super::rpc::{self, Error};
use crate::session::Batch;

const MAX_CLIENTS: usize = 64;

/// Dropping it removes its file.
pub struct Socket {
    listener: UnixListener,
    path: PathBuf,
    signals: Signals,
}

impl Socket {
    /// It replaces only a socket that nothing listens on. No other thread may be making files.
    pub fn bind(path: &Path) -> io::Result<Socket> {
        let signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
        if let Ok(existing) = fs::symlink_metadata(path) {
            match existing.file_type().is_socket().then(|| UnixStream::connect(path)) {
                None => return Err(io::Error::other("a file that is not a socket is there")),
                Some(Ok(_)) => return Err(io::Error::other("a server is listening there already")),
                Some(Err(error)) if error.kind() == io::ErrorKind::ConnectionRefused => fs::remove_file(path)?,
                Some(Err(error)) => return Err(error),
            }
        }
        // Setting the mode afterwards would leave a moment in which anyone could connect.
        // SAFETY: `umask` only swaps a number in the process.
        let usual = unsafe { libc::umask(0o177) };
        let listener = UnixListener::bind(path);
        // SAFETY: likewise.
        unsafe { libc::umask(usual) };
        Ok(Socket { listener: listener?, path: path.into(), signals })
    }

    /// Serves until a signal comes, and gives its number.
    pub fn serve(mut self, batch: Batch) -> io::Result<i32> {
        let (listener, hub) = (self.listener.try_clone()?, Arc::new(Hub::start(batch, true)));
        std::thread::spawn(move || accept(&listener, &hub));
        Ok(self.signals.forever().next().unwrap_or(SIGTERM))
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        // Someone may have removed it already.
        let _ = fs::remove_file(&self.path);
    }
}

fn accept(listener: &UnixListener, hub: &Arc<Hub>) {
    for (client, stream) in (1..).zip(listener.incoming()) {
        let Ok(mut stream) = stream else {
            // Out of descriptors, until a client leaves.
            std::thread::sleep(Duration::from_millis(100));
            continue;
        };
        // Each client's thread holds the hub, and so does this one.
        if Arc::strong_count(hub) > MAX_CLIENTS {
            let full = Error::new(Error::REFUSED, format!("a workspace has at most {MAX_CLIENTS} clients"));
            let _ = writeln!(stream, "{}", full.response(&serde_json::Value::Null));
            continue;
        }
        let hub = hub.clone();
        // A connection that fails concerns only its client.
        std::thread::spawn(move || _ = rpc::converse(&Native { hub: &hub, client }, BufReader::new(&stream), &stream));
    }
}
