/** Creates and deletes are `normal`. Retagging and drift repair are `background`, and wait for them. */
export type Priority = 'normal' | 'background';
