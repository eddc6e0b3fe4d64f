import type { Slot } from '../protocol.js';
import { call, change, Refusal, type Store, store, update } from './store.js';

const UNREADABLE = 'The file could not be copied. If another program has it open, close it there and choose it again.';

/** Sends files to a slot. The browser reads each from disk as it goes, so their size does not matter to the page. */
export async function upload(slot: Slot, files: readonly File[]): Promise<void> {
  store.drops[slot]?.cancel?.();
  const controller = new AbortController();
  const show = (drop?: Store['drops'][Slot]) =>
    controller.signal.aborted || update({ drops: { ...store.drops, [slot]: drop } });
  const cancel = () => {
    show();
    controller.abort();
  };
  const total = files.reduce((bytes, file) => bytes + file.size, 0) || 1;
  show({ share: 0, cancel });
  try {
    const declared = files.map(({ name, size }) => ({ name, bytes: size }));
    const { id } = await call<{ id: number }>('POST', `files/${slot}`, declared);
    let sent = 0;
    for (const file of files) {
      await put(`files/${slot}/${id}`, file, controller.signal, (bytes) =>
        show({ share: (sent + bytes) / total, cancel }),
      );
      sent += file.size;
    }
    await change();
    show();
  } catch (error) {
    show({ failure: { message: error instanceof Refusal ? error.message : UNREADABLE } });
  }
}

/** A job that started now would miss the file that is on its way. */
export function isCopying(): boolean {
  return Object.values(store.drops).some((drop) => drop?.cancel);
}

/** `fetch` does not tell how much of a body has gone. */
function put(path: string, file: File, signal: AbortSignal, onProgress: (bytes: number) => void): Promise<void> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open('PUT', path);
    request.responseType = 'json';
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onloadend = () => {
      if (request.status === 200) resolve();
      else reject(request.response ? new Refusal(request.response.message) : new Error('The upload broke off'));
    };
    signal.addEventListener('abort', () => request.abort());
    request.send(file);
  });
}

/** The files of a drop. A folder gives those directly inside it, but for hidden ones. */
export async function droppedFiles({ items, files }: DataTransfer): Promise<File[]> {
  const [folder] = Array.from(items, (item) => item.webkitGetAsEntry());
  if (items.length !== 1 || !folder?.isDirectory) return [...files];
  const reader = (folder as FileSystemDirectoryEntry).createReader();
  const found: File[] = [];
  // Entries come in batches, and the last is empty.
  for (let isDone = false; !isDone;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    for (const entry of entries.filter(({ isFile, name }) => isFile && !name.startsWith('.')))
      found.push(await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)));
    isDone = entries.length === 0;
  }
  return found;
}
