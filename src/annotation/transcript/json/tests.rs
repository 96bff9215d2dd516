use super::*;
use serde_json::{Value, json};

fn list<'a>(item: &'a Value, key: &str) -> &'a [Value] {
    item[key].as_array().map_or(&[], Vec::as_slice)
}

fn labelled(transcript: Value) -> Value {
    serde_json::from_str(&labelled_text(&transcript.to_string()).unwrap()).unwrap()
}

fn labelled_text(text: &str) -> Result<String> {
    label(text, &Roster::of(&[(0.0, 2.0, "Ann"), (2.0, 9.0, "Bo")]), &mut Reading::default())
}

fn all(root: &Value, key: &str, field: &str) -> Value {
    list(root, key).iter().map(|item| item[field].clone()).collect()
}

#[test]
fn openai_whisper_is_split_at_a_change_and_loses_nothing() {
    let words = [json!({"word": " Hi", "start": 0.5, "end": 1.0}), json!({"word": " you", "start": 2.5, "end": 3.0})];
    let found = labelled(json!({"language": "en", "segments": [
        {"id": 0, "start": 0.4, "end": 3.5, "text": " Hi, you!", "tokens": [1, 2, 3], "avg_logprob": -0.30000000000000004, "words": words},
        {"id": 1, "start": 20.0, "end": 21.0, "text": " Far."},
    ]}));
    let expected = json!({"language": "en", "segments": [
        {"id": 0, "start": 0.4, "end": 1.0, "text": " Hi,", "tokens": [1, 2, 3], "avg_logprob": -0.30000000000000004, "words": [{"word": " Hi", "start": 0.5, "end": 1.0, "speaker": "Ann"}], "speaker": "Ann"},
        {"id": 1, "start": 2.5, "end": 3.5, "text": " you!", "tokens": [], "avg_logprob": -0.30000000000000004, "words": [{"word": " you", "start": 2.5, "end": 3.0, "speaker": "Bo"}], "speaker": "Bo"},
        {"id": 2, "start": 20.0, "end": 21.0, "text": " Far.", "speaker": "Bo"},
    ]});
    assert_eq!(found.to_string(), expected.to_string());
}

#[test]
fn whisperx_words_without_times_get_a_speaker_in_both_lists() {
    let words =
        json!([{"word": "1"}, {"word": "a", "start": 1, "end": 2}, {"word": "2"}, {"word": "b", "start": 3, "end": 8}]);
    let found = labelled(
        json!({"segments": [{"start": 0, "end": 8, "text": "1 a 2 b", "words": words}], "word_segments": words}),
    );
    let all = |key: &str, field: &str| all(&found, key, field);
    assert_eq!(all("word_segments", "speaker"), json!(["Ann", "Ann", "Ann", "Bo"]));
    assert_eq!((all("segments", "text"), all("segments", "end")), (json!(["1 a 2", " b"]), json!([2.0, 8])));
}

#[test]
fn whisper_cpp_is_split_between_words_and_never_inside_one() {
    let token = |text: &str, from: u32, to: u32| json!({"text": text, "offsets": {"from": from, "to": to}});
    let tokens = [
        token("[_BEG_]", 0, 0),
        token(" Rhu", 1000, 1900),
        token("barb", 2000, 2300),
        token(" 你", 2400, 2600),
        token("[_TT_150]", 3000, 3000),
    ];
    let times = json!({"from": "00:00:00,000", "to": "00:00:03,000"});
    let found = labelled(
        json!({"transcription": [{"timestamps": times, "offsets": {"from": 0, "to": 3000}, "text": " Rhubarb 你", "tokens": tokens}]}),
    );
    let [first, second] = list(&found, "transcription") else { panic!("{found}") };
    assert_eq!(
        json!([first["text"], first["speaker"], first["timestamps"]["to"]]),
        json!([" Rhubarb", "Ann", "00:00:02,300"])
    );
    assert_eq!(
        json!([second["text"], second["speaker"], second["offsets"]]),
        json!([" 你", "Bo", {"from": 2400, "to": 3000}])
    );
}

#[test]
fn a_missing_time_is_filled_from_the_neighbours() {
    for (times, speakers) in [
        (json!([[0.0, 1.0], [1.9, null]]), ["Ann", "Bo"]),
        (json!([[1.5, null], [2.1, 4.0]]), ["Ann", "Bo"]),
        (json!([[null, 1.0], [null, 6.0]]), ["Ann", "Bo"]),
        (json!([[0.0, 2.0], [null, null]]), ["Ann", "Bo"]),
        (json!([null, [5.0, 1.0]]), ["Ann", "Bo"]),
        (json!([[-0.02, "1.5"], ["00:00:03,000", "00:00:04,000"]]), ["Ann", "Bo"]),
    ] {
        let found =
            labelled(json!({"chunks": ([0, 1].map(|i| json!({"text": " and that is all", "timestamp": times[i]})))}));
        assert_eq!((all(&found, "chunks", "speaker"), all(&found, "chunks", "timestamp")), (json!(speakers), times));
    }
}

