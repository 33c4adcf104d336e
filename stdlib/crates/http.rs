//! `std/http` on ureq, for the interpreter and for built programs.

use std::io;
use std::time::Duration;

use ureq::config::Config;
use ureq::http::{Request, Uri};
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};

const PATIENCE: Option<Duration> = Some(Duration::from_secs(30));
const MAX_REDIRECTS: usize = 10;
/// In the order in which ureq tries them.
const PROXY_VARIABLES: [&str; 6] = ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

/// To limit the time of a lookup ureq would start a thread, which a sandbox may not allow. The system has its own limit.
#[derive(Debug)]
struct OnThisThread;

impl Resolver for OnThisThread {
    fn resolve(&self, uri: &Uri, config: &Config, _: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
        DefaultResolver::default().resolve(uri, config, NextTimeout::default())
    }
}

/// The status and the body.
pub fn request(method: &[u8], url: &[u8], content_type: &[u8], content: &[u8]) -> io::Result<(i64, Vec<u8>)> {
    // ureq would pass over a proxy that it cannot use, and go direct.
    let chosen =
        PROXY_VARIABLES.iter().find_map(|name| Some((name, std::env::var_os(name).filter(|it| !it.is_empty())?)));
    if let Some((name, _)) = chosen.filter(|(_, proxy)| proxy.to_str().is_none_or(|it| ureq::Proxy::new(it).is_err())) {
        return Err(io::Error::other(format!("`{name}` is not the URL of an HTTP or SOCKS proxy")));
    }
    // It fails only if it is installed already.
    #[allow(deprecated, reason = "it has no post-quantum key exchange, but needs no large C library")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_connect(PATIENCE)
        .timeout_per_read(PATIENCE)
        .timeout_per_write(PATIENCE);
    let agent = ureq::Agent::with_parts(config.build(), DefaultConnector::default(), OnThisThread);
    follow(&agent, method, url, (content_type, content)).map_err(|error| match error {
        ureq::Error::Timeout(_) => io::ErrorKind::TimedOut.into(),
        ureq::Error::HostNotFound => io::ErrorKind::NotFound.into(),
        other => other.into_io(),
    })
}

/// Follows redirects as RFC 9110 has them. ureq's own way turns every method into `GET`, or gives up.
fn follow(
    agent: &ureq::Agent,
    mut method: &[u8],
    url: &[u8],
    mut sent: (&[u8], &[u8]),
) -> Result<(i64, Vec<u8>), ureq::Error> {
    let mut url = Uri::try_from(url).map_err(ureq::http::Error::from)?;
    for _ in 0..=MAX_REDIRECTS {
        let request = Request::builder().method(method).uri(&url);
        let mut response = match sent {
            ([], []) => agent.run(request.body(())?)?,
            ([], content) => agent.run(request.body(content)?)?,
            (content_type, content) => agent.run(request.header("content-type", content_type).body(content)?)?,
        };
        let status = response.status().as_u16();
        if status == 303 && method != b"HEAD" || matches!(status, 301 | 302) && method == b"POST" {
            (method, sent) = (b"GET", Default::default());
        }
        let location = response.headers().get("location").filter(|_| matches!(status, 301..=303 | 307 | 308));
        let next = location.and_then(|location| joined(&url, location.to_str().ok()?));
        // What was given to be sent encrypted is not sent again in the clear.
        let is_safe =
            |next: &Uri| sent.1.is_empty() || url.scheme_str() != Some("https") || next.scheme() == url.scheme();
        match next.filter(is_safe) {
            Some(next) => url = next,
            None => return Ok((status.into(), response.body_mut().read_to_vec()?)),
        }
    }
    Err(ureq::Error::TooManyRedirects)
}

/// Where a reference leads from `base`, as RFC 3986 has it.
fn joined(base: &Uri, reference: &str) -> Option<Uri> {
    let reference = reference.split('#').next()?;
    let (path, query) = reference.split_at(reference.find('?').unwrap_or(reference.len()));
    let (scheme, authority) = (base.scheme_str()?, base.authority()?);
    let (path, query) = match path {
        _ if path.split('/').next()?.contains(':') => return reference.parse().ok(),
        _ if path.starts_with("//") => return format!("{scheme}:{reference}").parse().ok(),
        "" if query.is_empty() => return Some(base.clone()),
        "" => (base.path().to_owned(), query),
        _ if path.starts_with('/') => (path.to_owned(), query),
        _ => (format!("{}/{path}", base.path().rsplit_once('/')?.0), query),
    };
    let mut segments = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    segments.extend((path.ends_with("/.") || path.ends_with("/..")).then_some(""));
    format!("{scheme}://{authority}/{}{query}", segments.join("/")).parse().ok()
}
