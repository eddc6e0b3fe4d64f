import { createReadStream, openAsBlob } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { InputError } from '../base/errors.js';
import type { Guard } from './guard.js';
import { SLOTS } from './protocol.js';
import { filesShape, type JobKind, REQUESTS } from './requests.js';
import type { Session } from './session.js';

/** Where the build puts the page and the examples. */
const BUILT = join(import.meta.dirname, '../../dist/web');

const HTML = 'text/html; charset=utf-8';
const ASSETS = {
  'main.js': 'text/javascript; charset=utf-8',
  'main.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
  'inter-latin-wght-normal.woff2': 'font/woff2',
  'inter-latin-ext-wght-normal.woff2': 'font/woff2',
};

/** The report has its style inside it, and no script. */
const REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox";

const slotOf = (context: Context) => z.enum(SLOTS).parse(context.req.param('slot'));
const kindOf = (context: Context) => z.enum(Object.keys(REQUESTS) as JobKind[]).parse(context.req.param('kind'));

/** Every address that the server answers. `quit` is called once the page has been told that it will be. */
export function routes(session: Session, guard: Guard, quit: () => void) {
  const root = new Hono<{ Bindings: HttpBindings }>().use(guard.middleware).onError(explain);
  root.get(`/${guard.token}/`, () => send(join(BUILT, 'assets', 'index.html'), { 'Content-Type': HTML }));
  const app = root.basePath(`/${guard.token}`);
  for (const [name, type] of Object.entries(ASSETS))
    app.get(`/${name}`, () => send(join(BUILT, 'assets', name), { 'Content-Type': type }));

  app.get('/state', (context) => context.json(session.state));
  app.get('/drafts', (context) => context.json([...session.drafts]));
  app.put('/drafts/:key', async (context) => {
    session.drafts.set(context.req.param('key'), await context.req.json());
    return context.json({});
  });

  app.post('/files/:slot', async (context) =>
    context.json({ id: session.expect(slotOf(context), filesShape.parse(await context.req.json())) }),
  );
  app.put('/files/:slot/:id', async (context) => {
    const bytes = Number(context.req.header('Content-Length'));
    await session.receive(slotOf(context), Number(context.req.param('id')), context.env.incoming, bytes);
    return context.json({});
  });
  app.delete('/files/:slot', (context) => {
    session.empty(slotOf(context));
    return context.json({});
  });
  app.post('/examples/:name', async (context) => {
    await dropExample(session, z.enum(['patients', 'shop']).parse(context.req.param('name')));
    return context.json({});
  });

  app.post('/jobs/:kind', async (context) => {
    const kind = kindOf(context);
    session.start(kind, REQUESTS[kind].parse(await context.req.json()));
    return context.json({});
  });
  app.delete('/jobs/:kind', (context) => {
    session.cancel(kindOf(context));
    return context.json({});
  });

  app.get('/results/:kind', (context) => context.json(session.result(kindOf(context)) ?? null));
  app.get('/results/:kind/:role', (context) => {
    const file = session.download(kindOf(context), context.req.param('role'));
    if (!file) return context.notFound();
    if (file.role === 'report' && context.req.query('view') !== undefined)
      return send(file.path, { 'Content-Type': HTML, 'Content-Security-Policy': REPORT_POLICY });
    const name = encodeURIComponent(file.name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
    return send(file.path, {
      'Content-Type': 'application/octet-stream',
      'Content-Disposition': `attachment; filename*=UTF-8''${name}`,
    });
  });

  app.post('/quit', (context) => {
    context.env.outgoing.once('close', quit);
    return context.json({});
  });

  return root;
}

function explain(error: Error, context: Context<{ Bindings: HttpBindings }>): Response {
  if (error instanceof InputError) return context.json({ message: error.message }, error.code === 'limit' ? 413 : 400);
  if (error instanceof z.ZodError) return context.json({ message: z.prettifyError(error) }, 400);
  if (error instanceof SyntaxError) return context.json({ message: error.message }, 400);
  // A cancelled upload is no fault.
  if (!context.env.incoming.readableAborted) console.error(error);
  return context.json({ message: 'Something went wrong inside Synthloom.' }, 500);
}

async function send(path: string, headers: Record<string, string>): Promise<Response> {
  const file = await openAsBlob(path);
  return new Response(file.stream(), { headers: { ...headers, 'Content-Length': String(file.size) } });
}

async function dropExample(session: Session, example: string): Promise<void> {
  const folder = join(BUILT, 'examples', example);
  const files = await Array.fromAsync(await readdir(folder), async (name) => ({
    name,
    bytes: (await stat(join(folder, name))).size,
  }));
  const id = session.expect('real', files);
  for (const { name, bytes } of files) await session.receive('real', id, createReadStream(join(folder, name)), bytes);
}
