//! The overlap model in the Hugging Face cache. This is the only code that touches the network.
//!
//! The Hub's own Rust client brings an asynchronous runtime and a second storage protocol for what is one GET here.

mod client;
mod environment;

use super::OverlapModel;
use super::model::{BYTES, FILE, REPOSITORY, SHA256, is_genuine};
use crate::{Error, Explanation, Result};
use client::Client;
use environment::Environment;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const COMMIT: &str = "733a93b6473d019a773298e08cefa686894b1854";

/// Where the model comes from and goes, by the Hub's environment variables.
struct Fetch {
    url: String,
    /// The repository's folder in the cache.
    folder: PathBuf,
    environment: Environment,
}

impl OverlapModel {
    /// Loads the model from the Hugging Face cache, after downloading its 6 MB if it is not there.
    ///
    /// It honours the Hub's variables for the cache, the endpoint, the token and offline use, HTTP proxies, and the
    /// system's certificates. A server that is busy is asked up to five times.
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
        let url = fetch.shown_url();
        fetch.file(|bytes| progress(&url, bytes, BYTES))
    }
}

impl Fetch {
    fn from_environment() -> Result<Self> {
        let environment = Environment::of_process();
        let cache = environment
            .cache()
            .ok_or(Error::Fetch(Explanation::new("there is no home folder for the cache", "set HF_HOME")))?;
        Ok(Self {
            url: format!("{}/{REPOSITORY}/resolve/{COMMIT}/{FILE}", environment.endpoint()),
            folder: cache.join(format!("models--{}", REPOSITORY.replace('/', "--"))),
            environment,
        })
    }

    /// The path of a sound copy. If one must be downloaded, `progress` is told the bytes so far.
    fn file(&self, progress: impl FnMut(u64)) -> Result<PathBuf> {
        let (blob, snapshot) =
            (self.folder.join("blobs").join(SHA256), self.folder.join("snapshots").join(COMMIT).join(FILE));
        if let Some(path) =
            [&snapshot, &blob].into_iter().find(|path| fs::read(path).is_ok_and(|bytes| is_genuine(&bytes)))
        {
            return Ok(path.clone());
        } else if let Some(variable) = self.environment.offline() {
            let cache = self.folder.display();
            return Err(Error::Fetch(Explanation::new(
                format!("{variable} is set, and {cache} has no sound copy"),
                "unset it",
            )));
        }
        let failed = |problem: Explanation| Error::Fetch(problem.at(self.shown_url()));
        // Nothing is written until the whole file is known to be right.
        let bytes = Client::new(&self.environment).download(&self.url, BYTES, progress).map_err(failed)?;
        if !is_genuine(&bytes) {
            let remedy = "check the connection and HF_ENDPOINT";
            return Err(failed(Explanation::new(
                format!("what it sent does not have the SHA-256 {SHA256:.12}…"),
                remedy,
            )));
        }
        store(&bytes, &blob, &snapshot).map_err(|error| {
            Error::Fetch(Explanation::new(
                format!("{} cannot be written: {error}", self.folder.display()),
                "set HF_HOME to another folder",
            ))
        })
    }

    /// Without a mirror's password.
    fn shown_url(&self) -> String {
        let parts = self.url.split_once("://").and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?.1)));
        parts.map_or(self.url.clone(), |(scheme, rest)| format!("{scheme}://{rest}"))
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
