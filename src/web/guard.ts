import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';

export const LOOPBACK = '127.0.0.1';

/** The page runs its own script and style, and reaches its own server. */
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; connect-src 'self'; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const HEADERS = {
  'Cache-Control': 'no-store',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
};

const REFUSAL = 'This address does not open Synthloom. Use the whole address that "synthloom ui" printed.';

/**
 * Who may talk to the server. The token is the first part of every path, and not a cookie, which a browser would also
 * send to every other port of this computer.
 */
export class Guard {
  readonly token = newSecret();
  /** Leads to the token once. It is what a browser is started with, as other users can read a program's arguments. */
  readonly ticket = newSecret();
  private isTicketSpent = false;

  readonly middleware: MiddlewareHandler<{ Bindings: HttpBindings }> = async (context, next) => {
    const { headers, socket } = context.env.incoming;
    const [, first, rest] = context.req.path.split('/');
    // Another site can give its own name this computer's address, but cannot change the Host that the browser sends.
    const isOwnHost = [LOOPBACK, 'localhost'].some(
      (name) => headers.host === new URL(`http://${name}:${socket.localPort}`).host,
    );
    const isOwnOrigin = headers.origin === undefined || headers.origin === `http://${headers.host}`;
    const isTicket = !this.isTicketSpent && equals(first, this.ticket);
    if (!isOwnHost || !isOwnOrigin || !(isTicket || equals(first, this.token))) {
      context.res = context.text(REFUSAL, 403);
    } else if (isTicket || rest === undefined) {
      this.isTicketSpent ||= isTicket;
      context.res = context.redirect(`/${this.token}/`);
    } else await next();
    for (const [name, value] of Object.entries(HEADERS)) context.res.headers.set(name, value);
    // A browser holds a page to every policy that it is given, so a report's own takes the place of this one.
    if (!context.res.headers.has('Content-Security-Policy')) context.res.headers.set('Content-Security-Policy', POLICY);
  };
}

function newSecret(): string {
  return randomBytes(16).toString('hex');
}

function equals(given: string, secret: string): boolean {
  const [a, b] = [given, secret].map((text) => Buffer.from(text));
  return a.length === b.length && timingSafeEqual(a, b);
}
