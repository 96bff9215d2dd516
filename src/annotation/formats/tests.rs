use super::*;
use crate::testing::{seeded, timeline};
use proptest::prelude::*;

fn talk() -> Timeline {
    timeline(&[(0.5, 2.0, "Zoë"), (1.25, 61.0, "Bo")])
}

fn parsed(format: Format, text: &str) -> Timeline {
    format.parse(text, "t").unwrap_or_else(|error| panic!("{error} in {text}")).remove("t").unwrap_or_default()
}

#[test]
fn each_format_is_written_to_the_letter() {
    let turns = r#"[{"start":0.5,"end":2.0,"speaker":"Zoë"},{"start":1.25,"end":61.0,"speaker":"Bo"}]"#;
    let times = r#"[{"speaker":"Zoë","seconds":1.5,"turns":1},{"speaker":"Bo","seconds":59.75,"turns":1}]"#;
    for (format, text) in [
        (
            Format::Rttm,
            "SPEAKER t 1 0.500 1.500 <NA> <NA> Zoë <NA> <NA>\nSPEAKER t 1 1.250 59.750 <NA> <NA> Bo <NA> <NA>\n",
        ),
        (
            Format::Json,
            &format!("{{\"id\":\"t\",\"duration\":61.0,\"speakers\":2,\"turns\":{turns},\"talk\":{times}}}\n"),
        ),
        (Format::Csv, "id,start,end,duration,speaker\nt,0.500,2.000,1.500,Zoë\nt,1.250,61.000,59.750,Bo\n"),
        (Format::Audacity, "0.500\t2.000\tZoë\n1.250\t61.000\tBo\n"),
        (
            Format::Vtt,
            "WEBVTT\n\n00:00:00.500 --> 00:00:02.000\n<v Zoë>Zoë\n\n00:00:01.250 --> 00:01:01.000\n<v Bo>Bo\n",
        ),
        (Format::Srt, "1\n00:00:00,500 --> 00:00:02,000\nZoë:\n\n2\n00:00:01,250 --> 00:01:01,000\nBo:\n\n"),
        (
            Format::Reaper,
            "#,Name,Start,End,Length\nR1,Zoë,0:00.500,0:02.000,0:01.500\nR2,Bo,0:01.250,1:01.000,0:59.750\n",
        ),
        (
            Format::Audition,
            "Name\tStart\tDuration\tTime Format\tType\tDescription\nZoë\t0:00.500\t0:01.500\tdecimal\tCue\t\nBo\t0:01.250\t0:59.750\tdecimal\tCue\t\n",
        ),
    ] {
        assert_eq!(talk().to_text(format, "t"), text);
    }
}

#[test]
fn files_as_other_programs_save_them_give_the_same_turns() {
    let short_grid = "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\n0\n61\n<exists>\n3 ! tiers: 3\n\
        \"IntervalTier\"\n\"Bo\"\n0\n61\n2\n0\n1.25\n\" \"\n1.25\n61\n\"he said \"\"5\"\"\nand left\"\n\
        \"TextTier\"\n\"bell\"\n0\n61\n1\n7\n\"ding\"\n\
        \"IntervalTier\"\n\"Zoë\"\n0\n61\n1\n0.5\n2\n\"hi\"\n";
    for (format, text) in [
        (
            Format::Json,
            "{\n \"turns\": [\n{\"speaker\": \"Bo\", \"start\": 1.25, \"end\": 61, \"x\": 1},\n{\"start\": 0.5, \"end\": 2, \"speaker\": \"Zoë\"}]}",
        ),
        (Format::Csv, "Meeting, 3 May\n\nSpeaker; Start ;END;note\nZoë;0,5;2;\"a;b\"\n;;;\nBo;1,25;61;\n"),
        (Format::Csv, "id\tstart\tend\tspeaker\nt\t0.5\t2\tZoë\nother\t3\t4\tCy\nt\t1.25\t61\tBo"),
        (Format::Audacity, "0,500000\t2,000000\tZoë\n\\\t100.0\t900.0\n1.250000\t61.000000\tBo\n"),
        (Format::Csv, "start,end,speaker\n0.5,2,Zoë\nstart,end,speaker\n1.25,61,Bo\n"),
        (Format::Audacity, "0.5,2,Zoë\n1,25;61;Bo\n"),
        (Format::Audacity, "Labels of 3 May\nstart\tend\tname\n0.5\t2\tZoë\n1.25 61 Bo\n"),
        (Format::Srt, "1\n0:00:00.5 --> 00:00:02:000\nZoë: Note: hi\n\n2\n00:01,250 --> 01:01\n[Bo]: yes\nno\n"),
        (Format::TextGrid, short_grid),
        (Format::Csv, "id,Recording,start,end,speaker\n1,t,0.5,2,Zoë\n2,u,3,4,Cy\n3,t,1.25,61,Bo"),
        (Format::Vtt, "WEBVTT\n\n00:00.500 --> 00:02.000\nZo&#235;: hi\n\n00:01.250 --> 01:01.000\nBo: yes\n"),
        (
            Format::Json,
            r#"{"segments": [{"start": 0.5, "end": 2, "speaker": "Zoë", "p": NaN}, {"start": 1.25, "end": 61, "speaker": "Bo"}]}"#,
        ),
        (
            Format::Reaper,
            "#,Name,Start,End,Length,Color\nM1,Intro,0:00.100,,,\nR1,Zoë,0.5,2.0,1.5,\nR2,\"Bo\",0:01.250,0:01:01.000,0:59.750,FF0000\n",
        ),
        (
            Format::Vtt,
            "WEBVTT\n\nNOTE cut\n00:07.000 --> 00:08.000\n<v Cy>no\n\n1\n00:00.500 --> 00:02.000 line:0\n<v.loud Zoë>a</v>\n\n00:01.250 --> 01:01.000\n<i><v Bo>b\n<v Bo>c\n",
        ),
    ] {
        assert_eq!(parsed(format, text), talk(), "{text}");
        assert_eq!(Format::recognise(text).unwrap_or(Format::Audacity), format, "{text}");
        assert_eq!(parsed(format, &format!("\u{feff}{}", text.replace('\n', "\r\n"))), talk(), "{text}");
    }
}

