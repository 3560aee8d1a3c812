import { z } from 'zod';
import { optional, text, withRules } from './keywords.js';

const volumeZone = withRules(
  z.strictObject({
    from: z
      .enum(['Name', 'Machine'])
      .default('Name')
      .describe("`Name` takes the zone from `name`; `Machine` takes the Machine's failure domain."),
    name: optional(z.string().regex(/^[^ ]+$/, 'must not be empty or contain a space'), "The zone's name in Cinder."),
  }),
  {
    cel: "has(self.name) == (self.from == 'Name')",
    holds: (self) => (self.name !== undefined) === (self.from === 'Name'),
    message: 'name is needed when from is Name, and not allowed when it is Machine',
  },
);

const volume = {
  type: text("The Cinder volume type. Default: the cloud's."),
  availabilityZone: optional(volumeZone, "The volume's zone. Default: Cinder picks one."),
};

const sizeGiB = z.int32().min(1).describe('The size in GiB.');

export const rootVolume = z.strictObject({ sizeGiB, ...volume });

export const blockDevice = z.strictObject({
  name: z
    .string()
    .describe(
      "The device's tag in the server's metadata, and the end of its volume's name. Not `root` if there is a root volume.",
    ),
  sizeGiB,
  storage: z
    .strictObject({
      type: z
        .enum(['Local', 'Volume'])
        .describe("`Volume` is a Cinder volume; `Local` is carved from the flavor's ephemeral disk."),
      volume: optional(z.strictObject(volume), 'Settings for the type `Volume`.'),
    })
    .describe('Where the data is kept.'),
});
