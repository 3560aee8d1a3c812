// Works out what CAPO created for one object. It only reads, so a dry run and the takeover are the same code.
import { describe } from '../../cloud/blockers.js';
import type { ResourceCache } from '../../cloud/cache/resource-cache.js';
import type { CloudResource } from '../../cloud/resource-kind.js';
import { few } from '../../cloud/user-error.js';
import type { Project } from '../../cloud/project.js';
import type { Call } from '../../openstack/session.js';
import { parseTime } from '../../openstack/time.js';
import type { KubeObject } from '../../runtime/objects.js';
import type { Informers } from '../kubernetes/informers.js';

/** The cloud's clock and the API server's may differ by this much. */
const CLOCK_SKEW_MS = 300_000;

/** Why the cloud will not take a mark now. */
export interface Blocker {
  why: string;
  /** It will not pass by itself. */
  lasting?: boolean;
  /** The resource can be deleted all the same. */
  removable?: boolean;
}

export interface Adoption {
  cache: ResourceCache<CloudResource>;
  resource: CloudResource;
  slot: string;
  /** By an earlier attempt. */
  marked: boolean;
  blocker: Blocker | undefined;
}

/** Something that is not adopted. `blocked` needs a person's decision, and `undecided` only time. */
export interface Finding {
  verdict: 'left' | 'gone' | 'blocked' | 'undecided';
  noun: string;
  id: string;
  name: string;
  why: string;
}

export function subjectOf(noun: string, resource: CloudResource): string {
  return describe(noun, { id: resource.id, name: nameOf(resource) });
}

export function nameOf(resource: CloudResource & { floating_ip_address?: string }): string {
  return resource.floating_ip_address ?? resource.name;
}

/** Adds to a plan what CAPO created for the object. */
export type Planner<T> = (plan: AdoptionPlan, object: T, informers: Informers) => Promise<void>;

export class AdoptionPlan {
  /** In the order in which they are to be marked. */
  readonly adoptions: Adoption[] = [];
  readonly findings: Finding[] = [];

  constructor(
    readonly project: Project,
    readonly call: Call,
    /** What this object's marks carry. It has none before its first attempt. */
    private readonly owner: string | undefined,
    /** Whether the resources are about to be deleted. Then nothing that can be left alone blocks the takeover. */
    public isDeleting: boolean,
  ) {}

  addFinding<R extends CloudResource>(
    verdict: Finding['verdict'],
    { kind }: ResourceCache<R>,
    resource: R,
    why: string,
  ): void {
    this.findings.push({ verdict, noun: kind.noun, id: resource.id, name: nameOf(resource), why });
  }

  /** The slot that its mark names, if that is this object's. */
  slotOf<R extends CloudResource>({ kind }: ResourceCache<R>, resource: R): string | undefined {
    const mark = kind.markOf(resource);
    return mark?.owner === this.owner ? mark?.slot : undefined;
  }

  isOthers<R extends CloudResource>(cache: ResourceCache<R>, resource: R): boolean {
    return cache.kind.markOf(resource) !== undefined && this.slotOf(cache, resource) === undefined;
  }

  adopt<R extends CloudResource>(cache: ResourceCache<R>, slot: string, resource?: R, blocker?: Blocker): void {
    if (!resource) return;
    const own = this.slotOf(cache, resource);
    const marked = own !== undefined;
    this.adoptions.push({ cache, resource, slot: own ?? slot, marked, blocker: marked ? undefined : blocker });
  }

  /** The resource whose id CAPO wrote down, if it is unmarked and has one of the names that CAPO gives. */
  async recorded<R extends CloudResource>(
    cache: ResourceCache<R>,
    id: string,
    ...names: string[]
  ): Promise<R | undefined> {
    const { kind } = cache;
    const resource = await kind.get(id, this.call);
    if (!resource) {
      const why = `it is not in project ${this.project.name}`;
      this.findings.push({ verdict: 'gone', noun: kind.noun, id, name: names[0] ?? '', why });
    } else if (kind.isStub?.(resource)) {
      this.addFinding('undecided', cache, resource, 'the cloud cannot tell its state now');
    } else if (this.isOthers(cache, resource)) {
      this.addFinding('blocked', cache, resource, "it has another object's mark; if this object is a copy, delete it");
    } else if (this.slotOf(cache, resource) === undefined && !names.includes(resource.name)) {
      const why = `CAPO would have named it ${names[0] ?? ''}; if CAPO created it, give it that name again`;
      this.addFinding('blocked', cache, resource, why);
    } else {
      return resource;
    }
    return undefined;
  }

  /**
   * Of those that look like CAPO's work but whose id it did not write down, the ones that can be this object's. One
   * that was there before `since`, the object that would have asked for it, is a namesake.
   */
  plausible<R extends CloudResource>(cache: ResourceCache<R>, candidates: R[], since: KubeObject | undefined): R[] {
    const earliest = Date.parse(since?.metadata.creationTimestamp ?? '') - CLOCK_SKEW_MS;
    return candidates.filter((resource) => {
      if (cache.kind.markOf(resource)) return !this.isOthers(cache, resource);
      const older = parseTime(resource.created_at) < earliest;
      const why = `it is older than the ${since?.kind ?? ''}, whose status does not name it`;
      if (older) this.addFinding('left', cache, resource, why);
      return !older;
    });
  }

  /** As `plausible`, where there is room for one. */
  sole<R extends CloudResource>(cache: ResourceCache<R>, candidates: R[], since?: KubeObject): R | undefined {
    const own = candidates.find((resource) => this.slotOf(cache, resource) !== undefined);
    const [first, ...duplicates] = own ? [own] : this.plausible(cache, candidates, since);
    if (!first || duplicates.length === 0) return first;
    const why = `it cannot be told from ${few(duplicates.map(({ id }) => id))}; rename or delete all but the one that CAPO created`;
    this.addFinding('blocked', cache, first, why);
    return undefined;
  }
}
