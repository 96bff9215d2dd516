//! The overlap model in the Hugging Face cache. This is the only code that touches the network.
//!
//! The Hub's own Rust client brings an asynchronous runtime and a second storage protocol for what is one GET here.

use super::OverlapModel;
use super::model::{BYTES, FILE, REPOSITORY, SHA256, is_genuine};
use crate::{Error, Result};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};
use ureq::tls::{RootCerts, TlsConfig};

const COMMIT: &str = "733a93b6473d019a773298e08cefa686894b1854";
const BY_HAND: &str = "or copy the file from another machine and use `OverlapModel::load`";

/// Where the model comes from and goes, by the Hub's environment variables.
struct Fetch {
    url: String,
    /// The repository's folder in the cache.
    folder: PathBuf,
    offline: bool,
}

impl OverlapModel {
    /// Loads the model from the Hugging Face cache, after downloading its 6 MB if it is not there.
    ///
    /// It honours `HF_HUB_CACHE`, `HF_HOME`, `HF_ENDPOINT`, `HF_HUB_OFFLINE`, proxies and the system's certificates.
    ///
    /// # Errors
    /// If the download fails or has the wrong SHA-256, or the cache cannot be written.
    pub fn fetch() -> Result<Self> {
        Self::load(Self::fetch_file(|_, _, _| {})?)
    }

    /// The same, but gives the path of the file in the cache, and does not load it.
    ///
    /// If there is a download, `progress` is told its URL, the bytes so far, and the bytes in all.
    ///
    /// # Errors
    /// As for [`OverlapModel::fetch`].
    pub fn fetch_file(mut progress: impl FnMut(&str, u64, u64)) -> Result<PathBuf> {
        let fetch = Fetch::from_environment()?;
        fetch.file(|bytes, total| progress(&fetch.url, bytes, total))
    }
}

impl Fetch {
    fn from_environment() -> Result<Self> {
        let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
        // The Python library expands a tilde, so settings with one exist.
        let path = |name: &str| {
            let path = PathBuf::from(variable(name)?);
            path.strip_prefix("~").map_or(Some(path.clone()), |rest| Some(env::home_dir()?.join(rest)))
        };
        let user_cache = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let home = || path("HF_HOME").or_else(|| Some(user_cache()?.join("huggingface")));
        let cache = path("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub")));
        let cache = cache.ok_or(Error::Fetch("there is no home folder for the cache; set HF_HOME".into()))?;
        let endpoint = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let is_true =
            |value: &std::ffi::OsStr| ["1", "on", "yes", "true"].iter().any(|word| value.eq_ignore_ascii_case(word));
        Ok(Self {
            url: format!("{}/{REPOSITORY}/resolve/{COMMIT}/{FILE}", endpoint.to_string_lossy().trim_end_matches('/')),
            folder: cache.join(format!("models--{}", REPOSITORY.replace('/', "--"))),
            offline: variable("HF_HUB_OFFLINE").is_some_and(|value| is_true(&value)),
        })
    }

    /// The path of a sound copy. If one must be downloaded, `progress` is told the bytes so far and in all.
    fn file(&self, progress: impl FnMut(u64, u64)) -> Result<PathBuf> {
        let (blob, snapshot) =
            (self.folder.join("blobs").join(SHA256), self.folder.join("snapshots").join(COMMIT).join(FILE));
        if let Some(path) =
            [&snapshot, &blob].into_iter().find(|path| fs::read(path).is_ok_and(|bytes| is_genuine(&bytes)))
        {
            return Ok(path.clone());
        } else if self.offline {
            let cache = self.folder.display();
            return Err(Error::Fetch(format!(
                "HF_HUB_OFFLINE is set, and {cache} has no sound copy; unset it, {BY_HAND}"
            )));
        }
        let failed = |cause: &dyn std::fmt::Display| {
            Error::Fetch(format!("{}: {cause}; check the connection and HF_ENDPOINT, {BY_HAND}", self.url))
        };
        // Nothing is written until the whole file is known to be right.
        let bytes = self.download(progress).map_err(|error| failed(&error))?;
        if !is_genuine(&bytes) {
            return Err(failed(&format_args!("what it sent does not have the SHA-256 {SHA256:.12}…")));
        }
        store(&bytes, &blob, &snapshot).map_err(|error| {
            Error::Fetch(format!("{} cannot be written: {error}; set HF_HOME to another folder", self.folder.display()))
        })
    }

    fn download(&self, mut progress: impl FnMut(u64, u64)) -> std::result::Result<Vec<u8>, ureq::Error> {
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, which a public file with a pinned hash does not need"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let seconds = |seconds: u64| Some(Duration::from_secs(seconds));
        let config = ureq::config::Config::builder()
            .tls_config(tls.build())
            .user_agent(concat!("whospoke/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(seconds(20))
            .timeout_recv_response(seconds(120))
            .timeout_global(seconds(1200));
        progress(0, BYTES);
        let response = config.build().new_agent().get(&self.url).call()?;
        let (mut body, mut bytes) = (response.into_body().into_reader().take(BYTES + 1), Vec::new());
        while body.by_ref().take(1 << 16).read_to_end(&mut bytes)? > 0 {
            progress(bytes.len() as u64, BYTES);
        }
        Ok(bytes)
    }
}

/// Each name appears by one rename, so that any number of processes can do this at once.
fn store(bytes: &[u8], blob: &Path, snapshot: &Path) -> io::Result<PathBuf> {
    let folder_of = |path: &Path| {
        let folder = path.parent().unwrap_or(path).to_owned();
        fs::create_dir_all(&folder).map(|()| folder)
    };
    let mut file = tempfile::Builder::new().make_in(folder_of(blob)?, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(blob)?;
    #[cfg(unix)]
    let link = |path: &Path| std::os::unix::fs::symlink(format!("../../../blobs/{SHA256}"), path);
    #[cfg(not(unix))]
    let link = |path: &Path| fs::hard_link(blob, path);
    // The link is for other tools. Where the file system has none, the blob serves us as well.
    let linked =
        tempfile::Builder::new().make_in(folder_of(snapshot)?, link).is_ok_and(|link| link.persist(snapshot).is_ok());
    Ok(if linked { snapshot } else { blob }.to_owned())
}
