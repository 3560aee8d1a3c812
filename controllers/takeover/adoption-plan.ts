// Works out what CAPO created for one object. It only reads, so a dry run and the takeover are the same code.
import { describe } from '../../cloud/blockers.js';
import type { Inventory } from '../../cloud/cache/resource-cache.js';
import type { CloudResource } from '../../cloud/kinds/kinds.js';
import { few } from '../../cloud/user-error.js';
import type { Project } from '../../cloud/project.js';
import type { Call } from '../../openstack/session.js';
import type { KubeObject } from '../../runtime/objects.js';

/** The cloud's clock and the API server's may differ by this much. */
const CLOCK_SKEW_MS = 300_000;

/** Why the cloud will not take a mark now. */
export interface Hindrance {
  why: string;
  /** It will not pass by itself. */
  lasting?: boolean;
  /** The resource can be deleted all the same. */
  removable?: boolean;
}

export interface Adoption {
  inventory: Inventory<CloudResource>;
  resource: CloudResource;
  slot: string;
  /** By an earlier attempt. */
  marked: boolean;
  hindrance: Hindrance | undefined;
}

/** Something that is not adopted. `blocked` needs a person's decision, and `undecided` only time. */
export interface Remark {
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

export class Survey {
  /** In the order in which they are to be marked. */
  readonly adoptions: Adoption[] = [];
  readonly remarks: Remark[] = [];

  constructor(
    readonly project: Project,
    readonly call: Call,
    /** What this object's marks carry. It has none before its first attempt. */
    private readonly owner: string | undefined,
  ) {}

  remark<R extends CloudResource>(verdict: Remark['verdict'], { kind }: Inventory<R>, resource: R, why: string): void {
    this.remarks.push({ verdict, noun: kind.noun, id: resource.id, name: nameOf(resource), why });
  }

  /** The slot that its mark names, if that is this object's. */
  slotOf<R extends CloudResource>({ kind }: Inventory<R>, resource: R): string | undefined {
    const mark = kind.markOf(resource);
    return mark?.owner === this.owner ? mark?.slot : undefined;
  }

  isOthers<R extends CloudResource>(inventory: Inventory<R>, resource: R): boolean {
    return inventory.kind.markOf(resource) !== undefined && this.slotOf(inventory, resource) === undefined;
  }

  adopt<R extends CloudResource>(inventory: Inventory<R>, slot: string, resource?: R, hindrance?: Hindrance): void {
    if (!resource) return;
    const own = this.slotOf(inventory, resource);
    const marked = own !== undefined;
    this.adoptions.push({ inventory, resource, slot: own ?? slot, marked, hindrance: marked ? undefined : hindrance });
  }

  /** The resource whose id CAPO wrote down, if it is unmarked and has one of the names that CAPO gives. */
  async recorded<R extends CloudResource>(
    inventory: Inventory<R>,
    id: string,
    ...names: string[]
  ): Promise<R | undefined> {
    const { kind } = inventory;
    const resource = await kind.get(id, this.call);
    if (!resource) {
      const why = `it is not in project ${this.project.name}`;
      this.remarks.push({ verdict: 'gone', noun: kind.noun, id, name: names[0] ?? '', why });
    } else if (kind.isStub?.(resource)) {
      this.remark('undecided', inventory, resource, 'the cloud cannot tell its state now');
    } else if (this.isOthers(inventory, resource)) {
      this.remark('blocked', inventory, resource, "it has another object's mark; if this object is a copy, delete it");
    } else if (this.slotOf(inventory, resource) === undefined && !names.includes(resource.name)) {
      this.remark(
        'blocked',
        inventory,
        resource,
        `CAPO would have named it ${names[0] ?? ''}; if CAPO created it, give it that name again`,
      );
    } else {
      return resource;
    }
    return undefined;
  }

  /**
   * Of those that look like CAPO's work but whose id it did not write down, the ones that can be this object's. One
   * that was there before `since`, the object that would have asked for it, is a namesake.
   */
  plausible<R extends CloudResource>(inventory: Inventory<R>, candidates: R[], since: KubeObject | undefined): R[] {
    const earliest = Date.parse(since?.metadata.creationTimestamp ?? '') - CLOCK_SKEW_MS;
    return candidates.filter((resource) => {
      if (inventory.kind.markOf(resource)) return !this.isOthers(inventory, resource);
      // Cinder and Octavia leave out the time zone.
      const older = Date.parse(resource.created_at?.replace(/(:\d\d(\.\d+)?)Z?$/, '$1Z') ?? '') < earliest;
      if (older)
        this.remark(
          'left',
          inventory,
          resource,
          `it is older than the ${since?.kind ?? ''}, whose status does not name it`,
        );
      return !older;
    });
  }

  /** As `plausible`, where there is room for one. */
  sole<R extends CloudResource>(inventory: Inventory<R>, candidates: R[], since?: KubeObject): R | undefined {
    const own = candidates.find((resource) => this.slotOf(inventory, resource) !== undefined);
    const [first, ...rivals] = own ? [own] : this.plausible(inventory, candidates, since);
    if (!first || rivals.length === 0) return first;
    const ids = few(rivals.map(({ id }) => id));
    this.remark(
      'blocked',
      inventory,
      first,
      `it cannot be told from ${ids}; rename or delete all but the one that CAPO created`,
    );
    return undefined;
  }
}
