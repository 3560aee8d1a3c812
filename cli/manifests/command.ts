import type { Command } from 'commander';

const EXAMPLES = `
Examples:
  capo-ts manifests --image registry.example.com/capo-ts:v0.1.0 | kubectl apply --server-side -f -
  capo-ts manifests --image registry.example.com/capo-ts:v0.1.0 > infrastructure/capo-ts.yaml`;

export function register(program: Command): void {
  program
    .command('manifests')
    .description('print the objects that install the provider: CRDs, RBAC, Deployment and webhooks')
    .option('--image <reference>', "the manager's image, with its registry and tag")
    .addHelpText('after', EXAMPLES)
    .action(async ({ image }: { image?: string }) => {
      const { components } = await import('./components.js');
      process.stdout.write(components(image));
      if (image === undefined)
        console.error('warning: the Deployment names a placeholder image; give yours with --image');
    });
}
