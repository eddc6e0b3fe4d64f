import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { InputError } from '../base/errors.js';
import { type JobProcess, JobRunner } from './job-process.js';
import type { JobInput, JobSettings } from './jobs/job.js';
import type { Attempt, Download, Result, Slot, State } from './protocol.js';
import { type DeclaredFile, type JobKind, REQUESTS, type Requests } from './requests.js';
import { checkDrop, Upload } from './upload.js';
import { removeFolder, Workspace } from './workspace.js';

interface Plan {
  readonly needs: readonly Slot[];
  readonly may?: Slot;
  /** The job whose understanding of the table this one uses. A job without one starts as soon as its file is there. */
  readonly after?: 'inspect' | 'inspectOriginal' | 'open';
}

const PLANS: Readonly<Record<JobKind, Plan>> = {
  inspect: { needs: ['real'] },
  synth: { needs: ['real'], after: 'inspect' },
  inspectOriginal: { needs: ['original'] },
  evaluate: { needs: ['original', 'synthetic'], may: 'holdout', after: 'inspectOriginal' },
  open: { needs: ['model'] },
  sample: { needs: ['model'], after: 'open' },
  impute: { needs: ['model', 'holes'], after: 'open' },
};

/** The files, jobs and results of one server. They live here and not in the page, so a reload loses nothing. */
export class Session {
  /** What the user has typed and not yet run. Only the page reads it. */
  readonly drafts = new Map<string, unknown>();
  private readonly workspace = new Workspace();
  private readonly arriving = new Map<Slot, Upload>();
  private readonly uploads = new Map<Slot, Upload>();
  private readonly attempts = new Map<JobKind, { view: Attempt; readonly process: JobProcess }>();
  private readonly results = new Map<JobKind, { readonly view: Result; readonly folder: string }>();
  private readonly runner = new JobRunner();

  constructor(private readonly settings: JobSettings) {}

  get state(): State {
    return {
      sources: Object.fromEntries(this.uploads.entries().map(([slot, { source }]) => [slot, source])),
      attempts: Object.fromEntries(this.attempts.entries().map(([kind, { view }]) => [kind, view])),
      results: Object.fromEntries(this.results.entries().map(([kind, { view }]) => [kind, view.id])),
    };
  }

  result(kind: JobKind): Result | undefined {
    return this.results.get(kind)?.view;
  }

  /** One of the files that a result offers. */
  download(kind: JobKind, role: string): (Download & { path: string }) | undefined {
    const result = this.results.get(kind);
    if (!result || !('downloads' in result.view.output)) return undefined;
    const file = result.view.output.downloads.find((each) => each.role === role);
    return file && { ...file, path: join(result.folder, file.name) };
  }

  /** Announces a drop. What the slot holds stays until the last file has come. */
  expect(slot: Slot, files: readonly DeclaredFile[]): number {
    checkDrop(slot, files);
    this.abandon(slot);
    const upload = new Upload(slot, files, this.workspace.newFolder());
    this.arriving.set(slot, upload);
    return upload.source.id;
  }

  async receive(slot: Slot, id: number, body: Readable, bytes: number): Promise<void> {
    const upload = this.arriving.get(slot);
    if (upload?.source.id !== id) throw new InputError('file', 'Another file has taken the place of this one.');
    const isCurrent = () => this.arriving.get(slot) === upload;
    try {
      await upload.receive(body, bytes);
    } catch (error) {
      if (isCurrent()) this.abandon(slot);
      throw error;
    }
    if (!upload.isComplete || !isCurrent()) return;
    this.arriving.delete(slot);
    this.empty(slot);
    this.uploads.set(slot, upload);
    for (const kind of kindsReading(slot)) if (!PLANS[kind].after) this.start(kind, REQUESTS[kind].parse({}));
  }

  /** Erases a slot's files, and all that was made from them. */
  empty(slot: Slot): void {
    const stopped = kindsReading(slot).map((kind) => {
      const process = this.attempts.get(kind)?.process;
      process?.kill();
      this.attempts.delete(kind);
      this.forget(kind);
      return process?.ended;
    });
    const upload = this.uploads.get(slot);
    this.uploads.delete(slot);
    if (upload) Promise.all(stopped).then(() => removeFolder(upload.folder.path));
  }

  /** Starts a job, in place of one of its kind that is still running. */
  start<Kind extends JobKind>(kind: Kind, request: Requests[Kind]): void {
    const { needs, may, after } = PLANS[kind];
    if (!needs.every((slot) => this.uploads.has(slot))) throw new InputError('file', 'Choose the files first.');
    if (after && this.attempts.get(after)?.view.status !== 'done')
      throw new InputError('file', 'The file has not been read yet.');
    this.cancel(kind);
    const files = this.uploads
      .entries()
      .filter(([slot]) => needs.includes(slot) || slot === may)
      .map(([slot, { path, source }]) => [slot, { path, ...source }]);
    const input = { kind, request, files: Object.fromEntries(files), earlier: after && this.result(after) };
    const { id, path: folder } = this.workspace.newFolder();
    const process = this.runner.start({ ...input, settings: this.settings } as JobInput, folder, (progress) => {
      attempt.view = { ...attempt.view, progress };
    });
    const attempt = { view: { request, status: 'running' } as Attempt, process };
    this.attempts.set(kind, attempt);
    process.ended.then((ending) => {
      const isWanted = this.attempts.get(kind) === attempt && attempt.view.status === 'running';
      if (isWanted)
        attempt.view = 'failure' in ending ? { request, status: 'failed', ...ending } : { request, status: 'done' };
      if (!isWanted || 'failure' in ending) return removeFolder(folder);
      this.forget(kind);
      this.results.set(kind, { view: { id, request, ...ending }, folder });
    });
  }

  cancel(kind: JobKind): void {
    const attempt = this.attempts.get(kind);
    if (attempt?.view.status !== 'running') return;
    attempt.view = { request: attempt.view.request, status: 'cancelled' };
    attempt.process.kill();
  }

  /** Stops every job and erases every file, with no wait, so that it can run as the process exits. */
  close(): void {
    this.runner.close();
    this.workspace.remove();
  }

  private abandon(slot: Slot): void {
    const upload = this.arriving.get(slot);
    this.arriving.delete(slot);
    if (upload) removeFolder(upload.folder.path);
  }

  private forget(kind: JobKind): void {
    const result = this.results.get(kind);
    this.results.delete(kind);
    if (result) removeFolder(result.folder);
  }
}

function kindsReading(slot: Slot): JobKind[] {
  return (Object.keys(PLANS) as JobKind[]).filter(
    (kind) => PLANS[kind].needs.includes(slot) || PLANS[kind].may === slot,
  );
}
