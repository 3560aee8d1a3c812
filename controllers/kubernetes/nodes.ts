// What we read of a workload cluster's Node. That cluster is a tenant's, so its answer may have any shape.
import { z } from 'zod';

export const UNINITIALIZED_TAINT = 'node.cloudprovider.kubernetes.io/uninitialized';

const nodeSchema = z.object({
  spec: z.object({ providerID: z.string().optional(), taints: z.array(z.object({ key: z.string() })).optional() }),
});

const specOf = (node: unknown) => nodeSchema.safeParse(node).data?.spec;

export const providerIdOfNode = (node: unknown): string | undefined => specOf(node)?.providerID;

/** The kubelet sets this taint, and the cloud controller manager removes it. */
export function isUninitialized(node: unknown): boolean {
  return specOf(node)?.taints?.some(({ key }) => key === UNINITIALIZED_TAINT) ?? false;
}
