import { parentPort, workerData } from 'node:worker_threads';
import { InputError } from '../base/errors.js';
import { JOBS, type Reply } from './beside.js';

const job = await JOBS[workerData.name as keyof typeof JOBS]();
const reply: Reply = await job(workerData.data, workerData.settings).then(
  (result) => ({ result }),
  (error) => {
    if (error instanceof InputError) return { code: error.code, message: error.message };
    throw error;
  },
);
parentPort?.postMessage(reply);
