import { InputError } from '../../base/errors.js';
import type { TaskOptions } from '../../base/task.js';
import type { Dialect } from '../../table/catalogue.js';
import { fileError } from '../paths.js';
import type { Driver } from './driver.js';
import { databaseError, isDatabaseError } from './errors.js';
import { dialectOf, withoutPassword } from './location.js';

const DRIVERS: Record<Dialect, () => Promise<Driver>> = {
  sqlite: () => import('./sqlite/driver.js'),
  postgres: () => import('./postgres/driver.js'),
  mysql: () => import('./mysql/driver.js'),
};

/** Runs `work` with the location's driver, and turns the database's errors into messages. */
export async function withDriver<Result>(
  location: string,
  action: 'read' | 'write',
  { signal }: TaskOptions,
  work: (driver: Driver, dialect: Dialect) => Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted();
  const dialect = dialectOf(location);
  if (!dialect) {
    throw new InputError(
      'file',
      `${withoutPassword(location)} is not a database. Give a .sqlite file, or a postgres:// or mysql:// URL.`,
    );
  }
  const driver = await DRIVERS[dialect]();
  try {
    return await work(driver, dialect);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof InputError) throw error;
    throw isDatabaseError(error)
      ? databaseError(error, action, location)
      : fileError(error, action, withoutPassword(location));
  }
}
