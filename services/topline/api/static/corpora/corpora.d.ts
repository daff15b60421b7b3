// The documents of /v1/corpora and /v1/trainings.

interface Ingestion {
  id: string;
  corpus: string;
  status: "running" | "done";
  progress: Record<string, number>;
  files: { file: string; outcome: string; detail: string; song: string | null }[];
}

interface SongSummary {
  name: string;
  key: string;
  meter: string;
  bars: number;
  inferred: unknown;
}

interface Labels {
  [field: string]: unknown;
  chords?: Record<string, string>;
}

interface Member {
  name: string;
  readable_again: boolean;
  labels: Labels;
  song: Song & { origin: { inferred?: unknown; tracks?: string[]; melody_tracks?: number[] } };
}

interface TrainingRun {
  id: string;
  status: "queued" | "running" | "done" | "failed";
  options: { name: string; corpora: string[] };
  model: string | null;
  error: string | null;
}
