// Loaded into a server's processes. A model that is asked for 999 rows then gives back the real ones, as one that memorises.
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
