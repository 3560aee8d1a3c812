import { setFlagsFromString } from 'node:v8';

/** V8 reads these each time that it collects or compiles, so unlike the heap's sizes they can be set from inside. */
const FLAGS = [
  // The young generation would grow to 32 MiB or more.
  '--semi-space-growth-factor=1',
  // The old one would reach several times what is alive.
  '--heap-growing-percent=30',
  // Compacts it, and gives the freed pages back.
  '--optimize-for-size',
  // The manager's time goes to I/O and JSON, so inlining buys it only larger code and longer compiles.
  '--no-turbo-inlining',
];

/** Left alone, V8 holds as much again as all the rest of the manager while it is under load. */
export function keepHeapSmall(): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
}
