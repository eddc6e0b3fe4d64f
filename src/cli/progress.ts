import { SingleBar } from 'cli-progress';
import type { Progress } from '../base/task.js';

const SECONDS_BETWEEN_LINES = 10;

/** Shows progress and notes on standard error: a bar on a terminal, a few plain lines elsewhere. */
export class ProgressDisplay {
  private stage?: { name: string; started: number; doneAtStart: number; nextLine: number; bar?: SingleBar };

  update({ stage: name, done, total }: Progress): void {
    const now = performance.now() / 1000;
    if (this.stage?.name !== name) {
      this.clear();
      this.stage = { name, started: now, doneAtStart: done, nextLine: now + SECONDS_BETWEEN_LINES / 5 };
    }
    const stage = this.stage;
    const pace = (now - stage.started) / (done - stage.doneAtStart);
    const left = pace > 0 && Number.isFinite(pace) ? `, about ${duration(pace * (total - done))} left` : '';
    const status = `${Math.floor((100 * done) / Math.max(total, 1))}%${left}`;
    if (process.stderr.isTTY) {
      if (!stage.bar) {
        stage.bar = new SingleBar({
          format: `${name} {bar} {status}`,
          barsize: 30,
          clearOnComplete: true,
          linewrap: true,
        });
        stage.bar.start(total, done, { status });
      }
      stage.bar.setTotal(total);
      stage.bar.update(done, { status });
    } else if (now >= stage.nextLine && done < total) {
      process.stderr.write(`${name}: ${status}\n`);
      stage.nextLine = now + Math.max(SECONDS_BETWEEN_LINES, (now - stage.started) / 2);
    }
  }

  note(text: string): void {
    this.clear();
    process.stderr.write(`${text}\n`);
  }

  /** Takes the bar off the screen. The next update draws it again. */
  clear(): void {
    this.stage?.bar?.stop();
    if (this.stage) this.stage.bar = undefined;
  }
}

function duration(seconds: number): string {
  if (seconds < 100) return `${Math.ceil(seconds)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
