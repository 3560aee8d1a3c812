// `clusterctl move` takes along the Secrets with its label, and then deletes them where they were. It looks in the
// namespace that it moves, and in those of the infrastructure providers.
import type { JsonObject } from '../../api/json.js';
import { isByManager, managedFieldsOf, owns } from '../../api/mutation/managed-fields.js';
import { keyOf, type ObjectRef } from '../../runtime/objects.js';
import type { Informers } from '../kubernetes/informers.js';
import { CLUSTER_GROUP, MOVE_LABEL, type Secret } from '../kubernetes/other-kinds.js';
import { CREDENTIALS_LABEL } from '../kubernetes/credential-users.js';

export const hasMoveLabel = ({ metadata }: Secret) => metadata.labels?.[MOVE_LABEL] !== undefined;

/** Whether the move of one namespace could take this Secret from the clusters of another. */
export function isShared({ identities, namespaces }: Informers, secret: ObjectRef): boolean {
  const provider = namespaces.get(secret.namespace ?? '')?.metadata.labels?.[`${CLUSTER_GROUP}/provider`];
  return identities.count('secret', keyOf(secret)) > 0 || provider?.startsWith('infrastructure-') === true;
}

/**
 * For a Secret as the API server has it, with `managedFields`. Ours is empty and comes with our other label, so the two
 * have the same owner, also after a move or a restore has made another client the owner of both.
 */
export function hasUsersMoveLabel(secret: Secret): boolean {
  const label = (key: string) => ['metadata', 'labels', key];
  const isUsers = (entry: JsonObject) =>
    !isByManager(entry) && owns(entry, label(MOVE_LABEL)) && !owns(entry, label(CREDENTIALS_LABEL));
  return Boolean(secret.metadata.labels?.[MOVE_LABEL]) || managedFieldsOf(secret).some(isUsers);
}
