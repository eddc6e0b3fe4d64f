import { createContext, Script } from 'node:vm';
import { LIMITS } from '../../table/limits.js';
import { errorCode } from '../paths.js';

/** Many times what the slowest decoder takes per byte. */
const MILLISECONDS_PER_BYTE = 0.0003;

/** The bytes that each cell adds to a decoder's budget, because runs of equal cells take almost none in the file. */
export const CELL_BYTES = 10;

const context = createContext({});
const call = new Script('decode()');

/**
 * Runs a synchronous decoder over `size` bytes, and stops it if it takes far more processor time than that
 * can need. One wrong length in a binary file sends the libraries into loops that never end, or that exhaust memory.
 */
export function withWatchdog<Result>(size: number, decode: () => Result): Result {
  const budget = LIMITS.stallMilliseconds + size * MILLISECONDS_PER_BYTE;
  for (let timeout = Math.ceil(1.25 * budget); ; timeout *= 2) {
    const start = process.cpuUsage();
    try {
      context.decode = decode;
      return call.runInContext(context, { timeout });
    } catch (error) {
      if (errorCode(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      // A busy or sleeping machine is no sign of damage.
      const { user, system } = process.cpuUsage(start);
      if (user + system > 1000 * budget) throw new Error('decoding does not end');
    } finally {
      context.decode = undefined;
    }
  }
}
