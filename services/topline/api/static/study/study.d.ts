// The documents of /v1/participation and /v1/studies.

interface StudyQuestion {
  name: string;
  kind: "choice" | "scale" | "tick" | "text";
  text: string;
  options?: [value: string, label: string][];
  ends?: [string, string];
}

interface StudyTask {
  search: string | null;
  slider: boolean;
  least_rounds: number;
  seconds_left: number;
}

interface StudyScreen {
  kind: string;
  heading: string;
  text: string;
  step: number;
  progress: number;
  pilot: boolean;
  sounds?: string[];
  first?: number;
  listen?: number;
  questions?: StudyQuestion[];
  task?: StudyTask;
  outcome?: string;
  code?: string;
  redirect?: string;
  pseudonym?: string;
}

interface StudySummary {
  id: string;
  title: string;
  design: string;
  state: "preparing" | "failed" | "ready" | "open" | "closed";
  rehearsal: boolean;
  error: string | null;
  clips_done: number;
  clips: number;
  wanted: number;
  people: Record<string, number>;
  pilots: number;
  link: string;
  pilot_link: string;
}

interface StudyOutlook {
  lines: [name: string, text: string][];
  warnings: string[];
}
