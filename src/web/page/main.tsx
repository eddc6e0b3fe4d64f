import { render } from 'preact';
import { useRef } from 'preact/hooks';
import { Check } from './check.js';
import { Fault, Heading, Icon } from './controls.js';
import { Make } from './make.js';
import { UseModel } from './model.js';
import { connect, quit, store } from './store.js';

/** The address's fragment names one of these, and then a screen of it. */
const JOURNEYS = [
  { id: 'make', title: 'Make a table', Screen: Make },
  { id: 'check', title: 'Check a table', Screen: Check },
  { id: 'model', title: 'Use a model', Screen: UseModel },
];

const LOST =
  'Synthloom is not answering. If its window was closed, start it again with “synthloom ui”, and use the new address.';

function App() {
  const [id, wanted] = location.hash.slice(1).split('/');
  const journey = JOURNEYS.find((each) => each.id === id) ?? JOURNEYS[0];
  const { connection } = store;
  return (
    <>
      <header class="top">
        <p class="brand">
          <img src="icon.svg" alt="" /> Synthloom
        </p>
        {connection !== 'closed' && (
          <>
            <nav aria-label="Tasks">
              {JOURNEYS.map((each) => (
                <a key={each.id} href={`#${each.id}`} aria-current={each === journey ? 'page' : undefined}>
                  {each.title}
                </a>
              ))}
            </nav>
            <p class="local">
              <Icon name="lock" /> On this computer only
            </p>
            <Quit />
          </>
        )}
      </header>
      <main>
        <Fault failure={connection === 'lost' && { message: LOST }} />
        {connection === 'closed' ? (
          <div class="narrow">
            <Heading title="Synthloom has quit">Its copies of your files are erased. You can close this tab.</Heading>
          </div>
        ) : (
          connection !== 'opening' && <journey.Screen wanted={wanted} />
        )}
      </main>
    </>
  );
}

function Quit() {
  const dialog = useRef<HTMLDialogElement>(null);
  return (
    <>
      <button type="button" class="button plain" onClick={() => dialog.current?.showModal()}>
        Quit
      </button>
      <dialog ref={dialog} class="panel" aria-labelledby="quit">
        <h2 id="quit">Quit Synthloom?</h2>
        <p>
          This erases its copies of your files, and any result that you have not downloaded. Your own files stay as they
          are.
        </p>
        <p class="buttons last">
          <button type="button" class="button" onClick={() => dialog.current?.close()}>
            Stay
          </button>
          <button type="button" class="button primary" onClick={quit}>
            Quit and erase
          </button>
        </p>
      </dialog>
    </>
  );
}

const root = document.body.appendChild(document.createElement('div'));
const redraw = () => render(<App />, root);
addEventListener('hashchange', redraw);
// A file that misses its place must not make the browser leave the page to show it.
for (const name of ['dragover', 'drop']) addEventListener(name, (event) => event.preventDefault());
connect(redraw);
redraw();
