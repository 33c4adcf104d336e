//! `std/http` on ureq, for the interpreter and for built programs.

use std::io;
use std::time::Duration;

const PATIENCE: Option<Duration> = Some(Duration::from_secs(30));

/// The status and the body. Without a content type, nothing is sent after the headers.
pub fn request(method: &[u8], url: &[u8], content_type: &[u8], content: &[u8]) -> io::Result<(i64, Vec<u8>)> {
    // It fails only if it is installed already.
    #[allow(deprecated, reason = "it has no post-quantum key exchange, but needs no large C library")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // A limit on the whole call, or on looking up a name, would need a thread, which a sandbox may not allow.
    let config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .timeout_connect(PATIENCE)
        .timeout_per_read(PATIENCE)
        .timeout_per_write(PATIENCE);
    let agent = ureq::Agent::from(config.build());
    let exchange = || {
        let request = ureq::http::Request::builder().method(method).uri(url);
        let mut response = match content_type {
            [] => agent.run(request.body(())?)?,
            _ => agent.run(request.header("content-type", content_type).body(content)?)?,
        };
        Ok((response.status().as_u16().into(), response.body_mut().read_to_vec()?))
    };
    exchange().map_err(|error| match error {
        ureq::Error::Timeout(_) => io::ErrorKind::TimedOut.into(),
        ureq::Error::HostNotFound => io::ErrorKind::NotFound.into(),
        other => other.into_io(),
    })
}
