//! A transcript as a document, in each format.

use crate::common::*;
use proptest::prelude::*;
use serde_json::{Value, json};
use std::time::Duration;
use whospoke::annotation::{Format, Layout, Speakers, Timeline, Transcript, TranscriptFormat};

const NAMES: [&str; 4] = ["Ann Lee", "<b>&amp;", "=1+\"1\"", "ليلى"];
const WORDS: [&str; 10] =
    ["so", "well,", "right.", "<i>", "a&b;", "=2", "-->", "two\nlines", "\"no\"", "unexceptionable"];

/// Each word with its speaker.
type Spoken = Vec<(String, String)>;

fn spoken(parts: impl IntoIterator<Item = (String, String)>) -> Spoken {
    let words = |(who, text): (String, String)| {
        Vec::from_iter(text.split_whitespace().map(|word| (who.clone(), word.to_owned())))
    };
    parts.into_iter().flat_map(words).collect()
}

fn decoded(text: &str) -> String {
    html_escape::decode_html_entities(text).into()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).unwrap().1.split_once(end).unwrap().0
}

/// The style and the text of each. The parts of the file are stored as they are.
fn paragraphs(bytes: &[u8]) -> Vec<(String, String)> {
    let paragraph = |own: &str| {
        let texts = own.split("<w:t ").skip(1).map(|run| decoded(between(run, ">", "<")));
        (
            between(own, "pStyle w:val=\"", "\"").to_owned(),
            texts.collect::<String>().replace(['\u{200e}', '\u{200f}'], ""),
        )
    };
    between(&String::from_utf8_lossy(bytes), "<w:body>", "</w:body>").split("<w:p ").skip(1).map(paragraph).collect()
}

/// From each annotation's start, its tier and its text.
fn in_tiers(mut all: Vec<(f64, String, String)>, of_words: bool) -> Spoken {
    all.retain(|own| own.1.ends_with(" - words") == of_words);
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    spoken(all.into_iter().map(|(_, tier, text)| (tier.trim_end_matches(" - words").to_owned(), text)))
}

