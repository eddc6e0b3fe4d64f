import { usableCores } from '../base/cores.js';
import type { TaskOptions } from '../base/task.js';
import { openSession, type Session } from './runtime.js';

/** Milliseconds of running: before the first trial of the other session, between trials, and for each. */
const SPELLS = { first: 300, between: 4000, trial: 120 };
/** Trials are held only while the process gets under this share of the cores that it asks for. */
const STARVED = 0.8;
/** While all cores are its own, threads wait busily for so many microseconds, which spans the JavaScript between two runs. */
const LONG_SPIN = 2500;

/**
 * A session for many runs of equal work. Threads wait for each other after every node, so where another program holds a
 * core, half as many are quicker. It tries those now and then, and keeps whichever is. Results are the same on both.
 */
export async function openSteadySession(model: Uint8Array, task: TaskOptions): Promise<Session> {
  const { threads = usableCores(), device } = task;
  const all = await openSession(model, task, LONG_SPIN);
  if (threads === 1 || device === 'webgpu') return all;
  let [current, other]: [Session, Session | undefined] = [all, undefined];
  let spell = spellOf(SPELLS.first);

  return {
    ...all,
    async run(feeds) {
      const [started, used] = [performance.now(), process.cpuUsage()];
      const results = await current.run(feeds);
      const { user, system } = process.cpuUsage(used);
      spell.runs++;
      spell.spent += performance.now() - started;
      spell.cpu += (user + system) / 1000;
      if (spell.spent < spell.length) return results;

      const { spent, runs, cpu, toBeat } = spell;
      const isTrial = toBeat !== undefined;
      const isSwitched = isTrial ? spent / runs > toBeat : current !== all || cpu < STARVED * threads * spent;
      if (isSwitched) {
        other ??= await openSession(model, { ...task, threads: Math.ceil(threads / 2) });
        [current, other] = [other, current];
      }
      spell = isSwitched && !isTrial ? spellOf(SPELLS.trial, spent / runs) : spellOf(SPELLS.between);
      return results;
    },
    async release() {
      await current.release();
      await other?.release();
    },
  };
}

/** `toBeat` is the other session's time for a run, if this is a trial. */
function spellOf(length: number, toBeat?: number) {
  return { length, toBeat, runs: 0, spent: 0, cpu: 0 };
}
