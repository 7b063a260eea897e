// The API's documents, as far as the dashboard reads them. docs/dashboard.md has the routes.

export interface Limits {
  concurrency: number | null;
  max_tokens: number | null;
  max_cost_usd: number | null;
  rpm: number | null;
  tpm: number | null;
  max_failures: number | null;
  max_failure_percent: number | null;
}

export interface Snapshot {
  run: string;
  machine: string;
  status: "running" | "done" | "halt" | "suspended";
  error: string | null;
  hint: string | null;
  created: string;
  updated: string;
  seconds: number;
  seconds_left: number | null;
  rate: number | null;
  provider: string | null;
  progress: { state: string; done: number; total: number } | null;
  usage: { input_tokens: number; output_tokens: number; cached_input_tokens?: number };
  branches: Counts;
  failures: number;
  warnings: string[];
  notes: string[];
  cost_usd?: number;
  savings?: Record<string, number>;
  calls: number;
  failure_groups: { cause: string; count: number; hint: string | null; examples: string[] }[];
  limits: Limits;
  ask?: string | null;
  reply_to?: string;
  question_id?: string;
  about?: { state: string; output: unknown; item?: unknown };
  wait: { cause: string; since: string } | null;
  stalled?: boolean;
  agreement?: Agreement;
  batches?: Batch[];
  parked?: number;
  running: number;
  workers: { name: string; running: number; lost?: boolean }[];
  slowest: { branch: string; worker: string; seconds: number }[];
}

export interface Agreement {
  state: string;
  target: number;
  sampled: number;
  accepted: number;
  escalated: number;
  classes: Record<string, { sampled: number; agreed: number }>;
}

export interface Batch {
  id: string | null;
  provider: string;
  model: string;
  status: string;
  lines: number;
  finished: number;
  created: string;
}

export interface RunFile {
  option: "output" | "checkpoint";
  path: string;
  host: string;
  status: "current" | "stale" | "failed";
  error: string | null;
}

export interface Forecast {
  branches: number;
  calls: number;
  later_calls: number;
  cost_usd: number | null;
}

export interface Row {
  index: number;
  element?: number;
  status: string;
  item: unknown;
  output: unknown;
  error: string | null;
  agreement?: string;
}

export interface RowPage {
  rows: Row[];
  next: number | null;
  total: number;
  state: string | null;
  states: string[];
}

export interface Labels {
  rows: number;
  fields: { field: string; labels: { label: string; count: number }[] }[];
  complete: boolean;
}

export interface Question {
  question: string | null;
  question_id: string;
  item: unknown;
  output: unknown;
}

export interface RowQuestion extends Question {
  branch: string;
}

export interface Questions {
  waiting: number;
  questions: RowQuestion[];
}

export interface TakenAnswers {
  refusals: { branch: string; message: string }[];
}

export interface ChangedSide {
  branch: string;
  output: unknown;
  error: string | null;
}

export interface Diff {
  changed: number;
  same: number;
  pending: number;
  only_a: number;
  only_b: number;
  a: { run: string };
  b: { run: string };
  flips: { a: string | null; b: string | null; count: number }[];
  changes: { item: unknown; a: ChangedSide; b: ChangedSide }[];
  warnings: string[];
}

export interface UnreadableRun {
  run: string;
  status: "unreadable";
  error: string;
}

export interface Counts {
  total: number;
  ok: number;
  failed: number;
  waiting?: number;
}

export interface Failure {
  cause: string;
  count: number;
  branches: string[];
}

export interface Picture {
  path: string;
  type: string;
  width: number;
  height: number;
  hash: string;
}

export interface Request {
  kind: "produce" | "judge" | "tool" | "hook" | "person";
  state: string;
  model?: string | null;
  system?: string;
  user?: string;
  pictures?: Picture[];
  name?: string;
  input?: unknown;
}

export interface Call extends Request {
  provider?: string;
  status: string;
  reply: string | null;
  error: string | null;
  reasoning: string | null;
  finish_reason: string | null;
  cached: boolean;
  cuts: string[];
  tokens: number;
  worker: string;
  started: string;
  attempts: { status: number; ms: number }[];
}

export interface Group extends Counts {
  path: string;
  kind: "call" | "branch" | "fold" | "trial";
  state: string;
  open: boolean;
  branches: { branch: string; status: string; output: unknown; error: string | null; tokens: number }[];
}

export interface Step {
  state: string;
  gate: string | null;
  policy: string;
  to: string | null;
  output?: unknown;
  cost?: { input_tokens: number; output_tokens: number };
}

export interface MachineVersion {
  name: string;
  version?: string;
  current: boolean;
}

export interface Branch {
  run: string;
  branch: string;
  kind: "top" | "call" | "branch" | "fold" | "trial";
  index: number;
  item: unknown;
  rows?: { from: number; to: number };
  bytes?: { from: number; to: number };
  status: string;
  output: unknown;
  error: string | null;
  hint: string | null;
  at: string | null;
  tokens: number;
  worker: string | null;
  started: string | null;
  ms: number;
  machine: MachineVersion;
  callee?: MachineVersion;
  calls: Call[];
  next: Request | null;
  groups: Group[];
  trace: Step[];
}

export interface State {
  name: string;
  kind: "generative" | "call" | "tool";
  target: string | null;
  over: string | null;
  sample: number;
  gates: { when: string; policy: string; to: string | null }[];
}

export interface Machine {
  name: string;
  entry: string;
  states: State[];
}

export interface BranchMap {
  path: string;
  total: number;
  spans: number[];
}

export interface Point {
  seconds: number;
  ok: number;
  failed: number;
  calls: number;
  p50_ms: number | null;
  p95_ms: number | null;
  tokens: number;
  cost_usd: number;
}

export interface Timeline {
  interval_seconds: number;
  points: Point[];
  complete: boolean;
}

export interface Worker {
  name: string;
  slots: number;
  busy: number;
  done: number;
  runs: string[];
  draining: boolean;
  lost?: boolean;
  seen?: string;
}

export interface Page {
  title: string;
  element: HTMLElement;
  /** Fetches what the page shows, and shows it. */
  refresh(): Promise<void>;
}

export type Child = Node | string | false | null | undefined | Child[];
