import { parentPort, workerData } from 'node:worker_threads';
import { replyWith } from '../base/workers.js';
import { JOBS } from './beside.js';

const job = await JOBS[workerData.name as keyof typeof JOBS]();
parentPort?.postMessage(await replyWith<unknown>(() => job(workerData.data, workerData.settings)));