#[test]
fn a_recording_is_one_however_its_accents_are_stored() {
    let csv = "id,start,end,speaker\nZo\u{eb},0,1,Ann\nZoe\u{308},1,2,Bo\n";
    let rttm = "SPEAKER Zo\u{eb} 1 0 1 <NA> <NA> Ann <NA> <NA>\nSPEAKER Zoe\u{308} 1 1 1 <NA> <NA> Bo <NA> <NA>\n";
    for (format, text) in [(Format::Csv, csv), (Format::Rttm, rttm)] {
        assert_eq!(format.parse(text, "").unwrap()["Zo\u{eb}"].labels(), ["Ann", "Bo"]);
    }
}

#[test]
fn a_bad_line_is_named_by_its_number() {
    let grid = talk().to_text(Format::TextGrid, "t");
    for (format, text, line, words) in [
        (
            Format::Json,
            "{\"turns\": []}\n{\"turns\": [{\"start\": 3, \"end\": 2, \"speaker\": \"a\"}]}",
            2,
            "3.0 to 2.0",
        ),
        (Format::Json, "{\"words\": []}", 1, "missing field `turns`"),
        (Format::Csv, "start,end,speaker\n\n\n1,two,a\n", 4, "the end \"two\""),
        (Format::Csv, "start,end,speaker\n0,5,2,5,a\n", 2, "more cells"),
        (Format::Csv, "start,end,speaker\n1,2,\n", 2, "no speaker"),
        (Format::Csv, "1,2,a\n", 1, "headings"),
        (Format::Audacity, "1\t2\ta\n3\t4\t\n", 2, "a name"),
        (Format::Audacity, "3\t2\ta\n", 1, "ends before"),
        (Format::Audacity, "0:00\t0:02\ta\n3\t4\tb\n", 1, "the start"),
        (Format::Audacity, "#DIV/0!\t2\ta\n3\t4\tb\n", 1, "the start"),
        (Format::Audacity, "zero\t2\ta\n3\t4\tb\n", 1, "the start"),
        (Format::Csv, "id,start,end,speaker\nt,1,2,a\n,2,3,b\n", 3, "no recording"),
        (Format::Srt, "1\n00:00:03,000 --> 00:00:02,000\na: hi\n", 2, "ends before"),
        (Format::Srt, "1\n00:00:01,000 --> 00:00:02,000\nhi\n", 2, "no speaker"),
        (Format::Reaper, "#,Name,Start,End,Length\nR1,a,1.1.00,2.3.50,1.2.50\n", 2, "minutes and seconds"),
        (Format::Srt, "Only words.\n", 1, "no cues"),
        (Format::TextGrid, &grid.replace("xmax = 2.000", "xmax = -2"), 21, "the end \"-2\""),
        (Format::TextGrid, &grid.replace("size = 2\nitem", "size = 1\nitem"), 28, "more follows"),
        (Format::TextGrid, &grid[..grid.len() - 3], 40, "text in quotes"),
        (Format::TextGrid, "1\t2\ta\n", 1, "text in quotes"),
        (Format::Vtt, "WEBVTT\n\n00:01.000 --> 00:02.000\nhello\n", 3, "0 speakers"),
        (Format::Vtt, "WEBVTT\n\n00:01.000 --> 00:02.000\n<v a>x</v><v b>y\n", 3, "2 speakers"),
        (Format::Vtt, "1\t2\ta\n", 1, "WEBVTT"),
    ] {
        let Err(Error::Line { number, problem }) = format.parse(text, "t") else { panic!("{text}") };
        assert!(number == line && problem.to_string().contains(words), "line {number}: {problem}");
    }
}

