import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const kubernetesPackage = {
  regex: '^@kubernetes/client-node',
  allowTypeImports: true,
  message: 'Loading it costs about 90 MB. Import its types, or load it on demand.',
};

// The direction of imports is checked by .dependency-cruiser.js.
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
      '@typescript-eslint/no-restricted-imports': ['error', { patterns: [kubernetesPackage] }],
    },
  },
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