#[test]
fn what_python_and_cpp_write_is_read_and_kept() {
    let text = "[{\"start\": NaN, \"end\": NaN, \"p\": [-nan, -Infinity, -1, null,], \"text\": \"NaN,] \\\"\\ud83d\\ude00\\ud83d\t\\\\ud83d\", \"words\": [{\"start\": 3, \"end\": 4}]}]";
    let kept = r#"[{"start":NaN,"end":NaN,"p":[-nan,-Infinity,-1,null],"text":"NaN,] \"😀�\t\\ud83d","words":[{"start":3,"end":4,"speaker":"Bo"}],"speaker":"Bo"}]"#;
    assert_eq!(labelled_text(text).unwrap(), format!("{kept}\n"));
}

#[test]
fn json_lines_stay_lines() {
    let lines = "{\"start\":0,\"end\":1}\n{\"start\":3,\"end\":4}\n";
    assert_eq!(
        labelled_text(lines).unwrap(),
        lines.replace("1}", "1,\"speaker\":\"Ann\"}").replace("4}", "4,\"speaker\":\"Bo\"}")
    );
}

#[test]
fn words_beside_the_segments_split_them() {
    let words = [("ready", 0.5, 1.5), ("Yes", 3.0, 4.0), ("Then", 3.9, 4.0), ("go", 5.0, 6.0)];
    let found = labelled(json!({
        "segments": [{"id": 0, "start": 0.5, "end": 4, "text": " Ready? Yes."}, {"id": 1, "start": 4, "end": 6, "text": " Then go."}],
        "words": words.map(|(word, start, end)| json!({"word": word, "start": start, "end": end})),
    }));
    let expected = json!([
        {"id": 0, "start": 0.5, "end": 1.5, "text": " Ready?", "speaker": "Ann"},
        {"id": 1, "start": 3.0, "end": 4, "text": " Yes.", "speaker": "Bo"},
        {"id": 2, "start": 4, "end": 6, "text": " Then go.", "speaker": "Bo"},
    ]);
    assert_eq!((&found["segments"], all(&found, "words", "speaker")), (&expected, json!(["Ann", "Bo", "Bo", "Bo"])));
    assert_eq!(labelled(found.clone()), found);
}

#[test]
fn tokens_on_another_clock_or_with_half_a_letter_do_not_move_text() {
    let parts = |from: u32, text: &str, tokens: &[(&str, u32)]| {
        let token = |&(text, from): &(&str, u32)| json!({"text": text, "offsets": {"from": from, "to": from + 400}});
        let tokens: Value = tokens.iter().map(token).collect();
        let found = labelled(
            json!({"transcription": [{"offsets": {"from": from, "to": 7000}, "text": text, "tokens": tokens}]}),
        );
        json!([all(&found, "transcription", "speaker"), all(&found, "transcription", "text")])
    };
    assert_eq!(parts(2500, " Quite so", &[(" Quite", 1000), (" so", 3000)]), json!([["Bo"], [" Quite so"]]));
    let halves = [("你", 0), ("\u{fffd}", 500), ("\u{fffd}", 900), ("是", 3000)];
    assert_eq!(parts(0, "你好是", &halves), json!([["Ann", "Bo"], ["你好", "是"]]));
}

#[test]
fn a_stray_word_or_a_bad_end_does_not_stop_the_split() {
    for (start, end) in [(1.2, 4.0), (0.0, -9.0), (0.3, 0.0)] {
        let words = json!([{"word": "a", "start": 0.3, "end": 1.5}, {"word": "b", "start": 3, "end": 4}]);
        let found = labelled(json!({"segments": [{"start": start, "end": end, "text": "a b", "words": words}]}));
        assert_eq!(all(&found, "segments", "speaker"), json!(["Ann", "Bo"]), "{start} to {end}");
    }
}

#[test]
fn other_json_is_refused_by_its_cause() {
    for (text, cause) in [
        ("{\"a\": 1}", "no list"),
        ("[1]", "segment 1 has no start"),
        ("{\"segments\": [", "line 1"),
        ("[]\n[]", "several"),
    ] {
        let error = labelled_text(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