#[test]
fn a_hostile_label_stays_one_piece_of_text() {
    let label = "=1,\"<b>&lt; -->";
    let hostile = timeline(&[(1.0, 2.0, label)]);
    for format in Format::ALL {
        let expected = match format {
            Format::Rttm => label.replace(' ', "_"),
            _ => label.to_owned(),
        };
        assert_eq!(parsed(format, &hostile.to_text(format, "t")).labels(), [expected], "{format:?}");
        let broken = timeline(&[(1.0, 2.0, "a\n3\t4\tb")]).to_text(format, "t");
        assert_eq!(parsed(format, &broken).turns(), hostile.turns(), "{format:?}");
    }
    assert!(
        hostile.to_text(Format::Csv, "t").contains(",\"'=1,") && !hostile.to_text(Format::Vtt, "t").contains("<b>")
    );
}

#[test]
fn an_interval_goes_to_the_tier_that_it_names_unless_the_tiers_were_renamed() {
    let grid = timeline(&[(0.0, 1.0, "a"), (1.0, 2.0, "b"), (2.0, 3.0, "a")]).to_text(Format::TextGrid, "t");
    let speakers = |grid: &str| parsed(Format::TextGrid, grid).tracks().map(|(_, who)| who).collect::<String>();
    assert_eq!(speakers(&grid.replacen("text = \"a\"", "text = \"b\"", 1)), "bba");
    let swapped = grid.replace("name = \"a", "name = \"c").replace("name = \"b", "name = \"a");
    assert_eq!(speakers(&swapped), "cac");
    let one_tier = timeline(&[(0.0, 1.0, "a"), (2.0, 3.0, "a")]).to_text(Format::TextGrid, "t");
    assert_eq!(speakers(&one_tier.replace("name = \"a", "name = \"Speaker").replacen("\"a", "\"b", 1)), "ba");
}

#[test]
fn a_tier_has_no_overlapping_intervals() {
    let grid = timeline(&[(0.0, 5.0, "a"), (1.0, 2.0, "a"), (4.0, 6.0, "a")]).to_text(Format::TextGrid, "t");
    assert_eq!(parsed(Format::TextGrid, &grid), timeline(&[(0.0, 5.0, "a"), (5.0, 6.0, "a")]));
}

#[test]
fn a_name_with_nothing_to_see_is_written_as_underscores() {
    let timeline = Timeline::from_turns([(Duration::ZERO..Duration::from_secs(1), "\u{1} ")]).unwrap();
    for format in Format::ALL {
        assert_eq!(parsed(format, &timeline.to_text(format, "t")).labels(), ["__"], "{format:?}");
    }
}

proptest! {
    #![proptest_config(seeded(64))]
    #[test]
    fn what_is_written_is_read_back(turns in prop::collection::vec((0..9_000_000u64, 1..90_000u64, 0..4u8), 0..9)) {
        let at = Duration::from_millis;
        let names = ["話", "Zoë d'Arc", "[Dr: \"X\", <b>{\\a}&amp;]", "=1;2"];
        let turns = turns.iter().map(|&(start, length, who)| (at(start)..at(start + length), names[who as usize]));
        let timeline = Timeline::from_turns(turns).unwrap().support(Duration::ZERO);
        for format in Format::ALL {
            let text = timeline.to_text(format, "t");
            let expected = timeline.rename(|name| name.replace(' ', if format == Format::Rttm { "_" } else { " " }));
            let read = parsed(format, &text);
            prop_assert_eq!(read.by_label(), expected.by_label());
            prop_assert_eq!(Format::recognise(&text), Some(format).filter(|_| !text.is_empty()));
        }
    }

    #[test]
    fn damaged_text_gives_turns_that_can_be_written_or_a_line(at in 0..2000usize, length in 0..9usize, word in prop::sample::select(vec!["", "\"", "\n", "-", "1e308", "<", "é", "99999999999999999999"])) {
        for format in Format::ALL {
            let mut text: Vec<char> = talk().to_text(format, "t").chars().collect();
            let at = at % text.len();
            text.splice(at..text.len().min(at + length), word.chars());
            match format.parse(&String::from_iter(text), "t") {
                Ok(all) => prop_assert!(all.values().all(|read| format.parse(&read.to_text(format, "t"), "t").is_ok())),
                Err(error) => prop_assert!(matches!(error, Error::Line { number: 1.., .. }), "{}", error),
            }
        }
    }
}

