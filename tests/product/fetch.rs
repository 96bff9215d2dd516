//! The model's download, against a server of our own on the loopback address.

use crate::common::*;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

const PATH: &str = "/onnx-community/pyannote-segmentation-3.0/resolve/";

/// It gives its answers in turn, and the last one from then on. As a proxy, it answers for the server behind it.
struct Hub {
    endpoint: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Hub {
    /// Promises `length` bytes, and sends `body`.
    fn new(status: &str, length: usize, body: Vec<u8>) -> Self {
        Self::answering(&[status], length, body)
    }

    /// Each answer is a status, with any headers after it.
    fn answering(answers: &[&str], length: usize, body: Vec<u8>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = Self { endpoint: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, answers) =
            (hub.requests.clone(), Vec::from_iter(answers.iter().map(|&answer| answer.to_owned())));
        std::thread::spawn(move || {
            for (count, mut stream) in listener.incoming().map(Result::unwrap).enumerate() {
                loop {
                    let head = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
                    let head = head.collect::<Vec<_>>().join("\n");
                    requests.lock().unwrap().push(head.clone());
                    if !head.starts_with("CONNECT") {
                        break;
                    }
                    stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
                }
                let status = &answers[count.min(answers.len() - 1)];
                let head = format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
                _ = stream.write_all(&[head.as_bytes(), &body].concat());
            }
        });
        hub
    }

    /// Runs with the cache in the folder's `hf`, and no other setting.
    fn run(&self, folder: &Folder, line: &str, offline: &str) -> Run {
        self.run_with(folder, line, &[("HF_HUB_OFFLINE", offline)])
    }

    fn run_with(&self, folder: &Folder, line: &str, settings: &[(&str, &str)]) -> Run {
        let base = [("HF_HOME", "hf"), ("HF_ENDPOINT", &self.endpoint)];
        Run::of(folder.command(line).env_clear().envs(base).envs(settings.iter().copied()))
    }

    /// The token of each request.
    fn tokens(&self) -> Vec<String> {
        let token = |head: &String| {
            head.lines().find_map(|line| line.strip_prefix("authorization: Bearer ")).unwrap_or("").to_owned()
        };
        self.requests().iter().map(token).collect()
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
fn the_cache_and_offline_use_follow_the_hubs_variables() {
    let (hub, folder) = (Hub::new("404 Not Found", 0, Vec::new()), Folder::new());
    for (settings, cache) in [
        (&[("HF_HUB_CACHE", "new"), ("HUGGINGFACE_HUB_CACHE", "old")][..], "new"),
        (&[("HF_HUB_CACHE", ""), ("HUGGINGFACE_HUB_CACHE", "old")], "old"),
        (&[("HF_HOME", "$SCRATCH/${USER}"), ("SCRATCH", "big"), ("USER", "ann")], "big/ann/hub"),
        (&[("HF_HOME", ""), ("XDG_CACHE_HOME", "xdg")], "xdg/huggingface/hub"),
    ] {
        let run = hub.run_with(&folder, "fetch", &[settings, &[("TRANSFORMERS_OFFLINE", "Yes")]].concat());
        run.fails(
            1,
            &[&format!("TRANSFORMERS_OFFLINE is set, and {cache}/models--")
                .replace('/', std::path::MAIN_SEPARATOR_STR)],
        );
    }
    assert!(hub.requests().is_empty());
}

#[test]
fn the_token_comes_from_the_hubs_places_and_is_never_shown() {
    let folder = Folder::new();
    folder.write("hf/token", "hf_stored\n");
    folder.write("other", "hf_other");
    for (settings, token) in [
        (&[("HF_TOKEN", "hf_new\n"), ("HUGGING_FACE_HUB_TOKEN", "hf_old")][..], "hf_new"),
        (&[("HUGGING_FACE_HUB_TOKEN", "hf_old")], "hf_old"),
        (&[("HF_TOKEN", "")], "hf_stored"),
        (&[("HF_TOKEN_PATH", "other")], "hf_other"),
        (&[("HF_TOKEN", "hf_new"), ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")], ""),
    ] {
        let hub = Hub::new("401 Unauthorized", 0, Vec::new());
        let run = hub.run_with(&folder, "fetch -q", settings);
        run.fails(1, &["401", "HF_TOKEN"]);
        assert!(hub.tokens() == [token] && !run.stderr.contains("hf_"), "{:?}", hub.requests());
    }
}

#[test]
fn the_token_does_not_follow_a_redirect_to_another_server() {
    let storage = Hub::new("200 OK", 0, Vec::new());
    let moved = format!("302 Found\r\nLocation: {}/blob?signed=1", storage.endpoint);
    let hub = Hub::answering(&["307 Moved\r\nLocation: /cache/model", &moved], 0, Vec::new());
    hub.run_with(&Folder::new(), "fetch -q", &[("HF_TOKEN", "hf_x")]).fails(1, &["SHA-256"]);
    assert!(hub.tokens() == ["hf_x"; 2] && hub.requests()[1].starts_with("GET /cache/model "));
    assert!(storage.tokens() == [""] && storage.requests()[0].starts_with("GET /blob?signed=1 "));
    Hub::new("302 Found\r\nLocation: again", 0, Vec::new())
        .run(&Folder::new(), "fetch -q", "0")
        .fails(1, &["redirects"]);
}

#[test]
fn a_busy_server_is_asked_again_as_it_says() {
    for (answers, requests, words) in [
        (&["429 Slow\r\nRetry-After: 0", "502 Bad Gateway", "200 OK"][..], 3, "SHA-256"),
        (&["503 Busy\r\nRetry-After: 0"], 5, "503"),
        (&["429 Slow\r\nRateLimit: \"resolvers\";r=0;t=240"], 1, "try again in 240 s"),
    ] {
        let hub = Hub::answering(answers, 0, Vec::new());
        hub.run(&Folder::new(), "fetch -q", "0").fails(1, &[words]);
        assert_eq!(hub.requests().len(), requests, "{answers:?}");
    }
}

#[test]
fn a_proxy_is_used_or_refused_and_passed_by_only_under_no_proxy() {
    let (hub, folder) = (Hub::new("404 Not Found", 0, Vec::new()), Folder::new());
    for name in ["http_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"] {
        let proxy = Hub::new("410 Gone", 0, Vec::new());
        let settings = [(name, &*proxy.endpoint), ("no_proxy", "7.0.0.1,127.0.0.1:1,")];
        hub.run_with(&folder, "fetch -q", &settings).fails(1, &["410"]);
        assert!(proxy.requests()[0].starts_with(&hub.endpoint.replace("http://", "CONNECT ")), "{name}");
    }
    let proxy = Hub::new("410 Gone", 0, Vec::new());
    for start in ["socks5://ann:secret@", "ftp://ann:secret@", "http://ann:secret @"] {
        let run = hub.run_with(&folder, "fetch -q", &[("ALL_PROXY", &proxy.endpoint.replace("http://", start))]);
        run.fails(1, &["ALL_PROXY", "; set it to"]);
        assert!(!run.stderr.contains("secret"));
    }
    assert!(hub.requests().is_empty());
    for list in ["*", "localhost, 127.0.0.1", &hub.endpoint["http://".len()..]] {
        hub.run_with(&folder, "fetch -q", &[("http_proxy", &proxy.endpoint), ("NO_PROXY", list)]).fails(1, &["404"]);
    }
    assert!(proxy.requests().is_empty());
}

#[test]
#[ignore = "downloads the overlap model"]
fn first_uses_at_once_leave_one_sound_copy_and_a_damaged_one_is_replaced() {
    let folder = Folder::new();
    let model = std::fs::read(folder.ok("fetch overlap -q").trim()).unwrap();
    let hub = Hub::new("200 OK", model.len(), model.clone());
    let runs = std::thread::scope(|scope| {
        [(); 6].map(|()| scope.spawn(|| hub.run(&folder, "fetch overlap", "0"))).map(|run| run.join().unwrap())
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

#[test]
fn the_embedding_model_comes_from_its_pinned_revision_and_must_have_its_hash() {
    let (hub, folder) = (Hub::new("200 OK", 11, b"not a model".to_vec()), Folder::new());
    for line in ["fetch embedding -q", "compare SAMPLE SAMPLE --accurate -q"] {
        hub.run(&folder, line, "0").fails(1, &["embedding model", "SHA-256 aa3cfc16963a", "--embedding-model"]);
    }
    let path = "GET /csukuangfj/speaker-embedding-models/resolve/0743f301363dec56491a490f6d6cbc9d67f9a3bf/3dspeaker_";
    assert!(hub.requests().iter().all(|request| request.starts_with(path)));
    assert_eq!((hub.requests().len(), folder.files()), (2, vec![]));
}
