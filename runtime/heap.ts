import { setFlagsFromString } from 'node:v8';

/**
 * Left alone, V8 grows its young generation to 32 MiB or more and lets the old one reach several times what is alive,
 * which under load is half of the manager's memory. These two flags are read at each collection, so unlike the heap's
 * sizes they can be set from inside, however the program was started.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=20');
}
