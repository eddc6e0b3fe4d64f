import { parentPort, workerData } from 'node:worker_threads';
import { InputError } from '../../base/errors.js';
import { learnHere } from './measure.js';

const reply = await learnHere(workerData).catch((error) => {
  if (error instanceof InputError) return error.message;
  throw error;
});
parentPort?.postMessage(reply);
