import { randomBytes } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { expect } from 'chai';
import { encodeUserData } from '#cloud/user-data.js';

const sized = (start, length) => Buffer.from(start.padEnd(length, 'x'));

describe('user data', () => {
  it("goes as it is up to Nova's limit", () => {
    const data = sized('#cloud-config\n', 49_149);
    const encoded = encodeUserData(data, 'cloud-config');
    expect(encoded.length).to.be.at.most(65_535);
    expect(Buffer.from(encoded, 'base64').equals(data)).to.equal(true);
  });

  it('is compressed beyond it, if cloud-init will read it', () => {
    for (const start of ['#cloud-config\n', '## template: jinja\n', '\n#!/bin/sh\n']) {
      const data = sized(start, 49_150);
      expect(gunzipSync(Buffer.from(encodeUserData(data, undefined), 'base64')).equals(data)).to.equal(true);
    }
  });

  it('is never compressed for Ignition, whether or not its format is stated', () => {
    for (const format of ['ignition', undefined])
      expect(() => encodeUserData(sized('{"ignition":', 49_150), format)).to.throw(/49150 bytes, but .* 49149/);
  });

  it('is refused with both sizes when it does not shrink enough', () => {
    const data = Buffer.concat([Buffer.from('#'), randomBytes(59_999)]);
    expect(() => encodeUserData(data, 'cloud-config')).to.throw(/60000 bytes, and \d+ when compressed/);
  });
});
