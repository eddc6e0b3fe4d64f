import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { InputError } from '../base/errors.js';
import { errorCode } from '../io/paths.js';
import { Guard, LOOPBACK } from './guard.js';
import type { JobSettings } from './jobs/job.js';
import { routes } from './routes.js';
import { Session } from './session.js';

export interface PageServer {
  /** The page's address, with its token. */
  readonly url: string;
  /** An address that leads there once. */
  readonly ticketUrl: string;
  /** Settles when the user has closed the server from the page. */
  readonly closed: Promise<unknown>;
}

/** Serves the page to this computer alone. Port 0 takes any that is free. Its files are erased when the process exits. */
export async function servePage(port: number, settings: JobSettings): Promise<PageServer> {
  const [session, guard] = [new Session(settings), new Guard()];
  process.on('exit', () => session.close());
  const quit = () => {
    session.close();
    server.close().closeAllConnections();
  };
  // A large upload from a slow disk takes longer than the default allows.
  const server = createServer({ requestTimeout: 0 }, getRequestListener(routes(session, guard, quit).fetch));
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    session.close();
    const cause = { EADDRINUSE: 'is in use', EACCES: 'is not allowed' }[errorCode(error) ?? ''];
    if (!cause) throw error;
    throw new InputError('option', `Port ${port} ${cause}. Give another \`port\`, or leave it out for a free one.`);
  }
  const origin = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  return { url: `${origin}/${guard.token}/`, ticketUrl: `${origin}/${guard.ticket}`, closed: once(server, 'close') };
}
