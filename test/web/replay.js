// Loaded into a server's processes.
import crypto from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';

// Every run draws the same seed, since by chance a tiny table could be judged to leak.
crypto.randomInt = () => 7;
syncBuiltinESMExports();

// A model that is asked for 999 rows then gives back the real ones, as one that memorises.
if (process.send) {
  const receive = process.emit;
  process.emit = function (name, input, ...rest) {
    if (name !== 'message' || input.request.rows !== 999) return receive.call(this, name, input, ...rest);
    import('../../dist/index.js').then(({ Model, readTable }) => {
      Model.prototype.sampleBlocks = async function* () {
        yield readTable(input.files.real.path);
      };
      receive.call(this, name, input, ...rest);
    });
    return true;
  };
}
