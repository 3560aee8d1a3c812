// What the cache and the resource manager need to know about a kind of cloud resource.
import type { Call } from '../openstack/session.js';

/** Written on a resource to say which object owns it. */
export interface Mark {
  /** Stands for one Kubernetes object: see `ownerHash`. */
  owner: string;
  /** The key of this resource among its owner's: its kind, then qualifiers, as in `port.0`. */
  slot: string;
}

export type Origin = 'original' | 'copy' | 'unknown';

export interface CloudResource {
  id: string;
  name: string;
  created_at?: string;
}

export interface Kind<R extends CloudResource, Body = never> {
  /** The first part of its slots. Stored in marks, so never renamed. */
  name: string;
  /** For messages. */
  noun: string;
  /** All that the project has. */
  list(call: Call): Promise<R[]>;
  /** Only where the service can filter by id. It also shows what other projects share with this one. */
  listByIds?: (ids: string[], call: Call) => Promise<R[]>;
  get(id: string, call: Call): Promise<R | undefined>;
  create: (body: Body, mark: Mark, call: Call) => Promise<R>;
  /**
   * Returns undefined if the resource is gone. Otherwise the cloud is still deleting it, and this returns the fields that
   * the request has changed. There are none if it was being deleted already, or cannot take the request now.
   */
  remove(resource: R, call: Call): Promise<Partial<R> | undefined>;
  markOf(resource: R): Mark | undefined;
  /** Marks a resource that we take over, or unmarks one that we leave behind. */
  setMark?(resource: R, mark: Mark | undefined, call: Call): Promise<unknown>;
  /** Only for a kind whose copies inherit the mark, as a volume does that is restored from a backup. */
  originOf?(resource: R): Origin;
  /** It changes by itself, so what we saw a moment ago is not to be trusted. */
  isChanging?(resource: R): boolean;
  /** The cloud knows the id and nothing else, not even the mark. */
  isStub?(resource: R): boolean;
}
