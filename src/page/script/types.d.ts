// What the scripts share. They are joined into the body of `openEditor(data, host)`.

/** Times are in seconds. `speaker` is a key of the work's speakers. */
interface Turn {
  id: number;
  start: number;
  end: number;
  speaker: string;
  confidence: number;
  /** Whether a person has said that its speaker is right. */
  checked: boolean;
}

interface Speaker {
  name: string;
  colour: string;
}

interface Word {
  start: number;
  end: number;
  /** A time in the turn that it first belonged to. */
  anchor: number;
  endsCue: boolean;
}

/** All that corrections change. No part of it is changed in place. */
interface Work {
  turns: Turn[];
  speakers: Record<string, Speaker>;
  /** The keys of the speakers, in the order of their lanes. */
  order: string[];
  /** For each word, its speaker and its text with the space before it. */
  owners: string[];
  texts: string[];
  nextId: number;
}

interface Rates {
  collar: number;
  der: number | null;
  miss: number | null;
  false_alarm: number | null;
  confusion: number | null;
}

/** Its text, start, end and speaker, and whether it ends a cue. */
type GivenWord = [string, number, number, string, boolean];

/** What `data.rs` writes. */
interface Content {
  id: string;
  duration: number;
  telephone: boolean;
  speakers: number;
  count: "found" | "bounded" | "forced" | "given" | "merged";
  posterior: { speakers: number; probability: number }[];
  turns: { start: number; end: number; speaker: string; confidence: number }[];
  checked: number[][];
  words: GivenWord[];
  changes: number[];
  curve: { times: number[]; scores: number[] };
  waveform: { step: number; peaks: string };
  warnings: string[];
  audio: { name: string; bytes: number; checked: number; checksum: number } | null;
  reference: {
    speakers: { name: string; partner: string | null; turns: number[][] }[];
    faults: Record<string, number[][]>;
    rates: Rates[];
  } | null;
}

/** The file of saved work. The command reads it as turns, and as a transcript. */
interface SavedWork {
  format: number;
  id: string;
  duration: number;
  turns: { start: number; end: number; speaker: string; confidence: number }[];
  words: { word: string; start: number; end: number; speaker: string; ends_cue: boolean }[];
}

interface DocumentOptions {
  format: string;
  perWord?: boolean;
  maxLineWidth?: number;
  colours?: boolean;
}

/** What the page that diarizes adds. The report has none of it. */
interface Host {
  write?: (work: SavedWork, options: DocumentOptions) => Promise<{ bytes: Uint8Array<ArrayBuffer>; extension: string }>;
}

interface Editor {
  isUnsaved: () => boolean;
  close: () => void;
}

interface Window {
  editor?: Editor;
}

declare const data: Content;
declare const host: Host;
