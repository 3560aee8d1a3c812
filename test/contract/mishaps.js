// What goes wrong in a cloud by accident, brought about on purpose. The simulated cloud has a control for each. The
// lab's drivers fail for the one server or volume that has the metadata key `lab-fault`.

import { admin, cinder, createServer, expectAnswer, nova, reaches, simulated } from './cloud.js';

async function withSettings(cloud, settings, action) {
  const before = { ...cloud.settings };
  Object.assign(cloud.settings, settings);
  try {
    return await action();
  } finally {
    Object.assign(cloud.settings, before);
  }
}

/** Creates a server that stays in BUILD because no host claims it, and gives its id. */
export async function createUnclaimedServer(fields) {
  const cloud = await simulated();
  if (cloud) return withSettings(cloud, { buildMs: 86_400_000 }, () => createServer(fields));
  const id = await createServer({ ...fields, metadata: { 'lab-fault': 'build' } });
  await reaches(nova, `/servers/${id}`, { 'OS-EXT-STS:task_state': null });
  return id;
}

/** Runs `action` while Cinder cannot detach the volume. */
export async function whileDetachFails(volume, action) {
  const cloud = await simulated();
  if (cloud) return withSettings(cloud, { failDetach: true }, action);
  const path = `/volumes/${volume.id}/metadata`;
  expectAnswer(await cinder.post(path, { metadata: { 'lab-fault': 'detach' } }), 200);
  try {
    return await action();
  } finally {
    await cinder.delete(`${path}/lab-fault`);
  }
}

/** Runs `action` while a server's host is dead. It gets a function that makes Nova notice. */
export async function whileHostIsDead(serverId, action) {
  const cloud = await simulated();
  const operator = admin('compute');
  const host = (await operator.get(`/servers/${serverId}`)).body.server['OS-EXT-SRV-ATTR:host'];
  if (cloud) {
    cloud.setHostDown(host);
    const notice = () => (cloud.settings.serviceDownMs = 0);
    return withSettings(cloud, { serviceDownMs: Infinity }, () => action(notice)).finally(() =>
      cloud.setHostDown(host, false),
    );
  }
  expectAnswer(await nova.post(`/servers/${serverId}/metadata`, { metadata: { 'lab-fault': 'delete' } }), 200);
  const [service] = (await operator.get(`/os-services?binary=nova-compute&host=${host}`)).body.services;
  const force = async (forced_down) =>
    expectAnswer(await operator.put(`/os-services/${service.id}`, { forced_down }), 200);
  return action(() => force(true)).finally(() => force(false));
}
