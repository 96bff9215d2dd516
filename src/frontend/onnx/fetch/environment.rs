//! The environment variables of the Hub's Python library, and those for proxies.

use crate::Explanation;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};
use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

pub struct Environment(pub(super) HashMap<OsString, OsString>);

impl Environment {
    pub fn of_process() -> Self {
        // Windows ignores the letter case of names.
        let named = |name: OsString| if cfg!(windows) { name.to_ascii_uppercase() } else { name };
        Self(env::vars_os().map(|(name, value)| (named(name), value)).collect())
    }

    fn get(&self, name: &str) -> Option<&OsString> {
        self.0.get(OsStr::new(name)).filter(|value| !value.is_empty())
    }

    fn text(&self, name: &str) -> Option<String> {
        Some(self.get(name)?.to_string_lossy().trim().to_owned()).filter(|text| !text.is_empty())
    }

    fn is_true(&self, name: &str) -> bool {
        self.text(name).is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()))
    }

    /// The Python library expands `~` and `$NAME`, so settings with those exist.
    fn path(&self, name: &str) -> Option<PathBuf> {
        let expanded = |(index, part): (usize, &OsStr)| match part.to_str() {
            Some("~") if index == 0 => env::home_dir(),
            text => {
                let value = text.and_then(|text| self.get(text.strip_prefix('$')?.trim_matches(['{', '}'])));
                // A variable further down must not make the path start again.
                let value = PathBuf::from(value.map_or(part, OsString::as_os_str));
                Some(value.strip_prefix("/").ok().filter(|_| index > 0).unwrap_or(&value).to_owned())
            }
        };
        PathBuf::from(self.get(name)?).iter().enumerate().map(expanded).collect()
    }

    fn home(&self) -> Option<PathBuf> {
        let user_cache = || self.path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        self.path("HF_HOME").or_else(|| Some(user_cache()?.join("huggingface")))
    }

    pub fn cache(&self) -> Option<PathBuf> {
        self.path("HF_HUB_CACHE").or(self.path("HUGGINGFACE_HUB_CACHE")).or_else(|| Some(self.home()?.join("hub")))
    }

    pub fn endpoint(&self) -> String {
        self.text("HF_ENDPOINT").unwrap_or("https://huggingface.co".into()).trim_end_matches('/').into()
    }

    /// The variable that forbids a download.
    pub fn offline(&self) -> Option<&'static str> {
        let first = ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"].into_iter().find(|name| self.get(name).is_some());
        first.filter(|name| self.is_true(name))
    }

    pub fn token(&self) -> Option<String> {
        if self.is_true("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
            return None;
        }
        let stored = || {
            let text = fs::read_to_string(self.path("HF_TOKEN_PATH").or_else(|| Some(self.home()?.join("token")))?);
            Some(text.ok()?.trim().to_owned()).filter(|token| !token.is_empty())
        };
        self.text("HF_TOKEN").or(self.text("HUGGING_FACE_HUB_TOKEN")).or_else(stored)
    }

    /// How long a server may take to answer.
    pub fn timeout(&self) -> Option<Duration> {
        let seconds: f64 = self.text("HF_HUB_DOWNLOAD_TIMEOUT")?.parse().ok()?;
        (seconds > 0.0).then(|| Duration::from_secs_f64(seconds.min(86_400.0)))
    }

    /// The proxy for `target`, with the variable that names it. One that we cannot use is an error, and never passed by.
    pub fn proxy(&self, target: &Uri) -> Result<Option<(String, Proxy)>, Explanation> {
        let setting = |name: &str| {
            [name.to_owned(), name.to_uppercase()].into_iter().find_map(|name| Some((self.text(&name)?, name)))
        };
        let is_secure = target.scheme_str() == Some("https");
        let [own, other] = if is_secure { ["https_proxy", "http_proxy"] } else { ["http_proxy", "https_proxy"] };
        let host = target.host().unwrap_or("").trim_matches(['[', ']']).to_lowercase();
        let with_port = format!("{host}:{}", target.port_u16().unwrap_or(if is_secure { 443 } else { 80 }));
        let covers = |entry: &str| {
            let domain = entry.trim_start_matches(['*', '.']).trim_matches(['[', ']']).to_lowercase();
            let is_under = |name: &String| *name == domain || name.ends_with(&format!(".{domain}"));
            entry == "*" || (!domain.is_empty() && [&host, &with_port].into_iter().any(is_under))
        };
        let is_exempt = setting("no_proxy").is_some_and(|(list, _)| list.split([',', ' ']).any(covers));
        let Some((address, name)) = [own, "all_proxy", other].into_iter().find_map(setting).filter(|_| !is_exempt)
        else {
            return Ok(None);
        };
        // The address is not shown, since it can hold a password.
        match Proxy::new(&address) {
            Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => {
                Ok(Some((name, proxy)))
            }
            Ok(_) => Err(Explanation::new(
                format!("{name} names a SOCKS proxy, which we cannot use"),
                "set it to an HTTP proxy",
            )),
            Err(_) => Err(Explanation::new(format!("{name} is no proxy's address"), "set it to http://HOST:PORT")),
        }
    }
}