/// From each tier's name and its intervals of a second, in the short form.
fn grid(tiers: &[(&str, &[&str])]) -> Timeline {
    let tier = |(name, texts): &(&str, &[&str])| {
        let intervals = texts.iter().zip(0..).map(|(text, at)| format!("{at} {} \"{text}\"\n", at + 1));
        format!("\"IntervalTier\" \"{name}\" 0 9 {}\n{}", texts.len(), String::from_iter(intervals))
    };
    let head = format!("File type = \"ooTextFile\"\n\"TextGrid\"\n0 9 {}\n", tiers.len());
    parsed(Format::TextGrid, &(head + &String::from_iter(tiers.iter().map(tier))))
}

#[test]
fn annotators_tiers_give_each_person_once() {
    let expected = timeline(&[(0.0, 1.0, "Ann"), (2.0, 3.0, "Bo")]);
    assert_eq!(grid(&[("Speaker", &["Ann", "", "Bo"]), ("notes", &["loud", "door", ""])]), expected);
    assert_eq!(
        grid(&[("Ann - words", &["hi", "sil"]), ("Ann - phones", &["HH", "sp"]), ("Bo - words", &["", "", "yes"])]),
        expected
    );
    assert_eq!(grid(&[("Ann", &["sounding", "silent"]), ("Bo", &["silent", "silent", "sounding"])]), expected);
}

#[test]
fn srt_may_name_a_speaker_only_where_they_change() {
    let cue = |(text, at): (&str, u32)| format!("{at}\n00:00:0{at},000 --> 00:00:0{at},500\n{text}\n\n");
    let text = String::from_iter(["Ann: Hi.", "And he said: go.", "Bo: No.", "Never."].into_iter().zip(1..).map(cue));
    assert_eq!(
        parsed(Format::Srt, &text),
        timeline(&[(1.0, 1.5, "Ann"), (2.0, 2.5, "Ann"), (3.0, 3.5, "Bo"), (4.0, 4.5, "Bo")])
    );
}

#[test]
fn eaf_is_read_as_elan_saves_it() {
    let slots = ["500", "", "2500", "3000", "", "5000", "1000", "2000"].iter().zip(1..).map(|(time, id)| match *time {
        "" => format!(r#"<TIME_SLOT TIME_SLOT_ID="ts{id}"/>"#),
        time => format!(r#"<TIME_SLOT TIME_SLOT_ID="ts{id}" TIME_VALUE="{time}"/>"#),
    });
    let timed = |start: u8, end: u8, value: &str| {
        format!(
            r#"<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{start}{end}" TIME_SLOT_REF1="ts{start}" TIME_SLOT_REF2="ts{end}">
            <ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"#
        )
    };
    let text = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
        <ANNOTATION_DOCUMENT FORMAT="3.0"><HEADER TIME_UNITS="milliseconds">
        <MEDIA_DESCRIPTOR MEDIA_URL="file:///t.wav" TIME_ORIGIN="1000"/><PROPERTY NAME="URN">urn:x</PROPERTY></HEADER>
        <TIME_ORDER>{}</TIME_ORDER>
        <TIER TIER_ID="ref@A" PARTICIPANT="Zo&#235; &amp; Co">{}</TIER>
        <TIER TIER_ID="wd@A" PARENT_REF="ref@A">{}{}</TIER>
        <TIER TIER_ID="ft@A" PARENT_REF="ref@A"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a9" ANNOTATION_REF="a13">
            <ANNOTATION_VALUE>salut</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
        <TIER TIER_ID="Bo">{}{}</TIER><TIER TIER_ID="default"/>
        <TIER TIER_ID="gesture@A" PARTICIPANT="Zoë &amp; Co">{}</TIER>
        <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="default-lt"/></ANNOTATION_DOCUMENT>"#,
        String::from_iter(slots),
        timed(1, 3, "hi &lt;you&gt;"),
        timed(1, 2, "hi"),
        timed(2, 3, "you"),
        timed(4, 5, ""),
        timed(5, 6, "yes"),
        timed(7, 8, "nods"),
    );
    assert_eq!(Format::recognise(&text), Some(Format::Eaf));
    assert_eq!(parsed(Format::Eaf, &text), timeline(&[(1.5, 3.5, "Zoë & Co"), (4.0, 5.0, "Bo"), (5.0, 6.0, "Bo")]));
    for broken in [
        &text[..text.len() / 2],
        &text.replace(r#"REF2="ts6""#, r#"REF2="ts66""#),
        &text.replace("milliseconds", "PAL-frames"),
    ] {
        assert!(Format::Eaf.parse(broken, "t").unwrap_err().to_string().contains("save it from ELAN"));
    }
}
