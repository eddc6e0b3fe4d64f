export { openDestination } from './destination.js';
export { openSnapshot } from './snapshot.js';
