//! `whospoke convert`

use crate::batch::OutputFolder;
use crate::clips::name_part;
use crate::extension::{folder_of, format_for, warn_if_misnamed};
use crate::failure::{Failure, Outcome, warn};
use crate::naming::Naming;
use crate::options::TurnFormat;
use crate::overwrite::{keep_inputs, keep_text};
use crate::records::{self, check_names};
use crate::sink::Sink;
use clap::Args;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use whospoke::annotation::Format;

#[derive(Args)]
pub struct Arguments {
    /// A file in any format that whospoke writes, a folder of them, or - for standard input
    turns: PathBuf,
    /// Write to this file, or into this folder, one file for each recording
    #[arg(short, long, value_name = "FILE|DIR")]
    output: Option<PathBuf>,
    /// [default: the output file's extension, or else rttm]
    #[arg(long, ignore_case = true)]
    format: Option<TurnFormat>,
    /// Replace a transcript, an input, or files in the output folder that we did not write
    #[arg(long)]
    force: bool,
    /// Print no warnings
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    naming: Naming,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        self.naming.check()?;
        let all = records::turns(&self.turns, self.quiet)?;
        all.values().try_for_each(|(path, turns)| check_names(path, turns))?;
        let strays = self.naming.strays(all.values().map(|(_, turns)| turns));
        strays.iter().filter(|_| !self.quiet).for_each(|warning| warn(&self.turns, warning));

        let folder = folder_of(self.output.as_deref(), all.len() > 1 || self.turns.is_dir());
        let file = self.output.as_deref().filter(|_| folder.is_none());
        let chosen = format_for(self.format, file);
        let format: Format = chosen.unwrap_or_default().into();
        let texts = all.iter().map(|(id, (_, turns))| (id, self.naming.timeline(turns).to_text(format, id)));
        if let Some(root) = folder {
            return self.fill(root, format, texts.collect(), records::sources(&all).collect());
        } else if all.len() > 1 && format.header().is_none() {
            let cause = format!("a file in this format holds one recording, and these turns are of {}", all.len());
            return Err(Failure::Usage(cause + "; give -o a folder"));
        }
        if let Some(file) = file {
            keep_inputs(file, [])?;
            (!self.force).then(|| keep_text(file, records::sources(&all))).transpose()?;
            warn_if_misnamed(Some(file).filter(|_| !self.quiet), format.extension(), chosen.is_none());
        }
        let (mut sink, header) = (Sink::open(file)?, format.header().unwrap_or(""));
        sink.write(header)?;
        texts.into_iter().try_for_each(|(_, text)| sink.write(&text[header.len()..]))?;
        sink.finish()
    }

    /// Writes nothing unless every file may be written.
    fn fill(&self, root: &Path, format: Format, texts: Vec<(&String, String)>, inputs: Vec<&PathBuf>) -> Outcome {
        let mut taken = HashSet::new();
        let mut name = |id: &str| PathBuf::from(name_part(id, &mut taken)).with_added_extension(format.extension());
        let names: Vec<PathBuf> = texts.iter().map(|(id, _)| name(id)).collect();
        let folder =
            OutputFolder::open(root, names.iter().cloned()).map_err(|error| Failure::of_writing(root, error))?;
        let inputs: HashSet<PathBuf> = inputs.into_iter().filter_map(|path| path.canonicalize().ok()).collect();
        let slots: Vec<_> = names.iter().map(|name| folder.common(name)).collect();
        for slot in &slots {
            if !self.force && slot.path.canonicalize().is_ok_and(|path| inputs.contains(&path)) {
                let cause = "it is an input; give another folder, or --force to replace it";
                return Err(Failure::of_file(&slot.path, cause));
            }
            slot.check(self.force).map_err(|refusal| Failure::of_slot(slot, refusal))?;
        }
        slots.iter().zip(texts).try_for_each(|(slot, (_, text))| slot.save(&text, self.force))
    }
}
