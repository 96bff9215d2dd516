//! One GET, with the Hub's redirects and retries.

use super::Environment;
use crate::Explanation;
use std::io::Read;
use std::time::Duration;
use ureq::Body;
use ureq::http::{Response, StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};

const TRIES: u32 = 5;
/// It doubles with each try, unless the server names a time.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MOST_REDIRECTS: usize = 10;
const CHECK: &str = "check the connection and HF_ENDPOINT";

pub struct Client<'a> {
    environment: &'a Environment,
    token: Option<String>,
}

impl<'a> Client<'a> {
    pub fn new(environment: &'a Environment) -> Self {
        Self { environment, token: environment.token() }
    }

    /// Stops once there are more bytes than `expected`. `progress` is told how many there are.
    pub fn download(&self, url: &str, expected: u64, mut progress: impl FnMut(u64)) -> Result<Vec<u8>, Explanation> {
        let url = url.parse().ok().filter(|url: &Uri| matches!(url.scheme_str(), Some("http" | "https")));
        let url =
            url.ok_or(Explanation::new("this is no address", "set HF_ENDPOINT to one that starts with https://"))?;
        progress(0);
        let (mut body, mut bytes) = (self.retried(&url)?.into_body().into_reader().take(expected + 1), Vec::new());
        while body.by_ref().take(1 << 16).read_to_end(&mut bytes).map_err(|error| Explanation::new(error, CHECK))? > 0 {
            progress(bytes.len() as u64);
        }
        Ok(bytes)
    }

    fn retried(&self, url: &Uri) -> Result<Response<Body>, Explanation> {
        let mut tries = 0;
        loop {
            let response = self.followed(url)?;
            let (status, wait) = (response.status(), asked_wait(&response).unwrap_or(FIRST_WAIT * (1 << tries)));
            tries += 1;
            let remedy = match status.as_u16() {
                200..300 => return Ok(response),
                408 | 429 | 500..600 if wait > LONGEST_WAIT => &format!("try again in {} s", wait.as_secs()),
                408 | 429 | 500..600 if tries < TRIES => {
                    std::thread::sleep(wait);
                    continue;
                }
                408 | 429 | 500..600 => &format!("it did so {TRIES} times, so try again later"),
                401 | 403 if self.token.is_some() => "check HF_TOKEN or the stored token",
                401 | 403 => "set HF_TOKEN",
                _ => CHECK,
            };
            return Err(Explanation::new(format!("the server answered {status}"), remedy));
        }
    }

    /// Redirects are followed here, because each address has its own proxy, and the token is for the first server alone.
    fn followed(&self, first: &Uri) -> Result<Response<Body>, Explanation> {
        let mut url = first.clone();
        for _ in 0..=MOST_REDIRECTS {
            let is_first = (url.scheme(), url.authority()) == (first.scheme(), first.authority());
            let response = self.get(&url, self.token.as_deref().filter(|_| is_first))?;
            let is_moved = response.status().is_redirection() && response.status() != StatusCode::NOT_MODIFIED;
            let Some(location) = header(&response, "location").filter(|_| is_moved) else { return Ok(response) };
            url = resolved(&url, location).ok_or(Explanation::new("it redirects to no valid address", CHECK))?;
        }
        Err(Explanation::new(format!("it redirects more than {MOST_REDIRECTS} times"), CHECK))
    }

    fn get(&self, url: &Uri, token: Option<&str>) -> Result<Response<Body>, Explanation> {
        let (variable, proxy) = self.environment.proxy(url)?.unzip();
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, which a public file with a pinned hash does not need"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let limit = |seconds: u64| self.environment.timeout().or(Some(Duration::from_secs(seconds)));
        let config = ureq::config::Config::builder()
            .tls_config(tls.build())
            .proxy(proxy)
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(concat!("whospoke/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(limit(20))
            .timeout_recv_response(limit(120))
            .timeout_global(limit(0).max(Some(Duration::from_secs(1200))));
        let mut request = config.build().new_agent().get(url);
        if let Some(token) = token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        request.call().map_err(|error| match variable {
            Some(variable) => Explanation::new(error, format!("check the proxy in {variable}")),
            None => Explanation::new(error, CHECK),
        })
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// By `Retry-After: 30`, or by the Hub's `RateLimit: "resolvers";r=0;t=30` once no requests remain.
fn asked_wait(response: &Response<Body>) -> Option<Duration> {
    let limit = header(response, "ratelimit").filter(|_| response.status() == StatusCode::TOO_MANY_REQUESTS);
    let reset = || limit?.split(';').find_map(|part| part.trim().strip_prefix("t="));
    header(response, "retry-after").or_else(reset)?.trim().parse().ok().map(Duration::from_secs)
}

fn resolved(base: &Uri, location: &str) -> Option<Uri> {
    let (scheme, server, path) = (base.scheme()?, base.authority()?, base.path());
    let whole = match location {
        _ if location.starts_with("http://") || location.starts_with("https://") => location.to_owned(),
        _ if location.starts_with("//") => format!("{scheme}:{location}"),
        _ if location.starts_with('/') => format!("{scheme}://{server}{location}"),
        _ => format!("{scheme}://{server}{}/{location}", path.rsplit_once('/')?.0),
    };
    whole.parse().ok()
}
