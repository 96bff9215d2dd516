//! Models in the Hugging Face cache. This is the only code that touches the network.
//!
//! The Hub's own Rust client brings an asynchronous runtime and a second storage protocol for what is one GET here.

mod client;
mod environment;

use super::{Pinned, sha256};
use crate::{Error, Explanation, Result};
use client::Client;
use environment::Environment;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

impl Pinned {
    /// The path of a sound copy. If one must be downloaded, `progress` is told its URL, the bytes so far, and all.
    pub fn fetch(&self, progress: impl FnMut(&str, u64, u64)) -> Result<PathBuf> {
        self.fetch_in(&Environment::of_process(), progress)
            .map_err(|problem| Error::Fetch(crate::Download { parameter: self.parameter, problem }))
    }

    fn fetch_in(
        &self,
        environment: &Environment,
        mut progress: impl FnMut(&str, u64, u64),
    ) -> std::result::Result<PathBuf, Explanation> {
        let Self { repository, commit, file, .. } = self;
        let cache =
            environment.cache().ok_or(Explanation::new("there is no home folder for the cache", "set HF_HOME"))?;
        let folder = cache.join(format!("models--{}", repository.replace('/', "--")));
        let (blob, snapshot) =
            (folder.join("blobs").join(self.sha256), folder.join("snapshots").join(commit).join(file));
        let is_sound = |path: &&PathBuf| fs::read(path).is_ok_and(|bytes| sha256(&bytes) == self.sha256);
        if let Some(path) = [&snapshot, &blob].into_iter().find(is_sound) {
            return Ok(path.clone());
        } else if let Some(variable) = environment.offline() {
            return Err(Explanation::new(
                format!("{variable} is set, and {} has no sound copy", folder.display()),
                "unset it",
            ));
        }
        let url = format!("{}/{repository}/resolve/{commit}/{file}", environment.endpoint());
        let shown = without_password(&url);
        // Nothing is written until the whole file is known to be right.
        let bytes = Client::new(environment).download(&url, self.bytes, |bytes| progress(&shown, bytes, self.bytes));
        let bytes = bytes.map_err(|problem| problem.at(&shown))?;
        if sha256(&bytes) != self.sha256 {
            let cause = format!("what it sent does not have the SHA-256 {:.12}…", self.sha256);
            return Err(Explanation::new(cause, "check the connection and HF_ENDPOINT").at(&shown));
        }
        store(&bytes, &blob, &snapshot).map_err(|error| {
            Explanation::new(
                format!("{} cannot be written: {error}", folder.display()),
                "set HF_HOME to another folder",
            )
        })
    }
}

fn without_password(url: &str) -> String {
    let parts = url.split_once("://").and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?.1)));
    parts.map_or(url.into(), |(scheme, rest)| format!("{scheme}://{rest}"))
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
    let link = |path: &Path| {
        let shared = blob.components().zip(snapshot.components()).take_while(|(a, b)| a == b).count();
        let up = std::iter::repeat_n(std::path::Component::ParentDir, snapshot.components().count() - shared - 1);
        std::os::unix::fs::symlink(up.chain(blob.components().skip(shared)).collect::<PathBuf>(), path)
    };
    #[cfg(not(unix))]
    let link = |path: &Path| fs::hard_link(blob, path);
    // The link is for other tools. Where the file system has none, the blob serves us as well.
    let linked =
        tempfile::Builder::new().make_in(folder_of(snapshot)?, link).is_ok_and(|link| link.persist(snapshot).is_ok());
    Ok(if linked { snapshot } else { blob }.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::{BufRead, BufReader};

    #[test]
    fn a_file_is_downloaded_once_into_the_hubs_layout_at_any_depth() {
        for file in ["model.onnx", "onnx/model.onnx"] {
            let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
            let (cache, endpoint) = (tempfile::tempdir().unwrap(), format!("http://{}", server.local_addr().unwrap()));
            // It answers one request, and then it is gone.
            std::thread::spawn(move || {
                let mut stream = server.accept().unwrap().0;
                BufReader::new(&stream).lines().map(|line| line.unwrap()).find(String::is_empty);
                stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabc").unwrap();
            });
            // The digest of "abc" in FIPS 180-2.
            let sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
            let pinned = Pinned { parameter: "model", repository: "a/b", commit: "c", file, sha256, bytes: 3 };
            let variables = [("HF_HUB_CACHE".into(), cache.path().into()), ("HF_ENDPOINT".into(), endpoint.into())];
            let environment = Environment(variables.into());
            let paths = [(); 2].map(|()| pinned.fetch_in(&environment, |_, _, _| {}).unwrap());
            assert_eq!(paths, [(); 2].map(|()| cache.path().join("models--a--b/snapshots/c").join(file)));
            assert_eq!(fs::read(&paths[0]).unwrap(), b"abc");
        }
    }
}
