// The API's documents. Time is in ticks, 24 to the beat; pitch is a MIDI number.

interface Note {
  pitch: number;
  start: number;
  duration: number;
  velocity?: number;
}

interface Song {
  title: string;
  key: string;
  tempo: number;
  meter: string;
  style: string;
  sections: { part: string; label: string; bars: number }[];
  chords: { symbol: string; start: number; duration: number }[];
  melody: Note[];
  /** The tracks of the learned style, with a checksum of each bar that they were written for. */
  band?: { written_for: number[] };
  origin: {
    edited?: boolean;
    remarks?: unknown;
    request?: { task: string; seed: number; range?: string; density?: unknown };
  };
}

interface SongResource {
  id: string;
  status: "queued" | "running" | "done" | "failed";
  song: Song;
  error: string | null;
  parent: string | null;
}

/** A song as it is played and drawn: the answer of POST /v1/arrangements. */
interface Arrangement {
  tempo: number;
  style: string;
  ticks: number;
  bar_ticks: number;
  sections: { part: string; start: number; duration: number; scale: number[] }[];
  chords: { symbol: string; start: number; duration: number; tones: number[] }[];
  /** Each track's name, with its notes in order of start. */
  tracks: { Melody: Note[] } & Record<string, Note[]>;
}

/** One sound file, which holds each of `pitches` for `seconds`. */
interface Bank {
  url: string;
  pitches: number[];
  seconds: number;
  usual: boolean;
}

/** From one tick up to another. */
type Span = [number, number];

interface Candidate {
  id: string;
  melody: Note[];
  favourite: boolean;
}

interface Round {
  id: string;
  round: number;
  status: "queued" | "done" | "failed";
  candidates: Candidate[];
  variety: Record<string, number> | null;
  repeats: number | null;
  error: string | null;
}
