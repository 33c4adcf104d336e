// What ordinary Rust does with files, streams and sockets. Each function panics at the first call that goes wrong.

use std::fs::{self, File, Permissions};
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::net::{TcpStream, ToSocketAddrs, UdpSocket};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::time::{Duration, Instant, UNIX_EPOCH};

/// The row reads `data/` and both reads and writes `out/deep/`, `note` and `note.new`.
pub fn files(_: &str) -> io::Result<()> {
    assert_eq!(std::collections::HashSet::from([1, 1]).len(), 1);
    assert!(Instant::now().elapsed() < Duration::MAX && std::process::id() > 0);
    std::thread::yield_now();
    assert!(!io::stdin().is_terminal() && !io::stdout().is_terminal());
    std::thread::available_parallelism()?;
    let (reader, mut writer) = io::pipe()?;
    writer.write_all(b"piped")?;
    drop(writer);
    assert_eq!(io::read_to_string(reader)?, "piped");

    use_the_folder()?;
    // The folder that is made anew is not the one that the kernel's rules name.
    fs::remove_dir_all("out/deep")?;
    use_the_folder()?;
    fs::remove_dir_all("out/deep")?;
    fs::create_dir("out/deep")?;
    fs::remove_dir("out/deep")?;
    io::copy(&mut io::stdin(), &mut io::stdout()).and_then(|_| io::stdout().flush())
}

fn use_the_folder() -> io::Result<()> {

    assert!(fs::canonicalize("data/in")?.starts_with(std::env::current_dir()?) && fs::exists("data/in")?);
    assert_eq!(fs::read_dir("data")?.count(), 1);
    fs::create_dir_all("out/deep/a/b")?;
    assert_eq!(fs::copy("data/in", "out/deep/a/copy")?, 4);
    assert_eq!(io::copy(&mut File::open("data/in")?, &mut File::create("out/deep/a/piped")?)?, 4);
    fs::rename("out/deep/a/copy", "out/deep/a/b/moved")?;
    fs::hard_link("out/deep/a/b/moved", "out/deep/hard")?;
    std::os::unix::fs::symlink("hard", "out/deep/soft")?;
    assert_eq!((fs::read_link("out/deep/soft")?, fs::read("out/deep/soft")?), ("hard".into(), b"text".into()));
    for (path, mode) in [("out/deep/hard", 0o640), ("out/deep/a", 0o750)] {
        fs::set_permissions(path, Permissions::from_mode(mode))?;
        assert_eq!(fs::metadata(path)?.permissions().mode() & 0o777, mode);
    }

    let mut file = File::options().read(true).write(true).create_new(true).open("note.new")?;
    file.lock()?;
    file.try_clone()?.write_all(b"abc")?;
    file.write_all_at(b"B", 1)?;
    file.set_len(2)?;
    file.set_permissions(Permissions::from_mode(0o600))?;
    file.set_modified(UNIX_EPOCH + Duration::from_secs(7))?;
    file.sync_all()?;
    file.rewind()?;
    assert_eq!(io::read_to_string(&file)?, "aB");
    assert_eq!(file.metadata()?.modified()?, UNIX_EPOCH + Duration::from_secs(7));
    file.unlock()?;
    fs::rename("note.new", "note")?;
    assert_eq!(fs::read("note")?, b"aB");
    fs::remove_file("note")?;
    fs::remove_dir_all("out/deep/a")
}

/// A TCP and a UDP server echo at the address.
pub fn sockets(address: &str) -> io::Result<()> {
    let resolved = address.to_socket_addrs()?.find(|each| each.is_ipv4()).unwrap();
    let mut stream = TcpStream::connect_timeout(&resolved, Duration::from_secs(30))?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(Duration::from_secs(30)))?;
    assert!(stream.peer_addr()? == resolved && stream.local_addr()?.ip().is_loopback());
    assert_eq!(stream.try_clone()?.write_vectored(&[io::IoSlice::new(b"pi")])?, 2);
    io::copy(&mut &b"ng "[..], &mut stream)?;
    stream.shutdown(std::net::Shutdown::Write)?;
    stream.peek(&mut [0])?;
    io::copy(&mut stream, &mut io::stdout())?;

    let (socket, mut reply) = (UdpSocket::bind("127.0.0.1:0")?, [0; 4]);
    socket.set_read_timeout(Some(Duration::from_secs(30)))?;
    socket.send_to(b"pong", resolved)?;
    socket.recv_from(&mut reply)?;
    io::stdout().write_all(&reply).and_then(|()| io::stdout().flush())
}

/// Stands for a line of `nsswitch.conf`, so that no lookup leaves this machine.
#[cfg(target_env = "gnu")]
#[used]
#[unsafe(link_section = ".init_array")]
static CHOOSE_NAME_SERVICES: extern "C" fn() = {
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const std::ffi::c_char, services: *const std::ffi::c_char) -> i32;
    }
    extern "C" fn choose() {
        unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files made".as_ptr()) };
    }
    choose
};