fn read_back(format: TranscriptFormat, bytes: &[u8], of_words: bool) -> Spoken {
    use TranscriptFormat::*;
    let text = &*String::from_utf8_lossy(bytes);
    let (blocks, pair) = (text.split("\n\n"), |(who, words): (&str, &str)| (who.to_owned(), words.to_owned()));
    let unguarded = |cell: &str| cell.strip_prefix('\'').unwrap_or(cell).to_owned();
    match format {
        Text => spoken(blocks.map(|block| pair(block[11..].split_once(": ").unwrap()))),
        Markdown => spoken(
            blocks.map(|block| (decoded(between(block, "**", "**")), decoded(block.split_once("]: ").unwrap().1))),
        ),
        Srt => {
            assert!(!text.contains('<'));
            let shown = |block: &str| block.splitn(3, '\n').nth(2).unwrap().replace('＜', "<").replace('＞', ">");
            spoken(blocks.map(|block| pair(shown(block).split_once(':').unwrap())))
        }
        Vtt => spoken(
            blocks
                .filter_map(|block| block.split_once("\n<v ")?.1.split_once('>'))
                .map(|(who, words)| (decoded(who), decoded(words))),
        ),
        Json | Podcast => {
            let (key, all) = (if format == Json { "text" } else { "body" }, text.parse::<Value>().unwrap());
            spoken(
                all["segments"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|own| pair((own["speaker"].as_str().unwrap(), own[key].as_str().unwrap()))),
            )
        }
        Csv => {
            let rows = Vec::from_iter(csv::Reader::from_reader(bytes).into_records().map(Result::unwrap));
            assert!(rows.iter().flatten().all(|cell| !cell.starts_with(['=', '-'])));
            spoken(rows.iter().map(|row| (unguarded(&row[3]), unguarded(&row[4]))))
        }
        Docx => {
            let turns = paragraphs(bytes).into_iter().filter(|own| own.0 == "Turn").map(|own| own.1);
            spoken(turns.map(|turn| pair((turn.split_once(": ").unwrap().0, turn.split_once("] ").unwrap().1))))
        }
        Eaf => {
            let start = |own: &str| {
                between(text, &format!("ID=\"{}\" TIME_VALUE=\"", between(own, "REF1=\"", "\"")), "\"").parse().unwrap()
            };
            let of_tier = |tier: &str| {
                let own = |own: &str| {
                    (start(own), decoded(between(tier, "TIER_ID=\"", "\"")), decoded(between(own, "VALUE>", "<")))
                };
                Vec::from_iter(tier.split("<ANNOTATION>").skip(1).map(own))
            };
            in_tiers(text.split("<TIER ").skip(1).flat_map(of_tier).collect(), of_words)
        }
        _ => {
            let quoted = |own: &str, key: &str| between(own, key, "\"\n").replace("\"\"", "\"");
            let of_tier = |tier: &str| {
                let own = |own: &str| {
                    (
                        between(own, "xmin = ", "\n").parse().unwrap(),
                        quoted(tier, "name = \""),
                        quoted(own, "text = \""),
                    )
                };
                Vec::from_iter(tier.split("intervals [").skip(1).map(own))
            };
            in_tiers(text.split("IntervalTier").skip(1).flat_map(of_tier).collect(), of_words)
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: proptest::test_runner::RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_format_has_each_word_once_in_order_with_its_speaker(
        turns in prop::collection::vec((0..NAMES.len(), prop::collection::vec((0..WORDS.len(), 0..3u64), 1..14)), 1..8),
        (width, count, per_word) in (1..40usize, 1..4usize, any::<bool>()),
    ) {
        let (mut words, mut spans, mut expected, mut now) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for (who, own) in turns {
            let start = now;
            // Words may have no length, or run into the next.
            for (word, length) in own {
                words.push(json!({"word": WORDS[word], "start": now as f64 / 10.0, "end": (now + 2 * length) as f64 / 10.0}));
                expected.push((NAMES[who].to_owned(), WORDS[word].to_owned()));
                now += 3;
            }
            spans.push((Duration::from_millis(100 * start)..Duration::from_millis(100 * now), NAMES[who]));
            now += 5;
        }
        let (transcript, expected) = (Transcript::new(&json!({"words": words}).to_string()), spoken(expected));
        let mut speakers = Speakers::from(Timeline::from_turns(spans).unwrap());
        speakers.are_exact = true;
        let mut layouts = [(); 3].map(|()| Layout::default());
        (layouts[1].max_line_width, layouts[1].max_line_count, layouts[2].per_word) = (Some(width), Some(count), true);
        for &format in TranscriptFormat::ALL.iter().filter(|&&format| format != transcript.format()) {
            for layout in layouts.iter().filter(|layout| layout.check(format).is_ok()) {
                let bytes = transcript.write(format, &speakers, layout, |_| {}).unwrap();
                prop_assert_eq!(&read_back(format, &bytes, per_word), &expected, "{:?}", format);
            }
        }
    }
}

fn prepared() -> Folder {
    let (folder, words) =
        (Folder::new(), [(" So", 1.0), (" why", 1.4), (" not?", 1.8), (" نعم", 2.2), (" شكرا.", 2.6)]);
    let words = words.map(|(word, start)| json!({"word": word, "start": start, "end": start + 0.4}));
    folder.write(
        "talk.json",
        json!({"segments": [{"start": 1, "end": 3, "text": " So why not? نعم شكرا.", "words": words}]}).to_string(),
    );
    folder.write("turns.txt", "0\t2.2\tAnn\n2.2\t65\tBo\n");
    folder
}

#[test]
fn a_word_file_has_a_title_the_talk_times_and_turns_that_start_with_a_name() {
    let folder = prepared();
    folder.ok("label talk.json --turns turns.txt -o talk.docx");
    let bytes = std::fs::read(folder.path("talk.docx")).unwrap();
    let found = Vec::from_iter(paragraphs(&bytes).into_iter().map(|(style, text)| format!("{style}|{text}")));
    let head = [
        "Title|talk",
        "Heading1|Speakers",
        "TalkTime|0 min 2 s (3%) – Ann",
        "TalkTime|1 min 3 s (97%) – Bo",
        "Heading1|Transcript",
    ];
    assert_eq!(found, [&head[..], &["Turn|Ann: [00:00:01] So why not?", "Turn|Bo: [00:00:02] نعم شكرا."]].concat());
    // The parts are stored as they are.
    let xml = String::from_utf8_lossy(&bytes);
    assert!(
        xml.matches("<w:bidi />").count() == 1 && xml.contains("<w:rtl /></w:rPr><w:t xml:space=\"preserve\"> نعم")
    );
    folder.ok("label talk.json --turns turns.txt -o talk.docx");
    folder.write("notes.docx", "PK");
    folder.fails("label talk.json --turns turns.txt -o notes.docx", 1, &["notes.docx", "--force"]);
}

#[test]
fn a_table_has_each_turn_or_word_with_the_confidence_of_its_speaker() {
    let folder = prepared();
    let turns = json!([{"start": 0, "end": 2.2, "speaker": "Ann", "confidence": 0.8}, {"start": 2.2, "end": 4, "speaker": "Bo", "confidence": 0.6}, {"start": 2.6, "end": 3, "speaker": "Cy", "confidence": 0.6}]);
    folder.write("turns.json", json!({"id": "talk", "turns": turns}).to_string());
    let rows = "talk,1.000,2.200,Ann,So why not?,0.800\ntalk,2.200,3.000,Bo,نعم شكرا.,0.450\n";
    folder.ok("label talk.json --turns turns.txt -o talk.csv --per-word");
    assert_eq!(folder.read("talk.csv").lines().nth(2), Some("talk,1.400,1.800,Ann,why,1.000"));
    let table = folder.ok("label talk.json --turns turns.json --format csv");
    assert_eq!(table, format!("\u{feff}id,start,end,speaker,text,confidence\n{rows}"));
    folder.fails("label talk.json --turns turns.txt -o talk.docx --per-word", 2, &["--per-word", "csv or podcast"]);
}

#[test]
fn tiers_link_to_the_recording_and_read_back_as_turns() {
    let folder = prepared();
    folder.wav("talk.wav", &[0.0]);
    for name in ["out/talk.eaf", "out/talk.TextGrid"] {
        folder.ok(&format!("label talk.json --turns turns.txt -o {name}"));
        assert_eq!(folder.ok(&format!("convert {name} --format audacity")), "1.000\t2.200\tAnn\n2.200\t3.000\tBo\n");
    }
    assert!(
        folder.read("out/talk.eaf").contains(r#"/talk.wav" MIME_TYPE="audio/x-wav" RELATIVE_MEDIA_URL="../talk.wav""#)
    );
    let ours = folder.ok("diarize SAMPLE --overlap=fast");
    folder.write("ours.rttm", &ours);
    for (format, name) in
        [("eaf", "conversation.eaf"), ("reaper", "a/conversation.csv"), ("audition", "b/conversation.csv")]
    {
        folder.ok(&format!("convert ours.rttm --format {format} -o {name}"));
        assert_eq!(folder.ok(&format!("convert {name}")), ours);
    }
    assert_eq!("Reaper".parse::<Format>().unwrap().extension(), "csv");
}
