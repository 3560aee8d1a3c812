import { z } from 'zod';
import { GROUP } from '../../../api/resources.js';
import type { KubeClient } from '../../../runtime/client.js';
import { keyOf, type ObjectRef } from '../../../runtime/objects.js';
import { sameJson } from '../../../runtime/status.js';
import { secrets } from '../../kubernetes/other-kinds.js';
import { inWorkload, WorkloadError } from './errors.js';

/** Holds the owner that the cluster's marks have. A stored format. */
const OWNER_ANNOTATION = `${GROUP}/owner`;

const strings = z.record(z.string(), z.string()).default({});
const storedSecret = z.object({
  metadata: z.object({ uid: z.string(), resourceVersion: z.string(), annotations: strings }),
  data: strings,
});

type Files = Record<string, string>;

/** One Secret that we keep in a workload cluster, during one pass. Each write fails if somebody else wrote first. */
export class WorkloadSecret {
  #stored: z.infer<typeof storedSecret> | undefined;

  constructor(
    private readonly workload: KubeClient,
    private readonly ref: ObjectRef,
    private readonly owner: string,
    private readonly signal: AbortSignal,
  ) {}

  get name(): string {
    return keyOf(this.ref);
  }

  get exists(): boolean {
    return this.#stored !== undefined;
  }

  get isOurs(): boolean {
    return this.annotation(OWNER_ANNOTATION) === this.owner;
  }

  /** Its keys, decoded. */
  get files(): Files {
    const entries = Object.entries(this.#stored?.data ?? {});
    return Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
  }

  annotation(key: string): string | undefined {
    return this.#stored?.metadata.annotations[key];
  }

  holds(files: Files): boolean {
    return sameJson(this.files, files);
  }

  async read(): Promise<this> {
    const reply = await this.workload.get(secrets, this.ref, this.signal);
    this.#stored = reply === undefined ? undefined : this.#parse(reply);
    return this;
  }

  /** Leaves it with these keys and no others. An annotation that is null is removed. */
  async write(files: Files, annotations: Record<string, string | null> = {}): Promise<void> {
    const { workload, ref, signal } = this;
    const stored = this.#stored;
    const data = Object.fromEntries(
      Object.entries(files).map(([key, text]) => [key, Buffer.from(text).toString('base64')]),
    );
    let request;
    if (stored) {
      const removed = Object.fromEntries(Object.keys(stored.data).map((key) => [key, null]));
      const metadata = { resourceVersion: stored.metadata.resourceVersion, annotations };
      request = workload.patch(secrets, ref, { metadata, data: { ...removed, ...data } }, signal);
    } else {
      const labels = { 'app.kubernetes.io/managed-by': 'capo-ts' };
      const metadata = { ...ref, labels, annotations: { ...annotations, [OWNER_ANNOTATION]: this.owner } };
      request = workload.create(secrets, { metadata, data }, signal);
    }
    this.#stored = this.#parse(await inWorkload(request, Object.values(files)));
  }

  async removeIfOurs(): Promise<boolean> {
    if (!this.isOurs) return false;
    await inWorkload(this.workload.remove(secrets, { ...this.ref, uid: this.#stored?.metadata.uid }, this.signal));
    this.#stored = undefined;
    return true;
  }

  #parse(reply: unknown) {
    const { data } = storedSecret.safeParse(reply);
    if (!data) throw new WorkloadError(`the reply for Secret ${this.name} is not a Secret`);
    return data;
  }
}
