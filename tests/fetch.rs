//! The model's download, against a server of our own on the loopback address.

mod common;

use common::*;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

const PATH: &str = "/onnx-community/pyannote-segmentation-3.0/resolve/";

/// It gives every request the same answer.
struct Hub {
    endpoint: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Hub {
    /// Promises `length` bytes, and sends `body`.
    fn new(status: &'static str, length: usize, body: Vec<u8>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = Self { endpoint: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = hub.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let head = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
                requests.lock().unwrap().push(head.collect::<Vec<_>>().join("\n"));
                let head = format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
                _ = stream.write_all(&[head.as_bytes(), &body].concat());
            }
        });
        hub
    }

    /// Runs with the cache in the folder's `hf`, and no other setting.
    fn run(&self, folder: &Folder, line: &str, offline: &str) -> Run {
        let settings = [("HF_HOME", "hf"), ("HF_ENDPOINT", &self.endpoint), ("HF_HUB_OFFLINE", offline)];
        Run::of(folder.command(line).env_clear().envs(settings))
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

#[test]
fn a_failed_download_says_why_and_leaves_nothing() {
    for (hub, cause) in [
        (Hub::new("404 Not Found", 0, Vec::new()), "404"),
        (Hub::new("200 OK", 9, b"<p>Log in".to_vec()), "SHA-256"),
        (Hub::new("200 OK", 5_986_908, vec![0; 100_000]), "check the connection"),
    ] {
        let folder = Folder::new();
        for line in ["fetch -q", "diarize SAMPLE --overlap -q -o talk.rttm"] {
            hub.run(&folder, line, "0").fails(1, &[&hub.endpoint, cause, "--overlap-model"]);
        }
        assert!(hub.requests().iter().all(|request| request.starts_with(&format!("GET {PATH}"))));
        assert_eq!((hub.requests().len(), folder.files()), (2, vec![]));
    }
}

#[test]
fn nothing_is_asked_offline_or_without_the_flag() {
    let (hub, folder) = (Hub::new("200 OK", 0, Vec::new()), Folder::new());
    hub.run(&folder, "count SAMPLE --overlap", "1").fails(1, &["HF_HUB_OFFLINE", "--overlap-model"]);
    folder.write("model.onnx", "not a model");
    hub.run(&folder, "count SAMPLE --overlap-model model.onnx", "0").fails(1, &["model.onnx", "whospoke fetch"]);
    assert_eq!(hub.run(&folder, "count SAMPLE", "0").status, 0);
    assert!(hub.requests().is_empty());
}

#[test]
#[ignore = "downloads the overlap model"]
fn first_uses_at_once_leave_one_sound_copy_and_a_damaged_one_is_replaced() {
    let folder = Folder::new();
    let model = std::fs::read(folder.ok("fetch -q").trim()).unwrap();
    let hub = Hub::new("200 OK", model.len(), model.clone());
    let runs = std::thread::scope(|scope| {
        [(); 6].map(|()| scope.spawn(|| hub.run(&folder, "fetch", "0"))).map(|run| run.join().unwrap())
    });
    assert!(runs.iter().all(|run| run.status == 0 && std::fs::read(folder.path(run.stdout.trim())).unwrap() == model));
    assert!(runs.iter().any(|run| run.stderr.contains("downloading the overlap model (6 MB)")));
    let [blob] = &folder.files()[..] else { panic!("{:?}", folder.files()) };
    assert!(blob.starts_with("hf/hub/models--onnx-community--pyannote-segmentation-3.0/blobs/"));

    let asked = hub.requests().len();
    assert_eq!(hub.run(&folder, "count SAMPLE --overlap", "0").stderr, "");
    assert_eq!(hub.requests().len(), asked);
    folder.write(blob, &model[..1000]);
    let run = hub.run(&folder, "count SAMPLE --overlap", "0");
    assert!(run.stderr.contains("downloading") && run.stdout.starts_with("conversation: 3 speakers"), "{}", run.stderr);
    assert!(std::fs::read(folder.path(blob)).unwrap() == model);
}
