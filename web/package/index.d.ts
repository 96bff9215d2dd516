/** The bytes of a file. */
export type Bytes = Uint8Array | ArrayBuffer | Blob;

/** One person speaks from `start` to `end`, in seconds. */
export interface Turn {
  start: number;
  end: number;
  speaker: string;
  /** From 0 to 1, how sure the speaker is. */
  confidence?: number;
}

/** The command's JSON, with the gaps and the warnings. */
export interface Diarization {
  id: string;
  duration: number;
  telephone: boolean;
  speakers: number;
  posterior: { speakers: number; probability: number }[];
  turns: Turn[];
  talk: { speaker: string; seconds: number; turns: number; embedding?: number[] }[];
  embedding_model?: string;
  /** The stretches in which the file has no samples. */
  gaps: [number, number][];
  /** What was wrong but did not stop the work. */
  warnings: string[];
}

export interface SpeakerOptions {
  /** Exactly this many. */
  speakers?: number;
  minSpeakers?: number;
  maxSpeakers?: number;
  /** A higher value finds fewer speakers. */
  clusterPenalty?: number;
  /** Also names people who talk at once, as `--overlap=fast` does. */
  overlap?: boolean;
  /** Names for labels, such as `{ S1: "Ann" }`. */
  name?: Record<string, string>;
}

export interface DiarizeOptions extends SpeakerOptions {
  id?: string;
  /** Of samples, in hertz. */
  sampleRate?: number;
  /** Counted from 1. By default the channels are mixed. */
  channel?: number;
  embeddings?: boolean;
  /** Is told the share of the work that is done. */
  progress?: (done: number) => void;
}

/** Says who spoke when, in a file or in mono samples from −1 to 1. It keeps its thread busy, so in a page, call it in a worker. */
export function diarize(audio: Bytes | Float32Array, options?: DiarizeOptions): Promise<Diarization>;

/** SRT, WebVTT or a recogniser's JSON: as a file, as text, or as the object. */
export type Transcript = Bytes | string | object;
/** A result, a list of turns, or the text of a file of turns in any format. */
export type Turns = Diarization | Turn[] | string;

export interface LabelOptions {
  /** By default the transcript's own. */
  format?: "txt" | "md" | "srt" | "vtt" | "json" | "docx" | "csv" | "eaf" | "textgrid" | "podcast";
  id?: string;
  name?: Record<string, string>;
  perWord?: boolean;
  maxLineWidth?: number;
  maxLineCount?: number;
  colours?: boolean;
  /** Moves a change of speaker to the end of a sentence nearby. By default, that is done only for a result of `diarize`. */
  smooth?: boolean;
  /** Gets each warning, in place of the console. */
  warn?: (warning: string) => void;
}

/** Puts speakers on a transcript. A Word file is bytes, and all else is text. */
export function label(transcript: Transcript, turns: Turns, options: LabelOptions & { format: "docx" }): Promise<Uint8Array>;
export function label(transcript: Transcript, turns: Turns, options?: LabelOptions): Promise<string>;

export interface ListenOptions extends SpeakerOptions {
  sampleRate: number;
  /** The most seconds before speech gets its speaker: from 1 to 30, and 2 by default. */
  delay?: number;
}

/** A piece of a turn. `at` is the seconds that had been heard when it was decided. */
export interface LiveTurn {
  start: number;
  end: number;
  speaker: string;
  at: number;
}

/** Says who is speaking in a stream of mono samples. Both methods give what is newly decided. */
export class Listener {
  constructor(options: ListenOptions);
  push(samples: Float32Array): LiveTurn[];
  finish(): LiveTurn[];
}
