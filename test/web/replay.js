// Loaded into a server's processes. A model of a file called leaky.csv then gives back that file, as one that memorises.
if (process.send) {
  const receive = process.emit;
  process.emit = function (name, input, ...rest) {
    const real = name === 'message' && input.kind === 'synth' && input.files.real;
    if (real?.name !== 'leaky.csv') return receive.call(this, name, input, ...rest);
    import('../../dist/index.js').then(({ Model, readTable }) => {
      Model.prototype.sampleBlocks = async function* () {
        yield readTable(real.path);
      };
      receive.call(this, name, input, ...rest);
    });
    return true;
  };
}
