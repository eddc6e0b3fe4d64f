import { errorCode } from '../../paths.js';

export { openDestination } from './destination.js';
export { openSnapshot } from './snapshot.js';

export function isDatabaseError(error: unknown): error is Error {
  return errorCode(error) === 'ERR_SQLITE_ERROR';
}
