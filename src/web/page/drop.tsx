import { useId, useState } from 'preact/hooks';
import type { Slot } from '../protocol.js';
import { Fault, Icon, Name } from './controls.js';
import { Bar } from './progress.js';
import { call, change, store } from './store.js';
import { droppedFiles, upload } from './upload.js';
import { counted, fileSize } from './words.js';

interface Props {
  readonly slot: Slot;
  /** The name of the file control, and the invitation while it is empty. */
  readonly title: string;
  readonly hint: string;
  readonly isLarge?: boolean;
  readonly takesOne?: boolean;
}

/** The place where a slot's files are dropped or chosen, and then shown. */
export function Drop({ slot, title, hint, isLarge, takesOne }: Props) {
  const id = useId();
  const [isOver, setOver] = useState(false);
  const [source, drop] = [store.sources[slot], store.drops[slot]];
  const send = (files: File[]) => files.length > 0 && upload(slot, files);
  const input = (
    <input
      id={id}
      type="file"
      class="unseen"
      aria-label={title}
      multiple={!takesOne}
      onChange={({ currentTarget }) => {
        send([...(currentTarget.files ?? [])]);
        // The same file may be chosen again once it has been mended.
        currentTarget.value = '';
      }}
    />
  );
  const dragging = {
    onDragOver: () => setOver(true),
    onDragLeave: () => setOver(false),
    onDrop: async ({ dataTransfer }: DragEvent) => {
      setOver(false);
      if (dataTransfer) send(await droppedFiles(dataTransfer));
    },
  };
  const over = isOver ? 'over' : '';
  return (
    <div class="stack" data-slot={slot}>
      {drop?.cancel ? (
        <div class="file">
          <Icon name="upload" />
          <div>
            <b>Copying…</b>
            <Bar share={drop.share} />
          </div>
          <button type="button" class="button" onClick={drop.cancel}>
            Cancel
          </button>
        </div>
      ) : source ? (
        <div class={`file ${over}`} {...dragging}>
          <Icon name="table" />
          <div>
            <b>{source.files.length > 1 ? counted(source.files.length, 'file') : <Name>{source.name}</Name>}</b>
            <span class="help">
              {fileSize(source.bytes)}
              {source.files.length > 1 && ` · ${source.files.join(', ')}`}
            </span>
          </div>
          <label for={id} class="button">
            Replace{input}
          </label>
          <button
            type="button"
            class="button plain"
            aria-label={`Remove ${source.name}`}
            onClick={() => change(() => call('DELETE', `files/${slot}`))}
          >
            <Icon name="close" />
          </button>
        </div>
      ) : (
        <label for={id} class={`drop ${isLarge ? 'large' : ''} ${over}`} {...dragging}>
          <Icon name="upload" />
          <span>
            <b>{title}</b>
            <span class="help">{hint}</span>
          </span>
          <span class={isLarge ? 'button primary' : 'button'}>{takesOne ? 'Choose a file' : 'Choose files'}</span>
          {input}
        </label>
      )}
      <Fault failure={drop?.failure} />
    </div>
  );
}
