import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

// Top to bottom. A layer may import only from those below it.
const layers = ['test', 'hack', 'cli', 'controllers', 'cloud', 'api', 'openstack', 'runtime'];

const kubernetesPackage = {
  regex: '^@kubernetes/client-node',
  allowTypeImports: true,
  message: 'Loading it costs about 90 MB. Import its types, or load it on demand.',
};

// The OpenStack client knows nothing about Kubernetes, so it takes only these from runtime/.
const kubernetesRuntime = {
  regex:
    '^(\\.\\./)+runtime/(?!(abort|agent|authority|backoff|body|clock|errors|log|metrics|priority|quota|reply|tenant|yaml-input)\\.js$)',
  message: 'openstack/ knows nothing about Kubernetes.',
};

const importDirection = layers.slice(1).map((layer, index) => ({
  files: [`${layer}/**/*.ts`],
  rules: {
    '@typescript-eslint/no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            regex: `^(\\.\\./)+(${layers.slice(0, index + 1).join('|')})/`,
            message: `Imports point down: ${layers.join(' > ')}.`,
          },
          kubernetesPackage,
          ...(layer === 'openstack' ? [kubernetesRuntime] : []),
        ],
      },
    ],
  },
}));

export default typescript.config(
  { ignores: ['dist', 'out'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error' } },
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true, allowBoolean: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/no-unsafe-type-assertion': 'error',
    },
  },
  ...importDirection,
  {
    files: ['test/**/*.js'],
    languageOptions: { globals: globals.mocha },
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: 'MemberExpression[object.name=/^(describe|it)$/][property.name=/^(only|skip)$/]',
          message: 'Every test runs.',
        },
      ],
    },
  },
);
