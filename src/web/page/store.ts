// The page's copy of the server's state, and the requests that change it.
import type { Failure, Result, Slot, State } from '../protocol.js';
import type { JobKind, Requests } from '../requests.js';

/** The page asks, since a stream for each tab would use up the few connections that a browser allows. */
const POLL_MILLISECONDS = { busy: 250, idle: 2000 };

export interface Store extends Omit<State, 'results'> {
  readonly results: { readonly [Kind in JobKind]?: Result<Kind> };
  /** Files on their way to the server, and drops that it refused. */
  readonly drops: Partial<
    Record<Slot, { readonly share?: number; readonly cancel?: () => void; readonly failure?: Failure }>
  >;
  readonly connection: 'opening' | 'open' | 'lost' | 'closed';
}

export let store: Store = { sources: {}, attempts: {}, results: {}, drops: {}, connection: 'opening' };

const drafts = new Map<string, unknown>();
let redraw = () => {};
let timer: number | undefined;
let lastState = '';
/** Requests go one at a time, so that they arrive in order and no answer is older than a change shown on the page. */
let queue: Promise<unknown> = Promise.resolve();
let waiting = 0;

export function connect(onChange: () => void): void {
  redraw = onChange;
  change(async () => {
    for (const [key, value] of await call<[string, unknown][]>('GET', 'drafts')) drafts.set(key, value);
  });
}

export function update(changes: Partial<Store>): void {
  store = { ...store, ...changes };
  redraw();
}

/** The server's refusal, in words for the user. */
export class Refusal extends Error {}

export async function call<Answer>(method: string, path: string, body?: unknown): Promise<Answer> {
  const response = await fetch(path, { method, body: body === undefined ? undefined : JSON.stringify(body) });
  // A refusal that is not JSON comes from another server, which has since taken the port.
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer.message);
  return answer;
}

/** Makes a request in its turn, and then asks what has changed. */
export function change(request: () => Promise<unknown> = async () => {}): Promise<unknown> {
  clearTimeout(timer);
  waiting++;
  queue = queue
    .then(request)
    .finally(() => waiting--)
    .then(refresh)
    .catch(() => store.connection === 'closed' || update({ connection: 'lost' }))
    .then(() => {
      const isBusy = Object.values(store.attempts).some(({ status }) => status === 'running');
      clearTimeout(timer);
      if (store.connection !== 'closed') timer = window.setTimeout(change, POLL_MILLISECONDS[isBusy ? 'busy' : 'idle']);
    });
  return queue;
}

async function refresh(): Promise<void> {
  if (waiting > 0 || store.connection === 'closed') return;
  const state = await call<State>('GET', 'state');
  const text = JSON.stringify(state);
  if (text === lastState && store.connection === 'open') return;
  const results: Partial<Record<JobKind, Result>> = {};
  for (const [kind, id] of Object.entries(state.results) as [JobKind, number][])
    results[kind] = store.results[kind]?.id === id ? store.results[kind] : await call('GET', `results/${kind}`);
  if (waiting > 0) return;
  lastState = text;
  update({ ...state, results: results as Store['results'], connection: 'open' });
}

export function startJob<Kind extends JobKind>(kind: Kind, request: Requests[Kind]): void {
  const show = (attempt: object) => update({ attempts: { ...store.attempts, [kind]: { request, ...attempt } } });
  show({ status: 'running' });
  change(async () => {
    try {
      await call('POST', `jobs/${kind}`, request);
      lastState = '';
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      show({ status: 'failed', failure: { message: error.message } });
    }
  });
}

export function cancelJob(kind: JobKind): void {
  change(() => call('DELETE', `jobs/${kind}`));
}

export function quit(): void {
  change(async () => {
    await call('POST', 'quit');
    update({ sources: {}, attempts: {}, results: {}, connection: 'closed' });
  });
}

/** What the user has chosen for a slot's file. The server keeps it through a reload, so the browser stores nothing. */
export function draftOf<Draft extends object>(slot: Slot, initial: Draft): [Draft, (changes: Partial<Draft>) => void] {
  const key = `${slot}-${store.sources[slot]?.id}`;
  const current = () => ({ ...initial, ...(drafts.get(key) as Draft | undefined) });
  const edit = (changes: Partial<Draft>) => {
    const draft = { ...current(), ...changes };
    drafts.set(key, draft);
    redraw();
    change(() => call('PUT', `drafts/${key}`, draft));
  };
  return [current(), edit];
}
